"""Categories that fix the outcome, told apart from those that agree with it by chance."""

from collections.abc import Callable, Sequence
from math import inf, lgamma, log

import numpy as np

from engine.arrays import Floats, Indices
from engine.cohort.association import FALSE_ALARM
from engine.cohort.blocks import read_blocks, squared_correlation
from engine.cohort.outcome import BuiltOutcome
from engine.cohort.vocabulary import names_endpoint
from engine.data.dataset import Column
from engine.job import Job

# No marker explains this share of the follow-up times, which censoring cuts short at random.
SAME_TIME = 0.9


def fixing_outcome(categories: Sequence[Column], outcome: BuiltOutcome, job: Job | None = None) -> set[str]:
    """The names of those whose value tells the outcome wherever they have one, beyond chance."""
    rows = outcome.selection.rows
    log_chance = _log_chance_banded if outcome.family == "gaussian" else _log_chance_pure
    fixing = _fixing(categories, rows, outcome.observed, log_chance, job)
    if outcome.times is not None:
        fixing |= _fixing(categories, rows, outcome.times[rows], _log_chance_banded, job)
    return fixing


def telling_follow_up(columns: Sequence[Column], outcome: BuiltOutcome, job: Job | None = None) -> set[str]:
    """The names of those that hold the follow-up time in another unit, or another endpoint."""
    if outcome.times is None:
        return set()
    telling = {column.name for column in columns if names_endpoint(column.name)}
    amounts, rows = [column for column in columns if column.kind == "numeric"], outcome.selection.rows
    times = outcome.times[rows] - outcome.times[rows].mean()
    for block in read_blocks(amounts, rows, job):
        known = ~np.isnan(block.values)
        share, freedom = squared_correlation(block.values, known, times), known.sum(axis=1) - 2
        # About the chance of so high a correlation between unrelated columns.
        chance = (1 - share).clip(0, 1) ** (freedom.clip(0) / 2)
        for index in np.flatnonzero((share > SAME_TIME) & (chance < FALSE_ALARM / len(amounts))).tolist():
            telling.add(amounts[block.span.start + index].name)
    return telling


def _fixing(
    categories: Sequence[Column],
    rows: Indices,
    y: Floats,
    log_chance: Callable[[Indices, Floats, Floats], float],
    job: Job | None,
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
