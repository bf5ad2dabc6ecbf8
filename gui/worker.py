"""Runs the engine beside the window, and brings its progress and answers back to the window's thread."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, QThread, Signal

from engine.errors import Cancelled, Refusal
from engine.runtime.job import Job, Progress

# A thread's default stack on macOS is too small for the compiler and for deep imports.
STACK_BYTES = 16 * 2**20
# Work calls the window this often, and pauses while the answer is late, but not for a window that stays away.
SECONDS_BETWEEN_CALLS, SECONDS_UNTIL_LATE, SECONDS_UNTIL_AWAY = 0.01, 0.01, 0.15


@dataclass(frozen=True)
class Task:
    """`work` runs on the worker's thread and touches no widget. The listeners run on the window's."""

    title: str
    work: Callable[[Job], Any]
    on_done: Callable[[Any], None]
    on_problem: Callable[[str], None]
    on_partial: Callable[[Any], None] | None = None
    on_cancelled: Callable[[], None] | None = None


def explain(error: BaseException) -> str:
    """One sentence for the user. A fault of ours also goes to the log, with its traceback."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, MemoryError):
        return "This computer ran out of memory; close other programs or use fewer columns, then try again."
    logging.getLogger("lariat").error("Unexpected error", exc_info=error)
    detail = " ".join(f"{type(error).__name__}: {error}".split())[:200]
    return f"Lariat met an unexpected error ({detail}), but your data and settings are unchanged."


class _TaskThread(QThread):
    has_news = Signal()

    def __init__(self, task: Task, parent: QObject) -> None:
        super().__init__(parent)
        self.setStackSize(STACK_BYTES)
        self.task = task
        # Each holds only the newest item, so that a busy window skips updates and never falls behind.
        self.progress: deque[Progress] = deque(maxlen=1)
        self.partial: deque[Any] = deque(maxlen=1)
        self.answer: Any = None
        self.problem = ""
        self.answered, self._called = threading.Event(), time.perf_counter()
        self.answered.set()
        self.job = Job(
            on_progress=lambda progress: self._post(self.progress, progress),
            on_partial=(lambda partial: self._post(self.partial, partial)) if task.on_partial else None,
            on_check=self._give_way,
        )

    def run(self) -> None:
        try:
            self.answer = self.task.work(self.job)
        except Cancelled:
            self.problem = "The work was stopped."
        except BaseException as error:  # A native reader's panic is no Exception.
            self.problem = explain(error)

    def _post(self, mailbox: deque[Any], item: Any) -> None:
        mailbox.append(item)
        self.has_news.emit()

    def _give_way(self) -> None:
        """Beside busy threads, the window gets so little of the interpreter that a repaint takes five times as long."""
        waited = time.perf_counter() - self._called
        if not self.answered.is_set():
            if SECONDS_UNTIL_LATE < waited < SECONDS_UNTIL_AWAY:
                self.answered.wait(SECONDS_UNTIL_AWAY - waited)
        elif waited > SECONDS_BETWEEN_CALLS:
            self._called = time.perf_counter()
            self.answered.clear()
            self.has_news.emit()


class Worker(QObject):
    """Does one task at a time. Each kind of work has its own worker, so none cancels another's."""

    changed = Signal()
    """It started or stopped."""
    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.progress: Progress | None = None
        self._current: _TaskThread | None = None
        self._threads: set[_TaskThread] = set()
        self._waiting: deque[Task] = deque()

    @property
    def is_busy(self) -> bool:
        return self._current is not None

    @property
    def has_threads(self) -> bool:
        """Also true while a cancelled task winds down."""
        return bool(self._threads)

    def start(self, task: Task) -> None:
        """Do this task in place of any other. Nothing more is heard of those."""
        self._abandon()
        self._begin(task)

    def enqueue(self, task: Task) -> None:
        """Do this task after the others."""
        if self.is_busy:
            self._waiting.append(task)
        else:
            self._begin(task)

    def cancel(self) -> None:
        thread = self._current
        if thread is None:
            return
        self._abandon()
        if thread.task.on_cancelled:
            thread.task.on_cancelled()
        self.changed.emit()

    def join(self) -> None:
        for thread in self._threads:
            thread.wait()

    def _abandon(self) -> None:
        if self._current is not None:
            self._current.job.cancel()
            self._current.answered.set()
        self._current = self.progress = None
        self._waiting.clear()

    def _begin(self, task: Task) -> None:
        thread = self._current = _TaskThread(task, self)
        self._threads.add(thread)
        self.progress = Progress(task.title, 0.0, None)
        thread.has_news.connect(self._collect_news, Qt.ConnectionType.QueuedConnection)
        thread.finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        thread.start()
        self.changed.emit()

    def _collect_news(self) -> None:
        if (thread := self._current) is None:
            return
        thread.answered.set()
        if thread.progress:
            self.progress = thread.progress.pop()
            self.progressed.emit()
        if thread.partial and thread.task.on_partial:
            thread.task.on_partial(thread.partial.pop())

    def _finish(self) -> None:
        thread = self.sender()
        assert isinstance(thread, _TaskThread)
        thread.wait()
        self._threads.remove(thread)
        thread.deleteLater()
        # The thread and its job refer to each other; large arrays should not wait for the collector.
        task, answer, problem = thread.task, thread.answer, thread.problem
        del thread.task, thread.answer, thread.job
        if thread is not self._current:
            return
        self._current = self.progress = None
        if self._waiting:
            self._begin(self._waiting.popleft())
        try:
            if problem:
                task.on_problem(problem)
            else:
                task.on_done(answer)
        finally:
            self.changed.emit()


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


def stop_workers(owner: QObject) -> None:
    """Cancel all work under `owner`, and wait until its threads have ended."""
    workers = owner.findChildren(Worker)
    # A listener to one cancellation can give another worker a task.
    while any(worker.is_busy for worker in workers):
        for worker in workers:
            worker.cancel()
    for worker in workers:
        worker.join()
