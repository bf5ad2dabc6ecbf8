"""How quickly the window appears and how well it responds: `python -m tests.benchmarks.window`.

It needs a display (on a server, `xvfb-run -a`), and exits with 1 where a limit is passed.
"""

import statistics
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

ROWS, MARKERS = 20_000, 200
LAUNCHES = 5
START_LIMIT, STALL_LIMIT, CANCEL_LIMIT = 1.5, 0.1, 0.3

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


def write_data(path):
    import numpy as np

    random = np.random.default_rng(0)
    logs = random.normal(size=(ROWS, MARKERS)) + 0.6 * random.normal(size=(ROWS, 1))
    risk = 1 / (1 + np.exp(1 - logs[:, :10] @ np.linspace(-0.5, 0.5, 10)))
    header = ",".join(["case", *(f"Marker {number}" for number in range(MARKERS))])
    table = np.column_stack([random.random(ROWS) < risk, np.exp(logs)])
    np.savetxt(path, table, "%.5g", ",", header=header, comments="")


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
    from engine.recipe import Validation
    from gui.app import application, open_window
    from gui.preferences import Preferences
    from gui.worker import Worker

    application()
    with open_window(Preferences(folder / "preferences.ini")) as window:
        study = window.study
        # The same work as the default validation, in fewer rounds.
        study.change(validation=Validation(folds=2, repeats=1))

        def is_idle():
            return not any(worker.has_threads for worker in window.findChildren(Worker))

        def after(seconds):
            end = time.perf_counter() + seconds
            return lambda: time.perf_counter() > end

        has_begun = after(0.3)
        stages = {
            "loading at start": (lambda: None, lambda: has_begun() and is_idle()),
            "opening": (lambda: window.open_file(folder / "data.csv"), is_idle),
            "picking the outcome": (lambda: study.change_design(outcome=Outcome(column="case")), is_idle),
            "running": (window.run, is_idle),
            "exporting": (lambda: window.exporter.save_workbook(folder / "results.xlsx"), is_idle),
        }
        for name, stage in stages.items():
            stall, seconds = longest_stall(*stage)
            yield f"Longest stall while {name} ({seconds:.1f} s)", stall, STALL_LIMIT
        if not (folder / "results.xlsx").exists():
            sys.exit(f"The analysis failed: {study.run_problem or window.problem.text}")

        run_seconds = longest_stall(window.run, is_idle)[1]
        waits = []
        for share in (0.05, 0.2, 0.4, 0.6):
            longest_stall(window.run, after(share * run_seconds))
            if study.runner.is_busy:
                waits.append(longest_stall(window.activity.cancel, lambda: not study.runner.has_threads)[1])
        yield f"Cancel, until the thread ends (worst of {len(waits)})", max(waits), CANCEL_LIMIT
        longest_stall(window.run, after(0.3 * run_seconds))
        began = time.perf_counter()
        window.close()
        yield "Close during a run", time.perf_counter() - began, CANCEL_LIMIT


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_data(folder / "data.csv")
        start = statistics.median(seconds_to_window(folder) for _ in range(LAUNCHES))
        measures = [(f"Process start to window (median of {LAUNCHES})", start, START_LIMIT)]
        measures += measure_window(folder)
    print(f"{ROWS:,} rows, {MARKERS} markers")
    for title, seconds, limit in measures:
        verdict = "ok" if seconds < limit else "OVER"
        print(f"{title:<52}{1000 * seconds:>7.0f} ms   limit {1000 * limit:>4.0f}   {verdict}")
    return int(any(seconds >= limit for _, seconds, limit in measures))


if __name__ == "__main__":
    sys.exit(main())
