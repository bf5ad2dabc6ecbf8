"""Which rows are one person's, and so must stay in one fold. Keeping rows together does no harm if they are not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from engine.cohort import vocabulary
from engine.cohort.blocks import evenly_spaced, read_blocks
from engine.cohort.levels import MOST_CODES, recoded
from engine.cohort.likeness import CHANCE, FEWEST_VALUES, Likeness
from engine.data.dataset import Column
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.wording import counted, in_quotes

FEWEST_UNNAMED_SUBJECTS = 5
# More rows than this to a value are a person's only if they share their outcome; otherwise they are a batch's.
_USUAL_ROWS = 8
_BY_CHANCE = 0.005
_USUAL_VISIT = 3.5
_COLUMNS_HASHED = 50
_LARGEST_FAMILY_OF_TWINS = 12
_CODE = re.compile(r"(?=.*[0-9])\S+( \S+)?|\D+\d+")
_PART = re.compile(r"[^\W\d_]+|\d+")
_MOST_PARTS, _LABELS_TRIED = 8, 2000


class LabelCount(NamedTuple):
    """Of a column that may label rows: text of any kind, or whole numbers."""

    column: Column
    distinct: int
    present: int


@dataclass(frozen=True, eq=False)
class Grouping:
    column: Column
    keys: Floats
    """For each of the study's rows; equal in those of one subject, and NaN where it is not known."""
    example: str = ""
    """Where only a part of each label names the subject: one such part, in words."""
    likeness: float = 0.0

    @property
    def count(self) -> int:
        return len(np.unique(self.keys, equal_nan=False))


def find_subject(
    counts: Sequence[LabelCount], rows: Indices, likeness: Likeness, job: Job
) -> Grouping | None:
    named, alike, labelling = [], [], []
    for column, distinct, present in counts:
        job.check()
        whole = Grouping(column, column.values[rows])
        if 2 < distinct < present and vocabulary.names_subject(column.name):
            named.append(whole)
        elif FEWEST_UNNAMED_SUBJECTS <= distinct < present <= distinct * max(_USUAL_ROWS, distinct):
            alike += _if_alike(whole, likeness, CHANCE / (len(counts) if column.kind == "numeric" else 1))
            if _holds_labels(column) and not vocabulary.names_something_shared(column.name):
                labelling.append(whole)
        parts = list(_stems(column, rows)) if column.kind in ("identifier", "text") else []
        parts += _implied(column, rows) if distinct == present else []
        alike += [found for part in parts for found in _if_alike(part, likeness, CHANCE / 10)]
    alike.sort(key=lambda each: (-round(each.likeness, 2), each.column.kind == "numeric"))
    by_count = attrgetter("count")
    candidates = [*sorted(named, key=by_count), *alike, *sorted(labelling, key=by_count)]
    if not candidates:
        return None
    # A sample's wells lie within a patient's rows, and it is the patient who must not be split.
    uniting = (each for each in alike if _unites(each, candidates[0], likeness))
    return min((candidates[0], *uniting), key=by_count)


def subject_codes(
    grouping: Grouping | None, predictors: Sequence[Column], rows: Indices, likeness: Likeness, job: Job
) -> tuple[Indices | None, list[str]]:
    """Each row's subject, or None if no two rows share one; and why, in sentences."""
    links, notes = [], []
    if grouping is not None:
        links.append(equal_pairs(grouping.keys))
    known = joined_rows(links, len(rows))
    if grouping is not None and known.max() + 1 < len(rows):
        part = f", as {grouping.example}" if grouping.example else ""
        notes.append(
            f"The rows come from {known.max() + 1:,} subjects (“{grouping.column.name}”{part}), "
            "and a subject's rows always stay together."
        )
    codes = joined_rows([*links, _copies(predictors, rows, job)], len(rows))
    if copies := int(known.max() - codes.max()):
        notes.append(
            f"In {counted(copies, 'row')}, every predictor is the same as in an earlier row; each counts as "
            "the same subject, and stays with that row."
        )
    for pairs in likeness.near_twins() if codes.max() + 1 == len(rows) else ():
        if np.bincount(twins := joined_rows([pairs], len(rows))).max() <= _LARGEST_FAMILY_OF_TWINS:
            codes = twins
            notes.append(
                f"No column names a subject, but the rows fall into {codes.max() + 1:,} sets that are as alike as "
                "repeated samples. Each counts as one subject, whose rows always stay together."
            )
            break
    return (codes if codes.max() + 1 < len(rows) else None), notes


def _if_alike(grouping: Grouping, likeness: Likeness, chance: float) -> list[Grouping]:
    present = int(np.count_nonzero(~np.isnan(grouping.keys)))
    distinct = grouping.count - (len(grouping.keys) - present)
    most_rows = max(_USUAL_ROWS, distinct * likeness.shares_outcome(grouping.keys))
    if not FEWEST_VALUES <= distinct < present <= distinct * most_rows:
        return []
    score = likeness.of_equals(grouping.keys, grouping.column.name, chance)
    return [replace(grouping, likeness=score)] if score else []


def _holds_labels(column: Column) -> bool:
    """Many codes such as C5 and S12 label rows under any heading."""
    if column.kind != "text":
        return column.kind == "identifier"
    is_coded = sum(map(bool, map(_CODE.fullmatch, column.levels))) >= 0.9 * len(column.levels)
    return is_coded and len(column.levels) >= MOST_CODES


def _stems(column: Column, rows: Indices) -> Iterator[Grouping]:
    """The labels less their last parts, or less their first, as P001 is of P001_V1 and of V1-P001."""
    labels = column.levels
    tried = [_PART.findall(label) for label in labels[:_LABELS_TRIED]]
    most = min(_MOST_PARTS, max(map(len, tried), default=0))
    ends = (slice(None, -count) for count in range(1, most)), (slice(count, None) for count in range(1, most))
    # Where only later samples have a suffix, as in P001 and P001b, the stems are the labels' first parts.
    starts = (slice(None, count) for count in range(1, most) if min(map(len, tried)) < most)
    parts: list[list[str]] = []
    for kept in (*ends[0], *ends[1], *starts):
        if not FEWEST_VALUES <= len({tuple(each[kept]) for each in tried}) < len(tried):
            continue
        parts = parts or [_PART.findall(label) for label in labels]
        stems = [" ".join(each[kept]) or label for each, label in zip(parts, labels, strict=True)]
        keys = np.unique(stems, return_inverse=True)[1]
        alike = [in_quotes(labels[at]) for at in np.flatnonzero(keys == np.bincount(keys).argmax())[:2]]
        yield Grouping(column, recoded(column, keys)[rows], f"in {alike[0]} and {alike[-1]}")


def _implied(column: Column, rows: Indices) -> Iterator[Grouping]:
    """Where no value repeats: an ID in each subject's first row only, or one that ends in the visit's number."""
    values = column.values
    if np.isnan(values).mean() > 0.3:
        last_given = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
        yield Grouping(column, values[last_given][rows], "in the empty cells under it")
    elif all(map(str.isdecimal, column.levels)):
        if column.levels:
            values = recoded(column, np.array(column.levels, float))
        for base, digits in ((10, "digit"), (100, "two digits")):
            if np.nanmean(values % base) < _USUAL_VISIT:
                yield Grouping(column, values[rows] // base, f"without its last {digits}")


def _unites(outer: Grouping, inner: Grouping, likeness: Likeness) -> bool:
    """Whether it splits none of the inner groups, and those that it joins are alike, as they are not by age."""
    pairs, keys = equal_pairs(inner.keys), outer.keys.copy()
    keys[pairs[1]] = np.nan
    return bool(np.equal(*outer.keys[pairs]).all() and likeness.of_equals(keys, outer.column.name))


def equal_pairs(keys: np.ndarray) -> Indices:
    """Each row with the next that has its key, as two lines."""
    order = np.argsort(keys, kind="stable")
    first = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
    return order[[first, first + 1]]


def _copies(predictors: Sequence[Column], rows: Indices, job: Job) -> Indices:
    """Pairs of rows, as two lines, that agree in every predictor where two people hardly could."""
    some = [predictors[index] for index in evenly_spaced(len(predictors), _COLUMNS_HASHED)]
    hashes = np.zeros(len(rows), np.uint64)
    for column in some:
        bits = column.values[rows].view(np.uint64)
        hashes = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x100000001B3) + bits
    pairs = equal_pairs(hashes)
    if not pairs.size:
        return pairs
    pairs = pairs[:, is_beyond_chance(some, rows, pairs[0], len(rows) ** 2, job)]
    is_copy = np.ones(pairs.shape[1], bool)
    for block in read_blocks(predictors, rows[pairs.ravel()], job) if pairs.size else ():
        one, other = np.split(block.values, 2, axis=1)
        is_copy &= ((one == other) | (np.isnan(one) & np.isnan(other))).all(axis=0)
    return pairs[:, is_copy]


def is_beyond_chance(
    columns: Sequence[Column], rows: Indices, matched: Indices, pairs: int, job: Job
) -> Mask:
    """For the `matched` among `rows`: whether so many pairs of strangers would hardly agree as it does."""
    log_chance = np.full(len(matched), np.log(pairs))
    for block in read_blocks(columns, rows, job):
        for values, is_beyond in zip(block.values, block.beyond, strict=True):
            _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
            # Empty and undetected cells come together, so they are no evidence.
            is_telling = ~(np.isnan(values) | is_beyond)[matched]
            log_chance += is_telling * np.log(np.maximum(counts[levels[matched]] - 2, 0.5) / len(rows))
    return log_chance < np.log(_BY_CHANCE)


def joined_rows(links: Sequence[Indices], rows: int) -> Indices:
    """Numbered by first appearance, so that the folds do not depend on how subjects are spelled."""
    if not any(each.size for each in links):
        return np.arange(rows)
    # Imported here, since few studies need it and it is slow to load.
    from scipy.sparse import coo_array, csgraph

    one, other = np.hstack(links)
    graph = coo_array((np.ones(len(one)), (one, other)), shape=(rows, rows))
    return csgraph.connected_components(graph, directed=False)[1].astype(np.intp)
