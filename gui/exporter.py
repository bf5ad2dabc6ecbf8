"""Sends results, tables and figures to files and the clipboard, one after another on a worker."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.errors import Refusal
from engine.job import Job
from engine.report.figure import Figure
from engine.report.table import Table
from engine.wording import counted
from gui.file_dialogs import ask_to_save
from gui.preferences import Preferences
from gui.study import Study
from gui.worker import Task, Worker

IMAGE_TYPES = (
    ("PNG image, 300 dpi", "png", 300),
    ("PNG image, 600 dpi", "png", 600),
    ("TIFF image, 300 dpi", "tiff", 300),
    ("TIFF image, 600 dpi", "tiff", 600),
    ("SVG drawing", "svg", 300),
    ("PDF drawing", "pdf", 300),
)


class Exporter(QObject):
    saved = Signal(Path)
    copied = Signal(str)
    failed = Signal(str)

    def __init__(self, window: QWidget, study: Study, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._study, self._preferences = window, study, preferences
        self.worker = Worker(self)

    def ask_for_workbook(self) -> None:
        assert self._study.path is not None
        name, types = f"{self._study.path.stem} results", [("Excel workbook", "xlsx")]
        ask_to_save(self._window, self._preferences, name, types, lambda path, _: self.save_workbook(path))

    def save_workbook(self, path: Path) -> None:
        results = self._study.results
        if results is None or not self._study.can_export:
            self.failed.emit("There are no finished results for these settings; run the analysis first.")
            return

        def write(job: Job) -> None:
            from engine.export.workbook import write_workbook

            write_workbook(results, path, job)

        self._save(path, write)

    def ask_for_figure(self, figure: Figure) -> None:
        def save(path: Path, chosen: int) -> None:
            def write(job: Job) -> None:
                from engine.export.image import save_figure

                save_figure(figure, path, IMAGE_TYPES[chosen][2])

            self._save(path, write)

        types = [(title, suffix) for title, suffix, _ in IMAGE_TYPES]
        ask_to_save(self._window, self._preferences, figure.title, types, save)

    def ask_for_table(self, table: Table) -> None:
        def save(path: Path, _: int) -> None:
            def write(job: Job) -> None:
                from engine.export.text import save_csv

                save_csv(table, path)

            self._save(path, write)

        ask_to_save(self._window, self._preferences, table.title, [("CSV file", "csv")], save)

    def copy_table(self, table: Table) -> None:
        def write(job: Job) -> tuple[str, str]:
            from engine.export.text import table_as_html, table_as_tsv

            return table_as_tsv(table), table_as_html(table)

        def copy(texts: tuple[str, str]) -> None:
            content = QMimeData()
            content.setText(texts[0])
            content.setHtml(texts[1])
            QApplication.clipboard().setMimeData(content)
            self.copied.emit(f"Copied {counted(table.rows, 'row')}, ready to paste into Excel or Word")

        self.worker.enqueue(Task("Copying", write, copy, self.failed.emit))

    def _save(self, path: Path, write: Callable[[Job], None]) -> None:
        source = self._study.path

        def work(job: Job) -> None:
            if source is not None and path.resolve() == source.resolve():
                raise Refusal(f"{path.name} is your data file; save under another name to keep it.")
            write(job)

        self.worker.enqueue(
            Task(f"Saving {path.name}", work, lambda _: self.saved.emit(path), self.failed.emit)
        )
