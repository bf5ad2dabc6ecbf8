"""Fitted coefficients, on the predictors' own scale."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices, Mask
from engine.solver.family import Family
from engine.solver.sample import Sample, numeric_array


def lengths(values: Floats, axes: int) -> Floats:
    """Absolute values, or norms over any axis beyond the first so many."""
    return np.abs(values) if values.ndim == axes else np.sqrt(np.vecdot(values, values))


@dataclass(frozen=True, eq=False)
class Calibration:
    """The best linear guess at some variables' true values, from all the measured ones."""

    variables: Indices
    offsets: Floats
    slopes: Floats
    """One row for each of `variables`."""
    trust: Floats
    """How far a second measurement moves the guess towards itself: all the way for a gold standard."""

    def true_values(self, X: Floats, second: Floats) -> Floats:
        """Rows by `variables`, as is `second`, which is NaN where there is none."""
        guess = self.offsets + X @ self.slopes.T
        return np.where(np.isnan(second), guess, guess + self.trust * (second - guess))


@dataclass(frozen=True, eq=False)
class Model:
    family: Family
    baseline: Floats
    """For each stratum, the linear predictor where every term is 0: an intercept, or a log cumulative hazard."""
    coef: Floats
    """One for each term. With several linear predictors, it and `baseline` have a column for each."""
    calibration: Calibration | None = None
    """Where `coef` is for error-free values, and measured ones must be calibrated before they are used."""

    @property
    def intercept(self) -> float:
        """Of a model with one linear predictor. With strata, it is the last baseline, for a row in none of them."""
        return self.baseline[-1].item()

    @property
    def effects(self) -> Floats:
        """The coefficients as they are reported: for several classes, of each against the first."""
        return self.family.effects(self.coef)

    @property
    def sizes(self) -> Floats:
        """Of each term's coefficient, or of all its coefficients together."""
        return lengths(self.coef, 1)

    @property
    def spans(self) -> Floats:
        """One coefficient for each term: of several classes, that between the two which it parts most."""
        return self.coef if self.coef.ndim == 1 else np.ptp(self.coef, axis=1)

    def line(self, index: int) -> "Model":
        """One of several linear predictors."""
        return Model(
            self.family, self.baseline[:, index], self.coef if self.coef.ndim == 1 else self.coef[:, index]
        )

    @property
    def selected(self) -> Indices:
        """The columns in the model, always-included ones among them."""
        return np.flatnonzero(self.coef.any(axis=tuple(range(1, self.coef.ndim))))

    def shifted(self, amount: Floats | float) -> "Model":
        return replace(self, baseline=self.baseline + amount)

    def for_measured_values(self) -> "Model":
        """The same predictions, from coefficients that apply to the predictors as they are measured."""
        if self.calibration is None:
            return self
        coef, true = self.coef.copy(), self.coef[self.calibration.variables]
        coef[self.calibration.variables] = 0
        baseline = self.baseline + self.family.widened(np.asarray(self.calibration.offsets @ true))
        return Model(self.family, baseline, coef + self.calibration.slopes.T @ true)

    def linear_predictor(
        self, X: ArrayLike, gold: ArrayLike | None = None, strata: Indices | int = 0
    ) -> Floats:
        X, plain = numeric_array(X, "X"), self.for_measured_values()
        if X.ndim != 2 or X.shape[1] != len(self.coef) or (gold is not None and np.shape(gold) != X.shape):
            raise Refusal(f"X, and gold if it is given, must have the model's {len(self.coef)} columns.")
        strata, widened = strata if len(self.baseline) > 1 else 0, self.family.widened
        if gold is None or self.calibration is None:
            return plain.baseline[strata] + widened(X[:, plain.selected] @ plain.coef[plain.selected])
        variables, true = self.calibration.variables, X.copy()
        true[:, variables] = self.calibration.true_values(X, np.asarray(gold, np.float64)[:, variables])
        return self.baseline[strata] + widened(true @ self.coef)

    def predict(self, X: ArrayLike, gold: ArrayLike | None = None) -> Floats:
        """The probability of the event or of each class, or the expected value of a continuous outcome."""
        return self.family.mean(self.linear_predictor(X, gold))

    def among(self, variables: Indices, total: int) -> "Model":
        """This model of a few variables, as a model of all."""
        coef = np.zeros((total, *self.coef.shape[1:]))
        coef[variables] = self.coef
        return Model(self.family, self.baseline, coef)


@dataclass(frozen=True, eq=False)
class Path:
    """A model for each lambda. Only variables that are ever non-zero are stored."""

    family: Family
    lambdas: Floats
    intercept: Floats
    variables: Indices
    values: Floats
    """Lambdas by `variables`, and by any classes."""
    centre: Floats
    scale: Floats
    """Every variable's mean and standard deviation in the rows fitted."""
    converged: Mask
    calibration: Calibration | None = None

    def model(self, index: int) -> Model:
        coef = np.zeros((len(self.scale), *self.values.shape[2:]))
        coef[self.variables] = self.values[index]
        return Model(self.family, self.intercept[[index]], coef, self.calibration)

    def dense(self) -> Floats:
        coef = np.zeros((len(self.lambdas), len(self.scale), *self.values.shape[2:]))
        coef[:, self.variables] = self.values
        return coef

    @cached_property
    def sizes(self) -> Floats:
        return lengths(self.values, 2)

    def entry_order(self) -> Indices:
        """Places in `variables`, by when they enter; of those that enter together, the largest first."""
        entry = np.argmax(self.sizes != 0, axis=0)
        size = self.sizes[entry, np.arange(len(entry))] * self.scale[self.variables]
        return np.lexsort((-size, entry))

    def linear_predictors(self, sample: Sample) -> Floats:
        """Lambdas by the sample's rows."""
        X = sample.values(self.variables)
        sums = self.values @ X if self.values.ndim == 2 else X.T @ self.values
        return self.intercept[:, None] + self.family.widened(sums)
