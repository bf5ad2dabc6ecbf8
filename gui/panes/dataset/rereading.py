"""Reading the open data again, whose file a reopened project does not know."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.data.reading import Reading
from gui.files.file_dialogs import DATA_FILES, ask_to_open
from gui.panes.pane import Shell
from gui.state.study import Study


def source_to_reread(study: Study) -> Path | str | None:
    """Where there is none, the user is told."""
    if study.source is None:
        study.failed.emit(
            "A project holds the cells only as they were read; choose File > Read the data file again first."
        )
    return study.source


def ask_for_table(parent: QWidget, shell: Shell, title: str, on_chosen: Callable[[str], None]) -> None:
    """A file beside the first is named alone, so that the recipe still works when their folder moves."""

    def choose(path: Path) -> None:
        is_beside = isinstance(source, Path) and path.parent == source.absolute().parent
        on_chosen(path.name if is_beside else str(path))

    if (source := source_to_reread(shell.study)) is not None:
        ask_to_open(parent, shell.preferences, title, [DATA_FILES], choose)


def reread(study: Study, reading: Reading) -> None:
    if reading != study.recipe.reading and source_to_reread(study) is not None:
        study.reread(reading)
