"""Proves that an installed copy works: opens the real window, runs an example, exports, saves and scores it."""

import faulthandler
import os
import sys
import time
import traceback
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer

from gui.app import application, open_window
from gui.frame.steps import RESULTS, SIMULATION
from gui.preferences import Preferences
from gui.support.help import show_help
from gui.widgets.table_view import TableView
from gui.window import Window
from gui.worker import Worker

# A first launch on a slow computer has to compile the kernels.
SECONDS_ALLOWED = 300
SECONDS_TO_CLOSE = 30


class SelfTestFailed(Exception):
    pass


def run_self_test(screenshot: Path | None) -> int:
    application()
    errors: list[BaseException] = []
    hook, sys.excepthook = sys.excepthook, lambda kind, error, trace: errors.append(error)
    with TemporaryDirectory(ignore_cleanup_errors=True) as name, Path(os.devnull).open("w") as nowhere:
        # Ends the process even if a thread is stuck. A windowed build has no standard error.
        faulthandler.dump_traceback_later(
            SECONDS_ALLOWED + SECONDS_TO_CLOSE, file=sys.__stderr__ or nowhere, exit=True
        )
        try:
            with open_window(Preferences(Path(name) / "preferences.ini")) as window:
                found = _do_main_job(window, Path(name), screenshot)
        except Exception as error:
            errors.append(error)
        finally:
            faulthandler.cancel_dump_traceback_later()
            sys.excepthook = hook
    for each in errors:
        detail = str(each) if isinstance(each, SelfTestFailed) else "".join(traceback.format_exception(each))
        print(f"Self-test failed: {detail}", file=sys.stderr)
    if errors:
        return 1
    print(f"Self-test passed: {found}")
    return 0


def _do_main_job(window: Window, folder: Path, screenshot: Path | None) -> str:
    study, deadline = window.study, time.monotonic() + SECONDS_ALLOWED

    def wait_for(what: str, is_met: Callable[[], object]) -> None:
        while not (problem := window.problem.text or study.run_problem) and not is_met():
            if time.monotonic() > deadline:
                raise SelfTestFailed(f"{what} did not come within {SECONDS_ALLOWED} s.")
            loop = QEventLoop()
            QTimer.singleShot(20, loop.quit)
            loop.exec()
        if problem:
            raise SelfTestFailed(problem)

    def wait_for_workers(what: str) -> None:
        wait_for(what, lambda: not any(worker.is_busy for worker in window.findChildren(Worker)))

    window.start.example_tiles["alzheimer"].click()
    wait_for("The example", lambda: study.preview)
    window.rail.run_button.click()
    wait_for_workers("The end of the run")

    from gui.plots.canvas import Canvas

    tables = [view.model.table for view in window.pane.findChildren(TableView) if view.isVisible()]
    figures = [canvas.figure for canvas in window.pane.findChildren(Canvas) if canvas.isVisible()]
    # Tau in the spinal fluid is an established marker of the disease.
    if not any("tau" in table.markers for table in tables):
        raise SelfTestFailed("The window does not show tau among the selected markers.")
    if not figures or not all(figure.layers for figure in figures):
        raise SelfTestFailed("The window does not show the plots.")
    found = window.rail.steps[RESULTS].status.summary
    if screenshot is not None and not window.grab().save(str(screenshot)):
        raise SelfTestFailed(f"The screenshot could not be saved as {screenshot}.")

    workbook = folder / "results.xlsx"
    window.exporter.save_results(workbook)
    wait_for_workers("The workbook")
    with zipfile.ZipFile(workbook) as archive:
        names = archive.namelist()
        has_marker = any(b">tau<" in archive.read(name) for name in names if name.endswith(".xml"))
        if not has_marker or not any(name.endswith(".png") for name in names):
            raise SelfTestFailed("The workbook lacks the coefficients or the plots.")
    _use_the_rest(window, folder, wait_for_workers)
    return found


def _use_the_rest(window: Window, folder: Path, wait_for: Callable[[str], None]) -> None:
    """The parts that load their code or their files only when they are used."""
    source, project, found = window.study.path, folder / "study.lariat", window.rail.steps[RESULTS].status
    assert source is not None
    window.document.save_to(project)
    wait_for("The project")
    window.open_file(project)
    wait_for("The reopened project")
    if window.study.source is not None or window.rail.steps[RESULTS].status != found:
        raise SelfTestFailed("The project did not reopen as it was saved.")
    window.score_file(source)
    wait_for("The predictions")
    if not window.menus.export_scores.isEnabled():
        raise SelfTestFailed("The example could not be scored.")
    window.show_step(SIMULATION)
    wait_for("The Simulation pane")
    if not window.simulation.can_run:
        raise SelfTestFailed("The Simulation pane did not open.")
    manual = show_help(window, "reference/window.md")
    manual.close()
    if manual.page.path.name != "window.md":
        raise SelfTestFailed("The help lacks its pages.")
