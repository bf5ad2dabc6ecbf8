"""The inverse Hessian on the support, kept across steps and lambdas by updates of rank one and two.

It only shapes the steps: optimality is always judged on the true gradient, so an inverse that has gone stale
costs time and never accuracy. Only its lower half is kept, in bands of four rows that each end in a whole square.
"""

import numpy as np

from engine.runtime.arrays import Floats
from engine.runtime.compiler import inlined, kernel
from engine.solver.likelihood import apply_hessian
from engine.solver.passes import add_multiple, combine, copy, correlate, correlate_four, dot, load
from engine.solver.state import HISTORY, Places, Problem, State

# While the model has few variables its curvature is still changing, and their lines cost little.
_FEW = 8


@kernel
def _pad(vector: Floats, size: int) -> None:
    for a in range(size, size + 3):
        vector[a] = 0.0


@kernel
def multiply(inverse: Floats, size: int, vector: Floats, out: Floats) -> None:
    """Three places past the end of both vectors are overwritten."""
    _pad(vector, size)
    for a in range(0, size, 4):
        r0, r1, r2, r3 = inverse[a], inverse[a + 1], inverse[a + 2], inverse[a + 3]
        v0, v1, v2, v3 = vector[a], vector[a + 1], vector[a + 2], vector[a + 3]
        s0 = s1 = s2 = s3 = 0.0
        out[a] = out[a + 1] = out[a + 2] = out[a + 3] = 0.0
        for b in range(a + 4):
            x0, x1, x2, x3, v = r0[b], r1[b], r2[b], r3[b], vector[b]
            s0, s1, s2, s3 = s0 + x0 * v, s1 + x1 * v, s2 + x2 * v, s3 + x3 * v
            out[b] += x0 * v0 + x1 * v1 + x2 * v2 + x3 * v3
        out[a], out[a + 1], out[a + 2], out[a + 3] = s0, s1, s2, s3


@kernel
def add_outer(inverse: Floats, size: int, multiple: float, left: Floats, right: Floats) -> None:
    """Add a multiple of the mean of left right' and right left'."""
    _pad(left, size)
    _pad(right, size)
    half = multiple / 2
    for a in range(0, size, 4):
        r0, r1, r2, r3 = inverse[a], inverse[a + 1], inverse[a + 2], inverse[a + 3]
        u0, u1, u2, u3 = half * left[a], half * left[a + 1], half * left[a + 2], half * left[a + 3]
        v0, v1, v2, v3 = half * right[a], half * right[a + 1], half * right[a + 2], half * right[a + 3]
        for b in range(a + 4):
            u, v = left[b], right[b]
            r0[b] += u0 * v + v0 * u
            r1[b] += u1 * v + v1 * u
            r2[b] += u2 * v + v2 * u
            r3[b] += u3 * v + v3 * u


@kernel
def entry(inverse: Floats, a: int, b: int) -> float:
    return inverse[max(a, b), min(a, b)]


@kernel
def add_line(inverse: Floats, size: int, position: int, multiple: float, out: Floats) -> None:
    add_multiple(out[:position], multiple, inverse[position])
    for a in range(np.uintp(position), np.uintp(size)):
        out[a] += multiple * inverse[a, np.uintp(position)]


@kernel
def curvature_along(problem: Problem, state: State, lam: float, direction: Floats, size: int) -> float:
    support, image, weighted = state.support[:size], state.row_scratch[0], state.row_scratch[1]
    combine(problem.Z, support, direction, image)
    apply_hessian(problem.rows, image, weighted)
    curvature = dot(image, weighted)
    for a in range(size):
        curvature += lam * problem.ridge[support[a]] * direction[a] ** 2
        if len(problem.first) and state.bend[support[a]]:
            j, along = support[a], 0.0
            for member in range(problem.first[j], problem.last[j] + 1):
                along += (
                    state.axis[member] * direction[state.place[member]] if state.in_support[member] else 0.0
                )
            curvature += state.bend[j] * (direction[a] - along * state.axis[j]) ** 2
        if len(problem.quadratic):
            for b in range(size):
                curvature += direction[a] * problem.quadratic[support[a], support[b]] * direction[b]
    return curvature


@inlined
def _weigh(problem: Problem, state: State, j: int) -> Floats:
    load(problem.Z, j, state.row_scratch[1])
    apply_hessian(problem.rows, state.row_scratch[1], state.row_scratch[0])
    return state.row_scratch[0]


@kernel
def borrows(problem: Problem, state: State, is_exact: bool) -> bool:
    return len(problem.like_hessian) > 0 and not is_exact and state.status[0].support >= _FEW


@kernel
def foresee(problem: Problem, state: State, coming: Places) -> None:
    """Find the Hessian's lines for up to four variables, which are the next to `extend` the support, in one pass."""
    status = state.status[0]
    for k in range(len(coming)):
        state.support[status.support + k] = coming[k]
        copy(_weigh(problem, state, coming[k]), state.weighed[k])
    correlate_four(
        problem.Z.single, state.support[: status.support + len(coming)], state.weighed, state.foreseen
    )
    status.foreseen, status.used = len(coming), 0


@kernel
def extend(problem: Problem, state: State, lam: float, j: int, sign: float, is_exact: bool) -> None:
    """Add variable j to the support. `is_exact` says that the inverse holds for this very point."""
    status = state.status[0]
    last = status.support
    state.support[last], state.signs[last], state.in_support[j] = j, sign, True
    state.place[j] = last
    support, border, direction = state.support[: last + 1], state.support_scratch[0], state.support_scratch[1]
    line = state.scratch
    if status.used < status.foreseen:
        line, status.used = state.foreseen[status.used], status.used + 1
    elif borrows(problem, state, is_exact):
        line = problem.like_hessian[j]
    else:
        correlate(problem.Z, support, _weigh(problem, state, j), line)
    for a in range(last + 1):
        border[a] = line[support[a]]
        if len(problem.quadratic):
            border[a] += problem.quadratic[j, support[a]]
    diagonal = border[last] + lam * problem.ridge[j] + state.bend[j]

    # Moving j while the others compensate; the curvature that way is the Schur complement.
    multiply(state.inverse, last, border, direction)
    curvature = diagonal - dot(direction[:last], border)
    direction[last] = -1.0
    if curvature < (1e4 * problem.rounding if is_exact else 0.5) * diagonal:
        curvature = curvature_along(problem, state, lam, direction, last + 1)
    # A dependent variable gets a long step, which ends when another variable reaches zero and leaves.
    curvature = max(curvature, max(10 * problem.rounding, 1e-10) * diagonal, 1e-14)

    band = last - last % 4
    for a in range(band, band + 4):
        for b in range(0 if a >= last else last, band + 4):
            state.inverse[a, np.uintp(b)] = 0.0
    add_outer(state.inverse, last + 1, 1 / curvature, direction, direction)
    status.support = last + 1


@inlined
def remove(state: State, position: int, target: Floats) -> None:
    """Hold one variable at zero from here on, and move `target` to the best point where it is."""
    status = state.status[0]
    size, j = status.support, state.support[position]
    column, pivot = state.support_scratch[0], state.inverse[position, position]
    for a in range(size):
        column[a] = 0.0
    add_line(state.inverse, size, position, 1.0, column)
    add_multiple(target[:size], -target[position] / pivot, column)
    # Past solutions move the same way, which leaves their other gradients valid for predicting.
    for past in range(HISTORY):
        shift = state.past_beta[past, j] / pivot
        # In a group, most of the shift is the bend's and no part of the loss's gradient.
        state.past_gradient[past, j] -= 0.0 if state.bend[j] else shift
        for a in range(size):
            state.past_beta[past, state.support[a]] -= shift * column[a]
    add_outer(state.inverse, size, -1 / pivot, column, column)

    last = size - 1
    for a in range(last):
        state.inverse[position, a] = state.inverse[a, position] = state.inverse[last, a]
    state.inverse[position, position] = state.inverse[last, last]
    state.support[position], state.signs[position] = state.support[last], state.signs[last]
    target[position], state.place[state.support[position]] = target[last], position
    state.beta[j], state.in_support[j], status.support = 0.0, False, last


@kernel
def discard(state: State) -> None:
    status = state.status[0]
    for j in state.support[: status.support]:
        state.in_support[j] = False
    status.support, status.inverse_is_kept, status.spare_steps = 0, False, 0.0


@kernel
def learn_from_step(problem: Problem, state: State, lam: float) -> None:
    """The BFGS update: make the inverse agree with how the gradient changed over the last step."""
    size = state.status[0].support
    for j in state.candidates[: state.status[0].candidates]:
        if state.beta_before[j] != 0 and not state.in_support[j]:
            return
    step, change, image = state.support_scratch[0], state.support_scratch[1], state.support_scratch[2]
    for a in range(size):
        j = state.support[a]
        step[a] = state.beta[j] - state.beta_before[j]
        change[a] = state.gradient[j] - state.gradient_before[j] + lam * problem.ridge[j] * step[a]
        if len(problem.first) and state.bend[j]:
            along = 0.0
            for member in range(problem.first[j], problem.last[j] + 1):
                along += state.axis[member] * (state.beta[member] - state.beta_before[member])
            change[a] += state.bend[j] * (step[a] - along * state.axis[j])
    multiply(state.inverse, size, change, image)
    curvature, predicted = dot(step[:size], change), dot(image[:size], change)
    # Where the change is mostly rounding, or wildly unlike the model, it teaches nothing.
    if dot(change[:size], change) < (10 * problem.rounding) ** 2 or not 0 < predicted < 1e3 * curvature:
        return
    for a in range(size):
        image[a] = ((1 + predicted / curvature) / 2 * step[a] - image[a]) / curvature
    add_outer(state.inverse, size, 2.0, step, image)
