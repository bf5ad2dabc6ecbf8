"""The column widths of a sheet, which all its tables share. Lengths are in points."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from engine.export.cells import longest_texts
from engine.export.sheets.styles import BODY_SIZE
from engine.export.typesetting import BOLD_WIDTH, text_width
from engine.report.blocks.table import Field, Table
from engine.runtime.job import Job

# The text of an upright A4 page.
PAGE_WIDTH = 490
PADDING = 10
INDENT = 9
# Screens draw small text a little wider than printers do.
SCREEN_WIDTH = 1.06
_WIDEST_COLUMN = 240
_WIDEST_LAST_COLUMN = 340
_WIDEST_HEADER_LINE = 65
_SHORTEST_RUN_ON = 130
_MOST_ALIGNED_PLACES = 5
_NARROWEST = 40


@dataclass(frozen=True)
class SheetColumn:
    """Where a field lies on its sheet."""

    field: Field
    first: int
    last: int
    room: float
    indented: bool
    places: int
    """The decimals to which its numbers are padded."""

    @property
    def align(self) -> str:
        return "left" if self.field.format == "text" else "right"


class SheetGrid:
    """Where tables share a sheet, one's closing text runs on over the columns that it does not use.

    So a list of settings does not stretch the numbers of the table under it.
    """

    def __init__(self, tables: Sequence[Table], job: Job) -> None:
        self._shared = len(tables) > 1
        self.widths = [0.0] * max((len(table.fields) for table in tables), default=0)
        run_ons = []
        for table in tables:
            for index in range(len(table.fields)):
                job.check()
                width = _natural_width(table, index)
                if self._runs_on(table, index):
                    run_ons.append((index, width))
                    width = _NARROWEST
                self.widths[index] = max(self.widths[index], width)
        needed = max([PAGE_WIDTH, *(sum(self.widths[:index]) + width for index, width in run_ons)])
        if needed > sum(self.widths):
            self.widths.append(max(1, needed - sum(self.widths)))

    def columns(self, table: Table) -> list[SheetColumn]:
        columns = []
        for index, field in enumerate(table.fields):
            last = self.last_of_prose(index) if self._runs_on(table, index) else index
            indented = _is_indented(table, index)
            room = sum(self.widths[index : last + 1]) - PADDING - (INDENT if indented else 0)
            columns.append(
                SheetColumn(field, index, last, room, indented, _places(field, longest_texts(field)))
            )
        return columns

    def last_of_prose(self, first: int = 0) -> int:
        """The column where lines of text end: far enough to fill a page, and no further."""
        reach = max(PAGE_WIDTH, sum(self.widths[:first]) + _WIDEST_LAST_COLUMN)
        return min(bisect_left(list(accumulate(self.widths)), reach - 1), len(self.widths) - 1)

    def _runs_on(self, table: Table, index: int) -> bool:
        field = table.fields[index]
        closes = self._shared and index == len(table.fields) - 1 and field.format == "text"
        # Merged cells cannot be sorted, which long tables need.
        return closes and table.rows <= 100 and _natural_width(table, index) > _SHORTEST_RUN_ON


def _is_indented(table: Table, index: int) -> bool:
    """Text after a right-aligned number would touch it."""
    return index > 0 and table.fields[index].format == "text" and table.fields[index - 1].format != "text"


def _places(field: Field, texts: list[str]) -> int:
    if field.format != "number":
        return 0
    decimals = (text.partition(".")[2] for text in texts)
    return min(_MOST_ALIGNED_PLACES, max((len(digits) for digits in decimals if digits.isdigit()), default=0))


def _natural_width(table: Table, index: int) -> float:
    field = table.fields[index]
    bold = BODY_SIZE * BOLD_WIDTH
    header = text_width(field.header, bold)
    needs = [min(header, max(_WIDEST_HEADER_LINE, 0.6 * header))]
    needs += [text_width(word, bold) for word in field.header.split()]
    texts = longest_texts(field)
    needs += [text_width(text[:200], BODY_SIZE) for text in texts]
    if places := _places(field, texts):
        needs += [text_width(f"{text[:200].partition('.')[0]}.{'0' * places}", BODY_SIZE) for text in texts]
    widest = _WIDEST_LAST_COLUMN if index == len(table.fields) - 1 else _WIDEST_COLUMN
    width = SCREEN_WIDTH * max(needs) + PADDING + (INDENT if _is_indented(table, index) else 0) + 2
    return min(widest, max(_NARROWEST, width))
