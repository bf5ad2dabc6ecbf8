"""Starts the application and shows the window."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import engine
from gui.interpreter import shared_interpreter
from gui.preferences import Preferences
from gui.theme import apply_theme
from gui.window import Window
from gui.worker import explain

# Long enough for the first paint, which the background work would otherwise slow.
WARM_UP_DELAY_MILLISECONDS = 50


def application() -> QApplication:
    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(sys.argv[:1])
    app.setApplicationName("Lariat")
    app.setApplicationVersion(engine.__version__)
    app.setStyle("Fusion")
    return app


@contextmanager
def open_window(preferences: Preferences) -> Iterator[Window]:
    """The window on screen, closed and with its threads joined at the end."""
    scheme_changed = application().styleHints().colorSchemeChanged
    apply_theme(preferences.appearance)
    with shared_interpreter():
        window = Window(preferences)
        scheme_changed.connect(window.follow_appearance)
        window.show()
        QTimer.singleShot(WARM_UP_DELAY_MILLISECONDS, window, window.warm_up)
        try:
            yield window
        finally:
            window.close()
            window.deleteLater()


def run_window(file: Path | None) -> int:
    app = application()
    with open_window(Preferences()) as window:

        def show_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
            if isinstance(error, KeyboardInterrupt):
                window.close()
            else:
                window.problem.say(explain(error))

        sys.excepthook = show_error
        if file is not None:
            window.open_file(file)
        status = app.exec()
    sys.excepthook = sys.__excepthook__
    return status
