"""Finds the plain table in a grid: its header, its last row and which way round it lies."""

import re

import numpy as np

from engine.arrays import Mask
from engine.data import limits
from engine.data.cells import BLANK, DATE, LAB_REMARK, VALUE, WORDS, fold, is_unit
from engine.data.dataset import Question
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.kinds import names_an_identifier
from engine.data.margins import without_margins
from engine.data.orientation import has_markers_in_rows
from engine.data.table import Table, by_row_number, distinct_names
from engine.errors import Refusal
from engine.wording import in_quotes, listed

_SAMPLE = 200


class _Head:
    """The top left of a grid, which is enough to find the header."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid.take(slice(_SAMPLE), slice(5 * _SAMPLE))
        traits = self.grid.traits()
        self.values = (traits & (VALUE | LAB_REMARK)) != 0
        self.words = ((traits & WORDS) != 0) & ~self.values
        self.dates = (traits & DATE) != 0
        self.filled = (traits != BLANK).sum(axis=0)
        self.wide: Mask = (self.filled > np.median(self.filled) / 2) & (self.filled >= min(2, grid.width))
        self.wide |= not self.wide.any()
        values, words = self.values[:, self.wide].sum(axis=1), self.words[:, self.wide].sum(axis=1)
        self.numeric: Mask = (values > 0) & (values >= words)

    def is_data(self, row: int) -> bool:
        return bool(self.values[self.numeric, row].sum() > self.words[self.numeric, row].sum())


def find_table(grid: Grid, findings: Findings) -> Table:
    """`grid` has no empty rows or columns."""
    reading, head = findings.reading, _Head(grid)
    top = _chosen_row(grid, findings) if reading.header_row else int(head.wide.argmax())
    transpose = reading.transpose
    if transpose is None:
        transpose = not reading.pivot and has_markers_in_rows(grid.take(slice(top, None)))
        if transpose:
            text = "Markers are in rows and samples in columns, so the table was transposed."
            findings.offer(text, [findings.answer("Keep it as it lies", transpose=False)])
    if reading.header_row is None and not transpose:
        top = _header_row(head)
    has_header = reading.header_row != 0
    findings.detected.update(transpose=transpose, header_row=int(grid.row_numbers[top]) * has_header)
    if top:
        findings.notes.append(f"Left out above the table: {in_quotes(' '.join(grid.row(0, slice(20))))}.")
    body = without_margins(grid.take(slice(top, None)), findings)
    names = _checked_header(body, findings) if has_header else [""] * grid.width
    if transpose:
        return _transposed(body, findings)
    if has_header:
        if top and head.filled[min(top - 1, len(head.filled) - 1)] > 1 and grid.follows(top):
            # Cells merged over two header rows keep their text in the upper one.
            names = [name or above for name, above in zip(names, grid.row(top - 1), strict=True)]
        body = _without_units(body.take(slice(1, None)), findings)
    used = body.codes.any(axis=1) | np.array([bool(name) for name in names])
    table = _named(
        [name for name, keep in zip(names, used, strict=True) if keep], body.take(columns=used), findings
    )
    if reading.header_row is None and _looks_like_data(head, top):
        _ask_about_header(table, findings)
    return table


def _chosen_row(grid: Grid, findings: Findings) -> int:
    rows = np.flatnonzero(grid.row_numbers == findings.reading.header_row)
    if not len(rows):
        raise Refusal(f"Row {findings.reading.header_row} of {findings.name} is empty; pick the header row.")
    return int(rows[0])


def _header_row(head: _Head) -> int:
    """Of the rows above the first full row of data, the one that names most columns."""
    wide = np.flatnonzero(head.wide).tolist()
    rows = [row for row in wide if not head.grid.text(row, 0).endswith(":")] or wide
    full = head.filled >= 0.8 * np.median(head.filled[rows])
    first_data = next((row for row in rows if full[row] and head.is_data(row)), None)
    if first_data is None:
        return int(next(row for row in rows if full[row]))
    above = [row for row in rows if row < first_data and not head.is_data(row)]
    if not above:
        return int(rows[0] if head.filled[rows[0]] > 2 else first_data)
    named = {row: len(set(head.grid.codes[head.words[:, row], row])) for row in above}
    best = [row for row in above if named[row] >= 0.75 * max(named.values())]
    # A title that happens to fill its row stands apart from the table.
    return int(max((row for row in best if row and not head.grid.follows(row)), default=best[0]))


def _looks_like_data(head: _Head, row: int) -> bool:
    """A header may be numbers, such as masses or years. Then only its text can tell it from data."""
    if head.words[head.numeric, row].any() or not head.values[head.numeric, row].any():
        return False
    for column in np.flatnonzero(head.words[:, row] & ~head.dates[:, row]).tolist():
        text = head.grid.text(row, column)
        below = [fold(head.grid.text(other, column)) for other in range(row + 1, head.grid.height)]
        is_new_level = fold(text) not in below and len(set(below)) <= len(below) / 5
        if is_new_level or (names_an_identifier(text) and not re.search(r"\d", text)):
            return False
    return bool(head.grid.text(row, 0))


def _ask_about_header(table: Table, findings: Findings) -> None:
    row = findings.detected.pop("header_row")
    text = (
        f"Row {row} of {findings.name} holds numbers ({listed(table.names, 4)}) where column names belong; "
        "add a header row, or set the header row to say whether it is one."
    )
    answers = (
        findings.answer("They are the names", header_row=row),
        findings.answer("No header", header_row=0),
    )
    findings.questions.append(Question(text, tuple(table.names), answers))


def _without_units(body: Grid, findings: Findings) -> Grid:
    if body.height < 2:
        return body
    first = body.traits(slice(1), slice(_SAMPLE))[:, 0]
    numeric = _Head(body.take(slice(1, None))).numeric[:_SAMPLE]
    texts = [body.text(0, column) for column in np.flatnonzero(numeric & (first & WORDS != 0)).tolist()]
    is_rule = not "".join(body.row(0)).strip("-–—_=")
    if not is_rule and ((first & VALUE).any() or not any(map(is_unit, texts))):
        return body
    findings.notes.append(f"Row {body.row_numbers[0]} holds units, not data, and was left out.")
    return body.take(slice(1, None))


def _checked_header(grid: Grid, findings: Findings) -> list[str]:
    """The first row's cells. In a text file, a longer line below it has its cells in the wrong columns."""
    names, counts = grid.row(0), grid.field_counts
    if counts is None or grid.height == 1:
        return names
    overflowing = grid.codes[grid.column_numbers > counts[0]].any(axis=0)
    if overflowing.any():
        if (counts[1:] == counts[0] + 1).all() and findings.detected["delimiter"] != ",":
            # R writes no heading over its row names.
            return ["", *names[:-1]]
        row = overflowing.argmax()
        raise Refusal(
            f"Row {grid.row_numbers[row]} of {findings.name} has {counts[row]} cells but the header has "
            f"{counts[0]}; quote any cell that holds the delimiter, or name every column."
        )
    last_named = grid.column_numbers[np.flatnonzero(grid.codes[:, 0])[-1]]
    if len(short := grid.row_numbers[counts < last_named]):
        findings.notes.append(
            f"Rows that end early, whose last cells count as missing: {listed(list(map(str, short)))}."
        )
    return names


def _transposed(grid: Grid, findings: Findings) -> Table:
    turned = grid.trimmed().transposed()
    limits.check_shape(f"{findings.name}, once transposed,", turned.height, turned.width)
    return _named(turned.row(0), turned.take(slice(1, None)), findings, "column")


def _named(names: list[str], body: Grid, findings: Findings, word: str = "row") -> Table:
    distinct = distinct_names(names)
    if renamed := [new for old, new in zip(names, distinct, strict=True) if new != " ".join(old.split())]:
        findings.notes.append(f"Columns with a blank or repeated heading were named {listed(renamed)}.")
    return Table(distinct, body, by_row_number(body, word))
