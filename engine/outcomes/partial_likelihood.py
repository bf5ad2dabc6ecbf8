"""What the families that compare rows within risk sets have in common."""

from abc import ABC

import numpy as np

from engine.cohort.design import Ties
from engine.outcomes.kaplan_meier import EVENT, STRATUM, strata_of
from engine.outcomes.risk_sets import RiskSets, latest_first
from engine.runtime.arrays import Floats, Indices
from engine.solver.family import Family, Response
from engine.solver.likelihood import COX, losses_of


class PartialLikelihood(Family, ABC):
    code, has_intercept = COX, False
    ties: Ties = "breslow"

    def strata(self, y: Floats) -> Indices | None:
        return strata_of(y) if y.shape[1] > STRATUM and np.ptp(y[:, STRATUM]) else None

    def order(self, y: Floats) -> Indices:
        return latest_first(y)

    def response(self, y: Floats, weights: Floats) -> Response:
        parts = RiskSets(y, self.ties).parts(weights)
        return Response(parts, 0.0, float(losses_of(COX, parts, weights, np.zeros((1, len(y))))[0]))

    def mean(self, eta: Floats) -> Floats:
        """The hazard, relative to that at a linear predictor of zero."""
        return np.exp(eta.clip(-700, 700))

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        order = self.order(y)
        weights = weights[order] / weights.sum()
        parts = RiskSets(y[order], self.ties).parts(weights)
        return 2 * losses_of(COX, parts, weights, np.atleast_2d(eta).take(order, axis=1))

    def classes(self, y: Floats) -> Indices:
        return (y[:, 1] == EVENT).astype(np.intp)

    def row_scores(self, y: Floats, eta: Floats, Z: Floats, residual: Floats) -> Floats:
        return -RiskSets(y, self.ties).by_row(Z[:, : len(y)], eta[: len(y)])[0] / len(y)
