"""Maximum likelihood on a few variables, with the information matrix that stepwise and Firth's penalty need."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from engine.arrays import Floats, Indices
from engine.job import Job
from engine.solver.likelihood import apply_hessian_to_each, evaluate_each
from engine.solver.model import Model
from engine.solver.standardise import Standardised
from engine.solver.state import new_rows

_MOST_STEPS = 25
_MOST_FIRTH_STEPS = 200
_MOST_HALVINGS = 20
_SETTLED = 1e-7


class Estimate(NamedTuple):
    variables: Indices
    """Rows of Z, the intercept among them."""
    beta: Floats
    loss: float
    exists: bool
    """False where the classes separate, so that the likelihood has no maximum."""


class Likelihood:
    """The loss as a function of the linear predictor. `data` must be in double precision."""

    def __init__(self, data: Standardised, job: Job) -> None:
        self.data, self._job = data, job
        self._rows = new_rows(data.sample.family.code, data.response.parts, data.weights)
        self.intercept = np.array([data.sample.variables] * data.sample.family.has_intercept, np.intp)
        self.always = np.append(self.intercept, np.flatnonzero(data.sample.forced))

    def at(self, eta: Floats) -> float:
        """The loss. `residual` and `weigh` then refer to this point."""
        self._job.check()
        loss = np.empty(1)
        evaluate_each(self._rows, eta[None], loss)
        return float(loss[0])

    @property
    def residual(self) -> Floats:
        return self._rows.residual

    def weigh(self, vectors: Floats) -> Floats:
        """Each vector times the Hessian in the rows."""
        out = np.empty_like(vectors)
        apply_hessian_to_each(self._rows, vectors, out)
        return out

    def independent(self, variables: Indices) -> Indices:
        """The intercept, the forced variables and these, less any that the earlier ones determine."""
        wanted = np.array([*self.always, *np.setdiff1d(variables, self.always)], np.intp)
        Z = self.data.Z[wanted]
        remaining, kept = (Z * self.data.weights) @ Z.T, []
        for k in range(len(wanted)):
            if remaining[k, k] > 1e-10:
                kept.append(wanted[k])
                remaining[k:, k:] -= np.outer(remaining[k, k:], remaining[k, k:] / remaining[k, k])
        return np.array(kept, np.intp)

    def maximise(
        self, variables: Indices, start: Floats | None = None, offset: Floats | float = 0.0
    ) -> Estimate:
        """Newton's method. Under separation the steps never shrink, which is how it is recognised."""
        Z = self.data.Z[variables]
        beta = np.zeros(len(variables)) if start is None else start
        loss = self.at(beta @ Z + offset)
        for _ in range(_MOST_STEPS):
            step = solve_positive(self.weigh(Z) @ Z.T, Z @ self.residual)
            if step is None:
                break
            length = np.abs(step).max(initial=0.0)
            for _ in range(_MOST_HALVINGS):
                new_loss = self.at((beta - step) @ Z + offset)
                if new_loss <= loss + 1e-12:
                    break
                step /= 2
            else:
                break
            beta, loss = beta - step, new_loss
            # Convergence is quadratic, so what remains is about the square of the last step.
            if length < 1e-5:
                return Estimate(variables, beta, loss, True)
        return Estimate(variables, beta, loss, False)

    def firth(self, variables: Indices) -> Estimate:
        """Logistic regression with Firth's (1993) penalty, half the log determinant of the information."""
        Z, rows = self.data.Z[variables], self.data.sample.size

        def objective(beta: Floats) -> tuple[float, Floats]:
            loss = self.at(beta @ Z)
            information = self.weigh(Z) @ Z.T
            sign, log_determinant = np.linalg.slogdet(information)
            return loss - log_determinant / (2 * rows) if sign > 0 else np.inf, information

        beta = np.zeros(len(variables))
        value, information = objective(beta)
        for _ in range(_MOST_FIRTH_STEPS):
            leverage = np.sum(self.weigh(Z) * np.linalg.solve(information, Z), axis=0)
            pull = leverage * (self.data.sample.family.mean(beta @ Z) - 0.5) / rows
            step = np.linalg.solve(information, Z @ (self.residual + pull))
            while (trial := objective(beta - step))[0] > value + 1e-14 and np.abs(
                step
            ).max() > _SETTLED / 100:
                step /= 2
            beta, (value, information) = beta - step, trial
            if np.abs(step).max() < _SETTLED / 10:
                break
        return Estimate(variables, beta, self.at(beta @ Z), True)

    def model(self, estimate: Estimate) -> Model:
        data, beta = self.data, np.zeros(len(self.data.Z))
        beta[estimate.variables] = estimate.beta * data.response.scale
        coef = beta[:-1] / data.scale
        family, intercept = data.sample.family, float(data.response.shift + beta[-1] - coef @ data.centre)
        return Model(family, intercept if family.has_intercept else 0.0, coef)


def solve_positive(matrix: Floats, right: Floats) -> Floats | None:
    """None where the matrix is not positive definite."""
    if not len(matrix):
        return right
    _, solution, failed = linalg.lapack.dposv(matrix, right)
    return None if failed else solution
