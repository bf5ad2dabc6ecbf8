"""Times the frozen Linux build's first launch from outside, with an empty home folder and no network.

python3 packaging/build.py --quick
xvfb-run -a -s "-screen 0 1600x1000x24" python -m tests.benchmarks.frozen_start PATH/Lariat/lariat [LAUNCHES]

It needs xdotool. The run's time ends when the window will export its results, so it includes drawing them.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from engine.cohort.examples import EXAMPLES
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.project.file import save_project
from engine.recipe import Recipe, Validation
from engine.runtime.job import Job

PATIENCE = 120


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout.split()


def windows_named(pattern):
    return xdotool("search", "--onlyvisible", "--name", pattern)


def seconds_until(is_met, began):
    while not is_met():
        if time.perf_counter() - began > PATIENCE:
            sys.exit(f"The window did not answer within {PATIENCE} s.")
        time.sleep(0.05)
    return time.perf_counter() - began


def is_painted():
    """An unpainted window is one flat colour."""
    return windows_named("Lariat$") and ImageGrab.grab((0, 0, 900, 500)).getcolors(maxcolors=16) is None


@contextmanager
def first_launch(*command):
    with tempfile.TemporaryDirectory() as home:
        kept = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY", "PATH") if name in os.environ}
        offline = ["unshare", "--map-root-user", "--net", *command]
        with subprocess.Popen(offline, cwd=home, env={**kept, "HOME": home, "LANG": "C.UTF-8"}) as app:
            try:
                yield
            finally:
                app.kill()
        if any(Path(home).rglob("*.nbc")):
            sys.exit("It compiled kernels.")
    seconds_until(lambda: not windows_named("Lariat$"), time.perf_counter())


def time_window(program):
    began = time.perf_counter()
    with first_launch(program):
        return seconds_until(is_painted, began)


def time_run(program, project):
    """Run is pressed the moment that the data are open, when the solver may still be loading."""

    def offers_export():
        xdotool("key", "ctrl+e")
        return windows_named("^(Save|Export)")

    with first_launch(program, project):
        seconds_until(lambda: windows_named(f"{project.stem}.*Lariat$"), time.perf_counter())
        xdotool("mousemove", "600", "10", "windowfocus", "--sync", windows_named("Lariat$")[0])
        began = time.perf_counter()
        xdotool("key", "ctrl+r")
        return seconds_until(offers_export, began)


def main(program, launches=5):
    program, example = Path(program).absolute(), EXAMPLES[0]
    with tempfile.TemporaryDirectory() as folder:
        # Validation follows the fit, and would hold back the export that marks its end.
        recipe = Recipe(design=example.design, validation=Validation(enabled=False))
        project = Path(folder) / f"{example.id}.lariat"
        save_project(project, read_dataset(example.path, Reading(), Job()), recipe, None)
        for title, measure in (
            ("Launch to window", lambda: time_window(program)),
            ("Run to the lasso's fit", lambda: time_run(program, project)),
        ):
            times = [measure() for _ in range(int(launches))]
            print(f"{title}: median {statistics.median(times):.2f} s, longest {max(times):.2f} s", flush=True)
    print("No kernel was compiled.")


if __name__ == "__main__":
    main(*sys.argv[1:])
