"""The inverse Hessian on the support, kept across steps and lambdas by updates of rank one and two.

It only shapes the steps: optimality is always judged on the true gradient, so an inverse that has gone stale
costs time and never accuracy.
"""

from engine.runtime.arrays import Floats
from engine.runtime.compiler import inlined, kernel
from engine.solver.likelihood import apply_hessian
from engine.solver.passes import add_multiple, combine, correlate, dot, load
from engine.solver.state import HISTORY, Problem, State


@kernel
def multiply(state: State, vector: Floats, out: Floats) -> None:
    size = state.status[0].support
    for a in range(size):
        out[a] = dot(state.inverse[a, :size], vector)


@kernel
def add_outer(state: State, size: int, multiple: float, vector: Floats) -> None:
    for a in range(size):
        add_multiple(state.inverse[a, :size], multiple * vector[a], vector)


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


@kernel
def extend(problem: Problem, state: State, lam: float, j: int, sign: float, is_exact: bool) -> None:
    """Add variable j to the support. `is_exact` says that the inverse was built at this very point."""
    status = state.status[0]
    last = status.support
    state.support[last], state.signs[last], state.in_support[j] = j, sign, True
    state.place[j] = last
    support, border, direction = state.support[: last + 1], state.support_scratch[0], state.support_scratch[1]
    load(problem.Z, j, state.row_scratch[1])
    apply_hessian(problem.rows, state.row_scratch[1], state.row_scratch[0])
    correlate(problem.Z, support, state.row_scratch[0], state.scratch)
    for a in range(last + 1):
        border[a] = state.scratch[support[a]]
        if len(problem.quadratic):
            border[a] += problem.quadratic[j, support[a]]
    diagonal = border[last] + lam * problem.ridge[j] + state.bend[j]

    # Moving j while the others compensate; the curvature that way is the Schur complement.
    multiply(state, border, direction)
    curvature = diagonal - dot(direction[:last], border)
    direction[last] = -1.0
    if curvature < (1e4 * problem.rounding if is_exact else 0.5) * diagonal:
        curvature = curvature_along(problem, state, lam, direction, last + 1)
    # A dependent variable gets a long step, which ends when another variable reaches zero and leaves.
    curvature = max(curvature, max(10 * problem.rounding, 1e-10) * diagonal, 1e-14)

    for a in range(last + 1):
        state.inverse[a, last] = state.inverse[last, a] = 0.0
    add_outer(state, last + 1, 1 / curvature, direction)
    status.support = last + 1


@inlined
def remove(state: State, position: int, target: Floats) -> None:
    """Hold one variable at zero from here on, and move `target` to the best point where it is."""
    status = state.status[0]
    size, j = status.support, state.support[position]
    column, pivot = state.support_scratch[0], state.inverse[position, position]
    for a in range(size):
        column[a] = state.inverse[position, a]
    add_multiple(target[:size], -target[position] / pivot, column)
    # Past solutions move the same way, which leaves their other gradients valid for predicting.
    for past in range(HISTORY):
        shift = state.past_beta[past, j] / pivot
        # In a group, most of the shift is the bend's and no part of the loss's gradient.
        state.past_gradient[past, j] -= 0.0 if state.bend[j] else shift
        for a in range(size):
            state.past_beta[past, state.support[a]] -= shift * column[a]
    add_outer(state, size, -1 / pivot, column)

    last = size - 1
    for a in range(size):
        state.inverse[position, a] = state.inverse[last, a]
    for a in range(size):
        state.inverse[a, position] = state.inverse[a, last]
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
    multiply(state, change, image)
    curvature, predicted = dot(step[:size], change), dot(image[:size], change)
    # Where the change is mostly rounding, or wildly unlike the model, it teaches nothing.
    if dot(change[:size], change) < (10 * problem.rounding) ** 2 or not 0 < predicted < 1e3 * curvature:
        return
    for a in range(size):
        image[a] = ((1 + predicted / curvature) / 2 * step[a] - image[a]) / curvature
    for a in range(size):
        row, along_step, along_image = state.inverse[a], image[a], step[a]
        for b in range(size):
            row[b] += along_step * step[b] + along_image * image[b]
