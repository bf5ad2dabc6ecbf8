"""A table as CSV, and as the plain and the formatted text of the clipboard."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from engine.export.cells import is_empty, rows_of
from engine.export.typesetting import FONT
from engine.files import written_whole
from engine.report.table import Field, Table, format_cell

_FORMULA = re.compile(r"[=@]|[+-](?![\d.]*(e[+-]?\d+)?$)")
_RULE = "1px solid black"


def save_csv(table: Table, path: Path | str) -> None:
    """Text is exactly as typed, numbers keep every digit, and a percent stays a fraction."""
    with written_whole(path) as stream:
        # Without a byte-order mark, Excel reads UTF-8 as the system's code page.
        csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace")).writerows(_exact_rows(table))


def table_as_tsv(table: Table) -> str:
    """The cells of `save_csv`, quoted as Excel expects of a paste."""
    text = io.StringIO()
    rows = ([_as_text(cell) for cell in row] for row in _exact_rows(table))
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(rows)
    return text.getvalue()


def table_as_html(table: Table) -> str:
    """A three-line table with numbers as they are shown, to paste into Word or Excel."""
    rules = f"border-top:{_RULE};border-bottom:{_RULE}"
    headers = "".join(_html_cell("th", field.header, field, f";{rules}") for field in table.fields)
    lines = [
        '<meta charset="utf-8">',
        f'<table style="border-collapse:collapse;font-family:{FONT};font-size:10pt">',
        f"<thead><tr>{headers}</tr></thead><tbody>",
    ]
    for number, row in enumerate(rows_of(table), 1):
        rule = f";border-bottom:{_RULE}" if number == table.rows else ""
        cells = (_html_cell("td", cell, field, rule) for cell, field in zip(row, table.fields, strict=True))
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join([*lines, "</tbody></table>"])


def _html_cell(tag: str, cell: Any, field: Field, rules: str) -> str:
    style = f"padding:2px 8px;text-align:{'left' if field.format == 'text' else 'right'}{rules}"
    if isinstance(cell, str):
        # Stops Excel from reading =1+1 as a formula, or the gene SEPT2 as a date.
        style += ";mso-number-format:'\\@'"
    text = escape(format_cell(cell, field.format)).replace("\n", '<br style="mso-data-placement:same-cell">')
    return f'<{tag} style="{style}">{text}</{tag}>'


def _exact_rows(table: Table) -> Iterator[list[str]]:
    yield [field.header for field in table.fields]
    for row in rows_of(table):
        yield [_exact(cell) for cell in row]


def _exact(cell: Any) -> str:
    if is_empty(cell):
        return ""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0") if math.isfinite(cell) else format_cell(cell)
    return str(cell)


def _as_text(text: str) -> str:
    """A spreadsheet runs a pasted =1+1 even in quotes. After a space, it shows the text as it was typed."""
    return f" {text}" if _FORMULA.match(text) else text
