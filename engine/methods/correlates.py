"""The variables that stand in for another, and its gaps filled from them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.cohort.blocks import evenly_spaced
from engine.cohort.target import Target
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.sample import Sample

_MOST_ROWS, _MOST_REFILLED, _MOST_CORRELATES, _SUBJECTS_PER_CORRELATE = 3000, 200, 20, 15
_LARGE_SET, _AT_ONCE = 10, 40


def correlates(sample: Sample, variables: Indices) -> Iterator[Indices]:
    """For each, those of other columns that correlate with it beyond chance, the closest first."""
    Z = _unit_lines(sample.columns.take(sample.rows[evenly_spaced(len(sample.rows), _MOST_ROWS)], axis=1))
    subjects = min(sample.subject_count, _MOST_ROWS)
    least = ((2 * np.log(1 + sample.variables)) ** 0.5 + 0.3) / subjects**0.5
    most = int(np.clip(subjects / _SUBJECTS_PER_CORRELATE, 1, _MOST_CORRELATES))
    for some in (variables[start : start + _AT_ONCE] for start in range(0, len(variables), _AT_ONCE)):
        for variable, strength in zip(some.tolist(), np.abs(Z[some] @ Z.T), strict=True):
            found = np.flatnonzero((strength > least) & (sample.groups != sample.groups[variable]))
            if len(found) > most:
                found = found[strength[found] >= np.partition(strength[found], -most)[-most]]
            yield found[np.argsort(-strength[found], kind="stable")[:most]]


def gappy(sample: Sample) -> Indices:
    """The variables with gaps; of too many, those that matter most."""
    assert sample.gaps is not None
    variables, observed = np.unique(sample.gaps[0]), sample.target.signals[:, sample.rows]
    strength = np.abs(_unit_lines(sample.values(variables)) @ observed.T).max(axis=1)
    return variables[np.lexsort((-strength, ~sample.forced[variables]))[:_MOST_REFILLED]]


def refilled(sample: Sample, job: Job) -> Sample:
    """With one value in all of a column's gaps, any marker that resembles it would seem to add to it."""
    if sample.gaps is None:
        return sample
    variables = gappy(sample)
    columns = sample.columns.copy()
    for variable, others in zip(variables.tolist(), correlates(sample, variables), strict=True):
        job.check()
        gaps = sample.gaps[1, sample.gaps[0] == variable]
        known = np.setdiff1d(sample.rows, gaps)
        lines = regressors(sample.target, sample.columns[variable], sample.columns[others], known)
        if len(lines) > 1 and len(known) > 2 * len(lines):
            known, X = known[evenly_spaced(len(known), _MOST_ROWS)], lines.T
            columns[variable, gaps] = X[gaps] @ np.linalg.lstsq(X[known], columns[variable, known])[0]
    return replace(sample, columns=columns, gaps=None)


def regressors(target: Target, own: Floats, helpers: Floats, known: Indices) -> Floats:
    """For a variable's gaps: a constant, its helpers, and whatever rows are compared within.

    A set counts by the means of its other rows where the variable is known (Seaman and Keogh 2015).
    """
    lines = _unit_lines(np.vstack([helpers, target.setting]))
    if target.compared_within is not None:
        sets, is_known = target.compared_within[1], np.isin(np.arange(len(own)), known)
        values = np.vstack([_unit_lines(own[None]), lines]) * is_known
        # Among a few large sets, a mean without the row would tell its value; with it, it is the set's level.
        itself = len(np.unique(sets)) > len(own) / _LARGE_SET
        others = np.bincount(sets, is_known)[sets] - itself * is_known
        sums = np.array([np.bincount(sets, line)[sets] for line in values])
        means = (sums - itself * values) / np.maximum(others, 1)
        # A row with no other has its helpers alone to go by, and so slopes of its own.
        lines = np.vstack(
            [
                lines * (others > 0),
                means,
                *([lines * (others == 0)] if (others[known] == 0).sum() > 4 * len(lines) else []),
            ]
        )
    return np.vstack([np.ones(len(own)), lines])


def _unit_lines(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.vecdot(centred, centred))[:, None] + 1e-300
    return centred
