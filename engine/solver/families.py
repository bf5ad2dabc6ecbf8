"""What differs between kinds of outcome, outside the kernels."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices
from engine.errors import Refusal
from engine.solver import likelihood, risk_sets
from engine.solver.state import new_rows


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
    has_intercept = True
    is_survival = False
    is_least_squares = False
    gain_is_relative = False
    """Whether a path's gain is measured against the deviance explained so far, as glmnet does."""

    @abstractmethod
    def checked(self, y: Floats) -> Floats:
        """The outcome, or a Refusal."""

    def order(self, y: Floats) -> Indices | slice:
        """The order in which `response` and the kernels need the rows."""
        return slice(None)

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
        return (eta - y) ** 2 @ weights / weights.sum(axis=0)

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
        entropy = -rate * math.log(rate) - (1 - rate) * math.log1p(-rate)
        return Response(y[None], math.log(rate / (1 - rate)), entropy)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -eta))

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        against = (eta * (1 - 2 * y)).clip(-self._LARGEST_LOG_ODDS, self._LARGEST_LOG_ODDS)
        return 2 * np.log1p(np.exp(against)) @ weights / weights.sum(axis=0)

    def fit_criterion(self, mean_deviance: Floats, rows: float) -> Floats:
        return rows * mean_deviance

    def classes(self, y: Floats) -> Indices:
        return y.astype(np.intp)


class Cox(Family):
    """`y` has two columns: the time, and 1 for an event or 0 for a censored row."""

    code, deviance_label, ratio_label = likelihood.COX, "Partial-likelihood deviance", "Hazard ratio"
    has_intercept, is_survival = False, True

    def __init__(self, efron: bool) -> None:
        self.name, self.efron = "cox" if efron else "cox-breslow", efron

    def checked(self, y: Floats) -> Floats:
        if (y[:, 0] < 0).any():
            raise Refusal("A time to an event cannot be negative.")
        if not ((y[:, 1] == 0) | (y[:, 1] == 1)).all():
            raise Refusal(
                "The event column must be 1 for an event and 0 for a censored row, and nothing else."
            )
        if not y[:, 1].any():
            raise Refusal("No row has an event, so there is nothing to predict.")
        return y

    def order(self, y: Floats) -> Indices:
        return risk_sets.latest_first(y)

    def response(self, y: Floats, weights: Floats) -> Response:
        parts = risk_sets.lay_out(y, weights, self.efron)
        return Response(parts, 0.0, float(self._losses(parts, weights, np.zeros((1, len(y))))[0]))

    def mean(self, eta: Floats) -> Floats:
        """The hazard, relative to that at a linear predictor of zero."""
        return np.exp(eta.clip(-700, 700))

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        order = self.order(y)
        weights = weights[order] / weights.sum()
        parts = risk_sets.lay_out(y[order], weights, self.efron)
        return 2 * self._losses(parts, weights, np.atleast_2d(eta).take(order, axis=1))

    def fit_criterion(self, mean_deviance: Floats, rows: float) -> Floats:
        return rows * mean_deviance

    def classes(self, y: Floats) -> Indices:
        return y[:, 1].astype(np.intp)

    def log_baseline_hazard(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """The times with events, and by each the log cumulative hazard at a linear predictor of zero."""
        order, weights = self.order(y), np.ones(len(y))
        parts = risk_sets.lay_out(y[order], weights, self.efron)
        cumulative = np.logaddexp.accumulate(-risk_sets.log_denominators(parts, weights, eta[order])[::-1])
        times, counts = np.unique(y[y[:, 1] == 1, 0], return_counts=True)
        return times, cumulative[counts.cumsum() - 1]

    def _losses(self, parts: Floats, weights: Floats, etas: Floats) -> Floats:
        losses = np.empty(len(etas))
        likelihood.evaluate_each(new_rows(self.code, parts, weights), etas, losses)
        return losses


FAMILIES = {family.name: family for family in (Binomial(), Gaussian(), Cox(efron=True), Cox(efron=False))}


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise Refusal(f"There is no family “{name}”; choose from {', '.join(FAMILIES)}.")
    return FAMILIES[name]
