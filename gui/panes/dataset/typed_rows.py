"""A file's first rows for the import dialog, with the header row marked and the rows above it faded."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from gui.look.theme import colours
from gui.widgets.table_model import Index
from gui.widgets.text import tooltip

_TOP_LEVEL = QModelIndex()


class TypedRows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._rows: tuple[tuple[str, ...], ...] = ()
        self._header_row = 0

    def set_rows(self, rows: tuple[tuple[str, ...], ...], header_row: int) -> None:
        self.beginResetModel()
        self._rows, self._header_row = rows, header_row
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = _TOP_LEVEL) -> int:
        return 0 if parent.isValid() or not self._rows else len(self._rows[0])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text, number = self._rows[index.row()][index.column()], index.row() + 1
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(text)
        if role == Qt.ItemDataRole.ForegroundRole and number <= self._header_row:
            return QColor(colours().accent if number == self._header_row else colours().disabled)
        if role == Qt.ItemDataRole.FontRole and number == self._header_row:
            bold = QFont()
            bold.setWeight(QFont.Weight.DemiBold)
            return bold
        return None
