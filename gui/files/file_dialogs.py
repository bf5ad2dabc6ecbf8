"""Asks which file to open or where to save, without blocking the window's event loop."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from gui.preferences import Preferences

FileType = tuple[str, str]
"""Its name and its suffix; for opening, several suffixes with spaces between them."""

DATA_SUFFIXES = (
    *("csv", "tsv", "txt", "adat", "soft", "gz", "zip"),
    *("xlsx", "xlsm", "xlsb", "xls", "ods"),
    *("sav", "zsav", "por", "dta", "sas7bdat", "xpt"),
)
DATA_FILES = ("Data files", " ".join(DATA_SUFFIXES))
PROJECT = ("Lariat project", "lariat")
RECIPE = ("Recipe", "json")
WORKBOOK = ("Excel workbook", "xlsx")
CSV = ("CSV file", "csv")
_OTHER_SPELLINGS = {"tif": "tiff"}


def is_project(path: Path) -> bool:
    return path.suffix.lower() == f".{PROJECT[1]}"


def _filters(types: Sequence[FileType]) -> list[str]:
    return [f"{title} ({' '.join(f'*.{each}' for each in suffixes.split())})" for title, suffixes in types]


def _dialog(parent: QWidget, title: str, preferences: Preferences, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(preferences.folder))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)
    return dialog


def ask_to_open(
    parent: QWidget,
    preferences: Preferences,
    title: str,
    types: Sequence[FileType],
    on_chosen: Callable[[Path], None],
) -> None:
    dialog = _dialog(parent, title, preferences, [*_filters(types), "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda name: on_chosen(Path(name)))
    dialog.open()


def ask_to_save(
    parent: QWidget,
    preferences: Preferences,
    name: str,
    types: Sequence[FileType],
    on_chosen: Callable[[Path, int], None],
) -> QFileDialog:
    """`on_chosen` gets the path and the index of the chosen type."""
    filters = _filters(types)
    dialog = _dialog(parent, "Save", preferences, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it asks before replacing the file that is really written.
    dialog.setDefaultSuffix(types[0][1])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(types[filters.index(chosen)][1]))
    safe_name = "".join(letter if letter.isalnum() or letter in " -_,." else " " for letter in name)
    dialog.selectFile(f"{' '.join(safe_name.split())[:80]}.{types[0][1]}")

    def choose(chosen: str) -> None:
        path, index = Path(chosen), filters.index(dialog.selectedNameFilter())
        preferences.folder, typed = path.parent, path.suffix.lower().removeprefix(".")
        if all(_OTHER_SPELLINGS.get(typed, typed) != suffix.lower() for _, suffix in types):
            # The dialog takes the end of a name such as "Study v1.2" for a suffix.
            path = Path(f"{chosen}.{types[index][1]}")
            if path.exists():
                again = ask_to_save(parent, preferences, path.stem, types, on_chosen)
                again.selectNameFilter(filters[index])
                again.selectFile(path.name)
                return
        on_chosen(path, index)

    dialog.fileSelected.connect(choose)
    dialog.open()
    return dialog
