"""Long work's link to whoever started it: progress, partial results, cancellation and threads."""

import copy
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from engine.errors import Cancelled, Refusal

Item = TypeVar("Item")
Done = TypeVar("Done")

SECONDS_BETWEEN_UPDATES = 1 / 30


@dataclass(frozen=True)
class Progress:
    text: str
    fraction: float
    seconds_left: float | None
    """None until enough work is done to tell."""


class _Throttle:
    def __init__(self) -> None:
        self._last = float("-inf")

    def is_due(self) -> bool:
        now = time.monotonic()
        if now - self._last < SECONDS_BETWEEN_UPDATES:
            return False
        self._last = now
        return True


class Job:
    """Passed down to all long work. The listeners are called on the thread that does the work."""

    def __init__(
        self,
        threads: int | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        on_partial: Callable[[Any], None] | None = None,
        on_check: Callable[[], None] | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise Refusal("The number of threads must be 1 or more.")
        self.threads = threads or os.cpu_count() or 1
        # An array, so that compiled kernels can poll it without the interpreter.
        self.cancel_flag = np.zeros(1, np.uint8)
        self._on_progress = on_progress
        self._on_partial = on_partial
        self._on_check = on_check
        self._progress_throttle = _Throttle()
        self._partial_throttle = _Throttle()
        self._start, self._span = 0.0, 1.0
        self._label = ""
        self._first_report: list[tuple[float, float]] = []

    def cancel(self) -> None:
        self.cancel_flag[0] = 1

    def check(self) -> None:
        if self.cancel_flag[0]:
            raise Cancelled
        if self._on_check is not None:
            self._on_check()

    @property
    def is_watched(self) -> bool:
        return self._on_progress is not None or self._on_partial is not None

    def progress(self, text: str, fraction: float) -> None:
        """Report how far this job is, from 0 to 1. Raises Cancelled once it has been stopped."""
        self.check()
        if self._on_progress is None or not self._progress_throttle.is_due():
            return
        overall = self._start + self._span * fraction
        self._on_progress(Progress(self._label + text, overall, self._seconds_left(overall)))

    def publish(self, snapshot: Callable[[], Any], *, always: bool = False) -> None:
        """Offer a partial result. It is only built when someone is ready to look at it."""
        if self._on_partial is not None and (self._partial_throttle.is_due() or always):
            self._on_partial(snapshot())

    def part(self, start: float, end: float, label: str = "") -> "Job":
        """The job for one stretch of this one, with its own progress from 0 to 1."""
        part = copy.copy(self)
        part._start = self._start + self._span * start
        part._span = self._span * (end - start)
        part._label = f"{self._label}{label}: " if label else self._label
        return part

    def wrapping(self, wrap: Callable[[Any], Any] | None) -> "Job":
        """The same job, with each partial result passed through `wrap`, or dropped if that is None."""
        wrapped, listener = copy.copy(self), self._on_partial
        if listener is None or wrap is None:
            wrapped._on_partial = None
        else:
            wrapped._on_partial = lambda partial: listener(wrap(partial))
        return wrapped

    def quiet(self) -> "Job":
        """The job for one task of `map`: one thread, no reports, cancelled with this one."""
        task = Job(threads=1, on_check=self._on_check)
        task.cancel_flag = self.cancel_flag
        return task

    def sized_for(self, cells: int, least: int) -> "Job":
        """On one thread where each task has too few cells: they would only queue for the interpreter."""
        sized = copy.copy(self)
        sized.threads = self.threads if cells >= least else 1
        return sized

    def map(self, work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
        """Do `work` on the job's threads. Answers come in order, so the thread count changes nothing."""
        if self.threads == 1:
            for item in items:
                self.check()
                yield work(item)
            return
        pool = ThreadPoolExecutor(self.threads)
        running: deque[Future[Done]] = deque()
        try:
            for item in items:
                self.check()
                running.append(pool.submit(work, item))
                # Few tasks wait at a time, so that memory does not grow with the number of items.
                if len(running) > 2 * self.threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
                self.check()
        except KeyboardInterrupt:
            self.cancel()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _seconds_left(self, fraction: float) -> float | None:
        now = time.monotonic()
        if not self._first_report:
            self._first_report.append((now, fraction))
        began, fraction_then = self._first_report[0]
        gained = fraction - fraction_then
        if gained < 0.02 or now - began < 0.2:
            return None
        return (now - began) * (1 - fraction) / gained
