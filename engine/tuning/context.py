"""What every fit needs besides its data: the tuning choices, a source of randomness, and the job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np
from threadpoolctl import ThreadpoolController

from engine.job import Job
from engine.tuning.settings import Tuning

Polish = Literal["none", "chosen", "all"]


@dataclass(frozen=True)
class Context:
    tuning: Tuning
    seed: int
    job: Job
    polish: Polish = "chosen"
    """Which of a path's models are solved to full precision: "all" where the user may pick any."""
    stream: tuple[int, ...] = ()

    def random(self) -> np.random.Generator:
        """The same numbers at every call, so that methods share their folds."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=self.stream))

    def task(self, *key: int) -> "Context":
        """For one of many fits on the thread pool: it has its own random stream, and reports nothing."""
        return replace(self, job=self.job.quiet(), polish="none", stream=(*self.stream, *key))

    def stage(self, start: float, end: float, label: str) -> "Context":
        """For a preliminary fit: it reports progress, but its result is not the method's."""
        return replace(self, job=self.job.part(start, end, label).wrapping(None), polish="chosen")

    def rest(self, start: float) -> "Context":
        return replace(self, job=self.job.part(start, 1))

    def showing(self, wrap: Callable[[Any], Any]) -> "Context":
        return replace(self, job=self.job.wrapping(wrap))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The job's own threads use the cores, and BLAS's sums would depend on how many threads it had."""
    with _libraries().limit(limits=1):
        yield
