"""What every fit needs besides its data: the tuning choices, a source of randomness, and the job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace as replace_field
from threadpoolctl import ThreadpoolController

from engine.runtime.job import Job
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

    @property
    def is_shown(self) -> bool:
        """Whether someone will look at the evidence, so that it is worth computing."""
        return self.polish == "all"

    def random(self) -> np.random.Generator:
        """The same numbers at every call, so that methods share their folds."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=self.stream))

    def task(self, *key: int) -> "Context":
        """For one of many fits on the thread pool: it has its own random stream, and reports nothing."""
        tuning, stream = replace_field(self.tuning, repeats=1), (*self.stream, *key)
        return replace(self, tuning=tuning, job=self.job.quiet(), polish="none", stream=stream)

    def stage(self, start: float, end: float, label: str) -> "Context":
        """For a preliminary fit: it reports progress, but its result is not the method's."""
        job = self.job.part(start, end, label).wrapping(None)
        return replace(self, job=job, polish="none", tuning=replace_field(self.tuning, rule="min"))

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
