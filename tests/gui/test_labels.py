"""A column's label stands for it in every pane that follows the run."""

import pandas as pd
from PySide6.QtWidgets import QTableView

from engine.presentation import Naming
from engine.recipe import Validation
from gui.frame.steps import DATASET, RESULTS
from gui.panes.results.report_tab import ReportTab
from gui.widgets.table_view import TableView
from tests.gui.test_prediction import score

LABELS = {"bmi": Naming(label="Body mass index"), "glu": Naming(label="Glucose")}


def test_labels_are_shown_and_lead_back_to_their_columns(user, tmp_path):
    user.study.change(validation=Validation(enabled=False))
    user.open_example("efron")
    user.study.present(labels=LABELS)
    user.run()
    user.window.links.select_marker("bmi")
    (view,) = (each for each in user.pane.findChildren(TableView) if each.isVisible())
    assert [view.model.marker_at(each) for each in view.selected_positions()] == ["Body mass index"]

    user.window.links.select_marker("Glucose")
    user.go_to(DATASET)
    user.open_tab(user.pane.tabs.bar, "Cells")
    (grid,) = (each for each in user.pane.findChildren(QTableView) if each.isVisible())
    assert user.study.dataset.columns[grid.currentIndex().column()].name == "glu"

    user.go_to(RESULTS)
    user.open_tab(user.pane.tabs, "Report")
    user.settle()
    user.pick(user.pane.findChild(ReportTab).described.add, "Glucose")
    assert user.study.recipe.presentation.described[-2:] == ("bmi", "glu")

    rows = pd.read_csv(user.study.path)[:20]
    score(user, rows.assign(bmi=rows.bmi.mask(rows.index < 2)), tmp_path / "new.csv")
    assert "“Body mass index” (2)" in user.words_in_view() and "“bmi”" not in user.words_in_view()
    user.open_tab(user.pane.tabs, "Columns")
    assert user.pane.columns.pickers["bmi"].accessibleName().endswith("Body mass index (bmi)")
