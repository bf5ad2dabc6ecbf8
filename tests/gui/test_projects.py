"""Saving and reopening work, and being asked before any is lost."""

import os
import threading

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

import engine.analysis
import engine.project.file
from engine.cohort.examples import EXAMPLES
from engine.project.file import open_project
from engine.recipe import load_recipe, save_recipe
from engine.runtime.files import written_whole
from gui.frame.steps import METHOD, RESULTS
from tests.gui.user import CONTROL, SHIFT

EFRON = next(example.path for example in EXAMPLES if example.id == "efron")


@pytest.fixture
def user(user):
    user.minds_unsaved_work = True
    user.open_example()
    return user


def title(user):
    return user.window.windowHandle().title()


def coefficients(results):
    return results.methods["lasso"].model.coef


def test_a_saved_project_reopens_as_it_was_without_recomputing(user, tmp_path, monkeypatch):
    assert title(user) == f"{user.study.path.name} – Lariat"
    user.run()
    user.click(user.pane.method_tab.rule.buttons["1se"])
    before, headline = user.study.results, user.status(RESULTS).summary
    assert user.window.isWindowModified()
    user.save_as(tmp_path / "Study v1.2")
    assert title(user) == "Study v1.2.lariat – Lariat"

    user.drop(EFRON)
    assert user.question is None and user.study.results is None
    monkeypatch.setattr(engine.analysis, "run_analysis", None)
    user.menu("File", "Open recent", "Study v1.2.lariat")
    user.settle()
    after = user.study.results
    assert after.methods["lasso"].choice == "1se" and np.array_equal(
        coefficients(after), coefficients(before)
    )
    assert (user.window.step, user.status(RESULTS).summary) == (RESULTS, headline)
    assert not user.window.isWindowModified()

    user.set_seed(3)
    assert user.window.isWindowModified()
    user.press(Qt.Key.Key_S, CONTROL)
    user.settle()
    saved = open_project(tmp_path / "Study v1.2.lariat")
    assert saved.recipe.seed == 3 and saved.results is not None and saved.current_results is None
    user.drop(tmp_path / "Study v1.2.lariat")
    assert user.status(RESULTS).summary == "Out of date"


def test_a_name_with_a_dot_does_not_replace_a_file_unasked(user, tmp_path):
    (tmp_path / "v1.2.lariat").write_text("earlier")
    user.press(Qt.Key.Key_S, CONTROL | SHIFT)
    user.type_file_name(tmp_path / "v1.2")
    user.settle()
    assert user.file_dialog.selectedFiles() == [str(tmp_path / "v1.2.lariat")]
    assert (tmp_path / "v1.2.lariat").read_text() == "earlier"


def test_macos_opens_a_project_by_an_event(user, tmp_path, qapp):
    user.set_seed(4)
    user.save_as(tmp_path / "a.lariat")
    user.drop(EFRON)
    QApplication.sendEvent(qapp, QFileOpenEvent(QUrl.fromLocalFile(str(tmp_path / "a.lariat"))))
    user.settle()
    assert title(user) == "a.lariat – Lariat" and user.study.dataset.rows == 333


def test_opening_another_file_asks_first(user, tmp_path):
    user.run()
    results = user.study.results
    user.drop(EFRON)
    user.answer("Cancel")
    assert user.study.results is results
    user.drop(EFRON)
    user.answer("Save")
    user.file_dialog.reject()
    assert user.study.results is results
    user.drop(EFRON)
    user.answer("Save")
    user.answer_dialog(tmp_path / "kept")
    user.settle()
    assert user.study.path == EFRON and title(user) == "efron.csv – Lariat"
    assert np.array_equal(coefficients(open_project(tmp_path / "kept.lariat").results), coefficients(results))


def test_reopening_the_open_project_after_saving_it_gives_what_was_saved(user, tmp_path):
    user.save_as(tmp_path / "a.lariat")
    user.set_seed(9)
    user.drop(tmp_path / "a.lariat")
    user.answer("Save")
    assert user.study.recipe.seed == 9 and not user.window.isWindowModified()


def test_closing_asks_and_a_failed_save_keeps_the_window_open(user, tmp_path):
    user.set_seed(5)
    user.press(Qt.Key.Key_Q, CONTROL)
    user.press(Qt.Key.Key_Escape, on=user.question)
    user.come_back()
    user.press(Qt.Key.Key_Q, CONTROL)
    user.answer("Save")
    user.answer_dialog(tmp_path / "unplugged" / "a.lariat")
    user.settle()
    assert user.window.isVisible() and "a.lariat" in user.window.problem.text
    user.press(Qt.Key.Key_Q, CONTROL)
    user.answer("Save")
    user.type_file_name(tmp_path / "a.lariat")
    user.settle()
    assert not user.window.isVisible() and open_project(tmp_path / "a.lariat").recipe.seed == 5


def test_closing_waits_for_a_save_which_leaves_the_window_free(user, tmp_path, monkeypatch):
    real, go_on = engine.project.file.save_project, threading.Event()
    monkeypatch.setattr(engine.project.file, "save_project", lambda *given: go_on.wait(30) and real(*given))
    user.set_seed(5)
    user.press(Qt.Key.Key_S, CONTROL)
    user.answer_dialog(tmp_path / "a.lariat")
    user.press(Qt.Key.Key_Q, CONTROL)
    assert user.window.isVisible() and user.question is None
    go_on.set()
    user.settle()
    assert not user.window.isVisible() and open_project(tmp_path / "a.lariat").recipe.seed == 5


def test_a_damaged_project_is_refused_and_loses_nothing(user, tmp_path):
    user.set_seed(5)
    (tmp_path / "bad.lariat").write_bytes(b"PK\x03\x04 cut short")
    user.drop(tmp_path / "bad.lariat")
    assert "damaged" in user.window.problem.text and user.question is None and user.study.recipe.seed == 5


def test_a_save_clears_old_drafts_and_spares_one_that_is_being_written(user, tmp_path):
    with written_whole(tmp_path / "other.xlsx"):
        (live,) = tmp_path.glob(".*")
        old, lookalike = (
            tmp_path / live.name.replace(live.stem[-12:], "0" * 12),
            tmp_path / ".lariat-notes.tmp",
        )
        for path in (old, lookalike):
            path.touch()
            os.utime(path, (0, 0))
        user.save_as(tmp_path / "a.lariat")
        assert set(tmp_path.glob(".*")) == {live, lookalike}


def test_a_project_reads_its_data_again_and_the_results_can_be_put_back(user, tmp_path):
    source = user.study.path
    user.run()
    user.save_as(tmp_path / "a.lariat")
    user.drop(tmp_path / "a.lariat")
    results, design = user.study.results, user.study.recipe.design
    user.menu("File", "Read the data file again")
    user.answer_dialog(source)
    user.settle()
    assert (user.study.source, user.study.recipe.design, user.study.results) == (source, design, None)
    user.click_button("Put the settings back")
    assert user.study.results is results and not user.window.isWindowModified()


def test_a_recipe_carries_every_choice(user, tmp_path):
    user.set_seed(7)
    user.tick("elastic-net")
    recipe = user.study.recipe
    user.menu("File", "Save recipe")
    user.answer_dialog(tmp_path / "recipe")
    user.settle()
    assert load_recipe(tmp_path / "recipe.json") == recipe

    other = replace(recipe, seed=8, reading=replace(recipe.reading, kinds={"male": "categorical"}))
    save_recipe(other, tmp_path / "other.json")
    (tmp_path / "bad.json").write_text('{"methods": [{"id": "tea-leaves"}]}')
    for name, expected in (("other", other), ("recipe", recipe), ("bad", recipe)):
        user.menu("File", "Load recipe")
        user.answer_dialog(tmp_path / f"{name}.json")
        user.settle()
        assert user.study.recipe == expected and user.study.dataset.reading.kinds == expected.reading.kinds
    assert "tea-leaves" in user.window.problem.text and user.window.step == METHOD
