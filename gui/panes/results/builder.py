"""Turns results into what is shown, on a worker, as fast as the window can draw it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from gui.worker import Task, Worker


class Builder(QObject):
    """Finishes the build under way and then does only the newest, so a stream of updates starves nothing."""

    built = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._next: Callable[[], Any] | None = None

    def request(self, build: Callable[[], Any]) -> None:
        self._next = build
        self._start_next()

    def discard(self) -> None:
        self._next = None
        self.worker.cancel()

    def _start_next(self) -> None:
        if self._next is not None and not self.worker.is_busy:
            build, self._next = self._next, None
            self.worker.start(Task("Drawing", lambda job: build(), self._deliver, self._fail))

    def _deliver(self, answer: Any) -> None:
        self.built.emit(answer)
        self._start_next()

    def _fail(self, problem: str) -> None:
        self.failed.emit(problem)
        self._start_next()
