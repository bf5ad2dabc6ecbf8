"""The objective, its gradient and the distance from optimality, over the candidate variables."""

from engine.runtime.arrays import Floats
from engine.runtime.compiler import kernel
from engine.solver.groups import is_grouped, norm
from engine.solver.likelihood import evaluate_rows
from engine.solver.passes import combine, correlate, dot
from engine.solver.state import Problem, State


@kernel
def evaluate(problem: Problem, state: State) -> None:
    """Bring the loss (with the quadratic penalty) and its gradient up to date with `state.beta`."""
    status = state.status[0]
    candidates = state.candidates[: status.candidates]
    count = 0
    for j in candidates:
        state.listed[count], state.scratch[count] = j, state.beta[j]
        count += state.beta[j] != 0
    combine(problem.Z, state.listed[:count], state.scratch, problem.rows.eta)
    status.loss = evaluate_rows(problem.rows)
    correlate(problem.Z, candidates, problem.rows.residual, state.gradient)
    if len(problem.quadratic):
        for j in candidates:
            pull = dot(problem.quadratic[j], state.beta)
            state.gradient[j] += pull
            status.loss += pull * state.beta[j] / 2


@kernel
def penalty(problem: Problem, state: State, lam: float, beta: Floats) -> float:
    total = 0.0
    for j in state.candidates[: state.status[0].candidates]:
        if beta[j] != 0:
            total += problem.ridge[j] * beta[j] ** 2 / 2 + (
                0.0 if is_grouped(problem, j) else problem.l1[j] * abs(beta[j])
            )
        if is_grouped(problem, j) and j == problem.first[j]:
            total += problem.l1[j] * norm(beta, j, problem.last[j] + 1)
    return lam * total


@kernel
def violation(problem: Problem, state: State, lam: float) -> float:
    """The largest violation of the optimality (KKT) conditions; infinite if anything is not a number."""
    worst = length = pull = 0.0
    for j in state.candidates[: state.status[0].candidates]:
        beta, threshold = state.beta[j], lam * problem.l1[j]
        slope = state.gradient[j] + lam * problem.ridge[j] * beta
        excess = abs(slope) - threshold if beta == 0 else abs(slope + (threshold if beta > 0 else -threshold))
        if is_grouped(problem, j):
            # A group's members are neighbours among the candidates.
            if j == problem.first[j]:
                length = norm(state.beta, j, problem.last[j] + 1)
                pull = 0.0 if length else norm(state.gradient, j, problem.last[j] + 1)
            excess = abs(slope + threshold * beta / length) if length else pull - threshold
        if excess != excess:
            return float("inf")
        worst = max(worst, excess)
    return worst
