"""Sends results, tables and figures to files and the clipboard.

The libraries that write them are slow to import, so the worker does that.
"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLocale, QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication

from engine.recipe import save_recipe
from engine.report.blocks.figure import Figure
from engine.report.blocks.table import Table
from engine.runtime.job import Job
from engine.text.wording import counted
from gui.files.document import Document
from gui.files.file_dialogs import CSV, RECIPE, WORKBOOK
from gui.files.saver import Saver
from gui.state.study import Study
from gui.worker import Task

if TYPE_CHECKING:
    from engine.prediction.scoring import Scores

RESULTS_FILES = {
    "xlsx": ("results", WORKBOOK[0]),
    "docx": ("report", "Word document"),
    "zip": ("figures", "Zip of PDF and TIFF files"),
    "R": ("script", "R script"),
}
IMAGE_TYPES = (
    ("PNG image, 300 dpi", "png", 300),
    ("PNG image, 600 dpi", "png", 600),
    ("TIFF image, 300 dpi", "tiff", 300),
    ("TIFF image, 600 dpi", "tiff", 600),
    ("SVG drawing", "svg", 300),
    ("PDF drawing", "pdf", 300),
)


class Exporter(QObject):
    copied = Signal(str)

    def __init__(self, study: Study, document: Document, saver: Saver) -> None:
        super().__init__(saver)
        self._study, self._document, self._saver = study, document, saver

    def ask_for_results(self, suffix: str) -> None:
        ending, kind = RESULTS_FILES[suffix]
        self._saver.ask(
            f"{self._document.stem} {ending}", [(kind, suffix)], lambda path, _: self.save_results(path)
        )

    def save_results(self, path: Path) -> None:
        from engine.export.files import write_results

        results = self._study.results
        if results is None or not self._study.can_export:
            self._study.failed.emit(
                "There are no finished results for these settings; run the analysis first."
            )
        else:
            self._saver.save(path, partial(write_results, results))

    def ask_for_recipe(self) -> None:
        name, recipe = f"{self._document.stem} recipe", self._study.recipe
        self._saver.ask_and_save(name, [RECIPE], lambda path, job: save_recipe(recipe, path))

    def ask_for_scores(self, scores: "Scores") -> None:
        def write(path: Path, job: Job) -> None:
            from engine.export.scores import write_scores

            write_scores(scores, path, job)

        self._saver.ask_and_save(f"{Path(scores.dataset.name).stem} predictions", [WORKBOOK, CSV], write)

    def ask_for_figure(self, figure: Figure) -> None:
        def write(dpi: int, path: Path, job: Job) -> None:
            from engine.export.image import save_figure

            save_figure(figure, path, dpi)

        def save(path: Path, chosen: int) -> None:
            self._saver.save(path, partial(write, IMAGE_TYPES[chosen][2]))

        self._saver.ask(figure.title, [(title, suffix) for title, suffix, _ in IMAGE_TYPES], save)

    def ask_for_table(self, table: Table) -> None:
        def write(path: Path, job: Job) -> None:
            from engine.export.text import save_csv

            save_csv(table, path)

        self._saver.ask_and_save(table.title, [CSV], write)

    def copy_table(self, table: Table) -> None:
        point = QLocale().decimalPoint()

        def write(job: Job) -> tuple[str, str]:
            from engine.export.text import table_as_html, table_as_tsv

            return table_as_tsv(table, point), table_as_html(table, point)

        def copy(texts: tuple[str, str]) -> None:
            content = QMimeData()
            content.setText(texts[0])
            content.setHtml(texts[1])
            QApplication.clipboard().setMimeData(content)
            self.copied.emit(f"Copied {counted(table.rows, 'row')}, ready to paste into Excel or Word")

        self._saver.worker.enqueue(Task("Copying", write, copy, self._study.failed.emit))
