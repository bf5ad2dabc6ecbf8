import subprocess
import sys
from pathlib import Path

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
