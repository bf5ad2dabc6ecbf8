"""Grids that stay quick with 100,000 rows or columns."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from gui.look.theme import GAP

NARROWEST, WIDEST = 14, 24
"""Columns, in characters."""


class QuickGrid(QTableView):
    def __init__(self, model: QAbstractTableModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setModel(model)
        self.setTabKeyNavigation(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + GAP)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # Left to itself, a header asks the model about every cell to see whether a section is selected.
            header.setSelectionModel(QItemSelectionModel(model, header))
            header.setHighlightSections(False)

    def sizeHint(self) -> QSize:
        """A scrolling page grants every hint, and Qt's own would push a table that fits out of view."""
        return self.minimumSize()


class CellGrid(QuickGrid):
    """Like a spreadsheet."""

    def __init__(self, name: str, model: QAbstractTableModel) -> None:
        super().__init__(model)
        self.setAccessibleName(name)
        self.setCornerButtonEnabled(False)
        self.setStyleSheet(
            "QTableCornerButton::section { background: palette(alternate-base); border: none; }"
            "QAbstractScrollArea::corner { background: transparent; border: none; }"
        )
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.fit_names(())
        # A heading is shortened to fit in the header's own font, whatever the style sheet draws it in.
        self.horizontalHeader().setStyleSheet("QHeaderView { font-weight: 600; }")
        self.horizontalHeader().setTextElideMode(self.textElideMode())
        self.verticalHeader().setStyleSheet("QHeaderView::section { padding: 0 8px; font-weight: 400; }")

    def fit_names(self, names: Sequence[str]) -> None:
        """One width for all columns, which suits most of these headings."""
        lengths = sorted(map(len, names)) or [0]
        characters = min(max(lengths[len(lengths) * 4 // 5] + 3, NARROWEST), WIDEST)
        self.horizontalHeader().setDefaultSectionSize(characters * self.fontMetrics().horizontalAdvance("0"))

    def widen(self, column: int, texts: Sequence[str]) -> None:
        """To show these in full, within reason."""
        characters = min(max(map(len, texts), default=0) + 4, WIDEST)
        width = characters * self.fontMetrics().horizontalAdvance("0")
        self.setColumnWidth(column, max(width, self.columnWidth(column)))


class _PinnedColumn(QTableView):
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
        self.verticalHeader().setDefaultSectionSize(grid.verticalHeader().defaultSectionSize())
        self.horizontalHeader().setFixedHeight(grid.horizontalHeader().height())
        self.setGeometry(viewport.x(), 0, width + 1, viewport.y() + viewport.height() + 1)
        self.setColumnWidth(0, width)
        # A wider one would hide what the user is scrolling to.
        self.setVisible(grid.horizontalScrollBar().value() > 0 and 2 * width < viewport.width())
        self.verticalScrollBar().setValue(top)


class PinningGrid(QuickGrid):
    """Keeps its first column, which names the rows, in view while it is scrolled sideways."""

    pinned: _PinnedColumn | None = None
    """Made at the first scroll sideways, which most tables never have."""

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:
            self.pinned = self.pinned or _PinnedColumn(self)
            self.pinned.follow()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        if self.pinned is not None:
            self.pinned.follow()
