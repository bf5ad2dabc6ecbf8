"""Grambsch and Therneau's (1994) score test of whether hazard ratios drift with time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.arrays import Floats, Indices
from engine.comparison.kaplan_meier import kaplan_meier
from engine.comparison.risk_sums import RiskSums


class Drift(NamedTuple):
    chi_square: float
    freedom: int
    p: float


def drift_tests(x: Floats, coef: Floats, y: Floats, efron: bool, groups: Sequence[Indices]) -> list[Drift]:
    """For each group of the lines of `x`, at the unpenalised `coef`. Time is on the Kaplan–Meier scale."""
    sums = RiskSums(y, efron)
    x = x.take(sums.order, axis=1)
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

    def test(group: Indices) -> Drift:
        own = variance[np.ix_(group, group)]
        # As where all events share one time, so that there is nothing to drift over.
        if np.linalg.eigvalsh(own)[0] < 1e-10 * len(clock):
            return Drift(np.nan, len(group), np.nan)
        chi_square = float(score[group] @ np.linalg.solve(own, score[group]))
        return Drift(chi_square, len(group), float(special.chdtrc(len(group), chi_square)))

    return [test(group) for group in groups]
