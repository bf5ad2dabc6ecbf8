"""The CPU time of a default run on Windows, in the window and on the command line:
`python -m tests.benchmarks.windows_cpu [ROWSxMARKERS ...] [--switch SECONDS]`.

On Linux it runs under Wine, with what `packaging/build_windows_on_linux.py` needs. It exits with 1 where a limit is
passed. `--switch` tries another of Python's switch intervals in the window.
"""

import argparse
import contextlib
import io
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.window import STALL_LIMIT, in_new_process, longest_stall, report, write_data

ROOT = Path(__file__).parents[2]
SHAPES = ("300x60", "5000x100")
RATIO_LIMIT = 1.3
RUNS = 5


def cpu_seconds(work):
    """The median, without the first run, which also loads libraries."""
    work()
    marks = [time.process_time()]
    for _ in range(RUNS):
        work()
        marks.append(time.process_time())
    return statistics.median(later - earlier for earlier, later in pairwise(marks))


def on_command_line(data):
    from main import main

    def run():
        with contextlib.redirect_stdout(io.StringIO()):
            if main(["run", str(data), "--outcome", "case"]):
                raise RuntimeError("The command failed.")

    return cpu_seconds(run)


def in_window(data, switch):
    from engine.cohort.design import Outcome
    from gui.app import application, open_window
    from gui.preferences import Preferences
    from gui.worker import Worker

    application()
    with open_window(Preferences(data.with_suffix(".ini"))) as window:
        sys.setswitchinterval(switch or sys.getswitchinterval())
        stalls, study = [], window.study

        def stall(act):
            workers = window.findChildren(Worker)
            return longest_stall(act, lambda: not any(worker.has_threads for worker in workers))[0]

        def run():
            stalls.append(stall(window.run))
            if study.results is None:
                raise RuntimeError(study.run_problem or window.problem.text)

        stall(lambda: window.open_file(data))
        stall(lambda: study.change_design(outcome=Outcome(column="case")))
        return cpu_seconds(run), stalls


def compare(shape, switch):
    with TemporaryDirectory() as folder:
        in_new_process(write_data, data := Path(folder) / "data.csv", shape)
        command = in_new_process(on_command_line, data)
        window, (first, *later) = in_new_process(in_window, data, switch)
    print(f"\n{shape}, medians of {RUNS}: {window:.1f} s in the window, {command:.1f} s on the command line")
    is_met = report("CPU time, against the command line's", 100 * window / command, 100 * RATIO_LIMIT, "% ")
    for title, stall in (("the first run", first), ("a later run (median)", statistics.median(later))):
        is_met &= report(f"Longest stall in {title}", 1000 * stall, 1000 * STALL_LIMIT)
    return is_met


def under_wine():
    sys.path.append(str(ROOT / "packaging"))
    import wine

    wine.install_tools()
    python = wine.windows_python(ROOT)
    with (
        wine.virtual_screen() as display,
        wine.started_prefix("build-prefix", "builder", display, fresh=False) as prefix,
    ):
        # Without cached bytecode, each import stalls the window while it is compiled.
        prefix.run(python, "-m", __spec__.name, *sys.argv[1:], cwd=ROOT, env={"PYTHONDONTWRITEBYTECODE": ""})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=SHAPES)
    parser.add_argument("--switch", type=float)
    arguments = parser.parse_args()
    if sys.platform != "win32":
        return under_wine()
    results = [compare(shape, arguments.switch) for shape in arguments.shapes]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
