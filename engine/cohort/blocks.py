"""Columns read a few at a time, so that work is vectorised while memory and pauses stay small."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.dataset import Column, Status
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job

# Few enough to stay in the processor's cache.
CELLS_PER_BLOCK = 262_144


@dataclass(frozen=True, eq=False)
class ColumnBlock:
    """Each array has a line per column of the data."""

    span: slice
    """Which of the requested columns these are."""
    values: Floats
    """The block's own copy, free to be changed."""
    below: Mask
    above: Mask

    @property
    def beyond(self) -> Mask:
        return self.below | self.above

    @property
    def missing(self) -> Mask:
        return np.isnan(self.values) & ~self.beyond


def read_blocks(columns: Sequence[Column], rows: Indices, job: Job | None = None) -> Iterator[ColumnBlock]:
    width = max(1, CELLS_PER_BLOCK // max(1, len(columns[0].values))) if columns else 1
    for start in range(0, len(columns), width):
        if job is not None:
            job.check()
        some = columns[start : start + width]
        values = np.array([column.values for column in some]).take(rows, axis=1)
        status = np.array([column.status for column in some]).take(rows, axis=1)
        below, above = status == Status.BELOW_LIMIT.value, status == Status.ABOVE_LIMIT.value
        yield ColumnBlock(slice(start, start + len(some)), values, below, above)


def is_missing(column: Column, rows: Indices) -> Mask:
    return next(read_blocks([column], rows)).missing[0]


def at_limits(column: Column) -> Floats:
    """Every row's number, with a cell beyond a limit standing at it, or else at the column's end."""
    values = column.values.copy()
    for status, end in ((Status.BELOW_LIMIT, np.fmin), (Status.ABOVE_LIMIT, np.fmax)):
        values[(column.status == status) & np.isnan(values)] = end.reduce(column.values)
    return values


def count_distinct(ordered: Floats) -> Indices:
    """For lines sorted with NaN last."""
    return np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1) + ~np.isnan(ordered[:, 0])


def is_whole(values: Floats) -> Mask:
    return ~(values > np.floor(values)).any(axis=-1)  # type: ignore[return-value]


def evenly_spaced(count: int, most: int) -> Indices:
    """Up to `most` of `count` positions, the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def midranks(values: Floats) -> Floats:
    """In each line, how many values lie under each, with equal ones and itself counting a half. NaN stays."""
    order, places = np.argsort(values, axis=1), np.arange(values.shape[1])
    ordered = np.take_along_axis(values, order, axis=1)
    is_first = np.ones(values.shape, bool)
    is_first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    first = np.maximum.accumulate(np.where(is_first, places, 0), axis=1)
    is_last = np.roll(is_first, -1, axis=1)
    last = np.minimum.accumulate(np.where(is_last, places, len(places))[:, ::-1], axis=1)[:, ::-1]
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, np.where(np.isnan(ordered), np.nan, (first + last + 1) / 2), axis=1)
    return ranks


def rank_shares(values: Floats) -> Floats:
    """The midranks, from 0 to 1."""
    return midranks(values) / np.maximum(1, (~np.isnan(values)).sum(axis=1))[:, None]


def squared_correlation(values: Floats, used: Mask, y: Floats) -> Floats:
    """Of each line with a centred y, over its used cells; NaN where either is constant."""
    # Taking off one of the values leaves a constant line exactly zero.
    with np.errstate(invalid="ignore"):
        x = values - np.take_along_axis(values, used.argmax(axis=1, keepdims=True), axis=1)
    x[~used] = 0
    weights = used.astype(np.float64)
    count, sum_x = weights.sum(axis=1), x.sum(axis=1)
    sum_y, sum_yy = np.einsum("ij,j->i", weights, y), np.einsum("ij,j->i", weights, y * y)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        xy = np.einsum("ij,j->i", x, y) - sum_x * sum_y / count
        xx, yy = np.einsum("ij,ij->i", x, x) - sum_x**2 / count, sum_yy - sum_y**2 / count
        return np.where(yy > 1e-9 * sum_yy, xy**2 / (xx * yy), np.nan)
