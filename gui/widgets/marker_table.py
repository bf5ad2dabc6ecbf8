"""A table of markers to act on. Its selection outlives sorting, filtering and newer tables."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView

from engine.report.blocks.table import Table
from engine.runtime.arrays import Indices, Mask
from gui.widgets.links import Links
from gui.widgets.table_view import WIDEST_COLUMN, TableView

FEWEST_ROWS_IN_VIEW = 4
WIDEST_SHARE_OF_NAMES = 0.4


class MarkerTable(TableView):
    selection_changed = Signal()

    def __init__(self, links: Links, sentences: int = 1) -> None:
        """The last `sentences` columns share what room the others leave."""
        super().__init__(links)
        self._sentences = sentences
        self.grid.horizontalHeader().setStretchLastSection(False)
        self._held: Indices = np.arange(0)
        self._held_among: Sequence[str] = ()
        self._selected: list[str] | None = None
        self._is_resetting = False
        self.grid.setMinimumHeight(self.height_for(FEWEST_ROWS_IN_VIEW + 1))
        self.model.modelAboutToBeReset.connect(self._hold_selection)
        self.model.modelReset.connect(self._restore_selection)
        self.grid.selectionModel().selectionChanged.connect(self._announce)

    def set_table(self, table: Table) -> None:
        is_new = table.markers[:1] != self.model.table.markers[:1] or table.rows != self.model.table.rows
        if is_new:
            self._widths = [0] * len(table.fields)
        super().set_table(table)
        header = self.grid.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for position in range(len(table.fields))[-self._sentences :]:
            header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
        if is_new:
            self.grid.scrollToTop()
            self._show_current()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_current()

    def selected_markers(self) -> list[str]:
        """The same list until the selection changes, since it may hold every marker."""
        if self._selected is None:
            rows = self.model.order[self.selected_positions()].tolist()
            self._selected = list(map(self.model.table.markers.__getitem__, rows))
        return self._selected

    def _fit_columns(self) -> None:
        """No spare room goes to the other columns, and a long name takes none from the sentences."""
        for position in range(len(self._widths))[-self._sentences :]:
            self._widths[position] = WIDEST_COLUMN
        super()._fit_columns()
        self.grid.setColumnWidth(0, min(self.grid.columnWidth(0), int(WIDEST_SHARE_OF_NAMES * self.width())))

    def _show_current(self) -> None:
        """Once the page is laid out, which is when the grid knows its height."""
        QTimer.singleShot(0, self, lambda: self.grid.scrollTo(self.grid.currentIndex()))

    def _announce(self) -> None:
        self._selected = None
        if not self._is_resetting:
            self.selection_changed.emit()

    def _hold_selection(self) -> None:
        self._held_among = self.model.table.markers
        self._held, self._is_resetting = self.model.order[self.selected_positions()], True

    def _rows_held(self, markers: Sequence[str]) -> Mask:
        """A newer table mostly lists the same markers, and then no name needs looking up."""
        if markers == self._held_among:
            return np.isin(np.arange(len(markers)), self._held)
        held = {self._held_among[row] for row in self._held.tolist()}
        return np.fromiter(map(held.__contains__, markers), bool, len(markers))

    def _restore_selection(self) -> None:
        """One selected marker is the whole window's, and the table follows it by itself."""
        if len(self._held) > 1:
            markers, last = self.model.table.markers, self.model.columnCount() - 1
            is_held = self._rows_held(markers)[self.model.order]
            runs = np.flatnonzero(np.diff(is_held, prepend=False, append=False)).reshape(-1, 2)
            selection = QItemSelection()
            for start, end in runs.tolist():
                selection.select(self.model.index(start, 0), self.model.index(end - 1, last))
            self.grid.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_resetting = False
        self._announce()
