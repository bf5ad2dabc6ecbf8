"""Three-line tables for Word. Lengths are in points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from xml.sax.saxutils import escape

from engine.export.document.styles import PORTRAIT_WIDTH, TABLE_SIZE, element
from engine.export.typesetting import BOLD_WIDTH, printable, text_width
from engine.report.blocks.table import Field
from engine.runtime.job import Job
from engine.text.numbers import typeset

_MARGIN = 5
_PADDING = 2 * _MARGIN + 2
_WIDEST_WORD = 150
_WIDEST_TEXT = 320
# Text narrower than this wraps into a ribbon.
_NARROWEST_TEXT = 85
_MOST_ROWS_KEPT_TOGETHER = 25
_WHOLE_PART = re.compile(r"[<>−-]?[\d,]*")
_BEFORE_SPREAD = re.compile(r"(?:(?<=[\d%])|(?<=limit)) (?=[(\[][<>−\d])")
_RULE = 'w:val="single" w:sz="{}" w:space="0" w:color="000000"'


@dataclass(frozen=True)
class MeasuredColumn:
    header: str
    texts: list[str]
    indents: list[float] | None
    """For numbers: how far each ends from the right edge, so that their decimal points line up."""
    tightest: float
    """With every line broken that can be."""
    least: float
    natural: float


def measure(field: Field, rows: int) -> MeasuredColumn:
    texts = [printable(typeset(cell, field.format)) for cell in field.cells[:rows]]
    header = printable(field.header)
    bold = TABLE_SIZE * BOLD_WIDTH
    words = [text_width(word, bold) for word in header.split(" ")]
    words += [text_width(word, TABLE_SIZE) for text in texts for word in text.split(" ")]
    indents, is_wrapped = None, field.format == "text" or any(map(_BEFORE_SPREAD.search, texts))
    if field.format == "text":
        widest = max(text_width(text, TABLE_SIZE) for text in texts)
        least = min(_WIDEST_WORD, max([min(widest, _NARROWEST_TEXT), *words]))
    else:
        tails = [_after_point(text) for text in texts]
        longest = max((tail for tail in tails if tail is not None), default=0)
        indents = [0 if tail is None else longest - tail for tail in tails]
        widest = max(text_width(text, TABLE_SIZE) + gap for text, gap in zip(texts, indents, strict=True))
        least = min(_WIDEST_WORD, max([widest, *words]))
    tightest = min(least, max(words)) if is_wrapped else least
    natural = max(least, min(_WIDEST_TEXT, max(widest, text_width(header, bold))))
    return MeasuredColumn(header, texts, indents, tightest + _PADDING, least + _PADDING, natural + _PADDING)


def upright(columns: Sequence[MeasuredColumn]) -> list[MeasuredColumn] | None:
    """Squeezed onto an upright page if they can be, since a turned one leaves two others part empty."""
    tightest, least = sum(column.tightest for column in columns), least_width(columns)
    if tightest > PORTRAIT_WIDTH:
        return None
    if least <= PORTRAIT_WIDTH:
        return list(columns)
    return [replace(column, least=column.tightest, natural=column.least) for column in columns]


def least_width(columns: Sequence[MeasuredColumn]) -> float:
    return sum(column.least for column in columns)


def split(columns: Sequence[MeasuredColumn], room: float) -> list[list[MeasuredColumn]]:
    """Parts that each fit `room`. All begin with the first column, which names the rows."""
    parts = [[columns[0]]]
    for column in columns[1:]:
        if least_width([*parts[-1], column]) > room:
            parts.append([columns[0]])
        parts[-1].append(column)
    return parts


def build_table(columns: Sequence[MeasuredColumn], room: float, has_note: bool, job: Job) -> Any:
    """Written as XML a row at a time: python-docx's own cell access slows with the square of the size."""
    widths = [_twips(width) for width in _widths(columns, room)]
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    margin = f'w:w="{_twips(_MARGIN)}" w:type="dxa"'
    table = element(
        "tbl",
        content=f'<w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders><w:top {_RULE.format(8)}/><w:bottom {_RULE.format(8)}/></w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar>'
        f"</w:tblPr><w:tblGrid>{grid}</w:tblGrid>",
    )
    sized = [(_fitted(column, width), width) for column, width in zip(columns, widths, strict=True)]
    headers = "".join(_header_cell(column, width) for column, width in sized)
    table.append(element("tr", content=f"<w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{headers}"))
    rows = len(columns[0].texts)
    for row in range(rows):
        job.check()
        near_an_end = rows <= _MOST_ROWS_KEPT_TOGETHER or row < 2 or row >= rows - 2
        with_next = has_note if row == rows - 1 else near_an_end or _heads_a_group(columns[0].texts, row)
        cells = "".join(_body_cell(column, width, row, with_next) for column, width in sized)
        table.append(element("tr", content=f"<w:trPr><w:cantSplit/></w:trPr>{cells}"))
    return table


def _fitted(column: MeasuredColumn, twips: int) -> MeasuredColumn:
    """Where one estimate has no room beside its interval, each stands over its own."""
    paired = (text for text in column.texts if _BEFORE_SPREAD.search(text))
    if all(_twips(text_width(text, TABLE_SIZE) + 2 * _MARGIN) <= twips for text in paired):
        return column
    return replace(column, texts=[_BEFORE_SPREAD.sub("\n", text, count=1) for text in column.texts])


def _heads_a_group(names: Sequence[str], row: int) -> bool:
    """As a category's name stands above its indented levels."""
    return names[row + 1][:1].isspace() and not names[row][:1].isspace()


def _widths(columns: Sequence[MeasuredColumn], room: float) -> list[float]:
    least, natural = least_width(columns), sum(column.natural for column in columns)
    if natural <= room:
        stretched = min(room, max(natural, PORTRAIT_WIDTH), 1.6 * natural)
        return [column.natural * stretched / natural for column in columns]
    share = (room - least) / (natural - least)
    return [column.least + share * (column.natural - column.least) for column in columns]


def _after_point(text: str) -> float | None:
    """The width of a number from its decimal point on; None for words."""
    whole = _WHOLE_PART.match(text)
    if whole is None or not whole[0][-1:].isdigit() or " " in text:
        return None
    return text_width(text[whole.end() :], TABLE_SIZE)


def _header_cell(column: MeasuredColumn, width: int) -> str:
    cell = f'<w:tcBorders><w:bottom {_RULE.format(4)}/></w:tcBorders><w:vAlign w:val="bottom"/>'
    align = "" if column.indents is None else '<w:jc w:val="right"/>'
    return _cell(column.header, width, cell, f'<w:pStyle w:val="TableHeading"/>{align}')


def _body_cell(column: MeasuredColumn, width: int, row: int, with_next: bool) -> str:
    paragraph = '<w:pStyle w:val="TableText"/>' + ("<w:keepNext/>" if with_next else "")
    if column.indents is not None:
        paragraph += f'<w:ind w:right="{_twips(column.indents[row])}"/><w:jc w:val="right"/>'
    elif column.texts[row].startswith("\u00a0"):
        # So that a level stays indented when it wraps.
        paragraph += '<w:ind w:left="200" w:hanging="200"/>'
    return _cell(column.texts[row], width, "", paragraph)


def _cell(text: str, width: int, cell_properties: str, paragraph_properties: str) -> str:
    lines = "<w:br/>".join(f'<w:t xml:space="preserve">{escape(line)}</w:t>' for line in text.split("\n"))
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{cell_properties}</w:tcPr>'
        f"<w:p><w:pPr>{paragraph_properties}</w:pPr><w:r>{lines}</w:r></w:p></w:tc>"
    )


def _twips(points: float) -> int:
    return round(20 * points)
