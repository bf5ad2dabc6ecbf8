"""Starts the application and shows the window."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

import engine
from gui import crash
from gui.interpreter import shared_interpreter
from gui.look.theme import apply_theme
from gui.preferences import Preferences
from gui.window import Window

# Long enough for the first paint, which the background work would otherwise slow.
WARM_UP_DELAY_MILLISECONDS = 50


class Application(QApplication):
    file_opened = Signal(Path)
    """macOS passes a double-clicked file as an event, and not as an argument."""

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self.setApplicationName("Lariat")
        self.setApplicationVersion(engine.__version__)
        self.setStyle("Fusion")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def application() -> Application:
    running = QApplication.instance()
    # macOS sends each argument again as a file to open, and Qt drops only those that it was given.
    return running if isinstance(running, Application) else Application(sys.argv)


@contextmanager
def open_window(preferences: Preferences) -> Iterator[Window]:
    """The window on screen, closed and with its threads joined at the end."""
    app = application()
    apply_theme(preferences.appearance)
    with shared_interpreter():
        window = Window(preferences)
        app.styleHints().colorSchemeChanged.connect(window.follow_appearance)
        app.file_opened.connect(window.open_file)
        window.show()
        QTimer.singleShot(WARM_UP_DELAY_MILLISECONDS, window, window.warm_up)
        try:
            yield window
        finally:
            app.file_opened.disconnect(window.open_file)
            window.shut_down()
            window.deleteLater()


def run_window(file: Path | None, preferences: Preferences | None = None) -> int:
    app = application()
    with open_window(preferences or Preferences()) as window:
        crash.install(window)
        if file is not None:
            window.open_file(file)
        return app.exec()
