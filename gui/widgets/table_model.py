"""An engine Table as a Qt model. Sorting and filtering only reorder an array of row numbers."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from engine.report.blocks.table import Field, Table
from engine.runtime.arrays import Floats, Indices
from engine.text.numbers import format_cell
from gui.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex

# Looked up once: a view asks for several roles of every cell at each repaint.
_DISPLAY, _TOOLTIP = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.ToolTipRole)
_ALIGNMENT = int(Qt.ItemDataRole.TextAlignmentRole)
LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
TOP_LEVEL = QModelIndex()
LONG_TEXT = 24


class TableModel(QAbstractTableModel):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.table = Table("", (Field("", ()),))
        self.order: Indices = np.arange(0)
        """The table's rows that are shown, top to bottom."""
        self._sorted = self.order
        self._sort_column, self._descending = -1, False
        self._wanted = ""
        self._folded: dict[int, list[str]] = {}
        self._broken_headers: dict[int, str] = {}

    def set_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self._folded = table, {}
        self._sort_rows()
        self._filter_rows()
        self.endResetModel()

    def break_headers(self, headers: dict[int, str]) -> None:
        """These columns' headers are shown on two lines."""
        if headers != self._broken_headers:
            self._broken_headers = headers
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sort_column, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self._sort_rows()
        self._filter_rows()
        self.endResetModel()

    def filter(self, text: str) -> None:
        """Show only the rows that have this in a text column."""
        self.beginResetModel()
        self._wanted = text.strip().casefold()
        self._filter_rows()
        self.endResetModel()

    def excerpt(self, positions: Sequence[int] | None = None) -> Table:
        """The rows as they are shown: all of them, or those at `positions`."""
        rows = (self.order if positions is None else self.order[list(positions)]).tolist()
        fields = tuple(dataclasses.replace(each, cells=_taken(each, rows)) for each in self.table.fields)
        return dataclasses.replace(self.table, fields=fields, markers=())

    def marker_at(self, position: int) -> str:
        return self.table.markers[self.order[position]] if len(self.table.markers) else ""

    def position_of(self, marker: str) -> int | None:
        rows = [row for row, each in enumerate(self.table.markers) if each == marker] if marker else []
        positions = np.flatnonzero(np.isin(self.order, rows))
        return int(positions[0]) if len(positions) else None

    def text(self, position: int, column: int) -> str:
        field = self.table.fields[column]
        return format_cell(field.cells[self.order[position]], field.format)

    def rowCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self.table.fields)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.text(index.row(), index.column())
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        if role == _TOOLTIP and len(text := self.text(index.row(), index.column())) > LONG_TEXT:
            return tooltip(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.fields):
            return None
        if role == _DISPLAY:
            return self._broken_headers.get(section, self.table.fields[section].header)
        if role == _ALIGNMENT:
            return self._alignment(section)
        return tooltip(self.table.fields[section].advice) if role == _TOOLTIP else None

    def _alignment(self, column: int) -> int:
        return LEFT if self.table.fields[column].format == "text" else RIGHT

    def _folded_text(self, column: int) -> list[str]:
        if column not in self._folded:
            cells = self.table.fields[column].cells
            texts = (cell if isinstance(cell, str) else format_cell(cell, "text") for cell in cells)
            self._folded[column] = [text.casefold() for text in texts]
        return self._folded[column]

    def _sort_rows(self) -> None:
        """Empty cells come last in either direction, and ties keep the table's order."""
        if not 0 <= self._sort_column < len(self.table.fields):
            self._sorted = np.arange(self.table.rows)
            return
        field = self.table.fields[self._sort_column]
        if field.format == "text":
            keys = _alphabetical_ranks(self._folded_text(self._sort_column))
        elif isinstance(field.cells, np.ndarray) and field.cells.dtype.kind in "fiub":
            keys = field.cells.astype(float)
        else:
            keys = np.array([None if isinstance(cell, str) else cell for cell in field.cells], float)
        self._sorted = np.argsort(-keys if self._descending else keys, kind="stable")

    def _filter_rows(self) -> None:
        kept = np.full(self.table.rows, not self._wanted)
        for column, field in enumerate(self.table.fields):
            if self._wanted and field.format == "text":
                kept |= np.array([self._wanted in text for text in self._folded_text(column)], bool)
        self.order = self._sorted[kept[self._sorted]]


def _alphabetical_ranks(texts: list[str]) -> Floats:
    """NaN for an empty text. Most columns repeat a few texts, so only the distinct ones are sorted."""
    distinct = sorted(dict.fromkeys(texts))
    ranks = dict(zip(distinct, range(len(distinct)), strict=True)) | {"": np.nan}
    return np.fromiter(map(ranks.__getitem__, texts), float, len(texts))


def _taken(field: Field, rows: list[int]) -> Any:
    return field.cells[rows] if isinstance(field.cells, np.ndarray) else [field.cells[row] for row in rows]
