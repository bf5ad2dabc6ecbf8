"""What differs between kinds of outcome, outside the kernels."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices
from engine.errors import Refusal
from engine.solver import likelihood


class Response(NamedTuple):
    """An outcome as the kernels take it. They fit (y - shift) / scale."""

    parts: Floats
    null_intercept: float
    null_loss: float
    shift: float = 0.0
    scale: float = 1.0


class Family(ABC):
    name: str
    code: int
    deviance_label: str
    ratio_label = ""
    """What exp(coefficient) is called, where it means something."""
    is_least_squares = False
    gain_is_relative = False
    """Whether a path's gain is measured against the deviance explained so far, as glmnet does."""

    @abstractmethod
    def checked(self, y: Floats) -> Floats:
        """The outcome, or a Refusal."""

    @abstractmethod
    def response(self, y: Floats, weights: Floats) -> Response:
        """`weights` sum to 1."""

    @abstractmethod
    def mean(self, eta: Floats) -> Floats:
        """The prediction on the outcome's own scale."""

    @abstractmethod
    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        """The weighted mean deviance for each row of `eta`."""

    @abstractmethod
    def fit_criterion(self, mean_deviance: Floats, rows: float) -> Floats:
        """Minus twice the log-likelihood, up to a constant, for AIC and BIC."""

    @abstractmethod
    def classes(self, y: Floats) -> Indices | None:
        """What folds and resamples must keep in balance, if anything."""


class Gaussian(Family):
    name, code, deviance_label = "gaussian", likelihood.GAUSSIAN, "Mean squared error"
    is_least_squares = gain_is_relative = True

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

    def classes(self, y: Floats) -> None:
        return None


class Binomial(Family):
    name, code, deviance_label = "binomial", likelihood.BINOMIAL, "Deviance"
    ratio_label = "Odds ratio"

    # Probabilities are clipped to [1e-5, 1 - 1e-5], so that one confident mistake cannot decide the tuning.
    _LARGEST_LOG_ODDS = float(np.log(1e5 - 1))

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
        entropy = -rate * np.log(rate) - (1 - rate) * np.log1p(-rate)
        return Response(y[None], np.log(rate / (1 - rate)), entropy)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -eta))

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        against = (eta * (1 - 2 * y)).clip(-self._LARGEST_LOG_ODDS, self._LARGEST_LOG_ODDS)
        return 2 * np.log1p(np.exp(against)) @ weights / weights.sum()

    def fit_criterion(self, mean_deviance: Floats, rows: float) -> Floats:
        return rows * mean_deviance

    def classes(self, y: Floats) -> Indices:
        return y.astype(np.intp)


FAMILIES = {family.name: family for family in (Binomial(), Gaussian())}


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise Refusal(f"There is no family “{name}”; choose {' or '.join(FAMILIES)}.")
    return FAMILIES[name]
