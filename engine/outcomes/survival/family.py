"""Cox regression, and Fine and Gray's (1999) for an event that another can rule out."""

from typing import get_args

import numpy as np
from scipy.special import ndtri

from engine.cohort.design import Ties
from engine.errors import Refusal
from engine.outcomes.survival.kaplan_meier import CENSORED, COMPETING, EVENT, kaplan_meier
from engine.outcomes.survival.risk_sets import RiskSets, latest_first
from engine.outcomes.survival.target import Survival
from engine.runtime.arrays import Floats, Indices
from engine.solver.family import Family, Response
from engine.solver.likelihood import COX, evaluate_each
from engine.solver.model import Model
from engine.solver.path import PathSolver, lambdas_down_to
from engine.solver.penalty import Penalty
from engine.solver.state import new_rows
from engine.solver.unpenalised import Likelihood


class Cox(Family):
    code, deviance_label = COX, "Partial-likelihood deviance"
    has_intercept = rows_stand_alone = needs_non_events = False
    entry_shape = (2,)

    def __init__(self, ties: Ties, competes: bool = False) -> None:
        self.ties, self._competes = ties, competes
        self.ratio_label = "Subhazard ratio" if competes else "Hazard ratio"
        self.name = self.target(np.empty((0, 2))).family_name

    @classmethod
    def variants(cls) -> list[Family]:
        return [cls(ties, competes) for competes in (False, True) for ties in get_args(Ties)]

    def target(self, y: Floats) -> Survival:
        return Survival(y, ties=self.ties, rivals=(str(COMPETING),) if self._competes else ())

    def checked(self, y: Floats) -> Floats:
        if y.shape[1:] != self.entry_shape:
            raise Refusal(
                "For a time to an event, y must have two columns: the time, and the event as 0 or 1."
            )
        if (y[:, 0] < 0).any():
            raise Refusal("A time to an event cannot be negative.")
        if not ((y[:, 1] == CENSORED) | (y[:, 1] == EVENT) | ((y[:, 1] == COMPETING) & self._competes)).all():
            raise Refusal(
                "The event column must be 1 for an event and 0 for a censored row, and nothing else; "
                "the family fine-gray also takes 2, for a competing event."
            )
        if not (y[:, 1] == EVENT).any():
            raise Refusal("No row has an event, so there is nothing to predict.")
        return y

    def order(self, y: Floats) -> Indices:
        return latest_first(y)

    def response(self, y: Floats, weights: Floats) -> Response:
        parts = RiskSets(y, self.ties).parts(weights)
        return Response(parts, 0.0, float(self._losses(parts, weights, np.zeros((1, len(y))))[0]))

    def mean(self, eta: Floats) -> Floats:
        """The hazard, relative to that at a linear predictor of zero."""
        return np.exp(eta.clip(-700, 700))

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        order = self.order(y)
        weights = weights[order] / weights.sum()
        parts = RiskSets(y[order], self.ties).parts(weights)
        return 2 * self._losses(parts, weights, np.atleast_2d(eta).take(order, axis=1))

    def classes(self, y: Floats) -> Indices:
        return (y[:, 1] == EVENT).astype(np.intp)

    def row_scores(self, y: Floats, eta: Floats, Z: Floats, residual: Floats) -> Floats:
        return -RiskSets(y, self.ties).by_row(Z, eta)[0] / len(y)

    def latent(self, y: Floats) -> tuple[Floats, Floats]:
        """Normal scores from the Kaplan–Meier curve, so that only the order of the times counts, as in Cox's model."""
        curve, time, event = kaplan_meier(y), y[:, 0], y[:, 1] == EVENT
        survival = curve.at(np.where(y[:, 1] == COMPETING, np.inf, time))[0]
        share = np.where(event, (survival + curve.just_before(time)) / 2, survival)
        return ndtri((share * len(y) + 0.5) / (len(y) + 1)), event - 1.0

    def fit_separated(self, likelihood: Likelihood, variables: Indices) -> tuple[Model, str]:
        data = likelihood.data
        ridge = Penalty(np.zeros(data.sample.variables), np.ones(data.sample.variables))
        solver = PathSolver(data, ridge, lambdas_down_to(1 / data.sample.size, 1), likelihood.job)
        note = "The selected markers order the events perfectly, so the final fit has a weak ridge penalty."
        return solver.advance().path().model(-1), note

    def _losses(self, parts: Floats, weights: Floats, etas: Floats) -> Floats:
        losses = np.empty(len(etas))
        evaluate_each(new_rows(self.code, parts, weights), etas, losses)
        return losses


PART = Cox
