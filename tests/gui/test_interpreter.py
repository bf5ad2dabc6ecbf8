import runpy
import subprocess
import sys
from pathlib import Path

from gui import interpreter

UNMADE = """
from PySide6 import QtCore, QtGui, QtWidgets
from gui.interpreter import shared_interpreter

def unmade():
    return sum(len(set(dir(module)) - vars(module).keys()) for module in (QtCore, QtGui, QtWidgets))

app, before = QtCore.QCoreApplication(), unmade()
with shared_interpreter():
    print(before, unmade())
"""


def test_no_qt_class_is_left_for_a_worker_to_make():
    printed = subprocess.check_output([sys.executable, "-c", UNMADE], cwd=Path(__file__).parents[2])
    before, after = map(int, printed.split())
    assert before > 0 == after


def test_a_thread_waits_at_least_a_whole_millisecond_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    seconds = runpy.run_path(interpreter.__file__)["SWITCH_SECONDS"]
    # CPython truncates to microseconds, and then to milliseconds.
    assert int(1e6 * seconds) // 1000 == 1


def test_qt_is_given_every_argument():
    code = "from gui.app import application; print(*application().arguments()[1:], sep='|')"
    command = [sys.executable, "-c", code, "--screenshot", "a b.png"]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[2]).strip() == b"--screenshot|a b.png"
