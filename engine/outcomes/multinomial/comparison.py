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
        chi_square = (scores.mT @ np.linalg.pinv(variance, hermitian=True) @ scores)[:, 0, 0]
        if subjects is not None:
            # Rao and Scott's correction. A full sandwich loses most of its power where a class is small.
            whitened = np.linalg.solve(np.linalg.cholesky(variance), signals)
            together = sum((subjects.totals(x * line) ** 2).sum(axis=1) for line in whitened)
            chi_square *= x**2 @ (whitened**2).sum(axis=0) / np.maximum(together, 1e-300)
        estimates.p[:], estimates.basis[:] = special.chdtrc(len(signals), chi_square), Basis.USUAL
        return estimates


PART = MultinomialComparison
