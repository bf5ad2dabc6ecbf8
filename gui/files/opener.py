"""Asks the user what to open, or takes it from the clipboard."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from engine.data.reading import Reading
from gui.files.file_dialogs import DATA_FILES, PROJECT, ask_to_open
from gui.files.recipes import RECIPE, apply_recipe
from gui.loading import load_slow_modules
from gui.worker import Task

if TYPE_CHECKING:
    from gui.window import Window


def local_file(content: QMimeData) -> Path | None:
    """The one file that was dragged or copied."""
    urls = content.urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None


class Opener:
    def __init__(self, window: "Window") -> None:
        self._window, self._study = window, window.study
        window.study.unreadable.connect(self._offer_importer)

    def browse(self) -> None:
        everything = ("Data files and projects", f"{DATA_FILES[1]} {PROJECT[1]}")
        self._ask("Open a data file or a project", [everything, PROJECT], self._window.open_file)

    def browse_with_options(self) -> None:
        self._ask("Open a data file", [DATA_FILES], self._import)

    def browse_to_reread(self) -> None:
        def reread(path: Path) -> None:
            self._study.reread(self._study.recipe.reading, path)

        self._ask("Read the data file again, with the same choices", [DATA_FILES], reread)

    def browse_for_recipe(self) -> None:
        self._ask("Load a recipe", [RECIPE], partial(apply_recipe, self._study))

    def browse_to_score(self) -> None:
        self._ask("Score a new file", [DATA_FILES], self._window.score_file)

    def paste(self) -> None:
        self._window.clear_messages()
        content = QApplication.clipboard().mimeData()
        if content is not None and (path := local_file(content)) is not None:
            self._window.open_file(path)
        elif content is not None and len(content.text().strip().splitlines()) > 1:
            self._study.open(content.text())
        else:
            self._window.problem.say(
                "The clipboard holds no table; copy the cells with their header row, then paste again."
            )

    def _ask(self, title: str, types: list[tuple[str, str]], on_chosen: Callable[[Path], None]) -> None:
        self._window.clear_messages()
        ask_to_open(self._window, self._window.preferences, title, types, on_chosen)

    def _offer_importer(self, source: Path | str, reading: Reading, problem: str) -> None:
        offers = [("Import options…", partial(self._import, source, reading))]
        self._window.problem.say(problem, *(offers if isinstance(source, str) or source.is_file() else ()))

    def _import(self, source: Path | str, reading: Reading | None = None) -> None:
        def show(_: None) -> None:
            from gui.panes.dataset.importer import open_importer

            open_importer(self._window, self._study, source, reading or Reading())

        self._window.clear_messages()
        self._study.reader.start(
            Task("Loading", lambda job: load_slow_modules(), show, self._study.failed.emit)
        )
