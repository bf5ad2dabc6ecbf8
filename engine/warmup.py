"""Compiling the kernels ahead of the first run.

It is done in a child process: compiling holds the interpreter for seconds, and a thread cannot be stopped.
"""

import subprocess
import sys
import time
from pathlib import Path

from engine.job import Job

_USUAL_SECONDS = 20


class Warmup:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._began = 0.0

    def start(self) -> None:
        """Returns at once. Where the kernels are cached already, the child only checks that they are."""
        self._began = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            cwd=Path(__file__).parents[1],
            stdin=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def wait(self, job: Job) -> None:
        while self._process is not None and self._process.poll() is None:
            share = min((time.monotonic() - self._began) / _USUAL_SECONDS, 0.95)
            job.progress("Preparing the solver for this computer (first start only)", share)
            time.sleep(0.02)

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()


def compile_kernels() -> None:
    """Use every kernel once, which compiles it or loads it from the cache."""
    import numpy as np

    from engine.api import select

    random = np.random.default_rng(0)
    for method in ("lasso", "stepwise"):
        select(random.normal(size=(12, 2)), np.arange(12) % 2, method, threads=1)


if __name__ == "__main__":
    compile_kernels()
