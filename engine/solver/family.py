"""What the solver needs to know of a kind of outcome."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from engine.cohort.target import Target, kinds
from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices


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
    rows_stand_alone = True
    """Whether the loss is a sum over the rows."""
    needs_non_events = True
    entry_shape: tuple[int, ...] = ()
    """Of one row's outcome."""
    is_least_squares = False
    gain_is_relative = False
    """Whether a path's gain is measured against the deviance explained so far, as glmnet does."""

    @classmethod
    def variants(cls) -> "list[Family]":
        return [cls()]

    @abstractmethod
    def target(self, y: Floats) -> Target:
        """For numbers that come from no file."""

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

    def fit_criterion(self, mean_deviance: Floats, rows: float) -> Floats:
        """Minus twice the log-likelihood, up to a constant, for AIC and BIC."""
        return rows * mean_deviance

    def classes(self, y: Floats) -> Indices | None:
        """What folds and resamples must keep in balance, if anything."""
        return None

    def row_scores(self, y: Floats, eta: Floats, Z: Floats, residual: Floats) -> Floats:
        """Each row's part in the loss's gradient, with a line for each of Z's. The rows are in `order`."""
        return Z * residual

    def latent(self, y: Floats) -> tuple[Floats, Floats]:
        """The outcome as what is known of a normal variable: it is at a bound (0), above it (1) or below it (-1)."""
        return (y - y.mean()) / y.std(), np.zeros(len(y))

    def intercept_shifts(self, y: Floats, eta: Floats) -> Floats:
        """What each line of `eta` must gain for its mean prediction to be right."""
        return np.zeros(len(eta))

    def fit_separated(self, likelihood: Any, variables: Indices) -> tuple[Any, str]:
        """From a `Likelihood` that has no maximum in these variables: a `Model`, and a note on how it was fitted."""
        raise Refusal(
            "The selected markers predict the outcome perfectly, so their effects have no estimate."
        )


@cache
def families() -> dict[str, Family]:
    return {family.name: family for kind in kinds().values() for family in kind.part("family").variants()}


def family_named(name: str) -> Family:
    if name not in families():
        raise Refusal(f"There is no family “{name}”; choose from {', '.join(families())}.")
    return families()[name]
