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
    null_intercept: float | Floats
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
    """Whether the loss is a sum over the rows, or over sets of them that folds keep whole."""
    is_plain = False
    """Whether the outcome is one number, and the loss that of one linear predictor with its intercept."""
    width = 1
    """How many coefficients the solver gives each term."""
    intercepts = 1
    cut_points = 0
    """How many of the intercepts the solver finds after the rows, and not in them."""
    lines: tuple[int, ...] = ()
    """The shape of one row's linear predictor."""
    needs_non_events = True
    is_least_squares = False
    gain_is_relative = False
    """Whether a path's gain is measured against the deviance explained so far, as glmnet does."""

    @classmethod
    def variants(cls) -> "list[Family]":
        return [cls()]

    def suited_to(self, y: Floats) -> "Family":
        """The variant for this outcome, where its name leaves that open."""
        return self

    def laid_out(self, y: Floats, strata: Indices | None, entry: Floats | None) -> Floats:
        """A program's arrays as `Target.y`."""
        if strata is not None or entry is not None:
            raise Refusal("Strata are for the families cox, fine-gray and matched, and entry times for cox.")
        if y.ndim != 1:
            raise Refusal(
                f"For the family {self.name}, y must have one value for each row, but it is {y.shape}."
            )
        return y

    def strata(self, y: Floats) -> Indices | None:
        """Where rows are only compared within theirs. `order` keeps each together."""
        return None

    def folded(self, coef: Floats) -> Floats:
        """A model's coefficients as the solver's, with `width` along the last axis."""
        return coef[..., None]

    def unfolded(self, beta: Floats) -> Floats:
        return beta[..., 0]

    def effects(self, coef: Floats) -> Floats:
        """What is reported of a model's coefficients, `width` for each term. It is linear in them."""
        return coef

    def widened(self, sums: Floats) -> Floats:
        """Sums of coefficients times terms, ready for the baseline to be added."""
        return sums

    def for_sampler(self, sample: Any) -> Any:
        """A `Sample` with the same markers, whose outcome `latent` can restate."""
        return sample

    @abstractmethod
    def target(self, y: Floats) -> Target:
        """For numbers that come from no file."""

    @abstractmethod
    def checked(self, y: Floats) -> Floats:
        """The outcome, or a Refusal."""

    def is_informative(self, y: Floats) -> bool:
        try:
            self.checked(y)
        except Refusal:
            return False
        return True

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
        """The weighted mean deviance for each line of `eta`."""

    def fit_criterion(self, mean_deviance: Floats, rows: float) -> Floats:
        """Minus twice the log-likelihood, up to a constant, for AIC and BIC."""
        return rows * mean_deviance

    def classes(self, y: Floats) -> Indices | None:
        """What folds and resamples must keep in balance, if anything."""
        return None

    def row_scores(self, y: Floats, eta: Floats, Z: Floats, residual: Floats) -> Floats:
        """Each row's part in the loss's gradient, shaped like Z. The rows are in `order`, and padding may follow."""
        return Z * residual

    def latent(self, y: Floats) -> tuple[Floats, Floats]:
        """The outcome as what is known of a normal variable: it is at a bound (0), above it (1) or below it (-1)."""
        return (y - y.mean()) / y.std(), np.zeros(len(y))

    def sampled_sides(self, y: Floats) -> list[Floats]:
        """The sides of `latent`, for each of the outcomes that `for_sampler` makes of this one."""
        return [self.latent(y)[1]]

    def intercept_shifts(self, y: Floats, eta: Floats) -> Floats:
        """What each line of `eta` must gain for its mean prediction to be right."""
        return np.zeros((len(eta), *self.lines))

    def fit_separated(self, likelihood: Any, variables: Indices) -> tuple[Any, str] | None:
        """From a `Likelihood` with no maximum in these variables: a `Model` and a note, if a ridge is not the way."""
        return None


@cache
def families() -> dict[str, Family]:
    return {family.name: family for kind in kinds().values() for family in kind.part("family").variants()}


def family_named(name: str) -> Family:
    if name not in families():
        raise Refusal(
            f"There is no family “{name}”; choose from "
            f"{', '.join(name for name in families() if not name[-1].isdigit())}."
        )
    return families()[name]
