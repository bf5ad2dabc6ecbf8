"""Keeps a table's first column, which names the rows, in view while the table is scrolled sideways."""

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtWidgets import QTableView


class PinnedColumn(QTableView):
    """A second view of the same rows, laid over the grid's left edge."""

    def __init__(self, grid: QTableView) -> None:
        super().__init__(grid, showGrid=False, wordWrap=False)
        self._grid = grid
        self.setProperty("kind", "pinned")
        self.setModel(grid.model())
        self.setSelectionModel(grid.selectionModel())
        self.setSelectionBehavior(grid.selectionBehavior())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAutoScroll(False)
        self.setAccessibleName("Names of the rows")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(grid.verticalHeader().defaultSectionSize())
        header, theirs = self.horizontalHeader(), grid.horizontalHeader()
        header.setSelectionModel(QItemSelectionModel(grid.model(), header))
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(theirs.sortIndicatorSection(), theirs.sortIndicatorOrder())
        for source, target in ((self, grid), (grid, self)):
            source.horizontalHeader().sortIndicatorChanged.connect(self._share_order)
            source.verticalScrollBar().valueChanged.connect(target.verticalScrollBar().setValue)

    def _share_order(self, column: int, order: Qt.SortOrder) -> None:
        for view in (self, self._grid):
            view.horizontalHeader().setSortIndicator(column, order)

    def follow(self) -> None:
        grid, viewport = self._grid, self._grid.viewport()
        width, top = grid.columnWidth(0), grid.verticalScrollBar().value()
        self.horizontalHeader().setFixedHeight(grid.horizontalHeader().height())
        self.setGeometry(viewport.x(), 0, width + 1, viewport.y() + viewport.height() + 1)
        self.setColumnWidth(0, width)
        # A wider one would hide what the user is scrolling to.
        self.setVisible(grid.horizontalScrollBar().value() > 0 and 2 * width < viewport.width())
        self.verticalScrollBar().setValue(top)
