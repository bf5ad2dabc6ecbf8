"""Saves a study's workbook, and saves and opens its design."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.simulation.report.workbook import write_studies
from engine.simulation.study import load_study, save_study
from gui.files.file_dialogs import WORKBOOK, ask_to_open
from gui.panes.pane import Shell
from gui.panes.simulation.lab import Lab
from gui.worker import Task, Worker

DESIGN = ("Simulation design", "json")


class Files(QObject):
    def __init__(self, owner: QWidget, lab: Lab, shell: Shell) -> None:
        super().__init__(owner)
        self._owner, self._lab, self._shell = owner, lab, shell
        self._worker = Worker(self)

    def ask_for_workbook(self) -> None:
        if (findings := self._lab.findings) is not None and self._lab.can_export:
            self._shell.saver.ask_and_save("Simulation results", WORKBOOK, partial(write_studies, [findings]))

    def ask_to_save_design(self) -> None:
        if (study := self._lab.study) is not None:
            self._shell.saver.ask_and_save(DESIGN[0], DESIGN, lambda path, job: save_study(study, path))

    def ask_to_open_design(self) -> None:
        ask_to_open(self._owner, self._shell.preferences, "Open a design", [DESIGN], self._open_design)

    def _open_design(self, path: Path) -> None:
        self._worker.enqueue(
            Task("Opening", lambda job: load_study(path), self._lab.adopt, self._shell.study.failed.emit)
        )
