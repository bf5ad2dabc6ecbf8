"""A logistic regression of the outcome on each term, with Wald's test wherever it can be trusted."""

import numpy as np
from scipy import special

from engine.comparison.estimates import Basis, Estimates, Subjects, not_estimable, trusted_wald
from engine.comparison.protocol import Comparison
from engine.outcomes.binary.profile import profile_estimates
from engine.outcomes.binary.regressions import Regressions
from engine.runtime.arrays import Floats, Mask
from engine.runtime.job import Job


class BinaryComparison(Comparison):
    def regress(self, x: Floats, y: Floats, subjects: Subjects | None, job: Job) -> Estimates:
        estimates, separated = not_estimable(len(x)), _separates(x, y)
        estimates.basis[separated] = Basis.SEPARATED
        likelihood = Regressions(x, y, np.ones(len(y)), job)
        overlapping = likelihood.take(~separated) if separated.any() else likelihood
        estimates.put(~separated, _usual(overlapping, subjects))
        unusual = estimates.basis != Basis.USUAL
        if unusual.any():
            once_each = Regressions(x[unusual], y, subjects.shares if subjects else likelihood.weights, job)
            estimates.put(unusual, profile_estimates(once_each, estimates.basis[unusual]))
        return estimates


def _separates(x: Floats, y: Floats) -> Mask:
    """Whether the groups meet at one value at most, so that the likelihood has no maximum."""
    events, others = x.compress(y == 1, axis=1), x.compress(y == 0, axis=1)
    return (events.min(axis=1) >= others.max(axis=1)) | (events.max(axis=1) <= others.min(axis=1))


def _usual(likelihood: Regressions, subjects: Subjects | None) -> Estimates:
    x, y = likelihood.x, likelihood.y
    rate = y.mean()
    # Newton's first step from no effect, which needs no pass over the likelihood.
    start = (np.vecdot(x, y) / (len(y) * rate * (1 - rate))).clip(-2, 2)
    best, converged = likelihood.maximised(np.full(len(x), special.logit(rate)), start)

    def by_row() -> tuple[Floats, Floats]:
        _, wrong, variance = likelihood.by_row(best.intercept, best.slope)
        centred = x - best.centre[:, None]
        return wrong * (2 * y - 1) * centred, variance * centred**2

    ratio = 2 * (best.height + len(y) * (special.entr(rate) + special.entr(1 - rate)))
    return trusted_wald(best.slope, best.slope_information, ratio, converged, subjects, by_row)


PART = BinaryComparison
