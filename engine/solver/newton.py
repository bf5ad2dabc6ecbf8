"""One active-set Newton step: admit violators, aim at the model's minimum, and drop what changes sign."""

from engine.runtime.arrays import Floats
from engine.runtime.compiler import inlined
from engine.solver.bends import enter, follow_groups, radial
from engine.solver.groups import is_grouped, magnitude, members
from engine.solver.inverse import multiply, remove
from engine.solver.state import Problem, State


@inlined
def _build_inverse(problem: Problem, state: State, lam: float) -> bool:
    status = state.status[0]
    candidates = state.candidates[: status.candidates]
    non_zero = 0
    for j in candidates:
        non_zero += magnitude(problem, state.beta, j) != 0
    if non_zero >= len(state.support) and len(state.support) < len(state.beta):
        return False
    for j in candidates:
        if magnitude(problem, state.beta, j) != 0 and not (state.in_support[j] or problem.cancel_flag[0]):
            enter(problem, state, lam, j, state.beta, 1.0, not status.inverse_is_kept)
    status.inverse_is_kept = True
    return True


@inlined
def _admit_violators(problem: Problem, state: State, lam: float, gradient: Floats, is_exact: bool) -> bool:
    """Extend the support by the worst violators. Returns False if there is no room for them."""
    status = state.status[0]
    waiting = unbounded = 0
    for j in state.candidates[: status.candidates]:
        is_outside = not state.in_support[j] and j == members(problem, j)[0]
        if is_outside and magnitude(problem, gradient, j) > lam * problem.l1[j] + status.tolerance / 2:
            state.listed[waiting] = j
            waiting += 1
            unbounded += problem.l1[j] == 0
    # Of many correlated violators few will stay, so they come in a handful at a time.
    entering = min(waiting, unbounded + 4 + status.support // 4)
    if status.support + entering > len(state.support):
        return False
    for _ in range(entering):
        if problem.cancel_flag[0]:
            break
        worst, worst_excess = 0, 0.0
        for k in range(waiting):
            excess = magnitude(problem, gradient, state.listed[k]) - lam * problem.l1[state.listed[k]]
            if excess > worst_excess:
                worst, worst_excess = k, excess
        j = state.listed[worst]
        waiting -= 1
        state.listed[worst] = state.listed[waiting]
        first, end = members(problem, j)
        if status.support + end - first > len(state.support):
            return False
        enter(problem, state, lam, j, gradient, -1.0, is_exact)
    return True


@inlined
def _walk_to(problem: Problem, state: State, lam: float, target: Floats) -> None:
    status = state.status[0]
    while True:
        share, leaving = 1.0, -1
        for a in range(status.support):
            j = state.support[a]
            now, aim = state.beta[j] * state.signs[a], target[a] * state.signs[a]
            if is_grouped(problem, j):
                if j != problem.first[j]:
                    continue
                now, aim = (
                    max(radial(problem, state, j, state.beta, False), 0.0),
                    radial(problem, state, j, target, True),
                )
            if aim < 0 and problem.l1[j] > 0 and now / (now - aim) <= share:
                share, leaving = now / (now - aim), j
        for a in range(status.support):
            j = state.support[a]
            state.beta[j] += share * (target[a] - state.beta[j])
        if leaving < 0 or problem.cancel_flag[0]:
            return
        first, end = members(problem, leaving)
        for member in range(first, end):
            remove(state, state.place[member], target)


@inlined
def newton_step(problem: Problem, state: State, lam: float, centre: Floats, gradient: Floats) -> bool:
    """Move `state.beta` to the minimum of the quadratic model that has `gradient` at `centre`.

    Returns False, having moved nothing, if the support is too large to keep an inverse for.
    """
    status = state.status[0]
    is_exact = not status.inverse_is_kept
    if is_exact and not _build_inverse(problem, state, lam):
        return False
    if len(problem.first):
        follow_groups(problem, state, lam, centre)
    if not _admit_violators(problem, state, lam, gradient, is_exact):
        return False
    slope, target = state.support_scratch[2], state.support_scratch[3]
    for a in range(status.support):
        j = state.support[a]
        slope[a] = gradient[j] + lam * (problem.ridge[j] * centre[j] + problem.l1[j] * state.signs[a])
    multiply(state, slope, target)
    for a in range(status.support):
        target[a] = centre[state.support[a]] - target[a]
    _walk_to(problem, state, lam, target)
    return True
