"""What happens after a fault of ours: the window stays open, and offers a log that holds none of the data."""

import logging
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from PySide6.QtGui import QAction, QFontDatabase, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget
from shiboken6 import isValid

from engine.errors import Refusal
from engine.runtime.files import written_whole
from gui.files.file_dialogs import ask_to_save
from gui.look.theme import MARGIN, WIDE
from gui.preferences import Preferences
from gui.support.notices import system_description
from gui.widgets.layout import button, column, row
from gui.widgets.notice import Notice
from gui.widgets.text import label
from gui.window import Window
from gui.worker import explain

# A fault in painting comes back as soon as its dialog closes, and would never let the user go.
QUIET_SECONDS = 3.0
MOST_FAULTS_LOGGED = 10


def install(window: Window) -> None:
    """Until the window is destroyed, errors that nothing caught come to it."""
    earlier = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
        elif (
            isinstance(error, Refusal | MemoryError) and threading.current_thread() is threading.main_thread()
        ):
            window.problem.say(explain(error))
        else:
            report(error, window)

    # A worker's fault is caught, and reaches the log only.
    log, handler = logging.getLogger("lariat"), _Reporter(window)

    def restore() -> None:
        log.removeHandler(handler)
        if sys.excepthook is hook:
            sys.excepthook = earlier

    sys.excepthook = hook
    log.addHandler(handler)
    window.destroyed.connect(restore)


class _Reporter(logging.Handler):
    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self._window = window

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and (error := record.exc_info[1]) is not None:
            report(error, self._window)


def report(error: BaseException, parent: QWidget) -> None:
    """Any thread may call this. The dialog opens once the window's thread is free."""
    _courier.fault.emit(describe(error), parent)


def describe(error: BaseException) -> str:
    """Only what our code and its libraries are called. Messages hold cell values, and paths hold names."""
    return "\nwhich came from ".join(map(_describe_one, _chain(error, set())))


def _chain(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        for earlier in (*members, error.__cause__, error.__context__):
            yield from _chain(earlier, seen)


def _describe_one(error: BaseException) -> str:
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, OSError) and isinstance(error.errno, int):
        name += f" (errno {error.errno})"
    places = [
        f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_qualname}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return "\n".join([name, *places])


class CrashDialog(QDialog):
    """One for each window. It does not block the window, whose work may still be saved or carried on."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Unexpected error")
        self._window = window
        self._faults: list[str] = []
        self._quiet_until = 0.0
        self.log = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.log.setAccessibleName("Error log")
        self.log.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.problem = Notice("problem")
        self.copy_log = button("Copy log", self.copy)
        self.save_log = button("Save log…", self._ask_where)
        self.save_work = button("Save project…", self._save_work)
        self.carry_on = button("Continue", self.accept, "primary")
        self.carry_on.setDefault(True)
        kept = "The last step did not finish. Your data and settings are still open, and you can carry on."
        private = (
            "This log helps Lariat’s developers to find the fault. It holds none of your values, column "
            "names or file names, and it goes nowhere unless you send it."
        )
        self.setLayout(
            column(
                label("Lariat met an unexpected error", "heading"),
                label(kept, wrap=True),
                label(private, "muted", wrap=True),
                self.log,
                self.problem,
                row(self.copy_log, self.save_log, None, self.save_work, self.carry_on),
                gap=WIDE,
                margins=MARGIN,
                grow=self.log,
            )
        )
        self.resize(640, 440)
        self.finished.connect(self._keep_quiet)

    def tell(self, fault: str) -> None:
        if fault not in self._faults:
            self._faults = [fault, *self._faults][:MOST_FAULTS_LOGGED]
            self.log.setPlainText("\n\n".join([*self._faults, system_description()]))
        elif time.monotonic() < self._quiet_until:
            self._keep_quiet()
            return
        if not self.isVisible():
            self.save_work.setVisible(self._save_command() is not None)
            self.problem.say("")
            self.show()
            self.carry_on.setFocus()

    def copy(self) -> None:
        QApplication.clipboard().setText(self.log.toPlainText())

    def _keep_quiet(self) -> None:
        self._quiet_until = time.monotonic() + QUIET_SECONDS

    def _save_command(self) -> QAction | None:
        keys = QKeySequence(QKeySequence.StandardKey.Save)
        commands = self._window.findChildren(QAction)
        return next((each for each in commands if each.shortcut() == keys and each.isEnabled()), None)

    def _save_work(self) -> None:
        self.accept()
        if (command := self._save_command()) is not None:
            command.trigger()

    def _ask_where(self) -> None:
        preferences = getattr(self._window, "preferences", None) or Preferences()
        ask_to_save(
            self, preferences, "Lariat error log", [("Text", "txt")], lambda path, _: self._write(path)
        )

    def _write(self, path: Path) -> None:
        try:
            with written_whole(path) as stream:
                stream.write(f"{self.log.toPlainText()}\n".encode())
            self.problem.say("")
        except Refusal as refusal:
            self.problem.say(str(refusal))


class _Courier(QObject):
    fault = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        if (application := QCoreApplication.instance()) is not None:
            self.moveToThread(application.thread())
        self.fault.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, fault: str, parent: QWidget) -> None:
        if isValid(parent):
            window = parent.window()
            (window.findChild(CrashDialog) or CrashDialog(window)).tell(fault)


_courier = _Courier()
