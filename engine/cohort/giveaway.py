"""Categories that fix the outcome, told apart from those that agree with it by chance."""

from collections.abc import Callable, Sequence
from math import inf, lgamma, log

import numpy as np

from engine.cohort.association import FALSE_ALARM
from engine.cohort.blocks import read_blocks
from engine.data.dataset import Column
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job


def parting(categories: Sequence[Column], rows: Indices, is_event: Floats, job: Job) -> set[str]:
    """The names of those whose every level holds one class only, beyond chance."""
    return _fixing(categories, rows, is_event, _log_chance_pure, job)


def banding(categories: Sequence[Column], rows: Indices, values: Floats, job: Job) -> set[str]:
    """The names of those whose every level has a range of the values to itself, beyond chance."""
    return _fixing(categories, rows, values, _log_chance_banded, job)


def _fixing(
    categories: Sequence[Column],
    rows: Indices,
    y: Floats,
    log_chance: Callable[[Indices, Floats, Floats], float],
    job: Job,
) -> set[str]:
    fixing = set()
    for block in read_blocks(categories, rows, job):
        # A level found at both ends of the outcome rules out most columns at little cost.
        lowest, highest = block.values[:, [y.argmin()]], block.values[:, y == y.max()]
        for index in np.flatnonzero(~(lowest == highest).any(axis=1)).tolist():
            column, values = categories[block.span.start + index], block.values[index]
            present = ~np.isnan(values)
            codes = np.unique(values[present], return_inverse=True)[1]
            if len(codes) and log_chance(codes, y[present], y) < log(FALSE_ALARM / len(categories)):
                fixing.add(column.name)
    return fixing


def _log_chance_pure(codes: Indices, y: Floats, everyone: Floats) -> float:
    """Roughly, that shuffled outcomes would leave every level with one class only."""
    sizes, events = np.bincount(codes), np.bincount(codes, y)
    if ((events > 0) & (events < sizes)).any():
        return inf
    elsewhere = _log_choose(len(everyone) - len(y), everyone.sum() - y.sum())
    return len(sizes) * log(2) + elsewhere - _log_choose(len(everyone), everyone.sum())


def _log_chance_banded(codes: Indices, y: Floats, everyone: Floats) -> float:
    """That shuffled outcomes would give every level a range of its own, as BMI classes have of BMI."""
    sizes = np.bincount(codes)
    least, greatest = np.full(len(sizes), inf), np.full(len(sizes), -inf)
    np.minimum.at(least, codes, y)
    np.maximum.at(greatest, codes, y)
    order = np.lexsort((greatest, least))
    if len(sizes) < 2 or (greatest[order][:-1] >= least[order][1:]).any():
        return inf
    return lgamma(len(sizes) + 1) + sum(lgamma(size + 1) for size in sizes) - lgamma(len(y) + 1)


def _log_choose(total: float, chosen: float) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)
