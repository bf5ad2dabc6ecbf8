"""A Cox regression of the outcome on each term, with Wald's test wherever it can be trusted."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from engine.cohort.design import Ties
from engine.comparison.estimates import CONFIDENCE, Basis, Estimates, Subjects, not_estimable, trusted_wald
from engine.comparison.protocol import Comparison
from engine.outcomes.kaplan_meier import EVENT
from engine.outcomes.risk_sets import RiskSets, latest_first
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.unpenalised import climb_together
from engine.validation.intervals import normal, widening
from engine.validation.performance import Estimate, Predictions

# A log hazard ratio at which the lesser hazard is lost in rounding.
_AS_IF_INFINITE = 60.0


class Slopes(NamedTuple):
    height: Floats
    slope: Floats
    score: Floats
    information: Floats


class RiskSetComparison(Comparison):
    needs_regression = True

    @property
    def ties(self) -> Ties:
        return "breslow"

    def regress(self, x: Floats, y: Floats, subjects: Subjects | None, job: Job) -> Estimates:
        estimates = not_estimable(len(x))
        if not (y[:, 1] == EVENT).any():
            return estimates
        order = latest_first(y)
        sums, x = RiskSets(y[order], self.ties), x.take(order, axis=1)
        rises, falls = sums.are_topped(x), sums.are_topped(-x)
        estimates.basis[rises != falls] = Basis.SEPARATED
        if (usual := ~rises & ~falls).any():
            estimates.put(usual, _usual(sums, x[usual], order, subjects, job))
        weights = subjects.shares[order] if subjects else np.ones(len(y))
        for line in np.flatnonzero(~np.isin(estimates.basis, (Basis.USUAL, Basis.NOT_ESTIMABLE))).tolist():
            job.check()
            one, endless = slice(line, line + 1), int(rises[line]) - int(falls[line])
            estimates.put(one, _profiled(sums, x[line], weights, endless, estimates.basis[one]))
        return estimates


def maximised(sums: RiskSets, x: Floats, job: Job) -> tuple[Slopes, Mask]:
    """From no effect. Also, which ones converged."""
    best = _at(sums, x, np.zeros(len(x)))

    def try_step(moving: Indices, stride: Floats) -> Slopes:
        job.check()
        reach = 2 + np.abs(best.slope)
        step = stride * (best.score / best.information).clip(-reach, reach)
        trial = _at(sums, x[moving], (best.slope + step)[moving])
        return trial._replace(height=np.where(trial.information > 0, trial.height, -np.inf))

    converged = climb_together(best, lambda: best.score**2 / best.information, try_step)
    return best, converged & (best.information > 0)


def by_row(sums: RiskSets, x: Floats, order: Indices, slope: Floats) -> tuple[Floats, Floats]:
    """With the rows as they were before `order`."""
    (scores, information), back = sums.by_row(x, x * slope[:, None]), np.argsort(order)
    return scores.take(back, axis=1), information.take(back, axis=1)


def _at(sums: RiskSets, x: Floats, slope: Floats) -> Slopes:
    eta = x * slope[:, None]
    eta -= eta.max(axis=1, keepdims=True)
    hazard = np.exp(eta)
    total = sums.over(hazard)
    mean = sums.over(hazard * x) / total
    return Slopes(
        (eta.take(sums.events, axis=1) - np.log(total)).sum(axis=1),
        slope,
        (x.take(sums.events, axis=1) - mean).sum(axis=1),
        (sums.over(hazard * x * x) / total - mean**2).sum(axis=1),
    )


def _usual(sums: RiskSets, x: Floats, order: Indices, subjects: Subjects | None, job: Job) -> Estimates:
    best, converged = maximised(sums, x, job)
    ratio = 2 * (best.height - _at(sums, x[:1], np.zeros(1)).height)
    parts = partial(by_row, sums, x, order, best.slope)
    return trusted_wald(best.slope, best.information, ratio, converged, subjects, parts)


def _profiled(sums: RiskSets, x: Floats, weights: Floats, endless: int, basis: Indices) -> Estimates:
    """The likelihood-ratio test and interval. `endless` is the sign of an infinite slope, or else 0."""
    own, mass = weights[sums.events], sums.among_ties(weights[sums.events])

    def height(eta: Floats) -> float:
        return float(own @ eta[sums.events] - mass @ sums.log_over(eta + np.log(weights)))

    if endless:
        ranks = np.unique(x, return_inverse=True)[1].astype(np.float64)
        slope, top = endless * np.inf, height(endless * _AS_IF_INFINITE * ranks)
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


def calibration_slope(predictions: Predictions) -> Estimate:
    """Of a Cox regression on the predictions, over all of the follow-up; the mean of the repeats."""
    order = latest_first(predictions.y)
    sums = RiskSets(predictions.y[order], "efron")
    scores = predictions.scores_within_strata
    eta = (scores - scores.mean()).take(order, axis=1)
    if predictions.is_flat or (sums.are_topped(eta) | sums.are_topped(-eta)).any():
        return Estimate()
    # A trial step may go where the likelihood is not a number.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        best, converged = maximised(sums, eta, Job())
    if not converged.all():
        return Estimate()
    influence = by_row(sums, eta, order, best.slope)[0] / best.information[:, None]
    error = predictions.standard_error(influence.mean(axis=0))
    return normal(float(best.slope.mean()), error * widening(predictions, "slope"))
