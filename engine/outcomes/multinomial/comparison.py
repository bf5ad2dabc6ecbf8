"""Whether each term differs between the classes at all, by the score test of its multinomial regression."""

import numpy as np
from scipy import special

from engine.comparison.estimates import Basis, Estimates, Subjects, not_estimable
from engine.comparison.protocol import Comparison
from engine.runtime.arrays import Floats
from engine.runtime.job import Job


class MultinomialComparison(Comparison):
    needs_regression = True

    def regress(self, x: Floats, y: Floats, subjects: Subjects | None, job: Job) -> Estimates:
        members, estimates = np.unique(y)[1:, None] == y, not_estimable(len(x))
        signals = members - members.mean(axis=1, keepdims=True)
        scores, variance = (x @ signals.T)[..., None], signals @ signals.T
        if subjects is not None:
            parts = np.stack([subjects.totals(x * line) for line in signals], axis=1)
            variance = parts @ parts.mT
        chi_square = (scores.mT @ np.linalg.pinv(variance, hermitian=True) @ scores)[:, 0, 0]
        estimates.p[:], estimates.basis[:] = special.chdtrc(len(signals), chi_square), Basis.USUAL
        return estimates


PART = MultinomialComparison
