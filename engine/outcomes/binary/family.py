"""Logistic regression."""

import math

import numpy as np

from engine.errors import Refusal
from engine.outcomes.binary.regressions import Regressions
from engine.outcomes.binary.target import Binary
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.family import Family, Response
from engine.solver.likelihood import BINOMIAL, LARGEST_LOG_ODDS
from engine.solver.model import Model
from engine.solver.unpenalised import Likelihood, newton_descent

_MOST_FIRTH_STEPS = 200


class Binomial(Family):
    name, code, deviance_label = "binomial", BINOMIAL, "Deviance"
    ratio_label, is_plain = "Odds ratio", True

    def target(self, y: Floats) -> Binary:
        return Binary(y)

    def checked(self, y: Floats) -> Floats:
        if not ((y == 0) | (y == 1)).all():
            raise Refusal("A binary outcome must be coded 0 and 1, with 1 for the event.")
        if np.ptp(y) == 0:
            raise Refusal(
                "The outcome has only one class; an analysis needs rows with and without the event."
            )
        return y

    def response(self, y: Floats, weights: Floats) -> Response:
        rate = min(max(float(weights @ y), 1e-12), 1 - 1e-12)
        entropy = -rate * math.log(rate) - (1 - rate) * math.log1p(-rate)
        return Response(y[None], math.log(rate / (1 - rate)), entropy)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -eta))

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        against = (eta * (1 - 2 * y)).clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS)
        return 2 * np.log1p(np.exp(against)) @ weights / weights.sum()

    def classes(self, y: Floats) -> Indices:
        return y.astype(np.intp)

    def latent(self, y: Floats) -> tuple[Floats, Floats]:
        """As in a probit model."""
        return np.zeros(len(y)), 2 * y - 1

    def intercept_shifts(self, y: Floats, eta: Floats) -> Floats:
        regressions = Regressions(eta, y, np.ones(len(y)), Job())
        best = regressions.maximised(-np.median(eta, axis=1), np.ones(len(eta)), slope_is_fixed=True)[0]
        return best.intercept + best.intercept_score / np.maximum(best.intercept_information, 1e-12)

    def fit_separated(self, likelihood: Likelihood, variables: Indices) -> tuple[Model, str]:
        """With Firth's (1993) penalty, half the log determinant of the information."""
        Z, rows = likelihood.data.Z[variables], likelihood.data.sample.size

        def objective(beta: Floats) -> float:
            loss = likelihood.at(beta @ Z)
            sign, log_determinant = np.linalg.slogdet(likelihood.weigh(Z) @ Z.T)
            return loss - log_determinant / (2 * rows) if sign > 0 else np.inf

        def step(beta: Floats) -> Floats:
            weighed = likelihood.weigh(Z)
            solved = np.linalg.solve(weighed @ Z.T, Z)
            pull = np.sum(weighed * solved, axis=0) * (self.mean(beta @ Z) - 0.5) / rows
            return solved @ (likelihood.residual + pull)

        beta = newton_descent(objective, step, np.zeros(len(variables)), _MOST_FIRTH_STEPS, 1e-8, 1e-14)[0]
        note = (
            "The selected markers predict some or all rows perfectly, so the final fit uses Firth's penalty."
        )
        return likelihood.model(variables, beta), note


PART = Binomial
