"""From a file to a saved project and its exports, with keys sent only to whatever has the focus."""

import openpyxl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.cohort.examples import EXAMPLES
from engine.project.file import open_project
from tests.gui.user import CONTROL

MOST_TABS = 80


def tab_to(user, widget):
    for _ in range(MOST_TABS):
        if QApplication.focusWidget() is widget:
            return
        user.press(Qt.Key.Key_Tab)
    raise AssertionError(f"The Tab key never reaches {widget}.")


def type_file_name(user, path):
    user.file_dialog.activateWindow()
    user.wait(user.file_dialog.isActiveWindow)
    user.press(Qt.Key.Key_A, CONTROL)
    field = QApplication.focusWidget()
    user.qtbot.keyClicks(field, str(path))
    user.press(Qt.Key.Key_Return, on=field)
    if user.window.isVisible():
        user.come_back()
    user.settle()


def test_the_whole_job_by_keyboard(user, tmp_path):
    user.minds_unsaved_work = True
    tab_to(user, user.window.start.open_button)
    user.press(Qt.Key.Key_Space)
    type_file_name(user, EXAMPLES[0].path)
    user.qtbot.keyClicks(QApplication.focusWidget(), "Class")
    user.settle()
    user.press(Qt.Key.Key_3, CONTROL)
    tab_to(user, user.pane.cards["adaptive-lasso"].tick)
    user.press(Qt.Key.Key_Space)
    user.press(Qt.Key.Key_R, CONTROL)
    user.settle()
    tab_to(user, user.pane.method_tab.rule.buttons["1se"])
    user.press(Qt.Key.Key_Space)
    user.press(Qt.Key.Key_E, CONTROL)
    type_file_name(user, tmp_path / "results")
    assert any(
        "tau" in row for sheet in openpyxl.load_workbook(tmp_path / "results.xlsx") for row in sheet.values
    )

    user.press(Qt.Key.Key_Q, CONTROL)
    user.press(Qt.Key.Key_Return, on=user.question)
    type_file_name(user, tmp_path / "study")
    methods = open_project(tmp_path / "study.lariat").current_results.methods
    assert list(methods) == ["lasso", "adaptive-lasso"] and methods["lasso"].choice == "1se"
    assert not user.window.isVisible()
