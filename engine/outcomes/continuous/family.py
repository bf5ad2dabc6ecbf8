"""Least squares."""

import numpy as np

from engine.errors import Refusal
from engine.outcomes.continuous.target import Continuous
from engine.runtime.arrays import Floats
from engine.solver.family import Family, Response
from engine.solver.likelihood import GAUSSIAN


class Gaussian(Family):
    name, code, deviance_label = "gaussian", GAUSSIAN, "Mean squared error"
    is_plain = is_least_squares = gain_is_relative = True

    def target(self, y: Floats) -> Continuous:
        return Continuous(y)

    def checked(self, y: Floats) -> Floats:
        if np.ptp(y) == 0:
            raise Refusal("The outcome has the same value in every row, so there is nothing to predict.")
        return y

    def response(self, y: Floats, weights: Floats) -> Response:
        shift = y[0] + float(weights @ (y - y[0]))
        scale = float(weights @ (y - shift) ** 2) ** 0.5 or 1.0
        return Response(((y - shift) / scale)[None], 0.0, 0.5, shift, scale)

    def mean(self, eta: Floats) -> Floats:
        return eta

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        return (eta - y) ** 2 @ weights / weights.sum()

    def fit_criterion(self, mean_deviance: Floats, rows: float) -> Floats:
        return rows * np.log(np.maximum(mean_deviance, 1e-300))

    def intercept_shifts(self, y: Floats, eta: Floats) -> Floats:
        return y.mean() - eta.mean(axis=1)


PART = Gaussian
