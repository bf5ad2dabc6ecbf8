"""How quickly the window appears and how well it responds: `python -m tests.benchmarks.window [ROWSxMARKERS ...]`.

Each shape goes from file to workbook and project, with the default validation, in a process of its own.
It needs a display (on a server, `xvfb-run -a`), and exits with 1 where a limit is passed. Linux and macOS only.
Python must be allowed to cache its bytecode, or each import stalls the window while it is compiled.
"""

import multiprocessing
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

SHAPE = "20000x200"
LAUNCHES = 5
START_LIMIT, STALL_LIMIT, CANCEL_LIMIT = 1.5, 0.1, 0.3
MEGABYTES_LIMIT = 3000
SECONDS_BEFORE_CANCEL = (0.1, 0.5, 2, 5)

# What the command does, in a new process, up to the window's first paint.
LAUNCH = """
import os, sys
from pathlib import Path
from gui.app import application, open_window
from gui.preferences import Preferences
from PySide6.QtCore import QEvent, QObject, QTimer

class FirstPaint(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False

app = application()
with open_window(Preferences(Path(sys.argv[1]))) as window:
    window.installEventFilter(FirstPaint(window))
    app.exec()
"""


def seconds_to_window(folder):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", LAUNCH, folder / "launch.ini"], check=True, timeout=60)
    return time.perf_counter() - began


def write_data(path, shape):
    from tests.benchmarks.stages import write_assay_file

    write_assay_file(path, *map(int, shape.split("x")))


def in_new_process(work, *arguments):
    """So that it inherits no imports and no memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def longest_stall(act, is_over):
    """Do `act` inside the event loop, and return the longest gap between the beats of a 2 ms timer."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    beats, loop = [time.perf_counter()], QEventLoop()

    def beat():
        beats.append(time.perf_counter())
        if len(beats) == 2:
            act()
        elif is_over():
            loop.quit()

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start()
    loop.exec()
    timer.stop()
    return max(later - earlier for earlier, later in pairwise(beats)), beats[-1] - beats[0]


def measure_window(folder):
    from engine.cohort.design import Outcome
    from gui.app import application, open_window
    from gui.preferences import Preferences
    from gui.worker import Worker

    application()
    with open_window(Preferences(folder / "preferences.ini")) as window:
        study, is_met = window.study, True

        def is_idle():
            return not any(worker.has_threads for worker in window.findChildren(Worker))

        def after(seconds):
            end = time.perf_counter() + seconds
            return lambda: time.perf_counter() > end

        has_begun = after(0.3)
        stages = {
            "loading at start": (lambda: None, lambda: has_begun() and not window.loader.is_busy),
            "opening": (lambda: window.open_file(folder / "data.csv"), is_idle),
            "picking the outcome": (lambda: study.change_design(outcome=Outcome(column="case")), is_idle),
            "running": (window.run, is_idle),
            "exporting": (lambda: window.exporter.save_results(folder / "results.xlsx"), is_idle),
            "saving": (lambda: window.document.save_to(folder / "study.lariat"), is_idle),
            "reopening": (lambda: window.open_file(folder / "study.lariat"), is_idle),
        }
        for name, stage in stages.items():
            stall, seconds = longest_stall(*stage)
            is_met &= report(
                f"Longest stall while {name} ({seconds:.1f} s)", 1000 * stall, 1000 * STALL_LIMIT
            )
            if problem := study.run_problem or window.problem.text:
                raise RuntimeError(problem)
            if name == "exporting":
                is_met &= report(
                    "Peak memory, from file to workbook", peak_megabytes(), MEGABYTES_LIMIT, "MB"
                )

        waits = []
        for seconds in SECONDS_BEFORE_CANCEL:
            longest_stall(window.run, after(seconds))
            if study.runner.is_busy:
                waits.append(longest_stall(window.activity.cancel, lambda: not study.runner.has_threads)[1])
        title = f"Cancel, until the thread ends (worst of {len(waits)})"
        is_met &= report(title, 1000 * max(waits), 1000 * CANCEL_LIMIT)
        longest_stall(window.run, after(0.5))
        began = time.perf_counter()
        window.shut_down()
        return (
            report("Close during a run", 1000 * (time.perf_counter() - began), 1000 * CANCEL_LIMIT) and is_met
        )


def peak_megabytes():
    import resource  # Windows lacks it, and shares the rest of this module.

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1024**2 if sys.platform == "darwin" else 1024
    )


def report(title, amount, limit, unit="ms"):
    verdict = "ok" if amount < limit else "OVER"
    print(f"{title:<56}{amount:>7.0f} {unit}   limit {limit:>4.0f}   {verdict}", flush=True)
    return amount < limit


def main(*shapes):
    with TemporaryDirectory() as name:
        start = statistics.median(seconds_to_window(Path(name)) for _ in range(LAUNCHES))
    is_met = report(f"Process start to window (median of {LAUNCHES})", 1000 * start, 1000 * START_LIMIT)
    for shape in shapes or [SHAPE]:
        print(f"\n{shape}", flush=True)
        with TemporaryDirectory() as name:
            in_new_process(write_data, Path(name) / "data.csv", shape)
            is_met &= in_new_process(measure_window, Path(name))
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
