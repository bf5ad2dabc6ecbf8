"""Writes the user's files, one after another on a worker, and never over one that they gave as input."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.commands.targets import files_read
from engine.errors import Refusal
from engine.runtime.files import is_same_file
from engine.runtime.job import Job
from gui.files.file_dialogs import FileType, ask_to_save
from gui.preferences import Preferences
from gui.state.study import Study
from gui.worker import Task, Worker

Write = Callable[[Path, Job], None]


class Saver(QObject):
    saved = Signal(Path)

    def __init__(self, window: QWidget, study: Study, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._study, self._preferences = window, study, preferences
        self.worker = Worker(self)
        self._inputs: set[Path] = set()
        self._failures = 0
        study.dataset_changed.connect(self._protect_data)

    def protect(self, *paths: Path) -> None:
        self._inputs.update(paths)

    def ask(self, name: str, types: Sequence[FileType], on_chosen: Callable[[Path, int], None]) -> None:
        ask_to_save(self._window, self._preferences, name, types, on_chosen)

    def ask_and_save(self, name: str, types: Sequence[FileType], write: Write) -> None:
        self.ask(name, types, lambda path, _: self.save(path, write))

    def save(self, path: Path, write: Write, then: Callable[[], object] = lambda: None) -> None:
        inputs = tuple(self._inputs)

        def work(job: Job) -> None:
            if any(is_same_file(path, each) for each in inputs):
                raise Refusal(f"{path.name} is your data file; save under another name to keep it.")
            write(path, job)

        def done(_: None) -> None:
            self.saved.emit(path)
            then()

        self.worker.enqueue(Task(f"Saving {path.name}", work, done, self._fail))

    def after_the_rest(self, act: Callable[[], object]) -> None:
        """Unless one of the files that are waiting cannot be written, which the user must get to see."""
        failures = self._failures

        def done(_: None) -> None:
            if self._failures == failures:
                act()

        self.worker.enqueue(Task("Saving", lambda job: None, done, self._study.failed.emit))

    def _fail(self, problem: str) -> None:
        self._failures += 1
        self._study.failed.emit(problem)

    def _protect_data(self) -> None:
        if (path := self._study.path) is not None:
            self.protect(*files_read(path, self._study.recipe.reading))
