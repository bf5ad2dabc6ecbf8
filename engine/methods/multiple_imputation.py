"""A sample's gaps drawn many times, and what is found in each pooled by Rubin's rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.methods.correlates import correlates, gappy, regressors
from engine.runtime.arrays import Floats, Indices
from engine.solver.sample import Sample
from engine.tuning.context import Context

_PASSES, _FEW_TERMS, _ROWS_PER_TERM = 5, 30, 4


def completions(sample: Sample, count: int, context: Context) -> Iterator[Sample]:
    """By chained normal regressions on the other terms and the outcome. Codes and curved markers keep their fills."""
    assert sample.gaps is not None
    random, sizes, rows = context.random(), sample.markers.spread(sample.markers.sizes), sample.rows
    variables = np.array(
        [
            at
            for at in gappy(sample).tolist()
            if sizes[at] == 1 and len(np.unique(sample.columns[at, rows])) > 2
        ],
        np.intp,
    )
    others: list[Indices] = list(correlates(sample, variables))
    if sample.variables <= min(_FEW_TERMS, len(rows) / _ROWS_PER_TERM / 2):
        others = [np.delete(np.arange(sample.variables), at) for at in variables]
    target, columns = sample.target.take(rows), sample.columns.copy()
    outcome = np.vstack([target.signals, target.observed])
    gaps = [np.isin(rows, sample.gaps[1, sample.gaps[0] == at]) for at in variables]
    for _ in range(count):
        for variable, helpers, is_gap in list(zip(variables, others, gaps, strict=True)) * _PASSES:
            context.job.check()
            X = regressors(
                target,
                columns[variable, rows],
                np.vstack([outcome, columns[helpers][:, rows]]),
                np.flatnonzero(~is_gap),
            )
            columns[variable, rows[is_gap]] = _drawn(
                X[:, ~is_gap], columns[variable, rows[~is_gap]], X[:, is_gap], random
            )
        yield replace(sample, columns=columns.copy(), gaps=None, imputations=0)


def _drawn(known: Floats, y: Floats, wanted: Floats, random: np.random.Generator) -> Floats:
    """The regression is drawn too, so that its own uncertainty counts."""
    amounts, turns = np.linalg.eigh(known @ known.T)
    root = turns[:, amounts > 1e-9 * amounts[-1]] / np.sqrt(amounts[amounts > 1e-9 * amounts[-1]])
    along = root.T @ (known @ y)
    spread = np.linalg.norm(y - root @ along @ known) / np.sqrt(random.chisquare(max(len(y) - len(along), 1)))
    return root @ (
        along + spread * random.standard_normal(len(along))
    ) @ wanted + spread * random.standard_normal(wanted.shape[1])


def pooled(
    estimates: Sequence[Floats], errors: Sequence[Floats], freedom: Floats | float
) -> tuple[Floats, Floats]:
    """The error of their mean, with its degrees of freedom after Barnard and Rubin (1999)."""
    count = len(estimates)
    between = (1 + 1 / count) * np.var(estimates, axis=0, ddof=1)
    total = np.mean(np.square(errors), axis=0) + between
    share = between / np.maximum(total, 1e-300)
    observed = np.minimum(freedom, 1e9) * (1 - 2 / (freedom + 3)) * (1 - share)
    return np.sqrt(total), 1 / (share**2 / (count - 1) + 1 / np.maximum(observed, 1))
