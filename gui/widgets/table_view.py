"""An engine Table on screen, with its title, filter, footnote and menu."""

import re

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QFont, QFontMetrics, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QTableView, QWidget

from engine.report.blocks.table import Table
from engine.text.wording import counted
from gui.look.theme import GAP, TIGHT, icon
from gui.widgets.grids import PinningGrid
from gui.widgets.layout import column, icon_button, row, set_kind
from gui.widgets.links import Links
from gui.widgets.table_model import TableModel
from gui.widgets.text import OneLine, label, on_two_lines, show_text

ROWS_MEASURED = 40
ROWS_WITHOUT_FILTER = 12
WIDEST_COLUMN = 460
CELL_PADDING, SPARE_PADDING = 28, 4
TALLEST = 10_000
_COUNT = re.compile(r" (?=\(n\s=)")


class TableView(QWidget):
    def __init__(self, links: Links) -> None:
        super().__init__()
        self._links = links
        self._is_following = False
        self._widths: list[int] = []
        self._is_too_wide = False
        self._rows_in_view: tuple[int, int] | None = None
        self.model = TableModel(self)
        self.grid = self._make_grid()
        self.title = OneLine(kind="strong")
        self._count = label(kind="small")
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setProperty("kind", "filter")
        self.filter.setFixedWidth(180)
        self.filter.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.filter.textChanged.connect(self.model.filter)
        self._empty = label(kind="muted", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.grid.viewport().setLayout(column(self._empty, margins=GAP))
        self._footnote = label(kind="small", wrap=True)
        self.menu = self._make_menu()
        more = icon_button("more", "Copy or save this table", self.menu)
        self._heading = row(self.title, self._count, None, self.filter, more)
        self.setLayout(column(self._heading, self.grid, self._footnote, None, gap=TIGHT, grow=(0, 1, 0, 0)))
        self.model.modelReset.connect(self._show_rows)
        links.marker_changed.connect(self._follow_marker)
        links.study_opened.connect(self.filter.clear)

    def add_control(self, control: QWidget) -> None:
        self._heading.insertWidget(self._heading.indexOf(self.filter), control)

    def set_table(self, table: Table) -> None:
        if table is self.model.table:
            return
        if [each.header for each in table.fields] != [each.header for each in self.model.table.fields]:
            self.grid.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self._widths = [0] * len(table.fields)
        self.model.set_table(table)
        self.title.setText(table.title)
        self.grid.setAccessibleName(table.title)
        self.filter.setAccessibleName(f"Filter {table.title}")
        show_text(self._footnote, table.footnote)
        self._measure_columns()

    def keep_in_view(self, fewest: int, most: int) -> None:
        """Bounds the grid's height, in rows."""
        self._rows_in_view = fewest, most
        self._fit_columns()

    def height_for(self, rows: int) -> int:
        """The grid's height with this many rows in view."""
        header = self.grid.horizontalHeader().sizeHint().height()
        scroll_bar = self.grid.horizontalScrollBar().sizeHint().height() if self._is_too_wide else 0
        return header + rows * self.grid.verticalHeader().defaultSectionSize() + scroll_bar + 2

    def selected_positions(self) -> list[int]:
        selection = self.grid.selectionModel().selection()
        spans = [selection.at(index) for index in range(selection.count())]
        is_selected = np.zeros(self.model.rowCount(), bool)
        for span in spans:
            is_selected[span.top() : span.bottom() + 1] = True
        return np.flatnonzero(is_selected).tolist()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()

    def _make_grid(self) -> PinningGrid:
        grid = PinningGrid(self.model)
        grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        grid.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        grid.verticalHeader().hide()
        header = grid.horizontalHeader()
        header.setStretchLastSection(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        grid.setSortingEnabled(True)
        # Where the last row is in view, its own line ends the table.
        set_kind(grid, "whole")
        grid.verticalScrollBar().rangeChanged.connect(self._mark_whole)
        grid.selectionModel().selectionChanged.connect(self._select_marker)
        return grid

    def _mark_whole(self, first: int, last: int) -> None:
        if (kind := "" if last else "whole") != self.grid.property("kind"):
            set_kind(self.grid, kind)
            self._show_count()

    def _show_count(self) -> None:
        """A table that is cut off between two rows would otherwise look complete."""
        shown, rows = len(self.model.order), self.model.table.rows
        count = counted(rows, "row") if shown == rows else f"{shown:,} of {counted(rows, 'row')}"
        self._count.setText(count if shown < rows or self.grid.property("kind") != "whole" else "")

    def _make_menu(self) -> QMenu:
        menu = QMenu(self)
        copy = self.grid.addAction("Copy")
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self._copy_selection)
        menu.addAction("Copy table", lambda: self._links.copy_table.emit(self.model.excerpt()))
        menu.addAction("Save as CSV…", lambda: self._links.save_table.emit(self.model.excerpt()))
        self.grid.addActions(menu.actions())
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        return menu

    def _copy_selection(self) -> None:
        self._links.copy_table.emit(self.model.excerpt(self.selected_positions() or None))

    def _show_rows(self) -> None:
        table, shown = self.model.table, len(self.model.order)
        is_long = table.rows > ROWS_WITHOUT_FILTER or bool(self.filter.text())
        self.filter.setVisible(is_long)
        self._show_count()
        self._empty.setText("No row matches the filter." if table.rows else table.when_empty)
        self._empty.setVisible(shown == 0)
        self._follow_marker(scroll=False)

    def _measure_columns(self) -> None:
        """Columns only widen, so that they hold still while a run rewrites the rows."""
        positions = range(min(len(self.model.order), ROWS_MEASURED))
        for index, width in enumerate(self._widths):
            longest = sorted((self.model.text(position, index) for position in positions), key=len)[-3:]
            self._widths[index] = max([width, *map(self.fontMetrics().horizontalAdvance, longest)])
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Where the table is too wide, the headers that cost the most room go on two lines, and then its names."""
        bold = QFont(self.font())
        bold.setBold(True)
        advance = QFontMetrics(bold).horizontalAdvance

        def width(index: int, lines: list[str]) -> int:
            return min(max(self._widths[index], *map(advance, lines)) + CELL_PADDING, WIDEST_COLUMN)

        room = self.width() - self.grid.verticalScrollBar().sizeHint().width()
        headers = [field.header for field in self.model.table.fields][: len(self._widths)]
        widths = [width(index, [header]) for index, header in enumerate(headers)]
        savings = [each - width(index, _header_lines(headers[index])) for index, each in enumerate(widths)]
        broken, excess = dict[int, str](), sum(widths) - room
        for index in sorted(range(len(widths)), key=savings.__getitem__, reverse=True):
            # The groups of a table are headed alike.
            is_like_another = _COUNT.search(headers[index]) and any(
                _COUNT.search(headers[each]) for each in broken
            )
            if is_like_another or (excess > 0 and savings[index] > 0):
                broken[index] = "\n".join(_header_lines(headers[index]))
                widths[index] -= savings[index]
                excess -= savings[index]
        self.model.break_headers(broken)
        if 0 < excess <= SPARE_PADDING * len(widths):
            widths, excess = [each - SPARE_PADDING for each in widths], excess - SPARE_PADDING * len(widths)
        wraps = (
            excess > 0
            and 0 < self.model.table.rows <= ROWS_MEASURED
            and bool(widths)
            and width(0, [""]) - excess >= self._wrapped_width()
        )
        if wraps:
            widths[0], excess = widths[0] - excess, 0
        self.grid.setWordWrap(wraps)
        line = self.fontMetrics().height()
        self.grid.verticalHeader().setDefaultSectionSize(2 * line + TIGHT if wraps else line + GAP)
        self._is_too_wide = excess > 0
        for index, each in enumerate(widths):
            self.grid.setColumnWidth(index, each + max(0, -excess) // len(widths))
        if self._rows_in_view is not None:
            fewest, most = map(self.height_for, self._rows_in_view)
            self.grid.setMinimumHeight(fewest)
            self.grid.setMaximumHeight(min(most, TALLEST))

    def _wrapped_width(self) -> int:
        """The least that the first column needs with each cell on two lines."""
        cells = (self.model.text(position, 0) for position in range(len(self.model.order)))
        lines = [self.model.table.fields[0].header, *(line for cell in cells for line in on_two_lines(cell))]
        return max(map(self.fontMetrics().horizontalAdvance, lines)) + CELL_PADDING

    def _select_marker(self) -> None:
        if self._is_following or not len(self.model.table.markers):
            return
        positions = self.selected_positions()
        self._is_following = True
        self._links.select_marker(self.model.marker_at(positions[0]) if len(positions) == 1 else "")
        self._is_following = False

    def _follow_marker(self, *, scroll: bool = True) -> None:
        if self._is_following or not len(self.model.table.markers):
            return
        self._is_following = True
        selection, flag = self.grid.selectionModel(), QItemSelectionModel.SelectionFlag
        position = self.model.position_of(self._links.marker_among(self.model.table.markers))
        if position is None:
            selection.clearSelection()
        else:
            self.grid.setAutoScroll(scroll)
            selection.setCurrentIndex(self.model.index(position, 0), flag.ClearAndSelect | flag.Rows)
            self.grid.setAutoScroll(True)
        self._is_following = False


def _header_lines(header: str) -> list[str]:
    """A group's count, and the end of an interval, go under their names."""
    lines = _COUNT.split(header, 1) if _COUNT.search(header) else re.split(r"(?<=% CI) ", header, maxsplit=1)
    return lines if len(lines) > 1 else on_two_lines(header)
