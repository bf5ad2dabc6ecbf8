"""One active-set Newton step: admit violators, aim at the model's minimum, and drop what changes sign."""

from engine.runtime.arrays import Floats
from engine.runtime.compiler import inlined, kernel
from engine.solver.bends import enter, follow_groups, radial
from engine.solver.groups import is_grouped, magnitude, members
from engine.solver.inverse import borrows, foresee, multiply, remove
from engine.solver.state import Places, Problem, State

# With fewer rows, starting and ending the sums takes most of a pass.
_FORESEEN_ROWS = 128


@kernel
def _enter_each(
    problem: Problem, state: State, lam: float, entering: Places, values: Floats, side: float, is_exact: bool
) -> bool:
    """Returns False if there is no room for them all."""
    can_foresee = len(problem.Z.single) and problem.Z.width == 1 and not len(problem.first)
    can_foresee = can_foresee and not borrows(problem, state, is_exact)
    for k in range(len(entering)):
        first, end = members(problem, entering[k])
        if state.status[0].support + max(end - first, len(entering) - k) > len(state.support):
            return False
        if can_foresee and k % 4 == 0 and k + 1 < len(entering) and len(problem.rows.eta) >= _FORESEEN_ROWS:
            foresee(problem, state, entering[k : k + 4])
        enter(problem, state, lam, entering[k], values, side, is_exact)
        if problem.cancel_flag[0]:
            break
    return True


@inlined
def _build_inverse(problem: Problem, state: State, lam: float) -> bool:
    status = state.status[0]
    non_zero = groups = 0
    for j in state.candidates[: status.candidates]:
        if magnitude(problem, state.beta, j) != 0:
            state.listed[groups] = j
            non_zero, groups = non_zero + 1, groups + (j == members(problem, j)[0])
    if non_zero >= len(state.support) and len(state.support) < len(state.beta):
        return False
    status.inverse_is_kept = _enter_each(problem, state, lam, state.listed[:groups], state.beta, 1.0, True)
    return bool(status.inverse_is_kept)


@inlined
def _admit_violators(problem: Problem, state: State, lam: float, gradient: Floats, is_exact: bool) -> bool:
    """Extend the support by the worst violators. Returns False if there is no room for them."""
    status, listed, excesses = state.status[0], state.listed, state.pulls
    waiting = unbounded = 0
    for j in state.candidates[: status.candidates]:
        if not state.in_support[j] and j == members(problem, j)[0]:
            excess = magnitude(problem, gradient, j) - lam * problem.l1[j]
            if excess > status.tolerance / 2:
                listed[waiting], excesses[waiting] = j, excess
                waiting, unbounded = waiting + 1, unbounded + (problem.l1[j] == 0)
    # Of many correlated violators few will stay, so they come in a handful at a time.
    entering = min(waiting, unbounded + 4 + status.support // 4)
    if status.support + entering > len(state.support):
        return False
    for place in range(entering):
        worst = place
        for k in range(place + 1, waiting):
            worst = k if excesses[k] > excesses[worst] else worst
        listed[place], listed[worst], excesses[worst] = listed[worst], listed[place], excesses[place]
    return entering == 0 or _enter_each(problem, state, lam, listed[:entering], gradient, -1.0, is_exact)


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
    is_exact = problem.hessian_is_fixed or not status.inverse_is_kept
    if not status.inverse_is_kept and not _build_inverse(problem, state, lam):
        return False
    if len(problem.first):
        follow_groups(problem, state, lam, centre)
    if not _admit_violators(problem, state, lam, gradient, is_exact):
        return False
    slope, target = state.support_scratch[2], state.support_scratch[3]
    for a in range(status.support):
        j = state.support[a]
        slope[a] = gradient[j] + lam * (problem.ridge[j] * centre[j] + problem.l1[j] * state.signs[a])
    multiply(state.inverse, status.support, slope, target)
    for a in range(status.support):
        target[a] = centre[state.support[a]] - target[a]
    _walk_to(problem, state, lam, target)
    return True
