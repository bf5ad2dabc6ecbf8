"""Sets Python up to share one process between a window and busy threads."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QTimer

from engine.runtime.windows_loader import load_plotting_libraries

# One repaint takes the GIL back hundreds of times, and by default each can wait 5 ms for a worker.
# Windows waits in whole milliseconds, so anything less is no wait at all, and waiting threads spin.
SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0002
MILLISECONDS_BETWEEN_COLLECTIONS = 100


class _Collector:
    """Automatic collection runs on any thread, and a widget destroyed off the window's thread crashes Qt."""

    def __init__(self) -> None:
        self._modules = 0

    def collect(self) -> None:
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if len(sys.modules) != self._modules:
            # Imported code lives for ever, and walking through it would stall each full collection.
            self._modules = len(sys.modules)
            gc.freeze()
        elif due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)


def _make_qt_classes() -> None:
    """PySide makes each on first use, and pyqtgraph's import uses them all. On a worker, that can crash the window."""
    for module in (QtCore, QtGui, QtWidgets):
        for name in dir(module):
            getattr(module, name)


@contextmanager
def shared_interpreter() -> Iterator[None]:
    load_plotting_libraries()
    _make_qt_classes()
    interval = sys.getswitchinterval()
    collector = _Collector()
    timer = QTimer(interval=MILLISECONDS_BETWEEN_COLLECTIONS)
    timer.timeout.connect(collector.collect)
    timer.start()
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.disable()
    try:
        yield
    finally:
        timer.stop()
        sys.setswitchinterval(interval)
        gc.enable()
