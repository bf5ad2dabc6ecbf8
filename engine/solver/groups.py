"""The group penalty (Yuan and Lin 2006), under which a category's indicators enter and leave together.

A group's L1 term is its members' common weight times their Euclidean norm. Its `signs` are a vector: of length 1 along
its coefficients, or shorter while they are zero.
"""

import math

from engine.runtime.arrays import Floats
from engine.runtime.compiler import kernel
from engine.solver.inverse import remove
from engine.solver.passes import add_multiple, dot
from engine.solver.state import Problem, State

_MOST_SWEEPS = 100
_MOST_DAMPINGS = 50


@kernel
def is_grouped(problem: Problem, j: int) -> bool:
    return len(problem.first) > 0 and problem.last[j] > problem.first[j]


@kernel
def members(problem: Problem, j: int) -> tuple[int, int]:
    """The range of the variables that go with this one."""
    return (problem.first[j], problem.last[j] + 1) if len(problem.first) else (j, j + 1)


@kernel
def magnitude(problem: Problem, values: Floats, j: int) -> float:
    """Of a variable's value, or of its group's."""
    if not is_grouped(problem, j):
        return abs(values[j])
    squares = 0.0
    for member in range(problem.first[j], problem.last[j] + 1):
        squares += values[member] ** 2
    return math.sqrt(squares)


@kernel
def _solve_damped(state: State, size: int, weight: float, damping: float) -> float:
    """Solves (weight * inverse + damping) u = aim in one group. Returns u' (weight * inverse + damping)⁻¹ u."""
    factor, places = state.group_factor, state.group_places
    aim, u, spare = state.group_scratch[0], state.group_scratch[1], state.group_scratch[2]
    for a in range(size):
        for b in range(a + 1):
            entry = weight * state.inverse[places[a], places[b]] - dot(factor[a, :b], factor[b])
            factor[a, b] = entry / factor[b, b] if b < a else math.sqrt(max(entry + damping, 1e-300))
        u[a] = (aim[a] - dot(factor[a, :a], u)) / factor[a, a]
    for a in range(size - 1, -1, -1):
        u[a] /= factor[a, a]
        add_multiple(u[:a], -u[a], factor[a])
    for a in range(size):
        spare[a] = (u[a] - dot(factor[a, :a], spare)) / factor[a, a]
    return dot(spare[:size], spare)


@kernel
def _find_places(problem: Problem, state: State, first: int) -> int:
    size = 0
    for a in range(state.status[0].support):
        if problem.first[state.support[a]] == first:
            state.group_places[size] = a
            size += 1
    return size


@kernel
def _settle_group(state: State, size: int, weight: float, target: Floats) -> float:
    """The best signs within the unit ball, by Moré and Sorensen's iteration. Returns how far a gradient moved."""
    places, aim, u = state.group_places, state.group_scratch[0], state.group_scratch[1]
    damping = 0.0
    for a in range(size):
        aim[a] = target[places[a]]
        damping += aim[a] * state.signs[places[a]]
        for b in range(size):
            aim[a] += weight * state.inverse[places[a], places[b]] * state.signs[places[b]]
    # At the solution it is the group's norm.
    damping = max(damping, 0.0)
    for _ in range(_MOST_DAMPINGS):
        slope = _solve_damped(state, size, weight, damping)
        squares = dot(u[:size], u)
        if abs(squares - 1) < 1e-12 or (squares < 1 and damping == 0):
            break
        damping = max(damping + (math.sqrt(squares) - 1) * squares / slope, 0.0) if slope else 0.0
    moved = 0.0
    for a in range(size):
        change = weight * (u[a] - state.signs[places[a]])
        add_multiple(target[: state.status[0].support], -change, state.inverse[places[a]])
        state.signs[places[a]], moved = u[a], max(moved, abs(change))
    return moved


@kernel
def settle_groups(problem: Problem, state: State, lam: float, target: Floats) -> None:
    """Move `target`, the quadratic model's minimum under the present signs, to that under the best ones."""
    status = state.status[0]
    for _ in range(_MOST_SWEEPS):
        moved, count = 0.0, 0
        for j in state.support[: status.support]:
            if is_grouped(problem, j) and j == problem.first[j]:
                size, count = _find_places(problem, state, j), count + 1
                moved = max(moved, _settle_group(state, size, lam * problem.l1[j], target))
        if moved < status.tolerance / 100 or count < 2 or problem.cancel_flag[0]:
            break
    # What is left of the error must not turn a small group away from its signs, or keep one from zero.
    for j in state.support[: status.support]:
        if is_grouped(problem, j) and j == problem.first[j]:
            places, squares, length = state.group_places[: _find_places(problem, state, j)], 0.0, 0.0
            for a in places:
                squares, length = squares + state.signs[a] ** 2, length + state.signs[a] * target[a]
            for a in places:
                target[a] = max(length, 0.0) * state.signs[a] if squares > 1 - 1e-9 else 0.0


@kernel
def remove_idle_groups(problem: Problem, state: State, target: Floats) -> None:
    for a in range(state.status[0].support - 1, -1, -1):
        if is_grouped(problem, state.support[a]) and magnitude(problem, state.beta, state.support[a]) == 0:
            remove(state, a, target)
