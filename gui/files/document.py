"""The study as a project file: opening it, saving it, and never losing unsaved work without asking."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.runtime.job import Job
from gui.files.file_dialogs import PROJECT
from gui.files.saver import Saver
from gui.state.study import Study, Work
from gui.widgets.layout import Act, set_kind
from gui.worker import Task

if TYPE_CHECKING:
    from engine.project.project import Project
from gui.widgets.number_edit import enter_what_is_typed

Button = QMessageBox.StandardButton


def write_project(work: Work, path: Path, job: Job) -> None:
    from engine.project.file import save_analyses
    from engine.project.project import Project

    others = tuple(Project(*each[:4]) for each in work.others)
    save_analyses(path, Project(work.dataset, work.recipe, work.results, work.name, others, work.place), job)


class Document(QObject):
    changed = Signal()
    """Its name, or whether it is modified, may be different."""
    used = Signal(Path)
    """A project file was opened or saved."""

    def __init__(self, window: QWidget, study: Study, saver: Saver) -> None:
        super().__init__(window)
        self._window, self._study, self._saver = window, study, saver
        self.path: Path | None = None
        self._safe: Work | None = None
        """As it was opened or last saved."""
        self._question: QMessageBox | None = None
        study.guard = self.guard
        study.opened.connect(lambda: self._mark(None, study.work))
        study.results_changed.connect(self.changed)

    @property
    def name(self) -> str:
        dataset = self._study.dataset
        return self.path.name if self.path else dataset.name if dataset else ""

    @property
    def stem(self) -> str:
        """For the names of the files that are made from it."""
        return Path(self.name).stem

    @property
    def is_modified(self) -> bool:
        return self._study.work != self._safe

    @property
    def is_settled(self) -> bool:
        """Nothing is unsaved, and no file is being written."""
        return not self.is_modified and not self._saver.worker.is_busy

    def open(self, path: Path) -> None:
        def adopt(project: "Project") -> None:
            self._study.adopt(project)
            self._mark(path, self._study.work)

        # Saving first may rewrite this very file, so it is then read again.
        self._read(path, path.name, adopt, again=partial(self.open, path))

    def recover(self, copy: Path, source: Path | None, then: Act) -> None:
        """It belongs to no project file, since the one that it came from may hold newer work by now."""

        def adopt(project: "Project") -> None:
            self._study.adopt(project, source)
            self._mark(None, None)
            then()

        self._read(copy, "the unsaved work", adopt)

    def guard(self, proceed: Act, again: Act | None = None) -> None:
        """Do `proceed` once the work is safe or given up. After a save, `again` is done in its place."""
        retry = again or partial(self.guard, proceed)
        if self._saver.worker.is_busy:
            self._saver.after_the_rest(retry)
        elif self.is_modified:
            self._ask(on_save=partial(self.save_to, self.path, retry), on_discard=proceed)
        else:
            proceed()

    def _read(
        self, path: Path, name: str, adopt: Callable[["Project"], None], again: Act | None = None
    ) -> None:
        def read(job: Job) -> "Project":
            self._study.load_modules()
            from engine.project.file import open_project

            return open_project(path, job)

        def offer(project: "Project") -> None:
            self.guard(partial(adopt, project), again)

        self._study.reader.start(Task(f"Opening {name}", read, offer, self._study.failed.emit))

    def save_to(self, path: Path | None, leave: Act | None = None) -> None:
        """With no path, it asks for one. `leave` is done once the file is written."""
        enter_what_is_typed(self._window)
        if path is None:
            self._saver.ask(self.stem, [PROJECT], lambda chosen, _: self.save_to(chosen, leave))
            return
        if leave is not None:
            # Or the run would make more unsaved work while the file is written.
            self._study.runner.cancel()
        work = self._study.work
        assert work is not None

        def done() -> None:
            self._mark(path, work)
            if leave is not None:
                leave()

        self._saver.save(path, partial(write_project, work), done)

    def _mark(self, path: Path | None, safe: Work | None) -> None:
        self.path, self._safe = path, safe
        self.changed.emit()
        if path is not None:
            self.used.emit(path)

    def _ask(self, on_save: Act, on_discard: Act) -> None:
        if self._question is not None:
            self._question.reject()
        buttons = Button.Save | Button.Discard | Button.Cancel
        box = self._question = QMessageBox(QMessageBox.Icon.NoIcon, "Lariat", "", buttons, self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Save your work on “{self.name}”?")
        box.setInformativeText("Your choices and results are lost if you do not save them as a project.")
        box.button(Button.Discard).setText("&Don’t save")
        for button in box.buttons():
            button.setIcon(QIcon())
        set_kind(box.button(Button.Save), "primary")
        box.setDefaultButton(Button.Save)

        def answer() -> None:
            self._question = None
            clicked = box.standardButton(box.clickedButton())
            if clicked == Button.Save:
                on_save()
            elif clicked == Button.Discard:
                on_discard()

        box.finished.connect(answer)
        box.open()
