"""Pictures of every pane and tab, the figure editor and help: `python -m tests.screenshots OUT`.

Light and dark, at 1280x720, at 100% and 200% scaling. A page that scrolls gives a picture for each screenful.
`--docs` writes only the manual's pictures. No display is needed.
"""

import argparse
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from msgspec.structs import replace
from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QScrollArea, QTabBar

from engine.cohort.examples import EXAMPLES
from engine.data.reading import Join
from engine.methods.catalogue import FIND, METHODS
from engine.methods.choice import MethodChoice
from gui.app import application, open_window
from gui.frame.menus import what_is_in_view
from gui.frame.steps import DATASET, METHOD, PREDICTION, PREPROCESSING, RESULTS, SIMULATION, STEPS
from gui.look.theme import apply_theme
from gui.panes.results.figure_editor import FigureEditor
from gui.preferences import Preferences
from gui.support.help import show_help
from gui.worker import Worker

SIZE = (1280, 720)
MOST_SCREENFULS = 4
DOCS_SCALE = "1.25"


def settle(window):
    """Until nothing has been at work for three turns of the event loop."""
    quiet = 0
    while quiet < 3:
        loop = QEventLoop()
        QTimer.singleShot(15, loop.quit)
        loop.exec()
        quiet = 0 if any(worker.has_threads for worker in window.findChildren(Worker)) else quiet + 1


@contextmanager
def fresh_window():
    application()
    with TemporaryDirectory() as folder, open_window(Preferences(Path(folder) / "preferences.ini")) as window:
        window.resize(*SIZE)
        settle(window)
        yield window


def visible(parent, kind):
    return [each for each in parent.findChildren(kind) if each.isVisible()]


def views(window, steps):
    """Brings each pane, tab and part into view in turn, and yields its name."""
    for step in steps:
        window.show_step(step)
        settle(window)
        bars = visible(window.pane, QTabBar)
        if not bars:
            yield STEPS[step].title
        for index in range(bars[0].count() if bars else 0):
            bars[0].setCurrentIndex(index)
            settle(window)
            yield from variants(window, f"{STEPS[step].title} {index} {bars[0].tabText(index)}")


def variants(window, name):
    """Every method's own evidence, and the other results of the primary one, which is picked last."""
    if window.step != RESULTS:
        yield name
        return
    pane, (primary, *others) = window.pane, window.study.results.methods
    for method_id in (*others, primary) if pane.page is pane.method_tab else (primary,):
        pane.picker.picked.emit(method_id)
        settle(window)
        for index, (title, segment) in enumerate(
            pane.page.parts.buttons.items() if pane.page.section else ()
        ):
            segment.click()
            yield f"{name} {method_id * (pane.page is pane.method_tab)} {index} {title}"
        if pane.page.section is None:
            yield f"{name} {method_id}"


def save_screenfuls(window, stem):
    settle(window)
    stem = stem.with_name(re.sub(r"[^a-z0-9]+", "-", stem.name.lower()).strip("-"))
    window.grab().save(f"{stem}.png")
    for area in visible(window.pane, QScrollArea):
        bar = area.verticalScrollBar()
        for count in range(2, MOST_SCREENFULS + 1):
            if bar.value() < bar.maximum():
                bar.setValue(bar.value() + bar.pageStep())
                settle(window)
                window.grab().save(f"{stem}_{count}.png")
        bar.setValue(0)


def save_other_windows(window, folder):
    window.show_step(RESULTS)
    window.pane.tabs.setCurrentIndex(0)
    settle(window)
    editors = [FigureEditor(window, window.study, each) for each in what_is_in_view(window.pane)[0][:1]]
    for editor in editors:
        settle(window)
        editor.grab().save(str(folder / "figure-editor.png"))
        editor.reject()
    for page in ("tutorial.md", "results.md#performance", "glossary.md#auc", "../reference/files.md#cells"):
        help = show_help(window, f"guide/{page}")
        settle(window)
        help.grab().save(str(folder / f"help-{help.page.path.stem}.png"))
    help.close()


def split_in_two(example, folder):
    """The example's last third becomes a new cohort, whose outcomes are in a file of their own."""
    rows = pd.read_csv(example.path, dtype=str, keep_default_na=False)
    if not (key := rows.columns[0]).endswith(" ID"):
        rows.insert(0, key := "Subject ID", [f"S{row:04}" for row in range(len(rows))])
    cut, outcome = 2 * len(rows) // 3, list(example.design.outcome.columns)
    rows[:cut].to_csv(study := folder / example.path.name, index=False)
    rows[cut:].drop(columns=outcome).to_csv(new := folder / "new cohort.csv", index=False)
    rows[cut:][[key, *outcome]].to_csv(outcomes := folder / "outcomes.csv", index=False)
    return study, new, outcomes


def score_and_join(window, new, outcomes):
    window.score_file(new)
    settle(window)
    window.scorer.change(reading=replace(window.scorer.request.reading, join=Join(path=str(outcomes))))
    settle(window)


def simulate(window):
    window.show_step(SIMULATION)
    settle(window)
    lab = window.pane.bench.lab
    lab.adopt(lab.study.edited(replicates=5).comparing("lasso", "adaptive-lasso"))
    settle(window)
    lab.run()
    settle(window)


def open_and_run(window, path, design, methods):
    """A project that holds results is shown as it is."""
    window.study.open(path, design) if design else window.open_file(path)
    settle(window)
    if window.study.results is None and not window.problem.text:
        window.study.change(methods=methods)
        window.run()
        settle(window)
    if window.study.results is None:
        sys.exit(window.problem.text or window.study.run_problem)


def shoot_everything(options):
    def folder(appearance):
        apply_theme(appearance)
        path = options.out / f"{appearance}-{round(100 * float(options.scale))}"
        path.mkdir(parents=True, exist_ok=True)
        return path

    steps = [index for index, step in enumerate(STEPS) if not options.pane or step.title in options.pane]
    methods = tuple(map(MethodChoice, options.method or ("lasso", "elastic-net", "stability-selection")))
    example = next((each for each in EXAMPLES if each.id == options.source), None)
    with fresh_window() as window, TemporaryDirectory() as scratch:
        for appearance in options.appearance or ("light", "dark"):
            save_screenfuls(window, folder(appearance) / "start")
        study, *cohort = split_in_two(example, Path(scratch)) if example else (Path(options.source),)
        open_and_run(window, study, example and example.design, methods)
        if cohort and PREDICTION in steps:
            score_and_join(window, *cohort)
        if SIMULATION in steps:
            simulate(window)
        for appearance in options.appearance or ("light", "dark"):
            path = folder(appearance)
            for name in views(window, steps):
                save_screenfuls(window, path / name)
            save_other_windows(window, path)


def in_256_colours(image):
    """A third of the size. Median cut keeps the backgrounds' tints, and the octree keeps the rare hues."""
    methods = Image.Quantize.MEDIANCUT, Image.Quantize.FASTOCTREE
    palette = Image.new("P", (1, 1))
    palette.putpalette(
        [value for method in methods for value in image.quantize(128, method).getpalette()[:384]]
    )
    return image.quantize(palette=palette, dither=Image.Dither.NONE)


def shoot_for_docs(out):
    def save(name):
        window.setFocus()
        settle(window)
        window.grab().save(str(path := out / f"{name}.png"))
        in_256_colours(Image.open(path).convert("RGB")).save(path, optimize=True)

    out.mkdir(parents=True, exist_ok=True)
    with fresh_window() as window:
        apply_theme("light")
        save("start")
        open_and_run(window, EXAMPLES[0].path, EXAMPLES[0].design, FIND.methods)
        for step in (DATASET, PREPROCESSING, METHOD, RESULTS):
            window.show_step(step)
            save(STEPS[step].title.lower())
        tabs = window.pane.tabs
        for title in ("Validation", "Model"):
            tabs.setCurrentIndex([tabs.tabText(index) for index in range(tabs.count())].index(title))
            if title == "Model":
                # The shorter panel fits on one screen.
                window.study.choose("lasso", "1se")
            save(title.lower())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--docs", action="store_true", help="only the manual's pictures, for docs/images")
    parser.add_argument("--source", default="multiplex", help="an example's id, or a .lariat project")
    parser.add_argument("--method", action="append", choices=METHODS)
    parser.add_argument("--pane", action="append", choices=[step.title for step in STEPS])
    parser.add_argument("--appearance", action="append", choices=("light", "dark"))
    parser.add_argument("--scale", help="only this one, such as 2")
    options = parser.parse_args()
    if options.scale is None and not options.docs:
        # Qt reads the scale once, as it starts.
        for scale in ("1", "2"):
            subprocess.run([sys.executable, "-m", __spec__.name, *sys.argv[1:], "--scale", scale], check=True)
        return
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["QT_SCALE_FACTOR"] = options.scale or DOCS_SCALE
    shoot_for_docs(options.out) if options.docs else shoot_everything(options)


if __name__ == "__main__":
    main()
