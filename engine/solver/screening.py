"""Which variables are worth following at a lambda, and the proof that the others stay at zero."""

import math

import numpy as np

from engine.runtime.arrays import Mask
from engine.runtime.compiler import kernel
from engine.solver.groups import magnitude, norm
from engine.solver.passes import correlate
from engine.solver.state import HISTORY, Places, Problem, State


@kernel
def _admit(state: State, j: int) -> None:
    status = state.status[0]
    state.is_candidate[j] = True
    state.candidates[status.candidates] = j
    status.candidates += 1
    for past in range(HISTORY):
        state.past_beta[past, j], state.past_gradient[past, j] = 0.0, state.gradient[j]


@kernel
def admit_starting_variables(problem: Problem, state: State) -> None:
    """A quadratic penalty moves gradients in ways that the bound below does not see, so it admits all."""
    for j in range(len(state.beta)):
        if magnitude(problem, state.beta, j) != 0 or problem.l1[j] == 0 or len(problem.quadratic):
            _admit(state, j)


@kernel
def retire_distant(problem: Problem, state: State, lam: float) -> None:
    """Stop following variables that have fallen well back from entering."""
    if len(problem.quadratic):
        return
    kept = np.uintp(0)
    for j in state.candidates[: state.status[0].candidates]:
        stays = state.in_support[j] or magnitude(problem, state.beta, j) != 0
        stays = stays or magnitude(problem, state.gradient, j) >= 0.7 * lam * problem.l1[j]
        state.candidates[kept], state.is_candidate[j] = j, stays
        kept += np.uintp(stays)
    state.status[0].candidates = kept


@kernel
def _count(flags: Mask) -> int:
    count = np.uint32(0)
    for j in range(len(flags)):
        count = np.uint32(count + np.uint32(flags[j]))
    return int(count)


@kernel
def _list(is_wanted: Mask, places: Places) -> int:
    count = np.uintp(0)
    for j in range(len(is_wanted)):
        places[count] = j
        count += np.uintp(is_wanted[j])
    return int(np.int64(count))


@kernel
def admit_near(problem: Problem, state: State, lam: float, next_lambda: float) -> bool:
    """Admit what the strong rule (Tibshirani et al. 2012) keeps for the next lambda.

    Returns whether any of these violates optimality at this one. Most gradients are not computed: write the
    residual as a multiple of the reference residual plus a remainder; a standardised variable's gradient then
    lies within the remainder's norm of that multiple of its reference gradient.
    """
    variables, reference = len(state.beta), state.reference_residual
    if state.status[0].candidates == variables:
        return False
    residual, own, shared = problem.rows.residual, 0.0, 0.0
    for i in range(len(reference)):
        own += residual[i] * residual[i] * state.per_weight[i]
        shared += residual[i] * reference[i]
    multiple = shared / max(state.status[0].reference_square, 1e-300)
    remainder, multiple = math.sqrt(max(own - multiple * shared, 0.0) + 1e-14 * own), abs(multiple)
    first, last, l1, has_groups = problem.first, problem.last, problem.l1, len(problem.first) > 0
    sizes, is_listed, gradient = state.reference_gradient, state.is_unsure, state.gradient
    for j in range(variables):
        is_listed[j] = multiple * sizes[j] + remainder > lam * l1[j]
    # The bound holds for one term's several classes together, but not for a category's several terms.
    for j in range(variables if problem.has_categories else 0):
        is_listed[j] |= last[j] - first[j] >= problem.Z.width
    for j in state.candidates[: state.status[0].candidates]:
        is_listed[j] = False
    unsure, strong = _count(is_listed), max(2 * next_lambda - lam, 0.8 * lam)
    if unsure > variables // 5:
        for j in range(variables):
            state.listed[j] = j
        correlate(problem.Z, state.listed, problem.rows.residual, gradient)
        for i in range(len(reference)):
            reference[i] = residual[i] * state.per_weight[i]
        state.status[0].reference_square = own
        for j in range(variables):
            sizes[j] = abs(gradient[j])
        for j in range(variables if has_groups else 0):
            sizes[j] = norm(gradient, j, last[j] + 1) if j == first[j] else sizes[j - 1]
        for j in range(variables):
            is_listed[j] = sizes[j] > strong * l1[j]
        unsure = _list(is_listed, state.listed)
    elif unsure:
        correlate(problem.Z, state.listed[: _list(is_listed, state.listed)], problem.rows.residual, gradient)
    violated, pull = False, 0.0
    for j in state.listed[:unsure]:
        if not has_groups:
            pull = abs(gradient[j])
        elif j == first[j]:
            pull = norm(gradient, j, last[j] + 1)
        if pull > strong * l1[j] and not state.is_candidate[j]:
            _admit(state, j)
            violated |= pull > lam * l1[j] + state.status[0].tolerance
    return violated
