"""Maximum likelihood by Newton's method: of one model, or of many small ones at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.likelihood import apply_hessian_to_each, evaluate_each
from engine.solver.model import Model
from engine.solver.standardise import Standardised
from engine.solver.state import new_rows

_MOST_HALVINGS = 20
_MOST_JOINT_STEPS = 300
# The rise in log-likelihood that one more step promises, which is that step's length squared in errors.
_TOLERANCE = 1e-13
_ROUNDING = 1e-12


class Maximum(NamedTuple):
    variables: Indices
    """Rows of Z, the intercept among them."""
    beta: Floats
    loss: float
    exists: bool
    """False where the classes separate, so that the likelihood has no maximum."""


class Likelihood:
    """The loss as a function of the linear predictor. `data` must be in double precision."""

    def __init__(self, data: Standardised, job: Job) -> None:
        self.data, self.job, sample = data, job, data.sample
        self._rows = new_rows(sample.family.code, data.response.parts, data.weights)
        self.intercept = np.array([sample.variables] if sample.family.has_intercept else [], np.intp)
        self.always = np.append(self.intercept, np.flatnonzero(sample.forced))

    def at(self, eta: Floats) -> float:
        """The loss. `residual` and `weigh` then refer to this point."""
        self.job.check()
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
    ) -> Maximum:
        """Under separation the steps never shrink, which is how it is recognised."""
        Z = self.data.Z[variables]
        found = newton_descent(
            lambda beta: self.at(beta @ Z + offset),
            lambda beta: solve_positive(self.weigh(Z) @ Z.T, Z @ self.residual),
            np.zeros(len(variables)) if start is None else start,
        )
        return Maximum(variables, *found)

    def model(self, variables: Indices, standardised: Floats) -> Model:
        data, beta = self.data, np.zeros(len(self.data.Z))
        beta[variables] = standardised * data.response.scale
        coef, family = beta[:-1] / data.scale, data.sample.family
        intercept = data.response.shift + beta[-1] - coef @ data.centre if family.has_intercept else 0.0
        return Model(family, np.array([intercept]), coef)


def newton_descent(
    loss_at: Callable[[Floats], float],
    step_at: Callable[[Floats], Floats | None],
    beta: Floats,
    most_steps: int = 25,
    settled: float = 1e-5,
    rounding: float = _ROUNDING,
) -> tuple[Floats, float, bool]:
    """Where it ends, the loss there, and whether a step was under `settled`. `step_at` follows `loss_at` there."""
    loss = loss_at(beta)
    for _ in range(most_steps):
        if (step := step_at(beta)) is None:
            break
        length = np.abs(step).max(initial=0.0)
        for _ in range(_MOST_HALVINGS):
            if (new_loss := loss_at(beta - step)) <= loss + rounding:
                break
            step /= 2
        else:
            break
        beta, loss = beta - step, new_loss
        if length < settled:
            return beta, loss, True
    return beta, loss, False


def climb_together(
    best: Sequence[Floats],
    promised: Callable[[], Floats],
    try_step: Callable[[Indices, Floats], Sequence[Floats]],
) -> Mask:
    """Moves each of many models uphill, in place, and says which converged. Their heights are the first array.

    `try_step` gives some of them after so much of their Newton steps. One that goes downhill is shortened.
    """
    height, stride = best[0], np.ones(len(best[0]))
    for _ in range(_MOST_JOINT_STEPS):
        promise = promised()
        moving = np.flatnonzero((promise > _TOLERANCE) & (stride > _ROUNDING))
        if not len(moving):
            break
        trial = try_step(moving, stride)
        is_better = trial[0] >= (height - _ROUNDING * np.abs(height))[moving]
        for values, tried in zip(best, trial, strict=True):
            values[moving[is_better]] = tried[is_better]
        stride[moving] = np.where(is_better, np.minimum(1, 2 * stride[moving]), stride[moving] / 4)
    return promise < np.sqrt(_TOLERANCE)


def solve_positive(matrix: Floats, right: Floats) -> Floats | None:
    """None where the matrix is not positive definite."""
    if not len(matrix):
        return right
    _, solution, failed = linalg.lapack.dposv(matrix, right)
    return None if failed else solution
