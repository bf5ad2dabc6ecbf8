"""A table as CSV, and as the plain and the formatted text of the clipboard."""

import codecs
import csv
import io
import math
import re
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path
from typing import Any

from engine.export.cells import is_empty, rows_of
from engine.export.typesetting import FONT
from engine.report.blocks.table import Field, Table
from engine.runtime.files import written_whole
from engine.text.numbers import format_cell

# A sign starts a formula too, unless the whole text is a number.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?!(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\Z)", re.ASCII)
_RULE = "1px solid black"


def save_csv(table: Table, path: Path | str) -> None:
    """Numbers keep every digit, and a percent stays a fraction. Text that would run gets an apostrophe."""

    def written(cell: Any) -> str:
        return _as_text(cell, "'") if isinstance(cell, str) else _exact(cell)

    with written_whole(path) as stream:
        # Without a byte-order mark, Excel reads UTF-8 as the system's code page.
        csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace")).writerows(_rows(table, written))


def table_as_tsv(table: Table, point: str = ".") -> str:
    """The cells of `save_csv`, as Excel expects of a paste. It reads them with the system's decimal `point`."""

    def written(cell: Any) -> str:
        if isinstance(cell, float) and math.isfinite(cell):
            return _exact(cell).replace(".", point)
        # A pasted apostrophe would show, and a space does not. A bare return would end the row.
        return _as_text(_exact(cell), " ").replace("\r\n", "\n").replace("\r", "\n")

    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(_rows(table, written))
    return text.getvalue()


def table_as_html(table: Table, point: str = ".") -> str:
    """A three-line table with numbers as they are shown, to paste into Word or Excel."""
    rules = f"border-top:{_RULE};border-bottom:{_RULE}"
    headers = "".join(_html_cell("th", field.header, field, f";{rules}", point) for field in table.fields)
    lines = [
        '<meta charset="utf-8">',
        f'<table style="border-collapse:collapse;font-family:{FONT};font-size:10pt">',
        f"<thead><tr>{headers}</tr></thead><tbody>",
    ]
    for number, row in enumerate(rows_of(table), 1):
        rule = f";border-bottom:{_RULE}" if number == table.rows else ""
        cells = (
            _html_cell("td", cell, field, rule, point) for cell, field in zip(row, table.fields, strict=True)
        )
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join([*lines, "</tbody></table>"])


def _html_cell(tag: str, cell: Any, field: Field, rules: str, point: str) -> str:
    style = f"padding:2px 8px;text-align:{'left' if field.format == 'text' else 'right'}{rules}"
    text = format_cell(cell, field.format)
    if isinstance(cell, str):
        # Stops Excel from reading =1+1 as a formula, or the gene SEPT2 as a date.
        style += ";mso-number-format:'\\@'"
    else:
        # Thousands are not grouped, since 1,234 is a fraction in much of the world.
        text = text.replace(",", "").replace(".", point)
    text = escape(text).replace("\n", '<br style="mso-data-placement:same-cell">')
    return f'<{tag} style="{style}">{text}</{tag}>'


def _rows(table: Table, written: Callable[[Any], str]) -> Iterator[list[str]]:
    yield [written(field.header) for field in table.fields]
    for row in rows_of(table):
        yield [written(cell) for cell in row]


def _exact(cell: Any) -> str:
    if is_empty(cell):
        return ""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0") if math.isfinite(cell) else format_cell(cell)
    return str(cell)


def _as_text(text: str, prefix: str) -> str:
    """A spreadsheet runs =1+1 even in quotes."""
    return prefix + text if _FORMULA.match(text) else text
