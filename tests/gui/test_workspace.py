"""Several analyses, Undo and Redo, and what is typed but not entered."""

import shutil
from zipfile import ZipFile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QTabBar

from engine.presentation import Naming
from engine.project.file import open_project
from engine.recipe import Validation
from gui.frame.analyses import AnalysisPicker
from gui.frame.steps import DATASET
from gui.panes.dataset.holdout import HoldoutForm
from gui.panes.dataset.labels import LabelsPage
from tests.gui.user import CONTROL


@pytest.fixture
def ready(user):
    user.study.change(validation=Validation(enabled=False))
    user.open_example("wisconsin")
    return user


def shown(user, tab, kind):
    user.go_to(DATASET)
    user.open_tab(user.pane.findChild(QTabBar), tab)
    return user.pane.findChild(kind)


def test_ten_analyses_keep_their_results_and_store_the_data_once(ready, tmp_path):
    user, picker = ready, ready.window.findChild(AnalysisPicker).picker
    user.run()
    user.save_as(tmp_path / "ten.lariat")
    first = user.study.results.methods["lasso"].fit
    for seed in range(1, 10):
        user.press(Qt.Key.Key_D, CONTROL, user.window)
        user.set_seed(seed)
        user.run()
    user.pick(picker, "Analysis 1")
    assert user.study.results.methods["lasso"].fit is first and user.study.recipe.seed == 0
    shutil.copy(tmp_path / "ten.lariat", tmp_path / "one.lariat")
    user.press(Qt.Key.Key_S, CONTROL)
    user.settle()
    analyses = open_project(tmp_path / "ten.lariat").analyses
    assert [each.current_results.recipe.seed for each in analyses] == list(range(10))
    assert len({id(each.dataset) for each in analyses}) == 1
    cells = user.study.dataset.columns[5].values.tobytes()
    assert (
        ZipFile(tmp_path / "ten.lariat").read("arrays.bin").count(cells)
        == ZipFile(tmp_path / "one.lariat").read("arrays.bin").count(cells)
        > 0
    )


def test_undo_brings_the_results_back_and_redo_the_choice(ready):
    ready.run()
    ready.set_seed(7)
    ready.press(Qt.Key.Key_Return)
    assert ready.study.results is None
    ready.menu("Edit", "Undo")
    assert ready.study.recipe.seed == 0 and ready.study.results is not None
    ready.menu("Edit", "Redo")
    assert ready.study.recipe.seed == 7 and ready.study.results is None


def test_a_hold_out_that_is_only_typed_counts(ready):
    field = shown(ready, "Row filter", HoldoutForm).value
    ready.click(field)
    ready.qtbot.keyClicks(field, "30%")
    ready.run()
    assert len(ready.study.results.cohort.held) == 171


def test_a_label_that_is_only_typed_is_saved_and_needs_no_new_run(ready, tmp_path):
    ready.run()
    grid = shown(ready, "Labels", LabelsPage).grid
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(2, 1))
    ready.qtbot.keyClicks(grid, "G")
    ready.qtbot.keyClicks(QApplication.focusWidget(), "rain")
    ready.save_as(tmp_path / "a.lariat")
    results = open_project(tmp_path / "a.lariat").current_results
    assert results.recipe.presentation.labels == {ready.study.dataset.columns[2].name: Naming(label="Grain")}
