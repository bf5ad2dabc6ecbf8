"""Fitted coefficients, on the predictors' own scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Indices, Mask
from engine.errors import Refusal
from engine.solver.families import Family
from engine.solver.sample import Sample, numeric_array


@dataclass(frozen=True, eq=False)
class Model:
    family: Family
    intercept: float
    coef: Floats

    @property
    def selected(self) -> Indices:
        """The columns in the model, always-included ones among them."""
        return np.flatnonzero(self.coef)

    def linear_predictor(self, X: ArrayLike) -> Floats:
        X = numeric_array(X, "X")
        if X.ndim != 2 or X.shape[1] != len(self.coef):
            raise Refusal(
                f"X must be a matrix with the model's {len(self.coef)} columns, but it is {X.shape}."
            )
        return self.intercept + X[:, self.selected] @ self.coef[self.selected]

    def predict(self, X: ArrayLike) -> Floats:
        """The probability of the event, or the expected value of a continuous outcome."""
        return self.family.mean(self.linear_predictor(X))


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

    def model(self, index: int) -> Model:
        coef = np.zeros(len(self.scale))
        coef[self.variables] = self.values[index]
        return Model(self.family, float(self.intercept[index]), coef)

    def dense(self) -> Floats:
        coef = np.zeros((len(self.lambdas), len(self.scale)))
        coef[:, self.variables] = self.values
        return coef

    def linear_predictors(self, sample: Sample) -> Floats:
        """Lambdas by the sample's rows."""
        return self.intercept[:, None] + self.values @ sample.values(self.variables)
