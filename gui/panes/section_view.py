"""An engine Section on screen. A newer Section with the same kinds of block is drawn in the same widgets."""

from itertools import groupby
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.report.blocks.figure import Diagram, Figure, SurvivalCurves
from engine.report.blocks.section import Block, Paragraph, Section
from engine.report.blocks.table import Table
from gui.look.theme import GAP, MARGIN, TIGHT, WIDE
from gui.plots.figure_view import FigureView
from gui.widgets.layout import clear, column, frame, row, scrolling
from gui.widgets.links import Links
from gui.widgets.notice import Notice
from gui.widgets.table_view import TableView
from gui.widgets.text import label, show_text

MOST_ROWS_IN_VIEW = 14
FEWEST_ROWS_IN_VIEW = 4
MOST_NAMES_IN_HALF_WIDTH = 14
MOST_FIELDS_BESIDE = 3

BlockKind = Literal["paragraph", "further paragraph", "table", "narrow table", "figure", "wide figure"]


class ParagraphView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._heading = label(kind="heading", wrap=True)
        self._text = label(wrap=True, selectable=True)
        self._caution = Notice("caution")
        self.setLayout(column(self._heading, self._text, self._caution, gap=TIGHT))

    def set_paragraph(self, paragraph: Paragraph) -> None:
        show_text(self._heading, paragraph.heading)
        self._text.setText(paragraph.text)
        self._text.setVisible(not paragraph.caution)
        self._caution.say(paragraph.text if paragraph.caution else "")


class SectionView(QWidget):
    guide_moved = Signal(float)

    def __init__(self, links: Links, *, compact: bool = False, editable: bool = False) -> None:
        """A compact view shares its height among the blocks, and keeps captions in tooltips."""
        super().__init__()
        self._links, self._compact, self._editable = links, compact, editable
        self._kinds: list[BlockKind] = []
        self._filler: int | None = None
        self.views: list[ParagraphView | TableView | FigureView] = []
        self._page = column(gap=12 if compact else WIDE, margins=(MARGIN, GAP, MARGIN, 12))
        self.setLayout(column(scrolling(frame(self._page))))

    def set_section(self, section: Section) -> None:
        if self._kinds != (kinds := [_kind(block, self._compact) for block in section.blocks]):
            self._build(kinds)
        for place, (view, block) in enumerate(zip(self.views, section.blocks, strict=True)):
            if isinstance(view, ParagraphView) and isinstance(block, Paragraph):
                view.set_paragraph(block)
            elif isinstance(view, TableView) and isinstance(block, Table):
                view.set_table(block)
                self._size_table(view, place)
            elif isinstance(view, FigureView) and isinstance(block, Figure):
                view.set_figure(block)

    def _build(self, kinds: list[BlockKind]) -> None:
        clear(self._page)
        self._kinds, self.views = kinds, [self._make_view(kind) for kind in kinds]
        self._filler = _filler(kinds, self._compact)
        for places in _lines(kinds):
            kind = kinds[places[0]]
            line = column(gap=GAP) if "paragraph" in kind else row(gap=MARGIN)
            for place in places:
                line.addWidget(self.views[place], int("paragraph" not in kind))
            stretch = 6 if self._compact and "figure" in kind else 4 if self._filler in places else 0
            self._page.addLayout(line, stretch)
        self._page.addStretch(int(self._filler is None and not self._compact))

    def _make_view(self, kind: BlockKind) -> ParagraphView | TableView | FigureView:
        if "figure" not in kind:
            return ParagraphView() if "paragraph" in kind else TableView(self._links)

        view = FigureView(self._links, compact=self._compact, in_page=not self._compact)
        view.edit.setVisible(self._editable)
        view.canvas.guide_moved.connect(self.guide_moved)
        return view

    def _size_table(self, view: TableView, place: int) -> None:
        rows = view.model.table.rows or 2
        if place != self._filler:
            # The page scrolls already, so only a long table scrolls within it.
            shown = rows if rows <= 3 * MOST_ROWS_IN_VIEW else MOST_ROWS_IN_VIEW
            view.keep_in_view(shown, shown)
        elif self._compact:
            # The plots above hold still while a dragged line changes the number of rows.
            view.keep_in_view(FEWEST_ROWS_IN_VIEW, max(rows, 3 * MOST_ROWS_IN_VIEW))
        else:
            view.keep_in_view(min(rows, FEWEST_ROWS_IN_VIEW), rows)


def _kind(block: Block, is_compact: bool) -> BlockKind:
    if isinstance(block, Table):
        is_narrow = len(block.fields) <= MOST_FIELDS_BESIDE and block.rows <= MOST_ROWS_IN_VIEW
        return "narrow table" if is_narrow and not is_compact and not len(block.markers) else "table"
    if isinstance(block, Paragraph):
        return "paragraph" if block.heading else "further paragraph"
    is_wide = isinstance(block, Diagram | SurvivalCurves) or len(block.x.names) > MOST_NAMES_IN_HALF_WIDTH
    return "wide figure" if is_wide else "figure"


def _lines(kinds: list[BlockKind]) -> list[list[int]]:
    """The blocks that go together: paragraphs under a heading, two or three figures, or one and its table."""
    lines: list[list[int]] = []
    for kind, run in groupby(range(len(kinds)), kinds.__getitem__):
        places = list(run)
        if kind == "further paragraph":
            is_continued = lines and kinds[lines[-1][0]] == "paragraph"
            lines.append((lines.pop() if is_continued else []) + places)
            continue
        if kind == "narrow table" and lines and [kinds[at] for at in lines[-1]] == ["figure"]:
            lines[-1].append(places.pop(0))
        abreast = 1 if kind != "figure" else 3 if len(places) == 3 else 2
        lines += [places[start : start + abreast] for start in range(0, len(places), abreast)]
    return lines


def _filler(kinds: list[BlockKind], is_compact: bool) -> int | None:
    """The place of a last table that takes the height that is left, so that only it has to scroll."""
    fit_above = all("paragraph" in kind or (is_compact and "figure" in kind) for kind in kinds[:-1])
    is_filling = kinds and "table" in kinds[-1] and fit_above
    return len(kinds) - 1 if is_filling else None
