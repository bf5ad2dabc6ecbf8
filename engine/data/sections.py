"""A file that holds more than its table: a part between two marks, or further blocks of the same samples."""

import re
from itertools import pairwise

import numpy as np

from engine.data.cells import VALUE, WORDS
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.kinds import names_an_identifier
from engine.data.table import distinct_names
from engine.data.vocabulary import FIRST_TEXT, mostly
from engine.runtime.arrays import Mask
from engine.text.wording import counted, in_quotes, listed

_START = re.compile(r"(\w+_)(START|BEGIN)")
_COLUMNS, _SAMPLE = 50, 200


def between_marks(grid: Grid, findings: Findings) -> Grid:
    """The rows between the first pair of lines such as DATA_START and DATA_END, as in mwTab."""
    lone = _lone_texts(grid)
    for start, text in lone.items():
        if not (mark := _START.fullmatch(text)):
            continue
        end = next((row for row in lone if row > start and lone[row] == f"{mark[1]}END"), start)
        chosen = findings.reading.header_row
        if end > start + 2 and (not chosen or grid.row_numbers[start] < chosen < grid.row_numbers[end]):
            findings.notes.append(f"Only the rows between {text} and {lone[end]} were read.")
            return grid.take(slice(start + 1, end)).trimmed()
    return grid


def without_further_blocks(grid: Grid, findings: Findings) -> Grid:
    """A titled block that lists the same samples again holds another measure. The first row is the header."""
    titles = {row: text for row, text in _lone_texts(grid).items() if _is_title(grid, row, text)}
    if not titles:
        return grid
    starts = [0, *titles, grid.height]
    naming = grid.take(columns=_naming_columns(grid.take(slice(starts[1]))))
    keep, is_repeat = np.ones(grid.height, bool), np.zeros(grid.height, bool)
    seen, is_inexact = list[set[tuple[str, ...]]](), False
    for start, end in pairwise(starts):
        rows = [row for row in range(start + 1, end) if naming.codes[:, row].any() and not _heads(grid, row)]
        samples = {tuple(naming.row(row)) for row in rows}
        keep[start] = not (start and _heads(grid, start + 1))
        # A group's name is the same for other samples too.
        if len(samples) > max(2, len(rows) / 2):
            is_repeat[start:end] = any(len(samples & each) >= 0.7 * len(samples | each) for each in seen)
            is_inexact |= is_repeat[start] and samples not in seen
            seen.append(samples)
    repeats = [in_quotes(text) for row, text in titles.items() if is_repeat[row]]
    choice, keeping = findings.reading.keep_blocks, findings.answer("Keep them as rows", keep_blocks=True)
    if repeats and choice is None and (_are_only_counted(seen[0]) or is_inexact):
        text = (
            f"Under {repeats[0]}, {findings.name} uses the same names for its samples again; "
            "say whether they are other samples, or another measure of the same ones."
        )
        answers = keeping, findings.answer("Leave them out", keep_blocks=False)
        findings.ask(text, answers, distinct_names(grid.row(0)))
    elif repeats and not choice:
        text = f"Left out {counted(len(repeats), 'further block')} of the same samples: {listed(repeats, 2)}."
        findings.offer(text, [keeping])
        keep &= ~is_repeat
    joined = [in_quotes(text) for row, text in titles.items() if not keep[row] and not is_repeat[row]]
    findings.note_any("Read as further rows of the table: {}.", joined, 3)
    return grid.take(keep)


def _are_only_counted(samples: set[tuple[str, ...]]) -> bool:
    """Names such as 1, S101 or the well A1 may start again on each plate, or in each cohort."""
    for texts in map(set, zip(*samples, strict=True)):
        numbers = {int(end[0]) if (end := re.search(r"\d{1,9}$", text)) else 0 for text in texts}
        if len(texts) > len(samples) / 2 and not 0 < max(numbers) - min(numbers) < 2 * len(numbers):
            return False
    return True


def _lone_texts(grid: Grid) -> dict[int, str]:
    """By row, the texts that have nothing beside them."""
    if grid.width < 3:
        return {}
    is_lone = (grid.codes[0] >= FIRST_TEXT) & ~grid.codes[1:_COLUMNS].any(axis=0)
    return {row: grid.text(row, 0) for row in np.flatnonzero(is_lone).tolist()}


def _heads(grid: Grid, row: int) -> bool:
    return bool((grid.codes[:_COLUMNS, row] == grid.codes[:_COLUMNS, 0]).all())


def _is_title(grid: Grid, row: int, text: str) -> bool:
    """Rather than a sample with no values."""
    if not 1 < row < grid.height - 2 or not (grid.traits([0], slice(_COLUMNS)) & WORDS).any():
        return False
    return _heads(grid, row + 1) or text.startswith("#") or not grid.follows(row)


def _naming_columns(block: Grid) -> Mask:
    """Those before the first measurement, and any that is headed as an ID."""
    head = block.take(slice(1, _SAMPLE), slice(_COLUMNS))
    is_id = np.array([names_an_identifier(name) for name in block.row(0, slice(_COLUMNS))])
    varies = np.array([len(head.labels(at).texts) > 1 for at in range(head.width)])
    is_measured = mostly(head.traits(), VALUE) & varies & ~is_id
    return np.pad(is_id | (is_measured.cumsum() == 0), (0, block.width - head.width))
