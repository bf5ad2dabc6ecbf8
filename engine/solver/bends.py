"""Groups in a Newton step. Along its coefficients a group is like one variable, whose `signs` are that direction.

Across it the norm bends, by the penalty over the group's length. The inverse holds that bend as it last was.
"""

from engine.runtime.arrays import Floats
from engine.runtime.compiler import inlined, kernel
from engine.solver.groups import is_grouped, magnitude, members
from engine.solver.inverse import add_line, add_outer, curvature_along, entry, extend
from engine.solver.state import Problem, State

# The share by which the inverse may be wrong about a group before it is mended.
_STALE = 0.4
# At zero the bend is infinite. This serves for a step.
_STIFF, _STIFFEST = 30.0, 1e6


@inlined
def enter(
    problem: Problem, state: State, lam: float, j: int, values: Floats, side: float, is_exact: bool
) -> None:
    """Add a variable or its whole group to the support, with the signs of `values` times `side`."""
    (first, end), norm, length = (
        members(problem, j),
        magnitude(problem, values, j),
        magnitude(problem, state.beta, j),
    )
    bend = 0.0 if end - first == 1 else min(lam * problem.l1[j] / length, _STIFFEST) if length else _STIFF
    for member in range(first, end):
        state.bend[member], state.axis[member] = bend, 0.0
    # A group comes in bent every way, since the data alone may not determine it, and is then freed along its signs.
    for member in range(first, end):
        extend(problem, state, lam, member, side * values[member] / norm, is_exact)
    if bend:
        size = state.status[0].support
        image = state.support_scratch[0]
        for member in range(first, end):
            state.axis[member] = state.signs[state.place[member]]
        variance = _image_of(state, first, state.axis[first:end], image)
        left = max(curvature_along(problem, state, lam, image, size) / variance, 1e-7)
        add_outer(state.inverse, size, (1 / left - 1) / variance, image, image)


@kernel
def _image_of(state: State, first: int, direction: Floats, image: Floats) -> float:
    """The inverse times a direction within a group. Returns the direction's variance."""
    size, variance = state.status[0].support, 0.0
    for a in range(size):
        image[a] = 0.0
    for k in range(len(direction)):
        add_line(state.inverse, size, state.place[first + k], direction[k], image)
    for k in range(len(direction)):
        variance += direction[k] * image[state.place[first + k]]
    return max(variance, 1e-30)


@kernel
def _stiffen(state: State, first: int, end: int, bend: float, least: float) -> None:
    """Add to the Hessian across the group's axis. No step of it may soften the model by more than `least`."""
    size, axis, across = state.status[0].support, state.axis[first:end], state.group_scratch
    image, side = state.support_scratch[0], 1.0 if axis[0] >= 0 else -1.0
    for line in range(1, end - first):
        # A column of the reflection that takes the first coordinate to the axis.
        for k in range(end - first):
            across[k] = (k == line) - (axis[k] + side * (k == 0)) * axis[line] / (1 + abs(axis[0]))
        variance = _image_of(state, first, across[: end - first], image)
        add_outer(state.inverse, size, (1 / max(1 + bend * variance, least) - 1) / variance, image, image)


@kernel
def _mend(state: State, first: int, end: int, bend: float) -> None:
    """Bring the inverse to this bend, across the group's signs."""
    held, cosine, along, trace = state.bend[first], 0.0, 0.0, 0.0
    for j in range(first, end):
        a = state.place[j]
        cosine, trace = cosine + state.axis[j] * state.signs[a], trace + state.inverse[a, a]
        for k in range(first, end):
            along += state.axis[j] * entry(state.inverse, a, state.place[k]) * state.axis[k]
    least = 0.3 * bend / (bend + held)
    if held * (1 - cosine**2) * along > _STALE**2:
        _swap_axis(state, first, end)
        _stiffen(state, first, end, bend, least)
        _swap_axis(state, first, end)
        _stiffen(state, first, end, -held, least)
        for j in range(first, end):
            state.axis[j] = state.signs[state.place[j]]
    elif abs(bend - held) * (trace - along) > _STALE * (end - first - 1):
        _stiffen(state, first, end, bend - held, least)
    else:
        return
    for j in range(first, end):
        state.bend[j] = bend


@kernel
def _swap_axis(state: State, first: int, end: int) -> None:
    for j in range(first, end):
        state.axis[j], state.signs[state.place[j]] = state.signs[state.place[j]], state.axis[j]


@kernel
def radial(problem: Problem, state: State, first: int, values: Floats, by_place: bool) -> float:
    """How far a group's values reach along its signs."""
    total = 0.0
    for j in range(first, problem.last[first] + 1):
        total += state.signs[state.place[j]] * values[state.place[j] if by_place else j]
    return total


@kernel
def follow_groups(problem: Problem, state: State, lam: float, centre: Floats) -> None:
    """Turn each group's signs to where it points at `centre`, unless it is passing through zero there."""
    for first in state.support[: state.status[0].support]:
        if not is_grouped(problem, first) or first != problem.first[first]:
            continue
        norm, end = magnitude(problem, centre, first), problem.last[first] + 1
        if radial(problem, state, first, centre, False) > 0 and magnitude(problem, state.beta, first) > 0:
            for j in range(first, end):
                state.signs[state.place[j]] = centre[j] / norm
            _mend(state, first, end, min(lam * problem.l1[first] / norm, _STIFFEST))
