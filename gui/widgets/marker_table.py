"""A table of markers to act on. Its selection outlives sorting, filtering and newer tables."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Signal
from PySide6.QtWidgets import QHeaderView

from engine.report.table import Table
from gui.widgets.links import Links
from gui.widgets.table_view import TableView

FEWEST_ROWS_IN_VIEW = 4


class MarkerTable(TableView):
    selection_changed = Signal()

    def __init__(self, links: Links) -> None:
        super().__init__(links)
        self.grid.horizontalHeader().setStretchLastSection(False)
        self._held: list[str] = []
        self._is_resetting = False
        self.grid.setMinimumHeight(self.height_for(FEWEST_ROWS_IN_VIEW + 1))
        self.model.modelAboutToBeReset.connect(self._hold_selection)
        self.model.modelReset.connect(self._restore_selection)
        self.grid.selectionModel().selectionChanged.connect(self._announce)

    def set_table(self, table: Table) -> None:
        if table.markers[:1] != self.model.table.markers[:1] or table.rows != self.model.table.rows:
            self._widths = [0] * len(table.fields)
        super().set_table(table)
        # The last column holds sentences, and takes what room is left.
        header = self.grid.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setSectionResizeMode(len(table.fields) - 1, QHeaderView.ResizeMode.Stretch)

    def selected_markers(self) -> list[str]:
        markers = self.model.table.markers
        return [markers[row] for row in self.model.order[self.selected_positions()].tolist()]

    def _announce(self) -> None:
        if not self._is_resetting:
            self.selection_changed.emit()

    def _hold_selection(self) -> None:
        self._held, self._is_resetting = self.selected_markers(), True

    def _restore_selection(self) -> None:
        """One selected marker is the whole window's, and the table follows it by itself."""
        if len(held := set(self._held)) > 1:
            markers, last = self.model.table.markers, self.model.columnCount() - 1
            is_held = np.fromiter(map(held.__contains__, markers), bool, len(markers))[self.model.order]
            runs = np.flatnonzero(np.diff(is_held, prepend=False, append=False)).reshape(-1, 2)
            selection = QItemSelection()
            for start, end in runs.tolist():
                selection.select(self.model.index(start, 0), self.model.index(end - 1, last))
            self.grid.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_resetting = False
        self.selection_changed.emit()
