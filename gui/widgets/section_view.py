"""An engine Section on screen. A newer Section with the same kinds of block is drawn in the same widgets."""

from itertools import groupby
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from engine.report.figure import Figure
from engine.report.section import Block, Paragraph, Section
from engine.report.table import Table
from gui.theme import MARGIN, TIGHT, WIDE
from gui.widgets.layout import clear, column, frame, row, scrolling
from gui.widgets.links import Links
from gui.widgets.notice import Notice
from gui.widgets.table_view import TableView
from gui.widgets.text import label

if TYPE_CHECKING:
    from gui.plots.figure_view import FigureView

MOST_ROWS_IN_VIEW = 14
FEWEST_ROWS_IN_VIEW = 4
MOST_NAMES_IN_HALF_WIDTH = 14

Kind = Literal["paragraph", "table", "figure", "wide figure"]


class ParagraphView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._heading = label(kind="heading", wrap=True)
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._caution = Notice("caution")
        self.setLayout(column(self._heading, self._text, self._caution, gap=TIGHT))

    def set_paragraph(self, paragraph: Paragraph) -> None:
        self._heading.setText(paragraph.heading)
        self._heading.setVisible(bool(paragraph.heading))
        self._text.setText(paragraph.text)
        self._text.setVisible(not paragraph.caution)
        self._caution.say(paragraph.text if paragraph.caution else "")


class SectionView(QWidget):
    guide_moved = Signal(float)

    def __init__(self, links: Links, *, compact: bool = False) -> None:
        """A compact view shares its height among the blocks, and keeps captions in tooltips."""
        super().__init__()
        self._links, self._compact = links, compact
        self._kinds: list[Kind] = []
        self.views: list[ParagraphView | TableView | FigureView] = []
        self._page = column(gap=12 if compact else WIDE, margins=(MARGIN, 12, MARGIN, 12))
        self.setLayout(column(scrolling(frame(self._page))))

    def set_section(self, section: Section) -> None:
        if self._kinds != (kinds := [self._kind(block) for block in section.blocks]):
            self._build(kinds)
        for view, block in zip(self.views, section.blocks, strict=True):
            if isinstance(view, ParagraphView) and isinstance(block, Paragraph):
                view.set_paragraph(block)
            elif isinstance(view, TableView) and isinstance(block, Table):
                view.set_table(block)
                self._size_table(view, is_last=view is self.views[-1])
            elif not isinstance(view, ParagraphView | TableView) and isinstance(block, Figure):
                view.set_figure(block)

    def _kind(self, block: Block) -> Kind:
        if not isinstance(block, Figure):
            return "table" if isinstance(block, Table) else "paragraph"
        return "wide figure" if len(block.x.names) > MOST_NAMES_IN_HALF_WIDTH else "figure"

    def _build(self, kinds: list[Kind]) -> None:
        clear(self._page)
        self._kinds, self.views = kinds, []
        for kind, run in groupby(kinds):
            count = len(list(run))
            if kind == "wide figure":
                self._add_figures(count, abreast=1)
            elif kind == "figure":
                self._add_figures(count, abreast=3 if count == 3 and self._compact else 2)
            else:
                for _ in range(count):
                    self.views.append(TableView(self._links) if kind == "table" else ParagraphView())
                    is_last_table = kind == "table" and len(self.views) == len(kinds)
                    self._page.addWidget(self.views[-1], 4 if is_last_table else 0)
        if kinds[-1:] != ["table"]:
            self._page.addStretch(0 if self._compact and "figure" in kinds else 1)

    def _add_figures(self, count: int, abreast: int) -> None:
        from gui.plots.figure_view import FigureView

        views = [FigureView(self._links, compact=self._compact) for _ in range(count)]
        for position, view in enumerate(views):
            if position % abreast == 0:
                line = row(gap=MARGIN)
                self._page.addLayout(line, 6 if self._compact else 0)
            line.addWidget(view, 1)
            view.canvas.guide_moved.connect(self.guide_moved)
        self.views += views

    def _size_table(self, view: TableView, *, is_last: bool) -> None:
        rows = min(view.model.table.rows, MOST_ROWS_IN_VIEW) or 2
        if not is_last:
            view.grid.setFixedHeight(view.height_for(rows))
        else:
            is_squeezed = self._compact or set(self._kinds[:-1]) <= {"paragraph"}
            view.grid.setMinimumHeight(view.height_for(FEWEST_ROWS_IN_VIEW if is_squeezed else rows))
