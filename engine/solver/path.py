"""The path solver, as the rest of the engine calls it.

For each lambda it minimises

    loss + lambda * sum(l1 * |b| + ridge * b^2 / 2) + b'Pb

over standardised coefficients b, where the loss is -loglik / n or RSS / 2n. A continuous outcome is
standardised too, which divides the ridge term by its standard deviation, as in glmnet (Friedman, Hastie and
Tibshirani 2010).
"""

from typing import Literal

import numpy as np

from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.fold_loop import NO_FOLDS, new_folds
from engine.solver.model import Model, Path
from engine.solver.penalty import Penalty
from engine.solver.row_space import RowSpace, is_wide_ridge
from engine.solver.sample import Sample
from engine.solver.standardise import Standardised, standardise
from engine.solver.state import Ending, Problem, new_matrix, new_rows, new_state, new_trace
from engine.solver.walk import walk

# The promises are 1e-5 along a path and 1e-8 for a reported model; the rest is room for rounding.
PATH_TOLERANCE = 8e-6
PRECISE_TOLERANCE = 1e-9

End = Literal["plateau", "saturation", "never"]
"""A path may end once the fit has stopped improving, or only once it is all but perfect."""

LAMBDAS = 100
_LARGEST_INVERSE = 1500
_NO_QUADRATIC = np.empty((0, 0))
_NO_GROUPS = np.empty(0, np.intp)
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
        if self._is_rough and start is None and is_wide_ridge(data, penalty):
            self._row_space = RowSpace(data, penalty)
            data, penalty = self._row_space.data, self._row_space.penalty
            # Each variable's gradient is a blend of all the components'.
            self._tolerance /= 3
        self._lambdas, self._penalty, self._job = lambdas, penalty, job
        self._trace = new_trace(np.maximum(lambdas / data.response.scale, 1e-100), ending, len(data.Z))
        self._prepare(data)
        self._state.status["traced"] = 1
        if start is None:
            self._state.beta[-1] = data.response.null_intercept
        else:
            intercept = start.intercept + start.coef @ data.centre - data.response.shift
            self._state.beta[:] = np.append(start.coef * data.scale, intercept) / data.response.scale
            self._state.beta[-1] *= data.sample.family.has_intercept

    def _prepare(self, data: Standardised) -> None:
        variables, rows = data.Z.shape
        l1, ridge = np.zeros((2, variables))
        l1[:-1], ridge[:-1] = self._penalty.l1, self._penalty.ridge
        quadratic, largest_support = _NO_QUADRATIC, _LARGEST_INVERSE
        if self._penalty.quadratic is not None:
            quadratic = np.zeros((variables, variables))
            np.multiply(self._penalty.quadratic, 2, out=quadratic[:-1, :-1])
        else:
            # With many more variables in the model than rows, passes over the data are the cheaper way.
            largest_support = min(largest_support, 3 * rows // 2 + 50)
        first = last = _NO_GROUPS
        if groups := self._penalty.groups:
            ends = groups.first, groups.first + groups.spread(groups.sizes - 1)
            first, last = (np.where(l1 > 0, np.append(end, 0), np.arange(variables)) for end in ends)
            # Groups can outnumber the rows, and their signs settle ever more slowly on the way there.
            if np.count_nonzero(last > first) > rows / 2:
                largest_support = min(largest_support, rows // 2)
        self._data = data
        self._problem = Problem(
            new_matrix(data.Z),
            new_rows(data.sample.family.code, data.response.parts, data.weights),
            l1,
            ridge,
            first,
            last,
            quadratic,
            self._tolerance,
            6e-8 if self._is_rough else 1.1e-16,
            self._job.cancel_flag,
        )
        self._state = new_state(data.Z, min(variables, largest_support), groups.sizes.max() if groups else 1)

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

    def predict_held_out(self, labels: Indices) -> tuple[Floats, Mask] | None:
        """In place of `advance`: each row's linear predictors from the path without its fold, by lambda.

        Also whether each lambda converged; or None if single precision is not enough. The data are overwritten.
        They must have kept their rows, and the outcome must be one whose rows stand alone.
        """
        data, count = self._data, len(self._lambdas)
        sample, response = data.sample, data.response
        y = response.parts[0, : len(labels)].copy()
        folds = new_folds(
            labels, sample.rows, sample.weights, y, sample.columns, response.null_intercept, count
        )
        if walk(self._problem, self._state, self._trace, count, True, folds):
            return folds.eta.T * response.scale + response.shift, folds.converged
        self._job.check()
        return None

    def _go_on_in_double_precision(self) -> None:
        rough, self._is_rough = self._state, False
        self._prepare(standardise(self._data.sample, precise=True))
        self._state.beta[:] = rough.beta
        for field in ("solved", "traced"):
            self._state.status[field] = rough.status[field]

    def path(self) -> Path:
        """The lambdas solved so far."""
        data, solved, traced = self._data, self.solved, self._state.status["traced"][0]
        family, variables = data.sample.family, self._trace.variables[1:traced]
        beta = self._trace.beta[:traced, :solved] * data.response.scale
        values = beta[1:].T / data.scale[variables]
        intercept = beta[0] + data.response.shift - values @ data.centre[variables]
        if not family.has_intercept:
            intercept[:] = 0
        lambdas, converged = self._lambdas[:solved], self._trace.converged[:solved]
        path = Path(family, lambdas, intercept, variables, values, data.centre, data.scale, converged)
        return path if self._row_space is None else self._row_space.restored(path)

    def gradient_in(self, sample: Sample, centre: Floats, scale: Floats) -> Floats:
        """The loss's gradient at the last solution, in each standardised variable of a wider sample."""
        rows = self._data.rows
        residual = self._problem.rows.residual[: len(rows)] * self._data.response.scale
        by_row = np.bincount(rows, residual, len(sample.target.y))
        return (sample.columns @ by_row - centre * residual.sum()) / scale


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
