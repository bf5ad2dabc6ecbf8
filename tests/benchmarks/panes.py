"""The longest stall of the Dataset and Preprocessing panes on large files: `python -m tests.benchmarks.panes`.

It needs a display (on a server, `xvfb-run -a`). Shapes such as 72x20000 may follow the command. Each stall is
given by the clock, and in the CPU time of the window's own thread, which other programs cannot lengthen. It
exits with 1 where a stall by the clock passes the limit.
"""

import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.cohort.design import Outcome
from gui.app import application, open_window
from gui.frame.steps import DATASET, PREPROCESSING
from gui.preferences import Preferences
from gui.worker import Worker
from tests.benchmarks.window import STALL_LIMIT, longest_stall

SHAPES = ("72x20000", "100000x200", "200x50000")
SCROLL_STEPS = 8
# Long enough for the repaint that follows an action.
AFTERMATH_SECONDS = 0.05


def write_data(path, rows, markers):
    """Skewed markers on four plates, with some cells missing or below a limit."""
    random = np.random.default_rng(0)
    spellings = np.array(
        [f"{np.exp(log):.4f}" for log in random.normal(size=5000)] + ["<0.02", ""] * 200, object
    )
    with path.open("w") as stream:
        stream.write(",".join(["case", "Plate", *(f"Marker {number}" for number in range(markers))]) + "\n")
        for row in range(rows):
            stream.write(f"{int(row % 3 == 0)},{row % 4},{','.join(random.choice(spellings, markers))}\n")


def pick(picker, text):
    picker.activated.emit(picker.findText(text, Qt.MatchFlag.MatchStartsWith))


def scrolling(grid):
    bars = (grid.verticalScrollBar(), grid.horizontalScrollBar())
    return [
        partial(bar.setValue, bar.maximum() * step // SCROLL_STEPS)
        for bar in bars
        for step in range(SCROLL_STEPS + 1)
    ]


def table_actions(table, name):
    yield f"scrolling the {name}", scrolling(table.grid)
    yield (
        f"searching the {name}",
        [*(partial(QTest.keyClick, table.filter, key) for key in "r 1"), table.filter.clear],
    )
    yield (
        f"sorting the {name}",
        [partial(table.grid.sortByColumn, c, Qt.SortOrder.DescendingOrder) for c in (0, 2, 3)],
    )
    yield f"stepping through the {name}", [partial(QTest.keyClick, table.grid, Qt.Key.Key_Down)] * 3
    yield f"selecting all {name}", [table.grid.selectAll]


def tab_actions(tabs):
    return [partial(tabs.bar.setCurrentIndex, index) for index in (*range(1, tabs.bar.count()), 0)]


def actions(window, path):
    """Each is done before the next is made."""
    study = window.study
    yield "opening", [partial(window.open_file, path)]
    pane = window.pane
    yield "listing the columns", [pane.outcome.column.showPopup, pane.outcome.column.hidePopup]
    yield (
        "picking the outcome",
        [partial(study.change_design, outcome=Outcome(column="case"), roles={"Plate": "batch"})],
    )
    yield from table_actions(pane.variables, "variables")
    yield (
        "setting roles in bulk",
        [partial(pick, pane.variables.role, role) for role in ("Ignored", "As suggested")],
    )
    yield "deciding the batch", [partial(study.change_design, roles={"Plate": "batch"})]
    yield "switching Dataset tabs", [*tab_actions(pane.tabs), partial(pane.tabs.open, "Cells")]
    grid = pane.tabs.page("Cells").grid
    yield "scrolling the cells", scrolling(grid)
    yield "sorting the cells", [partial(grid.sortByColumn, 5, Qt.SortOrder.DescendingOrder)]
    yield (
        "going to Preprocessing",
        [partial(pane.tabs.open, "Variables"), partial(window.show_step, PREPROCESSING)],
    )
    pane = window.pane
    yield from table_actions(pane.markers.table, "markers")
    yield (
        "overriding in bulk",
        [partial(pick, pane.markers.form.fields["log"], "As measured"), pane.markers.form.reset.click],
    )
    yield "switching Preprocessing tabs", tab_actions(pane.tabs)
    assert study.preview.preprocessor.combat is not None, study.preview.problem
    window.show_step(DATASET)


def stall_of(window, act):
    """By the clock, and in this thread's CPU time."""
    spent, busy_at = [], []

    def start():
        spent.append(time.thread_time())
        act()
        busy_at.append(time.perf_counter())

    def is_over():
        spent.append(time.thread_time())
        if any(worker.has_threads for worker in window.findChildren(Worker)):
            busy_at.append(time.perf_counter())
        return time.perf_counter() > busy_at[-1] + AFTERMATH_SECONDS

    stall = longest_stall(start, is_over)[0]
    return stall, max(later - earlier for earlier, later in pairwise(spent))


def main(shapes):
    application()
    stalls = {}
    with TemporaryDirectory() as name, open_window(Preferences(Path(name) / "preferences.ini")) as window:
        window.resize(1280, 720)
        window.study.guard = lambda proceed: proceed()
        for _ in range(10):
            stall_of(window, lambda: None)
        for shape in shapes:
            write_data(path := Path(name) / f"{shape}.csv", *map(int, shape.split("x")))
            for title, acts in actions(window, path):
                stalls.setdefault(title, []).append(np.max([stall_of(window, act) for act in acts], axis=0))
    print(f"{'Longest stall in ms: clock (own CPU)':<38}" + "".join(f"{shape:>14}" for shape in shapes))
    for title, pairs in stalls.items():
        print(
            f"{title:<38}"
            + "".join(f"{1000 * clock:.0f} ({1000 * own:.0f})".rjust(14) for clock, own in pairs)
        )
    print(f"The limit is {1000 * STALL_LIMIT:.0f} ms.")
    return int(any(clock >= STALL_LIMIT for pairs in stalls.values() for clock, _ in pairs))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or SHAPES))
