"""Maximum likelihood by Newton's method: of one model, or of many small ones at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.likelihood import apply_hessian_to_each, evaluate_each
from engine.solver.model import Model
from engine.solver.sample import TermGroups
from engine.solver.standardise import Standardised

_MOST_HALVINGS = 20
_MOST_JOINT_STEPS = 300
_FEWEST_CARRIERS = 8
# The rise in log-likelihood that one more step promises, which is that step's length squared in errors.
_TOLERANCE = 1e-13
_ROUNDING = 1e-12


class Maximum(NamedTuple):
    variables: Indices
    """The intercepts are among them."""
    beta: Floats
    loss: float
    exists: bool
    """False where the classes separate, so that the likelihood has no maximum."""


class Likelihood:
    """The loss as a function of the linear predictor. `data` must be in double precision.

    With a `prior_sd`, each standardised coefficient that is not always included has that normal prior, as a ridge.
    """

    def __init__(self, data: Standardised, job: Job, prior_sd: float = np.inf) -> None:
        self.data, self.job, sample = data, job, data.sample
        self._rows, self._width = data.new_rows(), sample.family.width
        self.variables = self._width * sample.variables
        """Each term is a variable in each linear predictor, and the intercepts follow."""
        self.intercept = self.variables + np.arange(sample.family.intercepts * sample.family.has_intercept)
        self.always = np.append(self.intercept, self.of(np.flatnonzero(sample.forced)))
        self.ridge = np.full(self._width * len(data.Z), prior_sd**-2 / sample.subject_count)
        self.ridge[self.always] = 0

    def of(self, terms: Indices) -> Indices:
        return (self._width * terms[:, None] + np.arange(self._width)).ravel()

    def terms(self, variables: Indices) -> Indices:
        """The inverse of `of`, without the intercepts."""
        return np.unique(variables[variables < self.variables] // self._width)

    @property
    def markers(self) -> TermGroups:
        return TermGroups.of(self.data.sample.groups.repeat(self._width))

    def lines(self, variables: Indices) -> Floats:
        """What each variable adds to the linear predictors, which are joined end to end."""
        if self._width == 1:
            return self.data.Z[variables]
        lines = np.zeros((len(variables), self._width, self.data.Z.shape[1]))
        lines[np.arange(len(variables)), variables % self._width] = self.data.Z[variables // self._width]
        return lines.reshape(len(variables), len(self._rows.eta))

    def at(self, eta: Floats) -> float:
        """The loss. `residual` and `weigh` then refer to this point."""
        self.job.check()
        loss = np.empty(1)
        evaluate_each(self._rows, eta[None], loss, True)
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
        Z, lines = self.data.Z[wanted // self._width], wanted % self._width
        remaining, kept = (Z * self.data.weights) @ Z.T * (lines[:, None] == lines), []
        remaining[np.diag_indices(self.data.sample.family.cut_points)] = 1
        for k in range(len(wanted)):
            if remaining[k, k] > 1e-10:
                kept.append(wanted[k])
                remaining[k:, k:] -= np.outer(remaining[k, k:], remaining[k, k:] / remaining[k, k])
        return np.array(kept, np.intp)

    def maximise(
        self, variables: Indices, start: Floats | None = None, offset: Floats | float = 0.0
    ) -> Maximum:
        """Under separation the steps never shrink, which is how it is recognised."""
        Z, ridge = self.lines(variables), self.ridge[variables]
        found = newton_descent(
            lambda beta: self.at(beta @ Z + offset) + ridge @ beta**2 / 2,
            lambda beta: solve_positive(
                self.weigh(Z) @ Z.T + np.diag(ridge), Z @ self.residual + ridge * beta
            ),
            self.data.beta_of(None)[variables] if start is None else start,
        )
        return Maximum(variables, *found)

    def errors(self, variables: Indices, beta: Floats) -> tuple[Floats, Floats]:
        """Of `Model.effects`, and shaped like them, with their degrees of freedom. NaN for a term that is left out.

        They are a sandwich's, where subjects have several rows.
        """
        Z, sample, terms = self.lines(variables), self.data.sample, self.terms(variables)
        loss = self.at(beta @ Z)
        covariance = np.linalg.pinv(
            self.weigh(Z) @ Z.T + np.diag(self.ridge[variables]), 1e-14, hermitian=True
        )
        unit = (self.of(terms) == variables[:, None]).reshape(len(variables), len(terms), self._width)
        wanted = sample.family.effects(
            self.data.per_unit(terms, unit, np.zeros((len(unit), sample.family.intercepts)))[1]
        )
        wanted = wanted.reshape(len(variables), len(terms) * self._width).T
        bread = wanted @ covariance
        dispersion, freedom = 1.0, np.inf
        if sample.family.is_least_squares:
            freedom = max(sample.size - len(variables), 1)
            dispersion = 2 * loss * sample.size / freedom
        found = np.vecdot(bread, wanted) * dispersion / sample.size, np.full(len(bread), freedom)
        if sample.all_subjects is not None:
            found = self._sandwich(Z, beta, bread, found[0])
        variances, freedoms = np.full((2, sample.variables, self._width), np.nan)
        variances[terms], freedoms[terms] = np.reshape(found, (2, len(terms), self._width))
        shape = variances.shape[: 1 + (self._width > 1)]
        return np.sqrt(variances).reshape(shape), freedoms.reshape(shape)

    def _sandwich(self, Z: Floats, beta: Floats, bread: Floats, usual: Floats) -> tuple[Floats, Floats]:
        sample, rows = self.data.sample, len(self.data.rows)
        assert sample.all_subjects is not None
        subjects = np.unique(sample.all_subjects[self.data.rows], return_inverse=True)[1]
        y, count = sample.target.y[self.data.rows], int(subjects.max()) + 1

        def by_subject(lines: Floats) -> Floats:
            lines = lines.reshape(len(lines), self._width, lines.shape[1] // self._width)[..., :rows].sum(
                axis=1
            )
            return np.reshape([np.bincount(subjects, line) for line in lines], (len(lines), count))

        parts = bread @ by_subject(sample.family.row_scores(y, beta @ Z, Z, self.residual))
        # With few subjects for the terms a sandwich is too small, by about this factor.
        freedom = max(count - len(Z), 1)
        variances = np.vecdot(parts, parts) * count / freedom
        # It is far too small where a handful of them carry a term, by Kish's count of their information.
        information = (
            by_subject(
                (bread / np.abs(bread).max(axis=1, keepdims=True, initial=1e-300) @ Z) ** 2
                * self._rows.curvature
            )
            + 1e-100
        )
        carriers = np.maximum(information.sum(axis=1) ** 2 / np.vecdot(information, information), 2)
        are_few = carriers < _FEWEST_CARRIERS
        widened = np.maximum(variances * carriers / (carriers - 1), usual)
        return np.where(are_few, widened, variances), np.where(
            are_few, np.minimum(carriers - 1, freedom), freedom
        )

    def model(self, variables: Indices, standardised: Floats) -> Model:
        beta = np.zeros((1, len(self.ridge)))
        beta[0, variables] = standardised
        own = beta[:, : self.variables].reshape(1, -1, self._width)
        baseline, (coef,) = self.data.per_unit(slice(None), own, beta[:, self.variables :])
        return Model(self.data.sample.family, baseline, coef)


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
