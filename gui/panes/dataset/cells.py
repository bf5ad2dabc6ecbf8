"""Every cell as the engine has it. One that is not a plain measurement has a colour and a sign."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from engine.data.dataset import Column, Dataset, Status, cell_text
from engine.report.blocks import palette
from engine.runtime.arrays import Indices
from gui.look.theme import GAP, TIGHT, colours, figure_colour
from gui.panes.pane import Shell
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.grids import CellGrid
from gui.widgets.layout import column, row
from gui.widgets.table_model import LEFT, RIGHT, TOP_LEVEL, Index
from gui.widgets.tabs import Page
from gui.widgets.text import tooltip

MISSING_SIGN = "–"
# Each status's sign, name and colour.
KEY = {
    Status.BELOW_LIMIT: ("<", "Below the limit", palette.series(0)),
    Status.ABOVE_LIMIT: (">", "Above the limit", palette.series(1)),
    Status.EXTRAPOLATED: ("*", "Extrapolated", palette.series(2)),
    Status.MISSING: (MISSING_SIGN, "Missing", "muted"),
}
WASH = 0.22
FEWER_DIGITS = (7, 4)
NAMES_MEASURED, LEVELS_MEASURED = 200, 20
_ROLE = Qt.ItemDataRole


class CellModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns: tuple[Column, ...] = ()
        self._order: Indices = np.arange(0)

    def set_dataset(self, dataset: Dataset) -> None:
        self.beginResetModel()
        self.columns, self._order = dataset.columns, np.arange(dataset.rows)
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if not self.columns:
            return
        if column < 0:
            self._order = np.arange(len(self._order))
        else:
            values = self.columns[column].values
            self._order = np.argsort(
                values if order == Qt.SortOrder.AscendingOrder else -values, kind="stable"
            )
        self.dataChanged.emit(self.index(0, 0), self.index(len(self._order) - 1, len(self.columns) - 1))
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(self._order) - 1)

    def cell(self, index: Index, digits: int = 15) -> tuple[str, Status]:
        variable, position = self.columns[index.column()], self._order[index.row()]
        return cell_text(variable, position, digits) or MISSING_SIGN, Status(variable.status[position])

    def alignment(self, column: int) -> int:
        return RIGHT if self.columns[column].kind == "numeric" else LEFT

    def rowCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self._order)

    def columnCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole, _ROLE.AccessibleTextRole):
            return None
        text, status = self.cell(index)
        if role != _ROLE.DisplayRole and status in KEY:
            text = KEY[status][1] + ("" if status == Status.MISSING else f": {text}")
        return tooltip(text) if role == _ROLE.ToolTipRole else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            is_row = role == _ROLE.DisplayRole and 0 <= section < len(self._order)
            return str(self._order[section] + 1) if is_row else None
        if not 0 <= section < len(self.columns):
            return None
        if role == _ROLE.TextAlignmentRole:
            return self.alignment(section)
        name = self.columns[section].name
        return name if role == _ROLE.DisplayRole else tooltip(name) if role == _ROLE.ToolTipRole else None


class _CellPainter(QStyledItemDelegate):
    """The style sheet would ignore a cell's own colour, and ask the model seven things about each."""

    def __init__(self, model: CellModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (text, status), box, theme = self._model.cell(index), option.rect, colours()
        # The usual colour of a selection is too like that of a cell below the limit.
        painter.fillRect(box, QColor(theme.page))
        if status in KEY:
            painter.fillRect(box, figure_colour(KEY[status][2], WASH))
        painter.fillRect(box.x(), box.bottom(), box.width(), 1, QColor(theme.line))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(theme.accent)
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        inner = box.adjusted(GAP + 3, 0, -GAP - 3, 0)
        painter.setPen(theme.ink)
        for digits in FEWER_DIGITS:
            # Cut short instead, a number could lose its exponent.
            if option.fontMetrics.horizontalAdvance(text) > inner.width():
                text = self._model.cell(index, digits)[0]
        shown = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, inner.width())
        painter.drawText(inner, self._model.alignment(index.column()), shown)


class _KeyEntry(QLabel):
    def __init__(self, sign: str, name: str, colour: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, indent=0)
        self.setText(f"{sign}  {name}")
        self.setContentsMargins(GAP, 0, GAP, 0)
        self.setFixedHeight(self.fontMetrics().height() + GAP)
        self._colour = colour

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), figure_colour(self._colour, WASH))
        super().paintEvent(event)


class CellsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study, self._links = shell.study, shell.links
        self._marker = ""
        self.model = CellModel(self)
        self.grid = CellGrid("The cells of the dataset", self.model)
        self.grid.setItemDelegate(_CellPainter(self.model))
        self.grid.setMinimumHeight(8 * self.fontMetrics().height())
        self.grid.horizontalHeader().setSortIndicatorClearable(True)
        self.grid.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.grid.setSortingEnabled(True)
        self.grid.activated.connect(self._sort_by)
        self.finder = ColumnPicker("Go to a column", characters=20)
        self.finder.setPlaceholderText("Go to a column…")
        self.finder.picked.connect(self._go_to)
        key = row(*(_KeyEntry(*entry) for entry in KEY.values()), None, self.finder, gap=TIGHT)
        self.setLayout(column(key, self.grid, grow=self.grid))

    def refresh(self) -> None:
        dataset = self._study.dataset
        assert dataset is not None
        if dataset.columns is not self.model.columns:
            self.grid.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
            self.model.set_dataset(dataset)
            self.grid.fit_names([variable.name for variable in dataset.columns[:NAMES_MEASURED]])
            for position, variable in enumerate(dataset.columns[:NAMES_MEASURED]):
                self.grid.widen(position, variable.levels[-LEVELS_MEASURED:])
            self.finder.show_column(dataset, None)
        if self._links.marker != self._marker:
            self._marker = self._links.marker
            self._go_to(self._links.marker_among({each.name for each in self.model.columns}))

    def _go_to(self, name: str) -> None:
        names = [variable.name for variable in self.model.columns]
        if name in names:
            index = self.model.index(max(0, self.grid.rowAt(0)), names.index(name))
            self.grid.setCurrentIndex(index)
            self.grid.scrollTo(index)

    def _sort_by(self, index: QModelIndex) -> None:
        """Enter does for the keyboard what a click on the heading does."""
        header = self.grid.horizontalHeader()
        is_ascending = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        turns = header.sortIndicatorSection() == index.column() and is_ascending
        self.grid.sortByColumn(index.column(), Qt.SortOrder(int(turns)))
