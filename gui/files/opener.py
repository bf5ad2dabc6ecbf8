"""Asks the user what to open, or takes it from the clipboard."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import asdict
from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.data.reading import Reading
from engine.recipe import Recipe, load_recipe
from engine.runtime.job import Job
from gui.files.file_dialogs import DATA_FILES, PROJECT, RECIPE, FileType, ask_to_open
from gui.preferences import Preferences
from gui.state.study import Study
from gui.widgets.notice import Notice
from gui.worker import Task


def local_file(content: QMimeData) -> Path | None:
    """The one file that was dragged or copied."""
    urls = content.urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None


class FileOpener(QObject):
    """Whatever offers a file or an example sends it through these signals, and the window opens it."""

    began = Signal()
    """The user has turned to something new, so the last messages can go."""
    file_picked = Signal(Path)
    example_picked = Signal(object)
    picked_to_score = Signal(Path)

    def __init__(self, window: QWidget, study: Study, preferences: Preferences, problem: Notice) -> None:
        super().__init__(window)
        self._window, self._study, self._preferences, self._problem = window, study, preferences, problem
        study.unreadable.connect(self._offer_importer)

    def browse(self) -> None:
        everything = ("Data files and projects", f"{DATA_FILES[1]} {PROJECT[1]}")
        self._ask("Open a data file or a project", [everything, PROJECT], self.file_picked.emit)

    def browse_with_options(self) -> None:
        self._ask("Open a data file", [DATA_FILES], partial(self._import, reading=Reading()))

    def browse_to_reread(self) -> None:
        def reread(path: Path) -> None:
            self._study.reread(self._study.recipe.reading, path)

        self._ask("Read the data file again, with the same choices", [DATA_FILES], reread)

    def browse_for_recipe(self) -> None:
        self._ask("Load a recipe", [RECIPE], partial(_apply_recipe, self._study))

    def browse_to_score(self) -> None:
        self._ask("Score a new file", [DATA_FILES], self.picked_to_score.emit)

    def paste(self) -> None:
        self.began.emit()
        content = QApplication.clipboard().mimeData()
        if content is not None and (path := local_file(content)) is not None:
            self.file_picked.emit(path)
        elif content is not None and len(content.text().strip().splitlines()) > 1:
            self._study.open(content.text())
        else:
            self._problem.say(
                "The clipboard holds no table; copy the cells with their header row, then paste again."
            )

    def _ask(self, title: str, types: list[FileType], on_chosen: Callable[[Path], None]) -> None:
        self.began.emit()
        ask_to_open(self._window, self._preferences, title, types, on_chosen)

    def _offer_importer(self, source: Path | str, reading: Reading, problem: str) -> None:
        offers = [("Import options…", partial(self._import, source, reading))]
        self._problem.say(problem, *(offers if isinstance(source, str) or source.is_file() else ()))

    def _import(self, source: Path | str, reading: Reading) -> None:
        study = self._study

        def show(_: None) -> None:
            from gui.files.importer import open_importer

            open_importer(self._window, study, source, reading)

        self.began.emit()
        study.reader.start(Task("Loading", lambda job: study.load_modules(), show, study.failed.emit))


def _apply_recipe(study: Study, path: Path) -> None:
    def load(job: Job) -> Recipe:
        from engine.methods.catalogue import method_named

        recipe = load_recipe(path)
        for choice in recipe.methods:
            method_named(choice.id).with_defaults(choice.options)
        return recipe

    def apply(recipe: Recipe) -> None:
        if recipe.reading == study.recipe.reading:
            study.change(**asdict(recipe))
        elif study.source is not None:
            study.reread(**asdict(recipe))
        else:
            study.failed.emit(
                f"{path.name} reads the data in another way; choose File ▸ Read the data file again, "
                "and then load it."
            )

    study.reader.start(Task(f"Opening {path.name}", load, apply, study.failed.emit))
