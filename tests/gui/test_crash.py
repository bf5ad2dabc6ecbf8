import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMainWindow, QPushButton

from engine.errors import Refusal
from gui import crash
from gui.preferences import Preferences
from gui.widgets.notice import Notice
from gui.worker import explain

LEFT = Qt.MouseButton.LeftButton
PRIVATE = ("Okonkwo", "TNF-α", "1234.567", "hiv_cohort", "年龄", "ward 9")


def fail_with_data():
    patient, marker, value, file, column, note = PRIVATE
    try:
        try:
            raise ExceptionGroup(column, [FileNotFoundError(2, patient, file)])
        except ExceptionGroup:
            {}[marker]
    except KeyError as error:
        fault = ValueError(f"could not convert {value}")
        fault.add_note(note)
        raise fault from error


def caught(function):
    with pytest.raises(Exception) as raised:
        function()
    return raised.value


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    window = QMainWindow()
    window.preferences, window.problem = Preferences(tmp_path / "preferences.ini"), Notice("problem")
    qtbot.addWidget(window)
    window.show()
    crash.install(window)
    return window


def shown_dialog(qtbot, window):
    qtbot.waitUntil(lambda: any(each.isVisible() for each in window.findChildren(crash.CrashDialog)))
    (dialog,) = window.findChildren(crash.CrashDialog)
    return dialog


def test_the_saved_log_locates_the_fault_and_holds_no_data_or_path(qtbot, window, tmp_path):
    crash.report(caught(fail_with_data), window)
    dialog = shown_dialog(qtbot, window)
    qtbot.mouseClick(dialog.save_log, LEFT)
    name = dialog.findChild(QFileDialog).findChild(QLineEdit, "fileNameEdit")
    name.setText(str(tmp_path / "log.txt"))
    qtbot.keyClick(name, Qt.Key.Key_Return)
    qtbot.mouseClick(dialog.copy_log, LEFT)
    log = (tmp_path / "log.txt").read_text("utf-8")
    assert QApplication.clipboard().text() == log.strip()
    for wanted in ("ValueError", "KeyError", "FileNotFoundError (errno 2)", "in fail_with_data", "numpy "):
        assert wanted in log
    assert not [secret for secret in (*PRIVATE, "/", "\\") if secret in log]


def test_a_fault_behind_a_button_leaves_the_window_open_and_offers_to_save(qtbot, window):
    saved = []
    save = QAction(window, shortcut=QKeySequence(QKeySequence.StandardKey.Save))
    save.triggered.connect(lambda: saved.append(True))
    faulty = QPushButton()
    faulty.clicked.connect(lambda: fail_with_data())
    window.setCentralWidget(faulty)
    qtbot.mouseClick(faulty, LEFT)
    dialog = shown_dialog(qtbot, window)
    assert dialog.save_work.isVisible()
    qtbot.mouseClick(dialog.save_work, LEFT)
    assert saved and window.isVisible() and not dialog.isVisible()


def test_a_worker_may_report(qtbot, window):
    thread = threading.Thread(target=crash.report, args=(caught(fail_with_data), window))
    thread.start()
    thread.join()
    dialog = shown_dialog(qtbot, window)
    assert dialog.thread() == window.thread() and not dialog.save_work.isVisible()


def test_a_fault_that_a_worker_caught_is_offered_too(qtbot, window):
    explain(caught(fail_with_data))
    assert "in fail_with_data" in shown_dialog(qtbot, window).log.toPlainText()


def test_a_fault_that_keeps_coming_lets_the_user_go(qtbot, window, monkeypatch):
    error = caught(fail_with_data)
    for _ in range(50):
        crash.report(error, window)
    dialog = shown_dialog(qtbot, window)
    assert dialog.log.toPlainText().count("ValueError") == 1
    monkeypatch.setattr(crash, "QUIET_SECONDS", 1000)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    crash.report(error, window)
    QApplication.processEvents()
    assert not dialog.isVisible()
    crash.report(caught(lambda: 1 / 0), window)
    assert shown_dialog(qtbot, window).log.toPlainText().startswith("ZeroDivisionError")


def test_a_refusal_is_no_fault(window):
    sys.excepthook(Refusal, Refusal("Pick another column."), None)
    QApplication.processEvents()
    assert window.problem.text == "Pick another column."
    assert not window.findChildren(crash.CrashDialog)
