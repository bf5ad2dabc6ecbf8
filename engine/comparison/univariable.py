"""The outcome regressed on each term alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from engine.cohort.blocks import CELLS_PER_BLOCK
from engine.comparison.estimates import Estimates, Subjects, benjamini_hochberg, not_estimable
from engine.comparison.protocol import comparison_for
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.sample import Sample


@dataclass(frozen=True, eq=False)
class Univariable(Estimates):
    """Per unit of each term, on the scale of a model's coefficients: log odds or hazard ratios, or slopes."""

    q: Floats


def regress_each(sample: Sample, job: Job) -> Univariable:
    estimates, done = not_estimable(sample.variables), 0
    for terms, found in job.map(lambda task: _regress(*task, job), _tasks(sample)):
        estimates.put(terms, found)
        done += len(terms)
        job.progress("Testing each marker on its own", done / sample.variables)
    return Univariable(**vars(estimates), q=benjamini_hochberg(estimates.p))


def widened(found: Univariable, factors: Floats) -> Univariable:
    """As if each standard error were so many times as large."""
    p = 2 * ndtr(ndtri(found.p / 2) / factors)
    centre = np.where(np.isfinite(found.slope), found.slope, np.nan)
    ends = np.array([found.low, found.high])
    low, high = np.where(np.isnan(centre), ends, centre + factors * (ends - centre))
    return Univariable(found.slope, low, high, p, found.basis, benjamini_hochberg(p))


def _tasks(sample: Sample) -> Iterator[tuple[Sample, Subjects | None, Indices]]:
    """A bend means nothing alone, and is not tested."""
    straight = np.ones(sample.variables, bool) if sample.bends is None else ~sample.bends
    alone = np.bincount(sample.groups, straight)[sample.groups] == 1
    for group in np.unique(sample.groups[~alone]):
        indicators = np.flatnonzero(sample.groups == group)
        levels = sample.values(indicators) == 1
        is_reference = ~levels.any(axis=0)
        # A level is compared with the reference, as its label says, and not with all other rows.
        for term, is_level in zip(indicators, levels, strict=True):
            pair = sample.take(is_level | is_reference)
            yield pair, _subjects(pair), np.array([term])
    terms, subjects = np.flatnonzero(alone & straight), _subjects(sample)
    width = max(1, CELLS_PER_BLOCK // len(sample.rows))
    for start in range(0, len(terms), width):
        yield sample, subjects, terms[start : start + width]


def _subjects(sample: Sample) -> Subjects | None:
    return None if (labels := sample.subjects) is None else Subjects(labels)


def _regress(
    sample: Sample, subjects: Subjects | None, terms: Indices, job: Job
) -> tuple[Indices, Estimates]:
    x = sample.columns[terms].take(sample.rows, axis=1)
    varies = (np.ptp(x, axis=1) > 0) & (np.ptp(sample.y) > 0) & (subjects is None or subjects.count > 1)
    if not varies.any():
        return terms, not_estimable(len(terms))
    x = x if varies.all() else x[varies]
    x -= x.mean(axis=1, keepdims=True)
    scale = np.sqrt(np.vecdot(x, x) / x.shape[1])
    x /= scale[:, None]
    # A perfect fit divides by zero, and a trial step may go where the likelihood is not a number.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        found = comparison_for(sample.target).regress(x, sample.y, subjects, job)
        return terms[varies], found.per_unit(scale)
