"""Gets the slow half of the program ready, without stalling the window, once that is up."""

import threading
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject, QTimer

from engine.runtime.job import Job
from engine.runtime.warmup import Warmup, compile_kernels
from gui.worker import Task, Worker

MILLISECONDS_BETWEEN_TURNS = 10
# Two threads that enter one library by different modules can each find it half made.
_IMPORTING = threading.Lock()


def load_slow_modules() -> None:
    """Opening a file waits for this, so code that has a dataset can import these at no cost."""
    with _IMPORTING:
        import engine.analysis
        import engine.data.read  # noqa: F401
        import gui.panes.dataset.pane
        import gui.panes.method.pane
        import gui.panes.prediction.pane
        import gui.panes.preprocessing.pane
        import gui.panes.results.pane
        import gui.plots.figure_view
        import gui.state.preview  # noqa: F401


def _load_kernels(warmup: Warmup, job: Job) -> None:
    """From their cache, while the user picks a file, so that the first run starts at once."""
    warmup.wait(job)
    job.check()
    compile_kernels()


class Loader(QObject):
    """Modules, then panes, then kernels. At once, the last two would double each other's hold on the GIL."""

    def __init__(self, parent: QObject, warmup: Warmup, on_problem: Callable[[str], None]) -> None:
        super().__init__(parent)
        self._warmup, self._on_problem = warmup, on_problem
        self._worker = Worker(self)
        self._turns: Iterator[None] = iter(())
        self._timer = QTimer(self, singleShot=True, interval=MILLISECONDS_BETWEEN_TURNS)
        self._timer.timeout.connect(self._take_turn)

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive() or self._worker.is_busy

    def start(self, turns: Iterator[None]) -> None:
        """`turns` is work for the window's thread, which needs the modules."""
        self._turns = turns
        self._warmup.start()
        self._worker.start(
            Task("Loading", lambda job: load_slow_modules(), lambda _: self._timer.start(), self._on_problem)
        )

    def stop(self) -> None:
        self._timer.stop()
        self._worker.cancel()

    def _take_turn(self) -> None:
        try:
            next(self._turns)
            self._timer.start()
        except StopIteration:
            work = partial(_load_kernels, self._warmup)
            self._worker.start(Task("Loading", work, lambda _: None, self._on_problem))
