"""The steps between one fold's path and the next, for when a whole cross-validation is one kernel call.

A small fit takes less time than the interpreter needs to set it up, and threads then queue for the interpreter.
Resampling makes thousands of such fits.
"""

from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.compiler import kernel
from engine.solver.inverse import discard
from engine.solver.passes import add_multiple, copy
from engine.solver.scaling import scale_columns
from engine.solver.state import Problem, State, Trace


class Folds(NamedTuple):
    total: int
    labels: Indices
    rows: Indices
    weights: Floats
    response: Floats
    columns: Floats
    null_intercept: float
    training_rows: Indices
    centre: Floats
    scale: Floats
    eta: Floats
    """Out: rows by lambdas, each row predicted without its fold."""
    converged: Mask


def new_folds(
    labels: Indices,
    rows: Indices,
    weights: Floats,
    response: Floats,
    columns: Floats,
    null_intercept: float,
    lambdas: int,
) -> Folds:
    centre, scale = np.empty((2, len(columns)))
    eta, converged = np.empty((len(rows), lambdas)), np.ones(lambdas, np.bool_)
    total = int(labels.max(initial=-1)) + 1
    return Folds(
        total,
        labels,
        rows,
        weights,
        response,
        columns,
        null_intercept,
        np.empty_like(rows),
        centre,
        scale,
        eta,
        converged,
    )


_NO_ROWS = np.empty(0, np.intp)
NO_FOLDS = new_folds(_NO_ROWS, _NO_ROWS, np.empty(0), np.empty(0), np.empty((0, 0)), 0.0, 0)


@kernel
def start_fold(problem: Problem, state: State, trace: Trace, folds: Folds, fold: int) -> None:
    weights, count, total = problem.rows.weights, 0, 0.0
    for i in range(len(folds.rows)):
        if folds.labels[i] != fold:
            folds.training_rows[count], weights[count] = folds.rows[i], folds.weights[i]
            problem.rows.response[0, count] = folds.response[i]
            count, total = count + 1, total + folds.weights[i]
    for i in range(len(weights)):
        weights[i] = weights[i] / total if i < count else 0.0
        state.reference_residual[i] = 0.0
    training = folds.training_rows[:count]
    scale_columns(
        folds.columns, training, weights, state.row_scratch[0], problem.Z.single, folds.centre, folds.scale
    )

    discard(state)
    for j in range(len(state.beta)):
        state.beta[j] = state.reference_gradient[j] = 0.0
        state.is_candidate[j], trace.row_of[j] = False, -1
    state.beta[-1], trace.row_of[-1] = folds.null_intercept, 0
    status = state.status[0]
    status.candidates, status.history, status.solved, status.traced = 0, 0, 0, 1


@kernel
def predict_fold(state: State, trace: Trace, folds: Folds, fold: int) -> None:
    for i in range(len(folds.rows)):
        if folds.labels[i] == fold:
            eta = folds.eta[i]
            copy(trace.beta[0], eta)
            for row in range(1, state.status[0].traced):
                j = trace.variables[row]
                add_multiple(
                    eta, (folds.columns[j, folds.rows[i]] - folds.centre[j]) / folds.scale[j], trace.beta[row]
                )
    for index in range(len(folds.converged)):
        folds.converged[index] &= trace.converged[index]
