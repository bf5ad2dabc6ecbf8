"""The Preprocessing pane."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.preprocess.plan import Override, Plan
from gui.frame.steps import PREPROCESSING
from gui.panes.preprocessing.pane import PAGES
from gui.widgets.notice import Notice
from tests.gui.test_dataset import (
    ROWS,
    assert_keyboard_reaches_everything,
    enter,
    open_tab,
    pick,
    press,
    select,
    start,
    study_columns,
)


def prepare(user, tmp_path, **more):
    start(user, tmp_path, **more)
    user.go_to(PREPROCESSING)
    user.settle()
    return user.pane.markers


def prepare_example(user):
    user.open_example("multiplex")
    user.go_to(PREPROCESSING)
    user.settle()


def prepared(user, name):
    cohort, preprocessor = user.study.preview.cohort, user.study.preview.preprocessor
    names = [term.name for term in preprocessor.terms]
    return preprocessor.apply(cohort.dataset, cohort.rows)[:, names.index(name)]


def test_one_markers_decisions_are_shown_overridden_and_reset(user, tmp_path):
    page = prepare(user, tmp_path)
    select(user, page.table, "IL6")
    fields = page.form.fields
    assert fields["log"].currentText() == "Log2 (automatic)"
    assert fields["below_limit"].placeholderText() == "0.1414 (automatic)"
    assert [view.canvas.figure.x.label for view in page.figures] == ["IL6", "log2 of IL6"]
    pick(user, fields["log"], "As measured")
    enter(user, fields["below_limit"], "0.05")
    enter(user, fields["fill"], "much")
    assert "not a number" in page.form.problem.text
    enter(user, fields["fill"], "7")
    assert prepared(user, "IL6")[:3].tolist() == [0.05, 90, 7]
    assert page.figures[1].canvas.figure.x.label == "IL6" and "your choice" in page.steps.text()
    press(user, "Reset")
    assert prepared(user, "IL6")[0] == pytest.approx(np.log2(0.2 / np.sqrt(2)))
    assert fields["fill"].text() == ""


def test_several_markers_are_overridden_at_once_and_a_category_only_where_it_applies(user, tmp_path):
    page = prepare(user, tmp_path)
    select(user, page.table, "CRP")
    pick(user, page.form.fields["split"], "At the median")
    select(user, page.table, "stage", "CRP", "IL6")
    assert page.form.fields["split"].currentIndex() == -1
    pick(user, page.form.fields["split"], "Automatic")
    pick(user, page.form.fields["log"], "As measured")
    pick(user, page.form.fields["keep"], "Drop")
    both = Override(keep=False, log=False)
    assert user.study.recipe.preprocessing.overrides == {
        "CRP": both,
        "IL6": both,
        "stage": Override(keep=False),
    }
    assert not {"stage", "CRP", "IL6"} & {term.column for term in user.study.preview.preprocessor.terms}


def test_a_categorys_gaps_are_filled_with_a_chosen_level(user, tmp_path):
    page = prepare(user, tmp_path, smoking=["", "never", "never", "current", "never"] * 12)
    select(user, page.table, "smoking")
    assert not page.form.fields["log"].isVisible() and prepared(user, "smoking: current")[0] == 0
    pick(user, page.form.level, "current")
    assert prepared(user, "smoking: current")[0] == 1


def test_a_refused_override_can_be_undone(user, tmp_path):
    page = prepare(user, tmp_path)
    select(user, page.table, "CRP")
    pick(user, page.form.fields["log"], "As measured")
    select(user, page.table, "<b>x</b>")
    pick(user, page.form.fields["log"], "Log2")
    assert "negative values" in user.pane.placeholder.detail.text()
    press(user, "Undo that choice")
    assert page.isVisible() and user.study.recipe.preprocessing == Plan().overriding(["CRP"], log=False)


def test_the_preset_and_complete_cases_change_what_is_analysed(user, tmp_path):
    prepare(user, tmp_path, TNF=["<1"] * 18 + [row + 0.5 for row in range(18, ROWS)])
    pick(user, user.pane.preset, "Split as")
    assert "1 split" in user.pane.subtitle.text()
    pick(user, user.pane.missing, "Gaps: complete")
    measured_again = [row for row, cell in enumerate(study_columns()["CRP gold"]) if cell]
    assert user.study.preview.cohort.rows.tolist() == measured_again


def test_batches_are_drawn_before_and_after_for_all_markers_or_one(user):
    prepare_example(user)
    page = open_tab(user, "Batches")
    before, after = (np.ptp(view.canvas.figure.numbers.fields[2].cells) for view in page.figures)
    assert after < before / 2
    pick(user, page.marker, "CRP")
    assert page.figures[1].canvas.figure.title == "CRP (mg/L), after correction"


def test_the_correlation_map_and_the_warnings_follow_the_choices(user, tmp_path):
    markers = prepare(user, tmp_path, copy=study_columns()["CRP"] * 2)
    assert open_tab(user, "Batches").placeholder.title.text() == "No column is the batch"
    page = open_tab(user, "Correlation")
    assert {page.pairs.model.text(0, side) for side in (0, 1)} == {"CRP", "copy"}
    open_tab(user, "Markers")
    select(user, markers.table, "copy")
    pick(user, markers.form.fields["keep"], "Drop")
    assert "copy" not in open_tab(user, "Correlation").figure.canvas.figure.x.names
    said = [each.text for each in open_tab(user, "Warnings").findChildren(Notice) if each.isVisible()]
    assert said == list(user.study.preview.warnings) and "candidate predictors" in said[0]


def test_every_tab_can_be_worked_by_keyboard(user):
    prepare_example(user)
    for title, _, _ in PAGES:
        assert user.pane.tabs.page(title).isVisible()
        assert_keyboard_reaches_everything(user)
        user.qtbot.keyClick(user.pane.tabs.bar, Qt.Key.Key_Right)
        user.settle()
