"""Proportional odds (McCullagh 1980): the log odds of passing each cut are its intercept plus one sum of effects."""

import numpy as np
from scipy.special import expit, logit, ndtri

from engine.outcomes.class_family import ClassFamily
from engine.outcomes.ordinal.target import Grades
from engine.runtime.arrays import Floats, Indices
from engine.solver.family import Response, family_named
from engine.solver.likelihood import ORDINAL


class Ordinal(ClassFamily):
    code, kind = ORDINAL, Grades

    def __init__(self, count: int = 0) -> None:
        super().__init__(count)
        self.cut_points, self.lines = count - 1, (count - 1,)

    def widened(self, sums: Floats) -> Floats:
        return sums[..., None]

    def order(self, y: Floats) -> Indices:
        return np.argsort(y, kind="stable")

    def response(self, y: Floats, weights: Floats) -> Response:
        (shares, entropy), parts = self.shares(y, weights), np.zeros((2, len(y)))
        parts[:, : self.count] = y.searchsorted(np.arange(self.count), "right"), shares
        return Response(parts, -logit(shares.cumsum()[:-1] / shares.sum()), entropy)

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        rows, codes = np.arange(len(y)), self.classes(y)
        reached, passed = (expit(eta[..., rows, cut.clip(0, self.count - 2)]) for cut in (codes - 1, codes))
        return self.deviance_of(np.where(codes > 0, reached, 1) - passed * (codes < self.count - 1), weights)

    def row_scores(self, y: Floats, eta: Floats, Z: Floats, residual: Floats) -> Floats:
        reached = expit(eta[: len(y), None] + eta[-self.cut_points :])
        own = -np.diff(reached, prepend=1, append=0)[np.arange(len(y)), self.classes(y), None]
        by_cut = (
            reached * (1 - reached) * np.diff(np.eye(self.count)[self.classes(y)]) / np.maximum(own, 1e-300)
        )
        return (Z * residual)[:, : len(y)] - Z[:, -self.cut_points :] @ by_cut.T / len(y)

    def latent(self, y: Floats) -> tuple[Floats, Floats]:
        """Normal scores. Of the two outer grades, it is only known that they lie beyond their cuts."""
        codes, under = self.classes(y), np.append(0, np.bincount(self.classes(y)).cumsum()) / len(y)
        sides = (codes == codes.max()) * 1.0 - (codes == codes.min())
        return ndtri((under[codes] * (1 + sides) + under[codes + 1] * (1 - sides)) / 2), sides

    def intercept_shifts(self, y: Floats, eta: Floats) -> Floats:
        shifts = family_named("binomial").intercept_shifts
        return np.transpose(
            [shifts((y > cut).astype(float), eta[..., cut]) for cut in range(self.cut_points)]
        )


PART = Ordinal
