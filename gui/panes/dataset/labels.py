"""Each column's label and unit, and labels for its levels, edited in place."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from engine.data.dataset import Column
from engine.errors import Refusal
from engine.presentation import Naming
from engine.report.names import from_file, read_dictionary, require_fitting, typed_levels
from gui.files.file_dialogs import DATA_FILES, ask_to_open
from gui.look.theme import colours
from gui.panes.pane import Shell
from gui.state.study import Study
from gui.widgets.grids import CellGrid
from gui.widgets.layout import button, column, row
from gui.widgets.notice import Notice
from gui.widgets.table_model import LEFT, TOP_LEVEL, Index
from gui.widgets.tabs import Page
from gui.widgets.text import label
from gui.worker import Task, Worker

_PARTS = {"name": "In the file", "label": "Label", "unit": "Unit", "levels": "Levels, as 0 = No; 1 = Yes"}
_ROLE, _LEVELS_SHOWN = Qt.ItemDataRole, 12


class LabelModel(QAbstractTableModel):
    def __init__(self, parent: QObject, study: Study, complain: Callable[[str], None]) -> None:
        super().__init__(parent)
        self._study, self._complain, self.columns = study, complain, tuple[Column, ...]()

    def follow(self) -> None:
        assert self._study.dataset is not None
        if self.columns is not self._study.dataset.columns:
            self.beginResetModel()
            self.columns = self._study.dataset.columns
            self.endResetModel()
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.columns) - 1, len(_PARTS) - 1))

    def rowCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def columnCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(_PARTS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _ROLE.DisplayRole:
            return list(_PARTS.values())[section]
        return LEFT if role == _ROLE.TextAlignmentRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (
            Qt.ItemFlag.ItemIsEditable if index.column() else Qt.ItemFlag.NoItemFlags
        )

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in (_ROLE.DisplayRole, _ROLE.EditRole, _ROLE.ForegroundRole):
            return None
        variable, part = self.columns[index.row()], list(_PARTS)[index.column()]
        given = variable.name if part == "name" else getattr(self._naming(variable), part)
        if role == _ROLE.ForegroundRole:
            return None if given else QColor(colours().muted)
        if part != "levels":
            return given or getattr(from_file(variable), part)
        levels = self._naming(variable).levels or {
            each: each
            for each in variable.levels
            if variable.kind == "categorical" and len(variable.levels) <= _LEVELS_SHOWN
        }
        return "; ".join(f"{level} = {text}" for level, text in levels.items())

    def setData(self, index: Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        variable, part, text = (
            self.columns[index.row()],
            list(_PARTS)[index.column()],
            " ".join(value.split()),
        )
        if text == self.data(index):
            return False
        assert self._study.dataset is not None
        try:
            naming = replace(
                self._naming(variable), **{part: typed_levels(text) if part == "levels" else text}
            )
            require_fitting(self._study.dataset, self._study.recipe.presentation.labels, variable, naming)
        except Refusal as refusal:
            self._complain(str(refusal))
            return False
        self._complain("")
        labels = self._study.recipe.presentation.labels | {variable.name: naming}
        self._study.present(labels={name: each for name, each in labels.items() if each != Naming()})
        return True

    def _naming(self, variable: Column) -> Naming:
        return self._study.recipe.presentation.labels.get(variable.name, Naming())


class LabelsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._study, self._worker = shell, shell.study, Worker(self)
        self.problem = Notice("problem")
        self.model = LabelModel(self, shell.study, self.problem.say)
        self.grid, triggers = CellGrid("Labels and units", self.model), QAbstractItemView.EditTrigger
        self.grid.setEditTriggers(
            triggers.DoubleClicked
            | triggers.SelectedClicked
            | triggers.EditKeyPressed
            | triggers.AnyKeyPressed
        )
        self.grid.verticalHeader().hide()
        header = self.grid.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.Interactive)  # Units are short.
        advice = label(
            "Results, figures and the report use these, with no new run. Select a cell and type. "
            "Grey is from the file.",
            "muted",
            wrap=True,
        )
        load = button(
            "Load a dictionary…",
            self._browse,
            advice="A table with the columns name, label, unit and levels. It may be a sheet of the data file.",
        )
        self.setLayout(column(row(advice, load, grow=advice), self.problem, self.grid, grow=self.grid))
        shell.study.recipe_changed.connect(self.refresh)

    def refresh(self) -> None:
        self.model.follow()

    def _browse(self) -> None:
        ask_to_open(self, self._shell.preferences, "Load a dictionary", [DATA_FILES], self._load)

    def _load(self, path: Path) -> None:
        def adopt(found: dict[str, Naming]) -> None:
            self.problem.say("")
            self._study.present(labels=self._study.recipe.presentation.labels | found)

        assert self._study.dataset is not None
        self._shell.saver.protect(path)
        self._worker.start(
            Task("Reading", partial(read_dictionary, path, self._study.dataset), adopt, self.problem.say)
        )
