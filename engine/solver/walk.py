"""The walk down the lambdas: predict each solution from the last ones, correct it, and verify it."""

import math

import numpy as np

from engine.runtime.compiler import entry_kernel, inlined, kernel
from engine.solver.descent import descent_step
from engine.solver.fold_loop import Folds, score_fold, start_fold
from engine.solver.inverse import discard, learn_from_step
from engine.solver.newton import newton_step
from engine.solver.objective import evaluate, violation
from engine.solver.passes import copy, total
from engine.solver.screening import admit_near, admit_starting_variables, retire_distant
from engine.solver.state import HISTORY, OUTCOME, WEIGHT, Problem, State, Trace

_MOST_STEPS = 400
_MOST_NEWTON_STEPS = 300
_MOST_HALVINGS = 30
_FEWEST_LAMBDAS = 5
_SATURATED = 0.999


@kernel
def _predict(state: State, lam: float) -> None:
    """Extrapolate the coefficients and the gradient together, into the oldest place of the history.

    The pair stays consistent even where variables enter or leave, so a Newton step can start from it without
    a pass over the data.
    """
    status, at, known = state.status[0], math.log(lam), state.past_log_lambda
    ahead, last_step, step_before = known[0] - at, known[1] - known[0], known[2] - known[1]
    # Newton's divided differences, as far as they reach: beyond two more steps extrapolation does harm.
    slope = bend = 0.0
    if status.history > 1 and ahead < 2 * last_step:
        slope = ahead / last_step
        if status.history > 2 and ahead < 2 * step_before:
            bend = ahead * (ahead + last_step) / (last_step + step_before)
    recent, earlier = slope + (bend and bend / last_step), bend and bend / step_before
    newest, middle, oldest = 1 + recent, -recent - earlier, earlier
    beta, gradient = state.past_beta, state.past_gradient
    a, b, c = np.uintp((status.oldest + 1) % HISTORY), np.uintp((status.oldest + 2) % HISTORY), status.oldest
    for j in state.candidates[: status.candidates]:
        beta[c, j] = newest * beta[a, j] + middle * beta[b, j] + oldest * beta[c, j]
        gradient[c, j] = newest * gradient[a, j] + middle * gradient[b, j] + oldest * gradient[c, j]


@kernel
def _remember(state: State, lam: float) -> None:
    status, known = state.status[0], state.past_log_lambda
    known[0], known[1], known[2] = math.log(lam), known[0], known[1]
    beta, gradient = state.past_beta[status.oldest], state.past_gradient[status.oldest]
    for j in state.candidates[: status.candidates]:
        beta[j], gradient[j] = state.beta[j], state.gradient[j]
    status.history, status.oldest = min(status.history + 1, HISTORY), (status.oldest + HISTORY - 1) % HISTORY


@kernel
def _jump_to_prediction(problem: Problem, state: State) -> None:
    for j in state.candidates[: state.status[0].candidates]:
        predicted = state.past_beta[state.status[0].oldest, j]
        state.beta[j] = predicted if predicted * state.beta[j] > 0 or problem.l1[j] == 0 else 0.0


@inlined
def _evaluate_or_back_off(problem: Problem, state: State, lam: float) -> tuple[int, float]:
    """Halve the last step until the objective has not risen. Returns how many times that took, and the violation."""
    status = state.status[0]
    objective_before, distance = status.loss + lam * status.penalty, 0.0
    for halvings in range(_MOST_HALVINGS + 1):
        evaluate(problem, state)
        distance = violation(problem, state, lam)
        rise = status.loss + lam * status.penalty - objective_before
        if rise <= max(2 * problem.rounding, 1e-13) * (1 + abs(objective_before)) or problem.cancel_flag[0]:
            return halvings, distance
        discard(state)
        for j in state.candidates[: status.candidates]:
            halfway = (state.beta[j] + state.beta_before[j]) / 2
            state.beta[j] = halfway if halvings < _MOST_HALVINGS - 1 else state.beta_before[j]
    return _MOST_HALVINGS, distance


@inlined
def _solve(problem: Problem, state: State, lam: float, next_lambda: float) -> bool:
    status = state.status[0]
    distance = math.inf if status.history else violation(problem, state, lam)
    by_newton, halvings = True, 0
    for step in range(_MOST_STEPS):
        predicting = step == 0 and status.history > 0
        if distance <= status.tolerance:
            if not admit_near(problem, state, lam, next_lambda):
                return True
            distance = violation(problem, state, lam)
        if problem.cancel_flag[0] or halvings > _MOST_STEPS:
            break
        for j in state.candidates[: status.candidates]:
            state.beta_before[j], state.gradient_before[j] = state.beta[j], state.gradient[j]

        centre, gradient = state.beta_before, state.gradient_before
        if predicting:
            _predict(state, lam)
            centre, gradient = state.past_beta[status.oldest], state.past_gradient[status.oldest]
        by_newton = (
            by_newton and step < _MOST_NEWTON_STEPS and newton_step(problem, state, lam, centre, gradient)
        )
        if not by_newton:
            discard(state)
            if predicting:
                _jump_to_prediction(problem, state)
            else:
                descent_step(problem, state, lam, max(status.tolerance / 2, distance / 30))
        halved, distance = _evaluate_or_back_off(problem, state, lam)
        halvings += halved

        if status.inverse_is_kept and not predicting:
            if not problem.hessian_is_fixed:
                learn_from_step(problem, state, lam)
            # Rebuild once the steps spent beyond the usual would have paid for it.
            status.spare_steps += step > (3 if len(problem.first) else 1)
            if status.spare_steps > 3 + status.support / (10 if len(problem.first) else 4):
                discard(state)
    return False


@kernel
def _record(state: State, trace: Trace, index: int) -> float:
    """Store the solution. Returns its Euclidean norm."""
    status = state.status[0]
    for j in state.candidates[: status.candidates]:
        if (trace.row_of[j] < 0) & (state.beta[j] != 0):
            trace.row_of[j], trace.variables[status.traced] = status.traced, j
            for earlier in range(index):
                trace.beta[status.traced, earlier] = 0.0
            status.traced += 1
    squares = 0.0
    for row in range(status.traced):
        trace.beta[row, np.uintp(index)] = beta = state.beta[np.uintp(trace.variables[row])]
        squares += beta**2
    trace.loss[index] = status.loss
    return math.sqrt(squares)


@kernel
def _has_levelled_off(trace: Trace, index: int) -> bool:
    ending = trace.ending
    if index + 1 < _FEWEST_LAMBDAS or ending.null_loss == 0:
        return False
    explained = 1 - trace.loss[index] / ending.null_loss
    gain = (trace.loss[index - 1] - trace.loss[index]) / ending.null_loss
    return explained > _SATURATED or abs(gain) < ending.least_gain * (explained if ending.relative else 1.0)


@kernel
def _take_up_rows(problem: Problem, state: State) -> None:
    weights = problem.rows.weights
    copy(problem.rows.response[0], state.rough[OUTCOME])
    copy(weights, state.rough[WEIGHT])
    for i in range(len(weights)):
        state.per_weight[i] = 1 / weights[i] if weights[i] else 0.0


@inlined
def _walk(problem: Problem, state: State, trace: Trace, stop: int, may_give_up: bool) -> bool:
    status, lambdas = state.status[0], trace.lambdas
    if status.candidates == 0:
        _take_up_rows(problem, state)
        admit_starting_variables(problem, state)
        evaluate(problem, state)
    for index in range(status.solved, 0 if status.ended else stop):
        lam, curvature = lambdas[index], total(problem.rows.curvature)
        # Near separation the loss is flat, and a small gradient can hide a large error in the coefficients.
        status.tolerance = problem.tolerance * min(1.0, max(8 * curvature, 0.05))
        trace.converged[index] = _solve(problem, state, lam, lambdas[min(index + 1, len(lambdas) - 1)])
        size = _record(state, trace, index)
        too_coarse = 3 * problem.rounding * size * curvature > problem.tolerance / 4
        if problem.cancel_flag[0] or (may_give_up and (too_coarse or not trace.converged[index])):
            return False
        status.solved = index + 1
        _remember(state, lam)
        retire_distant(problem, state, lam)
        if _has_levelled_off(trace, index):
            status.ended = True
            break
    return True


@entry_kernel
def walk(problem: Problem, state: State, trace: Trace, stop: int, may_give_up: bool, folds: Folds) -> bool:
    """Solve the lambdas from `status.solved` up to `stop`; or, if `folds` are wanted, all of them in each.

    Returns False if cancelled, or with `may_give_up` at a lambda for which the precision of Z is not enough.
    One entry serves both uses, because a second would take as long again to compile.
    """
    for turn in range(max(len(folds.wanted), 1)):
        if len(folds.wanted):
            start_fold(problem, state, trace, folds, folds.wanted[turn])
        is_solved = _walk(problem, state, trace, stop, may_give_up)
        if not len(folds.wanted) or problem.cancel_flag[0]:
            return is_solved
        if is_solved:
            score_fold(problem, state, trace, folds, turn)
    return True
