"""Finds the plain table in a grid: its header, its last row and which way round it lies."""

import re
from itertools import compress

import numpy as np

from engine.data import limits
from engine.data.assays.controls import of_sample_type
from engine.data.block import mark_technical, table_of
from engine.data.cells import BLANK, DATE, LAB_REMARK, VALUE, fold
from engine.data.edges import block_at_corner, block_of_columns, corner_of, has_samples_in_columns
from engine.data.findings import Findings
from engine.data.grid import ALL, Grid
from engine.data.kinds import names_an_identifier
from engine.data.margins import without_margins
from engine.data.orientation import has_markers_in_rows, has_no_row_names, signs_of_samples_in_columns
from engine.data.sections import between_marks, without_further_blocks
from engine.data.subheadings import without_subheadings
from engine.data.table import RawTable, distinct_names
from engine.data.vocabulary import plain_words
from engine.errors import Refusal
from engine.runtime.arrays import Mask
from engine.text.wording import in_quotes, listed

_SAMPLE = 200


class _Head:
    """The top left of a grid, which is enough to find the header."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid.take(slice(_SAMPLE), slice(5 * _SAMPLE))
        traits = self.grid.traits()
        self.values = (traits & (VALUE | LAB_REMARK)) != 0
        self.words = plain_words(traits)
        self.dates = (traits & DATE) != 0
        self.filled = (traits != BLANK).sum(axis=0)
        self.wide: Mask = (self.filled > np.median(self.filled) / 2) & (self.filled >= min(2, grid.width))
        self.wide |= not self.wide.any()
        values, words = self.values[:, self.wide].sum(axis=1), self.words[:, self.wide].sum(axis=1)
        self.numeric: Mask = (values > 0) & (values >= words)

    def is_data(self, row: int) -> bool:
        return bool(self.values[self.numeric, row].sum() > self.words[self.numeric, row].sum())


def find_table(grid: Grid, findings: Findings) -> RawTable:
    """`grid` has no empty rows or columns."""
    grid = between_marks(grid, findings)
    if (table := _annotated_on_both_edges(grid, findings)) is not None:
        return table
    reading, head = findings.reading, _Head(grid)
    wide = np.flatnonzero(head.wide).tolist()
    top = _chosen_row(grid, findings) if reading.header_row else _under_comments(head, wide)[0]
    transpose = reading.transpose
    if transpose is None:
        transpose = not reading.pivot and _is_transposed(grid.take(slice(top, None)), findings)
    if reading.header_row is None and not transpose:
        top = _header_row(head, wide)
    has_header = reading.header_row != 0
    findings.detected.update(transpose=transpose, header_row=int(grid.row_numbers[top]) if has_header else 0)
    _note_titles(grid, top, findings)
    body = without_margins(without_further_blocks(grid.take(slice(top, None)), findings), findings)
    names = _checked_header(body, findings) if has_header else [""] * grid.width
    if transpose:
        return _transposed(body, names, findings)
    if has_header:
        if top and head.filled[min(top - 1, len(head.filled) - 1)] > 1 and grid.follows(top):
            # Cells merged over two header rows keep their text in the upper one.
            names = [name or above for name, above in zip(names, grid.row(top - 1), strict=True)]
        body = body.take(slice(1, None))
    used = body.codes.any(axis=1) | np.array([bool(name) for name in names])
    table = _named(list(compress(names, used)), body.take(columns=used), findings)
    if reading.header_row is None and _looks_like_data(head, top):
        _ask_about_header(table, findings)
    elif has_header:
        labels = zip(table.names, compress(_labels_above(grid, head, top), used), strict=False)
        table.labels = {name: label for name, label in labels if label != name}
        if (table := without_subheadings(table, findings)).grid.height < body.height:
            mark_technical(table := of_sample_type(table, findings))
    return table


def _annotated_on_both_edges(grid: Grid, findings: Findings) -> RawTable | None:
    reading = findings.reading
    if reading.pivot or (corner := corner_of(grid)) is None:
        return None
    first, header, edge = corner
    body, row = grid.take(slice(first, None)), int(grid.row_numbers[header])
    is_transposed = has_samples_in_columns(body, header - first, edge)
    # With samples in rows and names over the markers, it is a plain table under a second header.
    is_plain = not is_transposed and grid.codes[edge + 1 :, header].any()
    if is_plain or reading.header_row not in (None, row) or reading.transpose not in (None, is_transposed):
        return None
    findings.detected.update(transpose=is_transposed, header_row=row)
    _note_titles(grid, first, findings)
    if is_transposed:
        _offer_as_it_lies(findings)
    kept = without_margins(grid.take(slice(header, None)), findings).row_numbers
    body = body.take((body.row_numbers < row) | np.isin(body.row_numbers, kept))
    block = block_at_corner(body, header - first, edge, is_transposed)
    return of_sample_type(table_of(block, findings), findings)


def _is_transposed(grid: Grid, findings: Findings) -> bool:
    signs = "plain" if has_markers_in_rows(grid) else signs_of_samples_in_columns(grid)
    if signs == "plain":
        _offer_as_it_lies(findings)
    elif signs == "likely":
        text = (
            "The columns are as alike as samples, and the rows differ as markers do. Each row was read as a "
            "sample; if markers are in rows, transpose the table."
        )
        findings.offer(text, [findings.answer("Transpose it", transpose=True)])
    return signs == "plain"


def _note_titles(grid: Grid, top: int, findings: Findings) -> None:
    if top:
        findings.notes.append(f"Left out above the table: {in_quotes(' '.join(grid.row(0, slice(20))))}.")


def _offer_as_it_lies(findings: Findings) -> None:
    text = "Markers are in rows and samples in columns, so the table was transposed."
    findings.offer(text, [findings.answer("Keep it as it lies", transpose=False)])


def _labels_above(grid: Grid, head: _Head, top: int) -> list[str]:
    """The first of the rows just over the header that has other words for each of its measurements."""
    first = top
    while 0 < first < head.grid.height and grid.follows(first):
        first -= 1
    for row in range(first, top):
        distinct = len(set(head.grid.codes[head.numeric, row]))
        if 1 < distinct == head.words[head.numeric, row].sum() == head.numeric.sum():
            return [text.removeprefix("#") for text in grid.row(row)]
    return []


def _chosen_row(grid: Grid, findings: Findings) -> int:
    rows = np.flatnonzero(grid.row_numbers == findings.reading.header_row)
    if not len(rows):
        raise Refusal(f"Row {findings.reading.header_row} of {findings.name} is empty; pick the header row.")
    return int(rows[0])


def _under_comments(head: _Head, rows: list[int]) -> list[int]:
    """A header may begin with #, but several such lines are comments on the one below them."""
    comments = [row for row in rows if head.grid.text(row, 0).startswith("#")]
    are_leading = 1 < len(comments) < len(rows) and comments == rows[: len(comments)]
    return rows[len(comments) :] if are_leading else rows


def _header_row(head: _Head, wide: list[int]) -> int:
    """Of the rows above the first full row of data, the one that names most columns."""
    rows = [row for row in wide if not head.grid.text(row, 0).endswith(":")] or wide
    rows = _under_comments(head, rows)
    full = head.filled >= 0.8 * np.median(head.filled[rows])
    first_data = next((row for row in rows if full[row] and head.is_data(row)), None)
    if first_data is None:
        return int(next(row for row in rows if full[row]))
    above = [row for row in rows if row < first_data and not head.is_data(row)]
    if not above:
        return int(rows[0] if head.filled[rows[0]] > 2 else first_data)
    named = {row: len(set(head.grid.codes[head.words[:, row], row])) for row in above}
    best = [row for row in above if named[row] >= 0.75 * max(named.values())]
    # Under a row of long names, the header is that which heads the samples' IDs too.
    heading_ids = [row for row in best if any(map(names_an_identifier, head.grid.row(row, slice(20))))]
    best = heading_ids[:1] or best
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


def _ask_about_header(table: RawTable, findings: Findings) -> None:
    row = findings.detected.pop("header_row")
    text = (
        f"Row {row} of {findings.name} holds numbers ({listed(table.names, 4)}) where column names belong; "
        "add a header row, or set the header row to say whether it is one."
    )
    as_names = findings.answer("They are the names", header_row=row)
    findings.ask(text, [as_names, findings.answer("No header", header_row=0)], table.names)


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
    short = grid.row_numbers[counts < last_named]
    findings.note_any("Rows that end early, whose last cells count as missing: {}.", short)
    return names


def _transposed(grid: Grid, names: list[str], findings: Findings) -> RawTable:
    if any(names):
        # R writes no heading over its row names.
        grid.put(ALL, 0, names)
    if has_no_row_names(grid):
        grid = grid.take(columns=[0, *range(grid.width)])
        grid.put(0, slice(None), ["Sample", *(f"Row {number}" for number in grid.row_numbers[1:])])
        findings.notes.append("No column names the markers, so each is named for its row.")
    if (block := block_of_columns(grid.trimmed(), findings)) is not None:
        return table_of(block, findings)
    turned = grid.trimmed().transposed()
    limits.check_shape(f"{findings.name}, once transposed,", turned.height, turned.width)
    return _named(turned.row(0), turned.take(slice(1, None)), findings, "column")


def _named(names: list[str], body: Grid, findings: Findings, word: str = "row") -> RawTable:
    distinct = distinct_names(names)
    renamed = [new for old, new in zip(names, distinct, strict=True) if new != " ".join(old.split())]
    findings.note_any("Columns with a blank or repeated heading were named {}.", renamed)
    return RawTable(distinct, body, word)
