"""The path solver, as the rest of the engine calls it.

For each lambda it minimises

    loss + lambda * sum(l1 * |b| + ridge * b^2 / 2) + b'Pb

over standardised coefficients b, where the loss is -loglik / n or RSS / 2n. A continuous outcome is
standardised too, which divides the ridge term by its standard deviation, as in glmnet (Friedman, Hastie and
Tibshirani 2010).
"""

from typing import Literal

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.fold_loop import NO_FOLDS, new_folds
from engine.solver.model import Model, Path
from engine.solver.penalty import Penalty
from engine.solver.products import Products
from engine.solver.row_space import RowSpace, is_wide_ridge
from engine.solver.sample import Sample
from engine.solver.standardise import Standardised, standardise
from engine.solver.state import Ending, Problem, new_matrix, new_state, new_trace
from engine.solver.walk import walk

# The promises are 1e-5 along a path and 1e-8 for a reported model; the rest is room for rounding.
PATH_TOLERANCE = 8e-6
PRECISE_TOLERANCE = 1e-9

End = Literal["plateau", "saturation", "never"]
"""A path may end once the fit has stopped improving, or only once it is all but perfect."""

LAMBDAS = 100
_LARGEST_INVERSE = 1500
# With many rows for each variable and a loose fit, the Hessian differs little between folds and along the path.
_FEWEST_TO_LEND, _ROWS_TO_LEND, _LEAST_LOSS_TO_LEND, _ROWS_PER_BLOCK = 50, 40, 0.55, 2048
_NO_QUADRATIC = np.empty((0, 0))
_NO_GROUPS = np.empty(0, np.uint32)
_NO_ENDING = Ending()


class PathSolver:
    """Solves decreasing lambdas, as many at a time as asked, as accurately as the data's precision allows."""

    def __init__(
        self,
        data: Standardised,
        penalty: Penalty,
        lambdas: Floats,
        job: Job,
        *,
        start: Model | None = None,
        ending: Ending = _NO_ENDING,
    ) -> None:
        self._is_rough = data.Z.dtype == np.float32
        self._tolerance = PATH_TOLERANCE if self._is_rough else PRECISE_TOLERANCE
        self._row_space = None
        if self._is_rough and start is None and is_wide_ridge(len(data.rows), penalty, data):
            self._row_space = RowSpace(data, penalty)
            data, penalty = self._row_space.data, self._row_space.penalty
            # Each variable's gradient is a blend of all the components'.
            self._tolerance /= 3
        self._lambdas, self._penalty, self._job = lambdas, penalty, job
        beta, intercepts = data.beta_of(start), data.sample.family.intercepts
        self._trace = new_trace(
            np.maximum(lambdas / data.response.scale, 1e-100), ending, len(beta), intercepts
        )
        self._prepare(data)
        self._state.status["traced"], self._state.beta[:] = intercepts, beta

    def _prepare(self, data: Standardised) -> None:
        width, penalty = data.sample.family.width, self._penalty
        (variables, rows), own = (width * count for count in data.Z.shape), slice(width * len(penalty.l1))
        l1, ridge = np.zeros((2, variables))
        l1[own], ridge[own] = penalty.l1.repeat(width), penalty.ridge.repeat(width)
        quadratic, largest_support = _NO_QUADRATIC, _LARGEST_INVERSE
        if penalty.quadratic is not None:
            quadratic = np.zeros((variables, variables))
            for line in range(width):
                quadratic[own, own][line::width, line::width] = 2 * penalty.quadratic
            quadratic += 0 if data.quadratic is None else data.quadratic
        elif data.quadratic is not None:
            quadratic = data.quadratic
        else:
            # With many more variables in the model than rows, passes over the data are the cheaper way.
            # They know only a bound on the curvature of coupled rows, and so pay later there.
            per_row = 15 if l1.any() and not data.sample.family.rows_stand_alone else 1.5
            largest_support = min(largest_support, int(per_row * rows) + 50)
        first, last, largest_group = _NO_GROUPS, _NO_GROUPS, 1
        if (penalty.groups or width > 1) and l1.any():
            sizes = width * (penalty.groups.sizes if penalty.groups else np.ones(len(penalty.l1), np.intp))
            ends, largest_group = np.zeros((2, variables), np.intp), int(sizes.max())
            ends[:, own] = (sizes.cumsum() - sizes).repeat(sizes), (sizes.cumsum() - 1).repeat(sizes)
            first, last = np.where(l1 > 0, ends, np.arange(variables)).astype(np.uint32)
        self._data = data
        self._problem = Problem(
            new_matrix(data.Z, width),
            data.new_rows(),
            l1,
            ridge,
            first,
            last,
            largest_group > width,
            quadratic,
            data.sample.family.is_least_squares and largest_group == 1 and not ridge.any(),
            _NO_QUADRATIC,
            self._tolerance,
            6e-8 if self._is_rough else 1.1e-16,
            self._job.cancel_flag,
        )
        self._state = new_state(variables, rows, min(variables, largest_support), largest_group)

    @property
    def solved(self) -> int:
        return int(self._state.status["solved"][0])

    @property
    def is_finished(self) -> bool:
        return self.solved == len(self._lambdas) or bool(self._state.status["ended"][0])

    def advance(self, stop: int | None = None) -> "PathSolver":
        """Solve up to the lambda with this index, or to the end."""
        stop = len(self._lambdas) if stop is None else min(stop, len(self._lambdas))
        while not walk(self._problem, self._state, self._trace, stop, self._is_rough, NO_FOLDS):
            self._job.check()
            self._go_on_in_double_precision()
        return self

    def held_out_losses(
        self, wanted: Indices, labels: Indices, products: Products, hessian: Floats
    ) -> Floats:
        """In place of `advance`: each wanted fold's deviance along the path without it, as in `Folds.losses`.

        The data must be `room_for` a training set, and the outcome a plain one.
        """
        data = self._data
        folds = new_folds(
            data.sample, wanted, labels, products, self._lambdas, float(data.response.null_intercept)
        )
        walk(
            self._problem._replace(like_hessian=hessian),
            self._state,
            self._trace,
            len(self._lambdas),
            True,
            folds,
        )
        self._job.check()
        return folds.losses

    def deviances(self) -> Floats:
        """The mean at each lambda solved, on the scale of the `Response`."""
        traced, losses = self._state.status["traced"][0], self._trace.loss[: self.solved]
        if self._penalty.quadratic is None:
            return 2 * losses
        variables, beta = self._trace.variables[:traced], self._trace.beta[:traced, : self.solved]
        return 2 * losses - (beta * (self._problem.quadratic[np.ix_(variables, variables)] @ beta)).sum(
            axis=0
        )

    def steady_hessian(self) -> Floats:
        """A plain outcome's at the last solution, where it will serve the folds' paths too; otherwise empty."""
        Z, curvature, losses = self._data.Z, self._problem.rows.curvature, self._trace.loss[: self.solved]
        is_tall = len(Z) >= _FEWEST_TO_LEND and Z.shape[1] >= _ROWS_TO_LEND * len(Z)
        if not is_tall or losses[-1] < _LEAST_LOSS_TO_LEND * losses[0]:
            return _NO_QUADRATIC
        roots, hessian = np.sqrt(curvature).astype(Z.dtype), np.zeros((len(Z), len(Z)))
        for start in range(0, len(roots), _ROWS_PER_BLOCK):
            self._job.check()
            block = Z[:, start : start + _ROWS_PER_BLOCK] * roots[start : start + _ROWS_PER_BLOCK]
            hessian += block @ block.T
        return hessian

    def _go_on_in_double_precision(self) -> None:
        rough, self._is_rough = self._state, False
        self._prepare(standardise(self._data.sample, precise=True))
        self._state.beta[:] = rough.beta
        for field in ("solved", "traced"):
            self._state.status[field] = rough.status[field]

    def path(self) -> Path:
        """The lambdas solved so far."""
        data, solved, traced = self._data, self.solved, self._state.status["traced"][0]
        family, beta = data.sample.family, self._trace.beta[:traced, :solved].T
        variables, lines = np.divmod(self._trace.variables[family.intercepts : traced], family.width)
        by_term = beta[:, family.intercepts :, None]
        if family.width > 1:
            variables, places = np.unique(variables, return_inverse=True)
            by_term = np.zeros((solved, len(variables), family.width))
            by_term[:, places, lines] = beta[:, family.intercepts :]
        intercept, values = data.per_unit(variables, by_term, beta[:, : family.intercepts])
        lambdas, converged = self._lambdas[:solved], self._trace.converged[:solved]
        path = Path(family, lambdas, intercept, variables, values, data.centre, data.scale, converged)
        return path if self._row_space is None else self._row_space.restored(path)

    def gradient_in(self, sample: Sample, centre: Floats, scale: Floats) -> Floats:
        """The loss's gradient at the last solution, in each standardised variable of a wider sample."""
        rows, family = self._data.rows, sample.family
        residuals = (
            self._problem.rows.residual.reshape(family.width, -1)[:, : len(rows)] * self._data.response.scale
        )
        by_row = np.array([np.bincount(rows, line, len(sample.target.y)) for line in residuals])
        slopes = [(sample.columns @ line - centre * line.sum()) / scale for line in by_row]
        return slopes[0] if family.width == 1 else np.transpose(slopes)


def automatic_lambdas(data: Standardised, penalty: Penalty, job: Job) -> Floats:
    """From the smallest lambda that selects nothing, down by a factor of 10,000, or 100 where n < p."""
    sample, weights = data.sample, penalty.entry_weights
    free = np.flatnonzero(weights == 0)
    unpenalised = Penalty(*np.zeros((2, len(free))))
    null = PathSolver(standardise(sample.only(free), precise=True), unpenalised, np.zeros(1), job).advance()
    gradient = null.gradient_in(sample, data.centre, data.scale)
    entries = penalty.magnitudes(gradient) / np.where(weights > 0, weights, np.inf)
    # The nudge keeps rounding from letting a variable in. Where none can enter, any lambdas will do.
    largest = (1 + 1e-7) * entries.max(initial=0.0) or 1.0
    smallest = 0.01 if sample.size < np.isfinite(weights).sum() else 1e-4
    return largest * smallest ** (np.arange(LAMBDAS) / (LAMBDAS - 1))


def automatic_ending(data: Standardised, end: End = "plateau") -> Ending:
    if end == "never":
        return _NO_ENDING
    least_gain = 1e-5 if end == "plateau" else 0.0
    return Ending(float(data.response.null_loss), least_gain, data.sample.family.gain_is_relative)


def lambdas_down_to(wanted: float, largest: float) -> Floats:
    """A few steps on the way to one lambda, which is quicker and safer than starting there."""
    steps = int(np.clip(np.log(largest / wanted) / np.log(1.6), 0, 30))
    return wanted * 1.6 ** np.arange(steps, -1, -1.0)
