"""Tells a table that has markers in rows and samples in columns."""

import re
from collections import Counter
from typing import Literal

import numpy as np

from engine.data.cells import EMPTY, LAB_REMARK, NUMBER, WORDS, fold, is_unit
from engine.data.grid import Grid
from engine.data.kinds import names_an_identifier
from engine.data.table import heading_key
from engine.data.vocabulary import mostly, plain_words
from engine.runtime.arrays import Floats, Mask

_SAMPLE = 200
_FEWEST_MARKERS, _FEWEST_SAMPLES, _MOST_LEVELS = 30, 6, 10
_STEM = re.compile(r"[^\W\d_]*")
_MASS = re.compile(r"\D?\d+\.\d\d")
_MARKER_HEADING = re.compile(
    r"(gene|(bio)?marker|analyte|protein|probe(set)?|metabolite|feature|variable|compound|mirna|transcript|lipid)s?"
    r"(names?|ids?|symbol)?|hugosymbol|idref|biochemical|ensembl(gene)?id|proteingroups?"
)


def names_a_marker(heading: str) -> bool:
    return bool(_MARKER_HEADING.fullmatch(heading_key(heading)))


def _head_of(grid: Grid) -> Grid:
    """Its first rows, in the columns at both ends, since an outcome is often the last."""
    places = np.arange(grid.width)
    return grid.take(slice(_SAMPLE), (places < _SAMPLE) | (places >= grid.width - _SAMPLE // 10))


def has_markers_in_rows(grid: Grid) -> bool:
    """Cells are then alike along rows, not down columns. The first row of `grid` is its header."""
    head = _head_of(grid)
    head = head.take(head.codes[1:].any(axis=0))
    if head.width < 5 or head.height < 3:
        return False
    traits = head.traits()
    names, cells = traits[0, 1:], traits[1:, 1:]
    if names_a_marker(head.text(0, 0)) and _is_matrix(head):
        return True
    if np.mean((names & WORDS) != 0) < 0.9 or len(set(head.codes[0, 1:])) < 0.9 * len(names):
        return False
    words, present = plain_words(cells), (cells & (EMPTY | LAB_REMARK)) == 0
    is_text_row = (words.sum(axis=0) > 0.9 * present.sum(axis=0)) & (present.mean(axis=0) > 0.5)
    if is_text_row.all() or (words[:, ~is_text_row].mean(axis=1) > 0.5).any():
        return False
    corner, *header = head.row(0)
    text_rows = [head.row(row + 1)[1:] for row in np.flatnonzero(is_text_row).tolist()]
    if names_a_marker(corner):
        return True
    # A column of 0s and 1s is an outcome, so a row like it, or one of remarks, is a sample that failed.
    if _has_outcome_row(head.numbers[1:, 1:].T, (cells.T & NUMBER) != 0):
        return False
    if any(_are_groups(row, 2) for row in text_rows):
        return True
    if _are_groups(header, 4) and not names_an_identifier(corner):
        # A row of group headings over the real header looks the same, but for what follows it.
        return all(map(_are_numbered, text_rows))
    return _has_outcome_row(head.numbers[1:, 1:], (cells & NUMBER) != 0)


def signs_of_samples_in_columns(grid: Grid) -> Literal["plain", "likely"] | None:
    """Where only the values tell. One marker at several visits looks the same, but for the other columns."""
    head = _head_of(grid)
    if head.height <= _FEWEST_MARKERS:
        return None
    header, body = head.row(0), head.take(slice(1, None))
    is_numeric = mostly(body.traits(), NUMBER)
    is_sample = is_numeric & _in_series(header)
    has_enough = is_sample.sum() >= max(_FEWEST_SAMPLES, head.width / 2)
    if not (has_enough and _only_rows_differ(body.numbers[is_sample])):
        return None
    others = [at for at in range(1, head.width) if not is_sample[at]]
    has_outcome = any(is_numeric[at] or 1 < len(body.labels(at).texts) <= _MOST_LEVELS for at in others)
    signs = (
        not is_numeric[0] and _are_marker_names(body.labels(0).texts),
        not has_outcome,
        not names_an_identifier(header[0]),
    )
    return "plain" if all(signs) else "likely" if sum(signs) == 2 else None


def has_no_row_names(grid: Grid) -> bool:
    """Its first column is one more sample."""
    is_numeric = mostly(grid.traits(slice(1, _SAMPLE), 0), NUMBER)
    return bool(is_numeric and _in_series(grid.row(0, slice(_SAMPLE)))[0])


def _in_series(texts: list[str]) -> Mask:
    """Codes with a digit that begin as another does, such as C12, C31 and T4."""
    stems = [stem[0] if (stem := _STEM.match(text)) and re.search(r"\d", text) else "" for text in texts]
    counts = Counter(stems)
    return np.array([bool(stem) and counts[stem] > 1 for stem in stems])


def _are_marker_names(texts: list[str]) -> bool:
    """Samples' codes begin in a few ways or have one length, and are no masses."""
    if len(texts) < _FEWEST_MARKERS:
        return False
    stems = {stem[0] for stem in map(_STEM.match, texts) if stem}
    return all(map(_MASS.match, texts)) or (len(stems) > len(texts) / 3 and len(set(map(len, texts))) > 3)


def _only_rows_differ(numbers: Floats) -> bool:
    """Whether the row tells much of a value's rank and the column little, so that columns correlate."""
    present = np.isfinite(numbers)
    distinct, places, counts = np.unique(numbers[present], return_inverse=True, return_counts=True)
    # Answers on a scale are alike in every column too.
    if len(distinct) < 2 * _FEWEST_MARKERS:
        return False
    ranks = np.ma.masked_all(numbers.shape)
    ranks[present] = (counts.cumsum() - counts / 2)[places]
    of_rows, of_columns = (ranks.mean(axis=axis).var() / ranks.var() for axis in (0, 1))
    return bool(of_rows > 0.1 + 1 / len(numbers) and of_rows > 3 * of_columns)


def _is_matrix(head: Grid) -> bool:
    """Whether it names each marker once, and has many columns of numbers, as no list of their properties has."""
    body = head.take(slice(1, None))
    is_distinct = len(body.labels(0).texts) > 0.8 * body.height
    return bool(is_distinct and mostly(body.traits(), NUMBER).sum() >= max(6, head.width / 2))


def _are_groups(texts: list[str], members: int) -> bool:
    levels = Counter(filter(None, map(fold, texts)))
    has_two = sum(count > 1 for count in levels.values()) >= 2
    return (
        has_two and len(levels) <= len(texts) / members and not any(map(is_unit, levels)) and all(texts[:2])
    )


def _are_numbered(texts: list[str]) -> bool:
    return len({re.sub(r"\d+", "", text) for text in texts}) <= len(texts) / 4


def _has_outcome_row(numbers: np.ndarray, is_number: np.ndarray) -> bool:
    """A long row of 0s and 1s, or of 1s and 2s, among rows of measurements."""
    zero, one = is_number & ((numbers == 0) | (numbers == 2)), is_number & (numbers == 1)
    is_binary = (zero | one).all(axis=0) & (zero.sum(axis=0) > 2) & (one.sum(axis=0) > 2)
    is_measured = (zero | one).mean(axis=0) < 0.1
    return bool(len(numbers) >= 10 and is_binary.any() and is_measured.mean() >= 0.5)
