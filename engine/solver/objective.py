"""The objective, its gradient and the distance from optimality, over the candidate variables."""

import math

import numpy as np

from engine.runtime.compiler import kernel
from engine.solver.groups import is_grouped, norm
from engine.solver.likelihood import BINOMIAL, binomial, evaluate_rows
from engine.solver.passes import add_multiple, combine, combine_lines, copy, correlate, correlate_lines, dot
from engine.solver.state import CURVATURE, ETA, OUTCOME, RESIDUAL, SPARE, WEIGHT, Problem, State


@kernel
def rough_loss(problem: Problem, state: State, terms: int, rows: int, limit: float) -> float:
    """A plain outcome's, in single precision, from the first `listed` terms. Log odds are kept within `limit`."""
    lines, eta = state.rough, state.rough[ETA, :rows]
    combine_lines(problem.Z.single, state.listed[:terms], state.scratch, eta)
    if problem.rows.family == BINOMIAL:
        for i in range(rows if limit < math.inf else 0):
            eta[i] = min(max(eta[i], np.float32(-limit)), np.float32(limit))
        return binomial(eta, lines[OUTCOME], lines[WEIGHT], lines[RESIDUAL], lines[CURVATURE], lines[SPARE])
    loss = 0.0
    for i in range(rows):
        loss += lines[WEIGHT, i] * np.float64(eta[i] - lines[OUTCOME, i]) ** 2 / 2
    return loss


@kernel
def evaluate(problem: Problem, state: State) -> None:
    """Bring the loss (with the quadratic penalty) and its gradient up to date with `state.beta`."""
    status = state.status[0]
    candidates = state.candidates[: status.candidates]
    count = 0
    for j in candidates:
        state.listed[count], state.scratch[count] = j, state.beta[j]
        count += state.beta[j] != 0
    if problem.rows.family == BINOMIAL and len(problem.Z.single):
        status.loss = rough_loss(problem, state, count, len(problem.rows.eta), math.inf)
        correlate_lines(problem.Z.single, candidates, state.rough[RESIDUAL], state.gradient)
        copy(state.rough[RESIDUAL], problem.rows.residual)
        copy(state.rough[CURVATURE], problem.rows.curvature)
    else:
        combine(problem.Z, state.listed[:count], state.scratch, problem.rows.eta)
        status.loss = evaluate_rows(problem.rows, True)
        correlate(problem.Z, candidates, problem.rows.residual, state.gradient)
    if len(problem.quadratic):
        combine_lines(problem.quadratic, state.listed[:count], state.scratch, state.pulls)
        add_multiple(state.gradient, 1.0, state.pulls)
        status.loss += dot(state.pulls, state.beta) / 2


@kernel
def violation(problem: Problem, state: State, lam: float) -> float:
    """The largest violation of the optimality (KKT) conditions; infinite if anything is not a number.

    The same pass brings `status.penalty`, which lambda multiplies, up to date.
    """
    worst = penalty = slopes = length = pull = 0.0
    for j in state.candidates[: state.status[0].candidates]:
        beta, l1, shrunk = state.beta[j], problem.l1[j], problem.ridge[j] * state.beta[j]
        slope, threshold, size = state.gradient[j] + lam * shrunk, lam * l1, abs(beta)
        if is_grouped(problem, j):
            # A group's members are neighbours among the candidates.
            size = 0.0
            if j == problem.first[j]:
                size = length = norm(state.beta, j, problem.last[j] + 1)
                pull = 0.0 if length else norm(state.gradient, j, problem.last[j] + 1)
            excess = abs(slope + threshold * beta / length) if length else pull - threshold
        else:
            at_zero, elsewhere = abs(slope) - threshold, abs(slope + math.copysign(threshold, beta))
            excess = elsewhere if size else at_zero
        penalty += shrunk * beta / 2 + (l1 if size else 0.0) * size
        worst, slopes = excess if excess > worst else worst, slopes + slope
    state.status[0].penalty = penalty
    return worst if slopes == slopes else math.inf
