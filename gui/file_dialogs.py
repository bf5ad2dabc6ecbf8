"""Asks which file to open or where to save, without blocking the window's event loop."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from gui.preferences import Preferences

DATA_SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods", "sav", "dta", "sas7bdat", "xpt")

FileType = tuple[str, str]
"""Its name and its suffix."""


def _dialog(parent: QWidget, title: str, preferences: Preferences, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(preferences.folder))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)
    return dialog


def ask_to_open(parent: QWidget, preferences: Preferences, on_chosen: Callable[[Path], None]) -> None:
    patterns = " ".join(f"*.{suffix}" for suffix in DATA_SUFFIXES)
    dialog = _dialog(parent, "Open a data file", preferences, [f"Data files ({patterns})", "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda name: on_chosen(Path(name)))
    dialog.open()


def ask_to_save(
    parent: QWidget,
    preferences: Preferences,
    name: str,
    types: Sequence[FileType],
    on_chosen: Callable[[Path, int], None],
) -> None:
    """`on_chosen` gets the path and the index of the chosen type."""
    filters = [f"{title} (*.{suffix})" for title, suffix in types]
    dialog = _dialog(parent, "Save", preferences, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it asks before replacing the file that is really written.
    dialog.setDefaultSuffix(types[0][1])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(types[filters.index(chosen)][1]))
    safe_name = "".join(letter if letter.isalnum() or letter in " -_," else " " for letter in name)
    dialog.selectFile(f"{' '.join(safe_name.split())[:80]}.{types[0][1]}")

    def choose(chosen: str) -> None:
        preferences.folder = Path(chosen).parent
        on_chosen(Path(chosen), filters.index(dialog.selectedNameFilter()))

    dialog.fileSelected.connect(choose)
    dialog.open()
