"""Compiling the kernels ahead of the first run.

It is done in a child process: compiling holds the interpreter for seconds, and a thread cannot be stopped.
"""

import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from engine.processor import SHIPPED_KERNELS, shipped_processor

if TYPE_CHECKING:
    from engine.job import Job

COMPILE_FLAG = "--compile-kernels"
_USUAL_SECONDS = 20


class Warmup:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._began = 0.0
        self._is_undecided = False
        self._deciding = threading.Lock()

    def start(self) -> None:
        """Returns at once. Where the kernels are cached already, the child only checks that they are."""
        # Whether an installer's kernels will do is left to `wait`, on a worker: asking loads all of LLVM.
        self._is_undecided = SHIPPED_KERNELS.is_dir()
        if not self._is_undecided:
            self._launch()

    def wait(self, job: "Job") -> None:
        with self._deciding:
            if self._is_undecided and shipped_processor() is None:
                self._launch()
            self._is_undecided = False
        while self._process is not None and self._process.poll() is None:
            share = min((time.monotonic() - self._began) / _USUAL_SECONDS, 0.95)
            job.progress("Preparing the solver for this computer (first start only)", share)
            time.sleep(0.02)

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def _launch(self) -> None:
        # A frozen app has no Python of its own to start, only itself.
        arguments = [COMPILE_FLAG] if getattr(sys, "frozen", False) else ["-m", __name__]
        self._began = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=Path(__file__).parents[1],
            stdin=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def compile_kernels() -> None:
    """Use every kernel once, which compiles it or loads it from the cache."""
    import numpy as np

    from engine.api import select

    random = np.random.default_rng(0)
    for method in ("lasso", "stepwise"):
        select(random.normal(size=(12, 2)), np.arange(12) % 2, method, threads=1)


if __name__ == "__main__":
    compile_kernels()
