"""Proves that an installed copy works: opens the real window, runs an example and exports it."""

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
from gui.preferences import Preferences
from gui.steps import RESULTS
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

    window.start.example_tiles["alzheimer"].click()
    wait_for("The example", lambda: study.preview)
    window.rail.run_button.click()
    wait_for("The end of the run", lambda: not any(worker.is_busy for worker in window.findChildren(Worker)))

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
    window.exporter.save_workbook(workbook)
    wait_for("The workbook", lambda: not window.saver.worker.is_busy)
    with zipfile.ZipFile(workbook) as archive:
        names = archive.namelist()
        has_marker = any(b">tau<" in archive.read(name) for name in names if name.endswith(".xml"))
        if not has_marker or not any(name.endswith(".png") for name in names):
            raise SelfTestFailed("The workbook lacks the coefficients or the plots.")
    return found
