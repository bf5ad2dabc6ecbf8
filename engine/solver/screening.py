"""Which variables are worth following at a lambda, and the proof that the others stay at zero."""

import math

from engine.runtime.compiler import kernel
from engine.solver.groups import magnitude, norm
from engine.solver.passes import copy, correlate, dot
from engine.solver.state import HISTORY, Problem, State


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
    status = state.status[0]
    kept = 0
    for j in state.candidates[: status.candidates]:
        idle = (
            magnitude(problem, state.beta, j) == 0 and not state.in_support[j] and not len(problem.quadratic)
        )
        if idle and magnitude(problem, state.gradient, j) < 0.7 * lam * problem.l1[j]:
            state.is_candidate[j] = False
        else:
            state.candidates[kept] = j
            kept += 1
    status.candidates = kept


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
    multiple = dot(problem.rows.residual, reference) / max(dot(reference, reference), 1e-300)
    remainder = 0.0
    for i in range(len(reference)):
        weight = problem.rows.weights[i]
        remainder += (problem.rows.residual[i] - multiple * reference[i]) ** 2 / weight if weight else 0.0
    remainder, unsure = math.sqrt(remainder), 0
    first, last, l1, has_groups = problem.first, problem.last, problem.l1, len(problem.first) > 0
    for j in range(variables):
        state.listed[unsure] = j
        is_unsure = abs(multiple) * state.reference_gradient[j] + remainder > lam * l1[j]
        # The bound holds for one term's several classes together, but not for a category's several terms.
        is_category = has_groups and last[j] - first[j] >= problem.Z.width
        unsure += (is_unsure | is_category) & (not state.is_candidate[j])
    if unsure > variables // 5:
        unsure = variables
        for j in range(variables):
            state.listed[j] = j
    correlate(problem.Z, state.listed[:unsure], problem.rows.residual, state.gradient)
    if unsure == variables:
        copy(problem.rows.residual, reference)
    strong = max(2 * next_lambda - lam, 0.8 * lam)
    violated, pull, gradient = False, 0.0, state.gradient
    for j in state.listed[:unsure]:
        if not has_groups:
            pull = abs(gradient[j])
        elif j == first[j]:
            pull = norm(gradient, j, last[j] + 1)
        if unsure == variables:
            state.reference_gradient[j] = pull
        if pull > strong * l1[j] and not state.is_candidate[j]:
            _admit(state, j)
            violated |= pull > lam * problem.l1[j] + state.status[0].tolerance
    return violated
