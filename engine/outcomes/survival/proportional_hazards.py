"""Whether each marker's hazard ratio holds throughout the follow-up, as a Cox model assumes."""

from collections.abc import Sequence

import numpy as np

from engine.cohort.design import Ties
from engine.outcomes.assumption import Assumption, Drift, score_test
from engine.outcomes.kaplan_meier import kaplan_meier
from engine.outcomes.risk_sets import RiskSets, latest_first
from engine.outcomes.survival.family import Cox
from engine.runtime.arrays import Floats, Indices
from engine.solver.model import Model
from engine.solver.sample import Sample

_EVENTS_PER_TERM = 2


def drift_tests(x: Floats, coef: Floats, y: Floats, ties: Ties, groups: Sequence[Indices]) -> list[Drift]:
    """Grambsch and Therneau's (1994) for each group of lines, at the unpenalised `coef`, on the Kaplan–Meier scale."""
    order = latest_first(y)
    sums, x = RiskSets(y[order], ties), x.take(order, axis=1)
    eta = coef @ x
    hazard = np.exp(eta - eta.max())
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    total = sums.over(hazard)
    means = np.array([sums.over(hazard * line) for line in x]) / total
    clock = 1 - kaplan_meier(y).just_before(sums.y[sums.events, 0])
    clock -= clock.mean()

    def information(weights: Floats) -> Floats:
        return (x * (hazard * sums.given(weights / total))) @ x.T - (means * weights) @ means.T

    constant, mixed, drifting = (information(clock**power) for power in range(3))
    score = (x.take(sums.events, axis=1) - means) @ clock
    variance = drifting - mixed @ np.linalg.solve(constant, mixed)

    # Where all events share one time, there is nothing to drift over.
    return [score_test(score[group], variance[np.ix_(group, group)], 1e-10 * len(clock)) for group in groups]


def _drifts(sample: Sample, model: Model, groups: Sequence[Indices]) -> list[Drift]:
    assert isinstance(sample.family, Cox)
    return drift_tests(
        sample.values(np.arange(sample.variables)), model.coef, sample.y, sample.family.ties, groups
    )


HAZARDS = Assumption(
    "hazard",
    "during follow-up",
    "Grambsch and Therneau's test, against Kaplan–Meier time",
    "Judge the risks by their calibration at the horizon.",
    lambda sample: sample.target.observed.sum() / _EVENTS_PER_TERM,
    _drifts,
)
