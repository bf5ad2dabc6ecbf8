"""A column's values as labelled levels, and the rows that belong to a group of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from engine.cohort.blocks import at_limits
from engine.cohort.design import Group
from engine.cohort.vocabulary import UNKNOWN_LEVELS, places_on_scale
from engine.data.cells import typed_number
from engine.data.dataset import Column, Status
from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.numbers import in_full
from engine.text.wording import quoted

# Up to this many whole numbers may be codes and not amounts.
MOST_CODES = 10
_AMOUNT = re.compile(
    r"(?:(?P<under><=?|≤|under|below|less than|up to)|(?P<over>>=?|≥|over|above|more than))? ?"
    r"(?P<number>-?\d+(?:,\d{3})*(?:\.\d+)?)(?![\d,.]).*",
    re.IGNORECASE,
)
_FIRST, _LAST = {"none", "no", "never", "absent"}, UNKNOWN_LEVELS | {"other", "others"}
_LAST_PART = re.compile(r"(?<=\w)(?:[T ]\d\d?:\d\d.*|[-_/ .][^\W_]+)$")


class UnknownLevel(Refusal):
    """A value was named that its column lacks."""


@dataclass(frozen=True, eq=False)
class Levels:
    labels: tuple[str, ...]
    """Only those that occur, in natural order."""
    counts: Indices
    codes: Indices
    """Each row's index into `labels`; -1 where it is missing."""


def levels_of(column: Column, rows: Indices | None = None) -> Levels:
    values = column.values if rows is None else column.values[rows]
    present = ~np.isnan(values)
    if column.kind == "numeric":
        distinct, found = np.unique(values[present], return_inverse=True)
        labels = [in_full(value + 0.0) for value in distinct]
    else:
        stored = values[present].astype(np.intp)
        used = np.flatnonzero(np.bincount(stored)).tolist()
        used.sort(key=lambda index: _natural_order(column.levels[index]))
        labels = [column.levels[index] for index in used]
        position = np.zeros(len(column.levels), np.intp)
        position[used] = np.arange(len(used))
        found = position[stored]
    codes = np.full(len(values), -1, np.intp)
    codes[present] = found
    return Levels(tuple(labels), np.bincount(found, minlength=len(labels)), codes)


def shown_order(column: Column, labels: Sequence[str]) -> list[int]:
    """For a reader: along a scale or by amount; or else as the column has them, from none to the unknown."""
    places: Sequence[Any] | None = places_on_scale(labels)
    amounts = [_AMOUNT.fullmatch(label.replace("−", "-")) for label in labels]
    if places is None and all(amounts):
        places = [
            (float(each["number"].replace(",", "")), not each["under"], bool(each["over"]))
            for each in amounts
            if each
        ]
    if places is None:
        ends = [(label.casefold() in _LAST) - (label.casefold() in _FIRST) for label in labels]
        places = list(zip(ends, match_labels(labels, column.levels).tolist(), strict=True))
    return [index for _, index in sorted(zip(places, range(len(labels)), strict=True))]


def shown_levels(column: Column, rows: Indices) -> Levels:
    """In that order. No fit depends on it."""
    found = levels_of(column, rows)
    order = np.array(shown_order(column, found.labels), np.intp)
    codes = np.append(order.argsort(), -1)[found.codes]
    return Levels(tuple(found.labels[index] for index in order), found.counts[order], codes)


def as_batches(column: Column) -> Column:
    """Labels that hardly repeat name a batch by their start: a time by its day, and PL3-017 by PL3."""
    if column.kind in ("numeric", "categorical") or 2 * len(column.levels) <= len(column.values):
        return column
    starts, codes = np.unique([_LAST_PART.sub("", label) for label in column.levels], return_inverse=True)
    return Column(column.name, "categorical", recoded(column, codes), column.status, tuple(starts.tolist()))


def recoded(column: Column, by_level: ArrayLike) -> Floats:
    """Every row's number, from one for each of the column's levels."""
    return np.append(by_level, np.nan)[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def match_labels(wanted: Sequence[str], labels: Sequence[str]) -> Indices:
    """Each wanted label's index in `labels`, or -1. Letter case and a number's spelling do not matter."""
    exact = {label: index for index, label in enumerate(labels)}
    loose: dict[str, int] = {}
    for label, index in exact.items():
        # Of labels that differ only in case, such as Bb and bb, none is guessed.
        plain = _plain(label)
        loose[plain] = -1 if plain in loose else index
    return np.array([exact.get(label, loose.get(_plain(label), -1)) for label in wanted], np.intp)


def find_levels(column: Column, wanted: Sequence[str], labels: Sequence[str]) -> Indices:
    found = match_labels(wanted, labels)
    if (found < 0).any():
        raise UnknownLevel(
            f"“{column.name}” has no value “{wanted[int(found.argmin())]}”",
            f"choose among {quoted(labels, 10) or 'the values of another column'}",
        )
    return found


def in_group(column: Column, group: Group) -> Mask:
    """For every row. A cell beyond a limit is in a range only if all that it could be is."""
    if group.levels:
        levels = levels_of(column)
        return np.isin(levels.codes, find_levels(column, group.levels, levels.labels))
    if column.kind != "numeric":
        raise Refusal(f"“{column.name}” does not hold numbers, so choose its levels in place of cut points.")
    low = -np.inf if group.low is None else group.low
    high = np.inf if group.high is None else group.high
    if not low < high:
        raise Refusal(f"The range of “{column.name}” from {low:g} to {high:g} is empty; raise its upper end.")
    values = at_limits(column)
    below, above = column.status == Status.BELOW_LIMIT, column.status == Status.ABOVE_LIMIT
    least = -np.inf if column.already_log2 or (values < 0).any() else 0
    inside = (low <= values) & (values < high)
    inside[below] = (low <= least) & (values[below] <= high)
    inside[above] &= high == np.inf
    return inside


def _natural_order(label: str) -> tuple[list[str], str]:
    parts = re.split(r"([0-9]+)", label.casefold())
    return [part.zfill(20) if index % 2 else part for index, part in enumerate(parts)], label


def _plain(label: str) -> str:
    text = " ".join(label.split()).casefold()
    return in_full(float(text)) if re.fullmatch(r"[-+]?[0-9]{1,15}(\.[0-9]+)?", text) else text


def narrowed_to(group: Group, column: Column) -> Group:
    """Without the levels that this file happens to lack, unless that is all of them."""
    levels = levels_found(group, column)
    return structs.replace(group, levels=levels) if levels else group


def levels_found(group: Group, column: Column) -> tuple[str, ...]:
    labels = levels_of(column).labels if group.levels else ()
    return tuple(level for level in group.levels if match_labels([level], labels)[0] >= 0)


def cut_at(text: str) -> list[Group]:
    """The ranges that typed cut points make, from the lowest up."""
    cuts = sorted({typed_number(each) for each in re.split(r";|,?\s+", text) if each})
    return [Group(low=low, high=high) for low, high in pairwise([None, *cuts, None])]
