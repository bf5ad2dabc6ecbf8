"""Compiling the kernels ahead of the first run.

It is done in a child process: compiling holds the interpreter for seconds, and a thread cannot be stopped.
"""

import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO, TYPE_CHECKING

from engine.runtime.processor import SHIPPED_KERNELS, shipped_processor

if TYPE_CHECKING:
    from engine.runtime.job import Job

COMPILE_FLAG = "--compile-kernels"
_USUAL_SECONDS = 50
_COMPILING = "Preparing the solver for this computer (first start only)"


class Warmup:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._began = 0.0
        self._is_compiling = False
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
            job.progress(_COMPILING if self._is_compiling else "Loading the solver", share)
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
            cwd=Path(__file__).parents[2],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def _listen(self, output: IO[bytes]) -> None:
        with output:
            self._is_compiling = bool(output.readline())


def compile_kernels() -> None:
    """Use every kernel once, which compiles it or loads it from the cache."""
    import numpy as np

    from engine.api import select

    random = np.random.default_rng(0)
    for method in ("lasso", "stepwise", "bayesian-panel"):
        select(random.normal(size=(12, 2)), np.arange(12) % 2, method, threads=1)
    select(random.normal(size=(12, 2)), random.normal(size=12), "lasso", "gaussian", threads=1)
    select(
        random.normal(size=(12, 2)), np.arange(12) % 2, "fixed-model", "matched", strata=np.arange(12) // 2
    )


def compile_kernels_aloud() -> None:
    """The child's work. It prints one line as compiling begins, and none if the kernels are cached."""
    from numba.core import event

    class Herald(event.Listener):
        has_spoken = False

        def on_start(self, started: event.Event) -> None:
            if not self.has_spoken:
                print("Compiling the solver.", flush=True)
            self.has_spoken = True

        def on_end(self, ended: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Herald()):
        compile_kernels()


if __name__ == "__main__":
    compile_kernels_aloud()
