"""Fitted coefficients, on the predictors' own scale."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices, Mask
from engine.solver.family import Family
from engine.solver.sample import Sample, numeric_array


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
        """Of a model with one stratum and one linear predictor."""
        return self.baseline.item()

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
        baseline = self.baseline + self.calibration.offsets @ true
        return Model(self.family, baseline, coef + self.calibration.slopes.T @ true)

    def linear_predictor(
        self, X: ArrayLike, gold: ArrayLike | None = None, strata: Indices | int = 0
    ) -> Floats:
        X, plain = numeric_array(X, "X"), self.for_measured_values()
        if X.ndim != 2 or X.shape[1] != len(self.coef) or (gold is not None and np.shape(gold) != X.shape):
            raise Refusal(f"X, and gold if it is given, must have the model's {len(self.coef)} columns.")
        if gold is None or self.calibration is None:
            return plain.baseline[strata] + X[:, plain.selected] @ plain.coef[plain.selected]
        variables, true = self.calibration.variables, X.copy()
        true[:, variables] = self.calibration.true_values(X, np.asarray(gold, np.float64)[:, variables])
        return self.baseline[strata] + true @ self.coef

    def predict(self, X: ArrayLike, gold: ArrayLike | None = None) -> Floats:
        """The probability of the event, or the expected value of a continuous outcome."""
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
    """Lambdas by `variables`."""
    centre: Floats
    scale: Floats
    """Every variable's mean and standard deviation in the rows fitted."""
    converged: Mask
    calibration: Calibration | None = None

    def model(self, index: int) -> Model:
        coef = np.zeros(len(self.scale))
        coef[self.variables] = self.values[index]
        return Model(self.family, self.intercept[[index]], coef, self.calibration)

    def dense(self) -> Floats:
        coef = np.zeros((len(self.lambdas), len(self.scale)))
        coef[:, self.variables] = self.values
        return coef

    def entry_order(self) -> Indices:
        """Places in `variables`, by when they enter; of those that enter together, the largest first."""
        entry = np.argmax(self.values != 0, axis=0)
        size = np.abs(self.values[entry, np.arange(len(entry))]) * self.scale[self.variables]
        return np.lexsort((-size, entry))

    def linear_predictors(self, sample: Sample) -> Floats:
        """Lambdas by the sample's rows."""
        return self.intercept[:, None] + self.values @ sample.values(self.variables)
