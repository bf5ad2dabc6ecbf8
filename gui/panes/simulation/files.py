"""Saves a study's workbook, and saves and opens its design."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.errors import Refusal
from engine.job import Job
from engine.simulation.report.workbook import write_studies
from engine.simulation.study import load_study, save_study
from gui.file_dialogs import ask_to_save
from gui.panes.simulation.lab import Lab
from gui.preferences import Preferences
from gui.study import Study as Analysis
from gui.worker import Task, Worker


class Files(QObject):
    def __init__(self, owner: QWidget, lab: Lab, analysis: Analysis, preferences: Preferences) -> None:
        super().__init__(owner)
        self._owner, self._lab, self._analysis, self._preferences = owner, lab, analysis, preferences
        self._worker = Worker(self)

    def ask_for_workbook(self) -> None:
        if (findings := self._lab.findings) is not None and self._lab.can_export:
            self._ask("Simulation results", ("Excel workbook", "xlsx"), partial(write_studies, [findings]))

    def ask_to_save_design(self) -> None:
        if (study := self._lab.study) is not None:
            self._ask(
                "Simulation design", ("Simulation design", "json"), lambda path, job: save_study(study, path)
            )

    def ask_to_open_design(self) -> None:
        dialog = QFileDialog(self._owner, "Open a design", str(self._preferences.folder), "Designs (*.json)")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(self._open_design)
        dialog.open()

    def _open_design(self, name: str) -> None:
        self._worker.enqueue(
            Task("Opening", lambda job: load_study(Path(name)), self._lab.adopt, self._analysis.failed.emit)
        )

    def _ask(self, name: str, kind: tuple[str, str], write: Callable[[Path, Job], None]) -> None:
        ask_to_save(self._owner, self._preferences, name, [kind], lambda path, _: self._save(path, write))

    def _save(self, path: Path, write: Callable[[Path, Job], None]) -> None:
        source, lab = self._analysis.path, self._lab

        def work(job: Job) -> None:
            if source is not None and path.resolve() == source.resolve():
                raise Refusal(f"{path.name} is your data file; save under another name to keep it.")
            write(path, job)

        def fail(problem: str) -> None:
            lab.tell("")
            self._analysis.failed.emit(problem)

        lab.tell(f"Saving {path.name}…")
        self._worker.enqueue(Task("Saving", work, lambda _: lab.tell(f"Saved {path.name}"), fail))
