"""Unsaved work outlives a crash, and no copy of it outlives a proper close."""

import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from gui.app import open_window
from gui.preferences import Preferences
from tests.gui.user import CONTROL, User

# A window that is given a file as an argument, and dies the moment its work has a copy.
CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QTimer
import gui.files.recovery
from engine.cohort.examples import EXAMPLES
from gui.app import application, run_window
from gui.preferences import Preferences
from gui.window import Window

gui.files.recovery.SECONDS_BEFORE_COPY, Window.warm_up = 0, lambda window: None
app, folder = application(), Path(sys.argv[1])

def work():
    (window,) = (each for each in app.topLevelWidgets() if isinstance(each, Window))
    if window.study.dataset is not None:
        window.study.change(seed=41)
    if any(folder.rglob("*.lariat")):
        os._exit(9)

timer = QTimer(interval=20, timeout=work)
timer.start()
run_window(EXAMPLES[0].path, Preferences(folder / "preferences.ini"))
"""


@pytest.fixture(autouse=True)
def copy_at_once(monkeypatch):
    monkeypatch.setattr("gui.files.recovery.SECONDS_BEFORE_COPY", 0)
    monkeypatch.setattr("gui.files.recovery.GREATEST_SHARE", 1e9)


def copies(folder):
    return list((folder / "Recovery").rglob("*.lariat"))


def look(user):
    user.window.recovery.look()
    user.settle()
    return user.window.leftover


def work_until_copied(user, tmp_path, seed):
    user.set_seed(seed)
    user.wait(lambda: copies(tmp_path))
    user.settle()


def test_work_is_recovered_after_the_process_dies(user, tmp_path):
    crash = subprocess.run(
        [sys.executable, "-c", CRASH, tmp_path], cwd=Path(__file__).parents[2], timeout=120
    )
    assert crash.returncode == 9
    assert "unsaved work" in look(user).text
    user.click_button("Recover", within=user.window.leftover)
    user.settle()
    assert (user.study.recipe.seed, user.study.dataset.rows) == (41, 333) and user.study.path.exists()
    assert user.window.isWindowModified() and copies(tmp_path) and not user.window.leftover.isVisible()
    user.press(Qt.Key.Key_S, CONTROL)
    user.answer_dialog(tmp_path / "kept.lariat")
    user.settle()
    assert not list((tmp_path / "Recovery").iterdir())


def test_a_living_windows_copy_is_not_offered_and_a_leftover_waits_for_an_answer(user, tmp_path, qtbot):
    user.open_example("efron")
    work_until_copied(user, tmp_path, 3)
    assert sys.platform == "win32" or not (tmp_path / "Recovery").stat().st_mode & 0o077
    preferences = Preferences(tmp_path / "preferences.ini")
    with open_window(preferences) as window:
        assert not look(User(qtbot, window)).isVisible()
        user.window.shut_down()
        assert "efron.csv" in look(User(qtbot, window)).text
        window.close()
    with open_window(preferences) as window:
        later = User(qtbot, window)
        later.click_button("Discard", within=look(later))
        later.settle()
        assert not window.leftover.isVisible() and not copies(tmp_path)


def test_work_that_is_given_up_leaves_no_copy(user, tmp_path):
    user.open_example("efron")
    work_until_copied(user, tmp_path, 3)
    user.drop(user.study.path)
    assert not copies(tmp_path)
    work_until_copied(user, tmp_path, 4)
    user.press(Qt.Key.Key_Q, CONTROL)
    user.answer("Discard")
    assert not user.window.isVisible() and not list((tmp_path / "Recovery").iterdir())


def test_the_user_is_told_when_no_copy_can_be_kept(user, tmp_path):
    (tmp_path / "Recovery").write_text("a file in the folder's place")
    user.open_example("efron")
    user.set_seed(3)
    user.wait(lambda: "No recovery copy" in user.window.problem.text)
