"""Coordinate descent on the data, for supports too large for an inverse Hessian, such as wide ridge fits."""

import math

import numpy as np

from engine.runtime.compiler import kernel
from engine.solver.groups import members
from engine.solver.passes import dot, load_own
from engine.solver.state import Places, Problem, State

_MOST_SWEEPS = 200


@kernel
def _shuffle(state: State, variables: Places) -> None:
    """A fixed order converges far more slowly on correlated markers. Every run shuffles alike."""
    status = state.status[0]
    for k in range(1, len(variables)):
        status.shuffle = status.shuffle * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        other = np.intp(((status.shuffle >> np.uint64(32)) * np.uint64(k + 1)) >> np.uint64(32))
        variables[k], variables[other] = variables[other], variables[k]


@kernel
def descent_step(problem: Problem, state: State, lam: float, accuracy: float) -> None:
    """Minimise the quadratic model at the point last evaluated, until no gradient moves by `accuracy`."""
    residual, curvature, diagonal, z = (
        problem.rows.residual,
        problem.rows.curvature,
        state.scratch,
        state.row_scratch[0],
    )
    # The candidates keep their order, in which a group's members are neighbours.
    groups, order, pulls = 0, state.listed, state.group_scratch
    for j in state.candidates[: state.status[0].candidates]:
        order[groups] = j
        groups += j == members(problem, j)[0]
        start, stop = load_own(problem.Z, j, z)
        total = 0.0
        for i in range(np.uintp(start), np.uintp(stop)):
            total += curvature[i] * z[i] * z[i]
        diagonal[j] = max(total + (problem.quadratic[j, j] if len(problem.quadratic) else 0.0), 1e-14)
    for _ in range(_MOST_SWEEPS):
        _shuffle(state, order[:groups])
        largest = 0.0
        for j in order[:groups]:
            if problem.cancel_flag[0]:
                return
            first, end = members(problem, j)
            # The trace bounds a group's curvature in every direction.
            bound = squares = 0.0
            for member in range(first, end):
                bound += diagonal[member] / (problem.Z.width if end - first > 1 else 1)
            for member in range(first, end):
                start, stop = load_own(problem.Z, member, z)
                slope = dot(z[start:stop], residual[start:])
                if len(problem.quadratic):
                    slope += dot(problem.quadratic[member], state.beta)
                pulls[member - first] = bound * state.beta[member] - slope
                squares += pulls[member - first] ** 2
            stiffness = bound + lam * problem.ridge[j]
            shrinkage = max(1 - lam * problem.l1[j] / math.sqrt(squares), 0.0) if squares else 0.0
            # Backwards, since the last member's row is at hand.
            for member in range(end - 1, first - 1, -1):
                new = shrinkage * pulls[member - first] / stiffness
                move = new - state.beta[member]
                if move != 0:
                    largest = max(largest, abs(move) * stiffness)
                    state.beta[member] = new
                    if member < end - 1:
                        start, stop = load_own(problem.Z, member, z)
                    for i in range(np.uintp(start), np.uintp(stop)):
                        residual[i] += move * curvature[i] * z[i]
        if largest < accuracy:
            return
