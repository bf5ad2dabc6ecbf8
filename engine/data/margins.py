"""Rows that lie in or under a table but are not data: footnotes, totals and repeated headers."""

import re

import numpy as np

from engine.data.cells import MISSING, NUMBER, VALUE, WORDS
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.vocabulary import FIRST_TEXT, plain_words
from engine.runtime.arrays import Mask
from engine.text.wording import in_quotes

_LAST_ROWS = _COLUMNS = 200
_LONGEST_KEY, _MOST_SUMMARIES, _ROWS_FOR_SPREAD = 40, 6, 5000
_SUMMARY = re.compile(r"((grand|column) )?(totals?|sum|mean|average|median)\W*(\(.*\)|sd|all)?\W*", re.I)
# These could also be a level or someone's initials, so they count only beside a clear summary.
_SPREAD = re.compile(
    r"(s\.?d|sem?|std?\.? ?dev\w*|standard \w+|%?cv%?|min\w*|max\w*|n|count|iqr|range)\W*", re.I
)


def without_margins(grid: Grid, findings: Findings) -> Grid:
    """The first row of `grid` is the header."""
    keep = np.ones(grid.height, bool)
    end = _end_of_data(grid.take(slice(_end_before_key(grid))))
    end = _end_before_averages(grid.take(slice(end), slice(_COLUMNS)))
    keep[end:] = False
    if end < grid.height:
        text = in_quotes(" ".join(grid.row(end, slice(20))))
        findings.notes.append(f"Left out below the table, from row {grid.row_numbers[end]}: {text}.")
    if (grid.traits(slice(1), slice(50)) & WORDS).any():
        header = grid.codes[:50, :1]
        keep[1:end] = (grid.codes[:50, 1:end] != header).any(axis=0) | (grid.width == 1)
    for row in np.flatnonzero(~grid.codes[1:, :end].any(axis=0)).tolist():
        keep[row] &= not grid.text(row, 0).startswith("# ")
    keep[0] = True
    inside = grid.row_numbers[:end][~keep[:end]]
    findings.note_any("Rows that repeat the header or are comments were left out: {}.", inside)
    summaries = _group_summaries(grid) & keep
    findings.note_any("Rows that sum up a group were left out: {}.", grid.row_numbers[summaries])
    return grid.take(keep & ~summaries)


def _group_summaries(grid: Grid) -> Mask:
    """A `Mean` under each group: it recurs in a first column whose other labels mostly do not."""
    codes, firsts, counts = np.unique(grid.codes[0], return_index=True, return_counts=True)
    recurs = (codes >= FIRST_TEXT) & (counts > 1)
    recurs &= counts[recurs].sum() <= grid.height / 2
    labels = {codes[at]: grid.text(firsts[at], 0) for at in np.flatnonzero(recurs)}
    summaries = [code for code, label in labels.items() if _SUMMARY.fullmatch(label)]
    spreads = [code for code, label in labels.items() if summaries and _SPREAD.fullmatch(label)]
    found = np.isin(grid.codes[0], summaries + spreads)
    found[found] = ~(grid.take(found).traits(columns=slice(1, None)) & WORDS).any(axis=0)
    return found


def _end_of_data(grid: Grid) -> int:
    end, saw_summary = grid.height, False
    for row in range(grid.height - 1, max(1, grid.height - _LAST_ROWS), -1):
        filled = np.flatnonzero(grid.codes[:, row])
        label, traits = grid.text(row, filled[0]), grid.traits([row], filled)[:, 0]
        codes = grid.codes[filled[0]]
        is_label = traits[0] & (WORDS | MISSING) and (codes == codes[row]).sum() == 1
        if is_label and _SUMMARY.fullmatch(label) and not (traits[1:] & WORDS).any():
            end, saw_summary = row, True
        elif is_label and _SPREAD.fullmatch(label) and len(filled) > 1 and not _has_a_level(grid, row):
            end = row if saw_summary or _stands_apart(grid, row) else end
        elif is_label and _is_footnote(grid, row, label, len(filled), bool((traits & VALUE).any())):
            end = row if end == row + 1 else end
        else:
            break
    return end


def _end_before_key(grid: Grid) -> int:
    """Rows under a gap are a key or notes if most have words where the table has only numbers, and are shorter."""
    end = grid.height
    for start in range(grid.height - 1, max(2 * grid.height // 3, grid.height - _LONGEST_KEY, 3) - 1, -1):
        if grid.follows(start):
            continue
        rows = (slice(max(1, start - _LAST_ROWS), start), slice(start, end))
        above, below = (grid.traits(each, slice(_COLUMNS)) for each in rows)
        is_numeric = ((above & VALUE) != 0).mean(axis=1) > 0.5
        words = plain_words(below[is_numeric]).any(axis=0)
        values = ((below[is_numeric] & VALUE) != 0).sum(axis=0)
        if not (words.any() and (values <= is_numeric.sum() / 2).all()):
            break
        end = start
    return end


def _end_before_averages(grid: Grid) -> int:
    """Last rows of the means, sums or extremes of those above, however labelled; and all under them."""
    for row in range(max(6, grid.height - _MOST_SUMMARIES), grid.height):
        columns = np.flatnonzero(grid.traits([row]) & NUMBER)
        is_in_a_series = (
            row + 1 < grid.height and re.search(r"\d", grid.text(row, 0)) and _is_like_previous(grid, row + 1)
        )
        if not len(columns) or _is_like_previous(grid, row) or is_in_a_series or _has_a_level(grid, row):
            continue
        above, last = grid.numbers[:, 1:row], grid.numbers[columns, row]
        known = np.isfinite(above)
        count, total = np.count_nonzero(known, axis=1)[columns], above.sum(axis=1, where=known)[columns]
        # The spread only sets a tolerance, so some rows are enough.
        some = np.ma.masked_invalid(above[columns, :: 1 + row // _ROWS_FOR_SPREAD])
        spread, is_near = some.std(axis=1).filled(0), np.zeros(len(columns), bool)
        if not grid.follows(row) and not grid.codes[0, row]:
            is_near |= any((last == end.reduce(above, axis=1)[columns]).all() for end in (np.fmin, np.fmax))
        for summary in (total / np.maximum(count, 1), total):
            is_near |= (count > 0) & (np.abs(last - summary) < np.maximum(spread / 50, 1e-9))
        # One sample in 60 lies so near the mean of one column, but hardly any near that of several.
        fewest = 2 if grid.codes[0, row] else 1
        if is_near.mean() > 0.8 and np.count_nonzero(is_near & (spread > 0)) >= fewest:
            return row
    return grid.height


def _is_like_previous(grid: Grid, row: int) -> bool:
    is_number = (grid.traits([row - 1, row]) & NUMBER) != 0
    shapes = {re.sub(r"\d+", "0", grid.text(each, 0)) for each in (row - 1, row)}
    return bool(grid.follows(row) and len(shapes) == 1 and np.equal(*is_number.T).all())


def _has_a_level(grid: Grid, row: int) -> bool:
    """As a subject has a sex or a diagnosis, and a summary has none."""
    above = grid.codes[1:_COLUMNS, max(1, row - _LAST_ROWS) : row]
    shares = (above == grid.codes[1:_COLUMNS, [row]]).mean(axis=1)
    return bool(
        (plain_words(grid.traits([row], slice(1, _COLUMNS)))[:, 0] & (shares > 0) & (shares < 1)).any()
    )


def _stands_apart(grid: Grid, row: int) -> bool:
    return not grid.follows(row) and grid.follows(row - 1)


def _is_footnote(grid: Grid, row: int, label: str, filled: int, has_values: bool) -> bool:
    if grid.width == 1:
        return False
    if label.endswith(":") and filled <= 2:
        return True
    if has_values:
        return False
    # Without quotation marks, a sentence is split at its commas.
    is_sentence = len(label.split()) > 2 or bool(re.search("^[*#†(]|[:=]", label))
    if filled == 1:
        return is_sentence or _stands_apart(grid, row) or (grid.width > 2 and not re.search(r"\d", label))
    return filled < grid.width and is_sentence and bool(grid.codes[:filled, row].all()) and filled <= 3
