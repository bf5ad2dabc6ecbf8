"""A Cox regression of the outcome on each term, with Wald's test wherever it can be trusted."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from engine.arrays import Floats, Indices, Mask
from engine.comparison.estimates import (
    CONFIDENCE,
    Basis,
    Estimates,
    Subjects,
    is_understated,
    not_estimable,
    wald,
)
from engine.comparison.risk_sums import RiskSums
from engine.job import Job
from engine.solver import risk_sets

_MOST_STEPS = 50
# The rise in log-likelihood that one more step promises.
_TOLERANCE = 1e-13
_ROUNDING = 1e-12
# A log hazard ratio at which the lesser hazard is lost in rounding.
_AS_IF_INFINITE = 60.0


class Slopes(NamedTuple):
    slope: Floats
    height: Floats
    score: Floats
    information: Floats


def cox_estimates(x: Floats, y: Floats, subjects: Subjects | None, job: Job, efron: bool) -> Estimates:
    """`x` has a standardised line for each term."""
    estimates = not_estimable(len(x))
    if not y[:, 1].any():
        return estimates
    sums = RiskSums(y, efron)
    x = x.take(sums.order, axis=1)
    rises, falls = unbounded(sums, x), unbounded(sums, -x)
    estimates.basis[rises != falls] = Basis.SEPARATED
    if (usual := ~rises & ~falls).any():
        estimates.put(usual, _usual(sums, x[usual], subjects, job))
    weights = subjects.shares[sums.order] if subjects else np.ones(len(y))
    for line in np.flatnonzero(~np.isin(estimates.basis, (Basis.USUAL, Basis.NOT_ESTIMABLE))).tolist():
        job.check()
        one = slice(line, line + 1)
        estimates.put(
            one, _profiled(sums, x[line], weights, int(rises[line]) - int(falls[line]), estimates.basis[one])
        )
    return estimates


def unbounded(sums: RiskSums, x: Floats) -> Mask:
    """Whether each event has the highest value of those at risk, so that no slope is too steep."""
    highest = np.maximum.accumulate(x, axis=1).take(sums.after - 1, axis=1)
    return (x.take(sums.events, axis=1) >= highest).all(axis=1)


def maximised(sums: RiskSums, x: Floats, job: Job) -> tuple[Slopes, Mask]:
    """By Newton's steps from no effect, shortened where they go downhill. Also, which ones converged."""
    best, stride = _at(sums, x, np.zeros(len(x))), np.ones(len(x))
    for _ in range(_MOST_STEPS):
        job.check()
        step = best.score / best.information
        moving = np.flatnonzero((step * best.score > _TOLERANCE) & (stride > _ROUNDING))
        if not len(moving):
            break
        reach = 2 + np.abs(best.slope)
        trial = _at(sums, x[moving], (best.slope + stride * step.clip(-reach, reach))[moving])
        is_better = trial.height >= (best.height - _ROUNDING * np.abs(best.height))[moving]
        is_better &= trial.information > 0
        for values, tried in zip(best, trial, strict=True):
            values[moving[is_better]] = tried[is_better]
        stride[moving] = np.where(is_better, np.minimum(1, 2 * stride[moving]), stride[moving] / 4)
    return best, (step * best.score < np.sqrt(_TOLERANCE)) & (best.information > 0)


def by_row(sums: RiskSums, x: Floats, slope: Floats) -> tuple[Floats, Floats]:
    """Each row's part in the score (Lin and Wei 1989) and in the information, in the rows' own order."""
    _, hazard, total, mean = _risk_set_means(sums, x, slope)
    exposure, first, second = (hazard * sums.given(mean**power / total) for power in range(3))
    scores = first - x * exposure
    scores[:, sums.events] += x.take(sums.events, axis=1) - sums.among_ties(mean)
    back = np.argsort(sums.order)
    return scores.take(back, axis=1), (x * x * exposure - 2 * x * first + second).take(back, axis=1)


def _risk_set_means(sums: RiskSums, x: Floats, slope: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    eta = x * slope[:, None]
    eta -= eta.max(axis=1, keepdims=True)
    hazard = np.exp(eta)
    total = sums.over(hazard)
    return eta, hazard, total, sums.over(hazard * x) / total


def _at(sums: RiskSums, x: Floats, slope: Floats) -> Slopes:
    eta, hazard, total, mean = _risk_set_means(sums, x, slope)
    return Slopes(
        slope,
        (eta.take(sums.events, axis=1) - np.log(total)).sum(axis=1),
        (x.take(sums.events, axis=1) - mean).sum(axis=1),
        (sums.over(hazard * x * x) / total - mean**2).sum(axis=1),
    )


def _usual(sums: RiskSums, x: Floats, subjects: Subjects | None, job: Job) -> Estimates:
    best, converged = maximised(sums, x, job)
    if subjects is None:
        estimates = wald(best.slope, best.information**-0.5)
    else:
        error, too_few = subjects.robust_error(*by_row(sums, x, best.slope))
        estimates = wald(best.slope, error, subjects.count - 1)
        estimates.basis[too_few] = Basis.FEW_SUBJECTS
    ratio = 2 * (best.height - _at(sums, x[:1], np.zeros(1)).height)
    understated = is_understated(best.slope**2 * best.information, ratio, estimates.p)
    estimates.basis[~converged | understated] = Basis.NEARLY_SEPARATED
    return estimates


def _profiled(sums: RiskSums, x: Floats, weights: Floats, endless: int, basis: Indices) -> Estimates:
    """The likelihood-ratio test and interval. `endless` is the sign of an infinite slope, or else 0."""
    parts = risk_sets.lay_out(sums.y, weights, sums.efron)

    def height(eta: Floats) -> float:
        logs = risk_sets.log_denominators(parts, weights, eta)
        return float(parts[risk_sets.EVENT_WEIGHT] @ eta - parts[risk_sets.MASS, : len(logs)] @ logs)

    if endless:
        ranks = np.unique(x, return_inverse=True)[1].astype(np.float64)
        slope, top = (
            endless * np.inf,
            height(endless * _AS_IF_INFINITE * ranks),
        )
    else:
        found = optimize.minimize_scalar(lambda slope: -height(slope * x))
        slope, top = found.x, -found.fun

    def excess(slope: float) -> float:
        return 2 * (top - height(slope * x)) - special.chdtri(1, 1 - CONFIDENCE)

    def limit(side: int) -> float:
        if side == endless:
            return slope
        inside, reach = float(endless or slope), 1.0
        while endless and excess(inside) > 0:
            inside *= 2
        while excess(inside + side * reach) < 0:
            reach *= 2
        return optimize.brentq(excess, inside, inside + side * reach)

    p = special.chdtrc(1, max(0, 2 * (top - height(0 * x))))
    return Estimates(np.array([slope]), np.array([limit(-1)]), np.array([limit(1)]), np.array([p]), basis)
