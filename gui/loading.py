"""Imports the slow half of the program, on a worker, once the window is up."""

import threading

from engine.job import Job
from engine.warmup import Warmup, compile_kernels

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
        import gui.preview  # noqa: F401


def load_kernels(warmup: Warmup, job: Job) -> None:
    """From their cache, while the user picks a file, so that the first run starts at once."""
    warmup.wait(job)
    job.check()
    compile_kernels()
    job.check()
    with _IMPORTING:
        import sklearn.tree  # noqa: F401
