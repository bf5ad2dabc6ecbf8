"""One section on one sheet, written from top to bottom. Lengths are in points."""

import io
import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

from engine.export.blocks import blocks_with_jobs, marked_text
from engine.export.cells import is_empty, rows_of
from engine.export.image import figure_as, png_inches
from engine.export.sheets.columns import INDENT, PADDING, SCREEN_WIDTH, SheetColumn, SheetGrid
from engine.export.sheets.printing import Pages
from engine.export.sheets.styles import BODY_SIZE, ROW_HEIGHT, STYLES, Styles, number_format
from engine.export.typesetting import BOLD_WIDTH, in_parts, line_count, printable
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Paragraph, Section
from engine.report.blocks.table import Table
from engine.runtime.job import Job
from engine.text.numbers import format_cell

_GAP = 12
_LINE_SPACING = 1.3
_TALLEST_ROW = 409
_LONGEST_CELL = 32_767
_MOST_LINES = 28
# More than this above a frozen header would leave little of a laptop's screen to scroll in.
_TALLEST_FROZEN = 170
_PIXELS_PER_POINT = 96 / 72
_FIGURE_DPI = 200
# A figure may shrink this far to share a page.
_SMALLEST_FIGURE_SCALE = 0.85

# A row of prose: its text, its style and its height.
_Prose = tuple[str, str, float]


class Sheet:
    def __init__(self, worksheet: Any, styles: Styles, section: Section, job: Job) -> None:
        self._worksheet, self._styles, self._section = worksheet, styles, section
        self._tables = [block for block in section.blocks if isinstance(block, Table) and block.rows]
        self._grid = SheetGrid(self._tables, job)
        self._pages = Pages(worksheet, sum(self._grid.widths))
        self._last_column = self._grid.last_of_prose()
        self._row = 0
        self._top = 0.0

    def write(self, job: Job) -> None:
        self._worksheet.hide_gridlines(2)
        self._worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        for index, width in enumerate(self._grid.widths):
            self._worksheet.set_column_pixels(index, index, math.ceil(width * _PIXELS_PER_POINT))
        self._write_prose(self._prose(self._section.title, "title"))
        for block, part in blocks_with_jobs(self._section, job):
            self._skip(_GAP if self._row > 1 else _GAP / 2)
            match block:
                case Paragraph():
                    self._write_paragraph(block)
                case Table():
                    self._write_table(block, part)
                case Figure():
                    self._write_figure(block)

    def _write_paragraph(self, paragraph: Paragraph) -> None:
        rows = self._heading(paragraph.heading)
        rows += self._prose(marked_text(paragraph), "caution" if paragraph.caution else "paragraph")
        self._pages.keep_together(self._row, _height(rows))
        self._write_prose(rows)

    def _write_figure(self, figure: Figure) -> None:
        above, below = self._heading(figure.title), self._prose(figure.caption, "note")
        png = figure_as(figure, "png", _FIGURE_DPI, titled=False)
        height = 72 * png_inches(png)[1]
        words = _height(above + below) + ROW_HEIGHT
        if self._row > 2 and words + _SMALLEST_FIGURE_SCALE * height > self._pages.room:
            self._pages.start_page(self._row)
        scale = min(1, max(0.3, (self._pages.room - words) / height))
        self._write_prose(above)
        image = {"image_data": io.BytesIO(png), "description": printable(figure.title), "y_offset": 2}
        self._worksheet.insert_image(
            self._row, 0, "figure.png", {**image, "x_scale": scale, "y_scale": scale}
        )
        for _ in range(math.ceil((scale * height + 2) / ROW_HEIGHT)):
            self._advance(ROW_HEIGHT)
        self._write_prose(below)

    def _write_table(self, table: Table, job: Job) -> None:
        columns = self._grid.columns(table)
        above, below = self._heading(table.title), self._prose(table.footnote, "note")
        headers = [field.header for field in table.fields]
        header_height = _row_height(headers, columns, BODY_SIZE * BOLD_WIDTH) + 3
        height = _height(above + below) + header_height
        height += sum(_row_height(row, columns) for row in islice(rows_of(table), 100))
        self._pages.keep_together(self._row, height)
        self._write_prose(above)
        # A sheet has one header to freeze and one to repeat, and they must not stand over other columns.
        last = [block for block in self._section.blocks if not isinstance(block, Paragraph)][-1]
        if table is last and height > self._pages.room:
            self._worksheet.repeat_rows(self._row)
        self._write_cells(headers, columns, "header", header_height, last=False)
        if len(self._tables) == 1 and self._top <= _TALLEST_FROZEN:
            self._worksheet.freeze_panes(self._row, 1 if len(columns) > 12 else 0)
        for number, row in enumerate(rows_of(table), 1):
            job.progress(f"Writing {self._section.title}", number / table.rows)
            self._write_cells(row, columns, "cell", _row_height(row, columns), last=number == table.rows)
        if below:
            self._skip(3)
            self._write_prose(below)

    def _write_cells(
        self, cells: Sequence[Any], columns: list[SheetColumn], style: str, height: float, last: bool
    ) -> None:
        worksheet, row, styled = self._worksheet, self._row, self._styles.cell
        if height != ROW_HEIGHT:
            worksheet.set_row(row, height)
        for cell, column in zip(cells, columns, strict=True):
            is_number = isinstance(cell, int | float) and math.isfinite(cell)
            code = number_format(cell, column.field.format, column.places) if is_number else None
            format = styled(style, column.align, column.indented, last, code)
            if column.last > column.first:
                worksheet.merge_range(row, column.first, row, column.last, "", format)
            if is_number:
                worksheet.write_number(row, column.first, float(cell), format)
            elif not is_empty(cell):
                worksheet.write_string(row, column.first, _cell_text(format_cell(cell)), format)
            elif last or style == "header":
                worksheet.write_blank(row, column.first, None, format)
        self._advance(height)

    def _heading(self, text: str) -> list[_Prose]:
        return [] if text == self._section.title else self._prose(text, "heading")

    def _prose(self, text: str, style: str) -> list[_Prose]:
        """Excel fits no merged row to its text, and limits a row's height, so long text takes several."""
        look = STYLES[style]
        size = look.get("font_size", BODY_SIZE)
        room = sum(self._grid.widths[: self._last_column + 1]) - PADDING - INDENT * look.get("indent", 0)
        parts = in_parts(
            text, size * SCREEN_WIDTH * (BOLD_WIDTH if look.get("bold") else 1), room, _MOST_LINES
        )
        padding = 9 if "bg_color" in look else 3
        return [(part, style, lines * size * _LINE_SPACING + padding) for part, lines in parts]

    def _write_prose(self, rows: list[_Prose]) -> None:
        for text, style, height in rows:
            format = self._styles.prose(style)
            self._worksheet.set_row(self._row, min(height, _TALLEST_ROW))
            if self._last_column:
                self._worksheet.merge_range(self._row, 0, self._row, self._last_column, "", format)
            self._worksheet.write_string(self._row, 0, _cell_text(text), format)
            self._advance(height)

    def _skip(self, height: float) -> None:
        self._worksheet.set_row(self._row, height)
        # When rows are streamed, one without a cell loses its height.
        self._worksheet.write_blank(self._row, 0, None, self._styles.prose("paragraph"))
        self._advance(height)

    def _advance(self, height: float) -> None:
        self._row += 1
        self._top += height
        self._pages.advance(height)


def _height(rows: list[_Prose]) -> float:
    return sum(height for _, _, height in rows)


def _row_height(cells: Sequence[Any], columns: list[SheetColumn], size: float = BODY_SIZE) -> float:
    lines, size = 1, size * SCREEN_WIDTH
    for cell, column in zip(cells, columns, strict=True):
        if isinstance(cell, str) and (len(cell) * size > column.room or "\n" in cell):
            lines = max(lines, line_count(cell[:3000], size, column.room))
    return min(_TALLEST_ROW, ROW_HEIGHT + (lines - 1) * BODY_SIZE * _LINE_SPACING)


def _cell_text(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"
