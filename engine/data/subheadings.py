"""Rows between a header and its data that describe the columns: units, classes and limits of detection."""

import re

import numpy as np

from engine.data.cells import LAB_REMARK, NUMBER, VALUE, is_unit
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.table import RawTable
from engine.data.vocabulary import plain_words
from engine.runtime.arrays import Mask
from engine.text.wording import counted

_MOST_ROWS, _SAMPLE = 40, 200
_LABEL = re.compile(r"units?|success ?(%|rate)?|class|(sub)?group|(l?lo[dq]|uloq)\b.*|.*:", re.I)
_LIMIT = re.compile(r"l?lod\b\D*(?P<plate>\d{5,})?", re.I)


def without_subheadings(table: RawTable, findings: Findings) -> RawTable:
    """The table keeps the units that they give, and a value under its limit of detection is marked so."""
    grid = table.grid
    traits = grid.traits(slice(_MOST_ROWS + _SAMPLE), slice(5 * _SAMPLE))
    values, words = (traits & (VALUE | LAB_REMARK)) != 0, plain_words(traits)
    later = slice(min(_MOST_ROWS, grid.height // 2), None)
    numeric = values[:, later].sum(axis=1) > words[:, later].sum(axis=1)
    count, labels = 0, list[str]()
    for row in range(min(_MOST_ROWS, grid.height - 1) if numeric.any() else 0):
        labels.append(_label(grid, row, words[:, row] & ~numeric))
        texts = [grid.text(row, column) for column in np.flatnonzero(words[:, row] & numeric).tolist()]
        has_values = values[numeric, row].any()
        has_only_words = bool(texts) and not has_values
        # Words may be remarks on a sample that failed, but such a row would name its sample.
        is_full = 2 * len(texts) >= numeric.sum() or (count > 0 and not grid.codes[0, row])
        is_heading = has_only_words and (any(map(is_unit, texts)) or (is_full and _is_no_sample(grid, row)))
        if is_heading or _is_annotation(labels[-1], grid) or not "".join(grid.row(row)).strip("-–—_="):
            count = row + 1
        elif has_values:
            break
    if not count:
        return table
    above, table.grid = grid.take(slice(count)), grid.take(slice(count, None))
    one, several = "Row {} describes the columns, and was", "Rows {} describe the columns, and were"
    findings.note_any(f"{one if count == 1 else several} left out.", above.row_numbers)
    for row, label in enumerate(labels[:count]):
        texts = above.row(row)
        units = [text for text in texts if is_unit(text) and not text[0].isdigit()]
        if label.casefold().startswith("unit") or 2 * len(units) > sum(map(bool, texts)):
            pairs = zip(table.names, texts, strict=True)
            table.units = {name: text.strip("()[]") for name, text in pairs if text != label} | table.units
    _mark_undetected(table, above, labels[:count], findings)
    return table


def _label(grid: Grid, row: int, holds_words: Mask) -> str:
    """The nearest to the measurements. Where the last rows' cells end in colons too, those are the samples' names."""
    columns = [
        at for at in np.flatnonzero(holds_words).tolist() if not grid.text(grid.height - 1, at).endswith(":")
    ]
    texts = [grid.text(row, column) for column in columns]
    return next((text for text in reversed(texts) if _LABEL.fullmatch(text)), "")


def _is_annotation(label: str, grid: Grid) -> bool:
    """A level such as “Group” would recur under its row."""
    if not label:
        return False
    head = grid.codes[:_SAMPLE, : _MOST_ROWS + _SAMPLE]
    return np.count_nonzero(head == grid.vocabulary[label]) == 1


def _is_no_sample(grid: Grid, row: int) -> bool:
    """Its first cell is empty, or is unlike the samples' own."""
    first, below = grid.text(row, 0), grid.text(min(grid.height - 1, row + _MOST_ROWS), 0)
    shapes = [re.sub(r"\d+", "0", text) for text in (first, below)]
    recurs = np.count_nonzero(grid.codes[0, : _MOST_ROWS + _SAMPLE] == grid.codes[0, row]) > 2
    return not first or not (shapes[0] == shapes[1] or recurs)


def _mark_undetected(table: RawTable, above: Grid, labels: list[str], findings: Findings) -> None:
    """A row of limits that names a plate holds for the samples that name it too."""
    if not any(map(_LIMIT.match, labels)):
        return
    body, limits = table.grid, np.full(table.grid.numbers.shape, np.nan)
    plates = [body.labels(at) for at, name in enumerate(table.names[:20]) if "plate" in name.casefold()]
    first_kind = ""
    for row, label in enumerate(labels):
        if match := _LIMIT.match(label):
            named = [each.where(re.compile(match["plate"]).search) for each in plates if match["plate"]]
            rows = np.any(named, axis=0) if named else np.ones(body.height, bool)
            known, kind = limits[:, rows], re.sub(r"[\d\W]", "", label)
            first_kind = first_kind or kind
            # A second kind of limit, such as the kit's beside the plate's own, only fills gaps.
            is_open = np.isnan(known) | (kind == first_kind)
            limits[:, rows] = np.where(is_open, np.fmax(known, above.numbers[:, [row]]), known)
    is_below = (body.numbers < limits) & ((body.traits() & NUMBER) != 0)
    if findings.reading.keep_under_lod or not is_below.any():
        return
    distinct, places = np.unique(limits[is_below], return_inverse=True)
    codes = np.array([body.vocabulary[f"<{limit:e}"] for limit in distinct.tolist()], np.int32)
    body.codes[is_below], body.numbers[is_below] = codes[places], limits[is_below]
    text = f"Values under the file's limits of detection are marked so ({counted(len(places), 'cell')})."
    findings.offer(text, [findings.answer("Keep them as numbers", keep_under_lod=True)])
