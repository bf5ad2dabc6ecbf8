"""The steps between one fold's path and the next, so that several folds of a plain outcome are one kernel call.

A small fit takes less time than the interpreter needs to set it up, and threads then queue for the interpreter.
"""

from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.runtime.compiler import inlined, kernel
from engine.solver.inverse import discard
from engine.solver.likelihood import GAUSSIAN, LARGEST_LOG_ODDS
from engine.solver.objective import rough_loss
from engine.solver.passes import combine_lines
from engine.solver.products import NO_PRODUCTS, Products, condense
from engine.solver.sample import Sample
from engine.solver.scaling import scale_columns
from engine.solver.state import OUTCOME, ROWS_PER_REGISTER, WEIGHT, Problem, State, Trace


class Folds(NamedTuple):
    wanted: Indices
    labels: Indices
    products: Products
    """Of each fold, where the training sets are condensed."""
    rows: Indices
    weights: Floats
    columns: Floats
    outcome: Floats
    """One line, like one of the `columns`."""
    lambdas: Floats
    null_intercept: float
    chosen_rows: Indices
    centre: Floats
    scale: Floats
    """The training set's variables', and then its outcome's."""
    losses: Floats
    """Out: the wanted folds' mean deviance at each lambda. It stays NaN where single precision was not enough."""


def new_folds(
    sample: Sample,
    wanted: Indices,
    labels: Indices,
    products: Products,
    lambdas: Floats,
    null_intercept: float,
) -> Folds:
    centre, scale = np.zeros(sample.variables + 1), np.ones(sample.variables + 1)
    data = sample.rows, sample.weights, sample.columns, np.array(sample.target.y[None], float)
    room = np.empty_like(sample.rows), centre, scale
    losses = np.full((len(wanted), len(lambdas)), np.nan)
    return Folds(wanted, labels, products, *data, lambdas, null_intercept, *room, losses)


_NONE, _LINE, _TABLE = np.empty(0, np.intp), np.empty(0), np.empty((0, 0))
NO_FOLDS = Folds(
    _NONE, _NONE, NO_PRODUCTS, _NONE, _LINE, _TABLE, _TABLE, _LINE, 0.0, _NONE, _LINE, _LINE, _TABLE
)


@inlined
def _gather(problem: Problem, state: State, folds: Folds, fold: int) -> None:
    weights, response, count, total = problem.rows.weights, problem.rows.response, 0, 0.0
    for i in range(len(folds.rows)):
        if folds.labels[i] != fold:
            folds.chosen_rows[count], weights[count] = folds.rows[i], folds.weights[i]
            response[0, count] = folds.outcome[0, folds.rows[i]]
            count, total = count + 1, total + folds.weights[i]
    for i in range(len(weights)):
        weights[i] = weights[i] / total if i < count else 0.0
        response[0, i] = response[0, i] if i < count else 0.0
    training, scratch = folds.chosen_rows[:count], state.row_scratch[0]
    scale_columns(folds.columns, training, weights, scratch, problem.Z.single, folds.centre, folds.scale)
    if problem.rows.family == GAUSSIAN:
        scale_columns(
            folds.outcome, training, weights, scratch, response, folds.centre[-1:], folds.scale[-1:]
        )


@kernel
def start_fold(problem: Problem, state: State, trace: Trace, folds: Folds, fold: int) -> None:
    """Nothing is kept of the last fold, so that it does not matter which are solved together."""
    if len(folds.products.sizes):
        condense(folds.products, fold, problem.Z.single, problem.quadratic, folds.centre, folds.scale)
    else:
        _gather(problem, state, folds, fold)
    for index in range(len(folds.lambdas)):
        trace.lambdas[index] = max(folds.lambdas[index] / folds.scale[-1], 1e-100)
    discard(state)
    for i in range(len(state.reference_residual)):
        state.reference_residual[i] = 0.0
    for j in range(len(state.beta)):
        state.beta[j] = state.gradient[j] = state.reference_gradient[j] = state.bend[j] = 0.0
        state.is_candidate[j], trace.row_of[j] = False, -1
    state.beta[-1], trace.row_of[-1] = folds.null_intercept, 0
    for past in range(len(state.past_log_lambda)):
        state.past_log_lambda[past] = 0.0
    status = state.status[0]
    status.candidates = status.history = status.solved = status.shuffle = 0
    status.traced = 1


@inlined
def _score_rows(
    problem: Problem, state: State, trace: Trace, folds: Folds, fold: int, losses: Floats
) -> None:
    """The held-out rows take the training set's place."""
    traced, lines, count, size = state.status[0].traced, state.rough, 0, 0.0
    for i in range(len(folds.rows)):
        if folds.labels[i] == fold:
            folds.chosen_rows[count], lines[WEIGHT, count] = folds.rows[i], folds.weights[i]
            lines[OUTCOME, count] = (folds.outcome[0, folds.rows[i]] - folds.centre[-1]) / folds.scale[-1]
            count, size = count + 1, size + folds.weights[i]
    for j in trace.variables[1:traced]:
        column, line, centre, factor = (
            folds.columns[j],
            problem.Z.single[j],
            folds.centre[j],
            1 / folds.scale[j],
        )
        for i in range(count):
            line[i] = (column[np.uintp(folds.chosen_rows[i])] - centre) * factor
    padded = count + -count % ROWS_PER_REGISTER
    for i in range(count, padded):
        lines[WEIGHT, i] = 0
    for index in range(len(losses)):
        terms = np.uintp(0)
        for place in range(traced):
            state.listed[terms], state.scratch[terms] = trace.variables[place], trace.beta[place, index]
            terms += np.uintp(trace.beta[place, index] != 0)
        loss = rough_loss(problem, state, int(np.int64(terms)), padded, LARGEST_LOG_ODDS)
        losses[index] = 2 * loss * folds.scale[-1] ** 2 / size


@inlined
def _score_products(state: State, trace: Trace, folds: Folds, fold: int, losses: Floats) -> None:
    """The errors are a sum of the fold's standardised variables and outcome, about some mean."""
    centres, scales, amounts = folds.products.centres[fold], folds.products.scales[fold], state.scratch
    for index in range(len(losses)):
        mean, count = 0.0, 0
        for line in range(state.status[0].traced):
            j, beta = np.uintp(trace.variables[line]), trace.beta[line, index] if line else -1.0
            if beta:
                state.listed[count], amounts[count] = j, beta / folds.scale[j] * scales[j]
                mean, count = mean + beta / folds.scale[j] * (centres[j] - folds.centre[j]), count + 1
        combine_lines(folds.products.correlations[fold], state.listed[:count], amounts, state.pulls)
        variance = 0.0
        for k in range(count):
            variance += amounts[k] * state.pulls[state.listed[k]]
        losses[index] = (mean**2 + max(variance, 0.0)) * folds.scale[-1] ** 2


@kernel
def score_fold(problem: Problem, state: State, trace: Trace, folds: Folds, turn: int) -> None:
    losses = folds.losses[turn]
    if len(folds.products.sizes):
        _score_products(state, trace, folds, folds.wanted[turn], losses)
    else:
        _score_rows(problem, state, trace, folds, folds.wanted[turn], losses)
