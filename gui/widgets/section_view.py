"""An engine Section on screen. A newer Section with the same kinds of block is drawn in the same widgets."""

from itertools import groupby
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from engine.report.diagram import Diagram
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
MOST_FIELDS_BESIDE = 3

Kind = Literal["paragraph", "table", "narrow table", "figure", "wide figure"]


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
        self._filler: int | None = None
        self.views: list[ParagraphView | TableView | FigureView] = []
        self._page = column(gap=12 if compact else WIDE, margins=(MARGIN, 12, MARGIN, 12))
        self.setLayout(column(scrolling(frame(self._page))))

    def set_section(self, section: Section) -> None:
        if self._kinds != (kinds := [_kind(block) for block in section.blocks]):
            self._build(kinds)
        for place, (view, block) in enumerate(zip(self.views, section.blocks, strict=True)):
            if isinstance(view, ParagraphView) and isinstance(block, Paragraph):
                view.set_paragraph(block)
            elif isinstance(view, TableView) and isinstance(block, Table):
                view.set_table(block)
                self._size_table(view, place)
            elif not isinstance(view, ParagraphView | TableView) and isinstance(block, Figure):
                view.set_figure(block)

    def _build(self, kinds: list[Kind]) -> None:
        clear(self._page)
        self._kinds, self.views = kinds, [self._make_view(kind) for kind in kinds]
        self._filler = _filler(kinds, self._compact)
        for places in _lines(kinds, self._compact):
            line = row(gap=MARGIN)
            for place in places:
                is_beside = len(places) > 1 and kinds[place] == "narrow table"
                line.addLayout(column(self.views[place], *[None] * is_beside, gap=0), 4 if is_beside else 5)
            has_figure = "figure" in kinds[places[0]]
            grows = has_figure and (self._compact or self._filler is None)
            self._page.addLayout(line, 6 if grows else 4 * (self._filler in places))
        self._page.addStretch(int(self._filler is None and not any("figure" in kind for kind in kinds)))

    def _make_view(self, kind: Kind) -> "ParagraphView | TableView | FigureView":
        if "figure" not in kind:
            return ParagraphView() if kind == "paragraph" else TableView(self._links)
        from gui.plots.figure_view import FigureView

        view = FigureView(self._links, compact=self._compact)
        view.canvas.guide_moved.connect(self.guide_moved)
        return view

    def _size_table(self, view: TableView, place: int) -> None:
        rows = min(view.model.table.rows, MOST_ROWS_IN_VIEW) or 2
        if place == self._filler:
            view.grid.setMinimumHeight(view.height_for(FEWEST_ROWS_IN_VIEW))
        else:
            view.fix_height(rows)


def _kind(block: Block) -> Kind:
    if isinstance(block, Table):
        is_narrow = len(block.fields) <= MOST_FIELDS_BESIDE and block.rows <= MOST_ROWS_IN_VIEW
        return "narrow table" if is_narrow and not len(block.markers) else "table"
    if isinstance(block, Paragraph):
        return "paragraph"
    is_wide = isinstance(block, Diagram) or len(block.x.names) > MOST_NAMES_IN_HALF_WIDTH
    return "wide figure" if is_wide else "figure"


def _lines(kinds: list[Kind], is_compact: bool) -> list[list[int]]:
    """The blocks that stand abreast: figures in twos or threes, or one figure and its small table."""
    lines: list[list[int]] = []
    for kind, run in groupby(range(len(kinds)), kinds.__getitem__):
        places = list(run)
        if (
            kind == "narrow table"
            and not is_compact
            and lines
            and [kinds[at] for at in lines[-1]] == ["figure"]
        ):
            lines[-1].append(places.pop(0))
        abreast = 1 if kind != "figure" else 3 if len(places) == 3 else 2
        lines += [places[start : start + abreast] for start in range(0, len(places), abreast)]
    return lines


def _filler(kinds: list[Kind], is_compact: bool) -> int | None:
    """The place of a last table that takes the height that is left, so that only it has to scroll."""
    others = {"paragraph", "figure", "wide figure"} if is_compact else {"paragraph"}
    is_filling = kinds and "table" in kinds[-1] and set(kinds[:-1]) <= others
    return len(kinds) - 1 if is_filling else None
