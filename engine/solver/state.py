"""What the kernels read (Problem), work in (State) and write (Trace). Kernels allocate nothing themselves."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from engine.runtime.arrays import Floats, Indices, Mask

Reals = NDArray[Any]
"""Single or double precision."""

Places = NDArray[np.uint32]
"""Unsigned, so that the kernels need not test each for counting from the end."""

HISTORY, ROWS_PER_REGISTER = 3, 16
# The lines of `State.rough`.
OUTCOME, WEIGHT, ETA, RESIDUAL, CURVATURE, SPARE = range(6)

_STATUS = np.dtype(
    [
        ("candidates", np.intp),
        ("support", np.intp),
        ("inverse_is_kept", np.bool_),
        ("foreseen", np.intp),
        ("used", np.intp),
        ("spare_steps", np.float64),
        ("history", np.intp),
        ("oldest", np.uint32),
        ("loss", np.float64),
        ("penalty", np.float64),
        ("solved", np.intp),
        ("traced", np.intp),
        ("ended", np.bool_),
        ("shuffle", np.uint64),
        ("tolerance", np.float64),
        ("reference_square", np.float64),
    ],
    align=True,
)


class Matrix(NamedTuple):
    """One row per variable, the intercept included, in one of two precisions; the other is empty.

    Single precision halves the memory traffic along a path, and double serves the reported model. Choosing
    when the kernels run, and not by their types, halves the time that they take to compile.
    """

    single: NDArray[np.float32]
    double: Floats
    row: NDArray[np.float32]
    """Room for a row vector in single precision."""
    width: int
    """With several linear predictors, each row of Z is so many neighbouring variables, and row vectors are joined."""
    term_of: Places
    terms: Places
    amounts: Floats
    """Each variable's row of Z, and room for the variables of one linear predictor."""


class Rows(NamedTuple):
    """The outcome, and the loss's derivatives at the linear predictor that was last evaluated."""

    family: int
    intercepts: int
    response: Floats
    """One row per part of the outcome, as the family laid it out."""
    weights: Floats
    """Sum to 1. Rows that only pad Z to a whole number of vector registers have weight 0."""
    eta: Floats
    residual: Floats
    curvature: Floats
    """The second derivative by row, or a bound on it where rows are coupled."""
    scratch: Floats


class Problem(NamedTuple):
    """Minimise loss(Z b) + lambda * sum(l1 * |b| + ridge * b^2 / 2) + b' quadratic b / 2."""

    Z: Matrix
    rows: Rows
    l1: Floats
    ridge: Floats
    first: Places
    last: Places
    """The ends of each variable's group, whose norm then stands for |b|. Empty where there are no groups."""
    has_categories: bool
    quadratic: Floats
    """Empty where there is none."""
    hessian_is_fixed: bool
    like_hessian: Floats
    """One that is near enough to spare the passes for each entering variable's line, or empty."""
    tolerance: float
    rounding: float
    """The relative precision of Z."""
    cancel_flag: NDArray[np.uint8]


class State(NamedTuple):
    status: NDArray[Any]
    row_scratch: Floats
    rough: NDArray[np.float32]
    """A plain outcome's rows in single precision."""
    # Per variable. The gradient is that of the loss and the quadratic penalty.
    beta: Floats
    gradient: Floats
    beta_before: Floats
    gradient_before: Floats
    scratch: Floats
    pulls: Floats
    # Screening: the variables whose gradient is kept exact, and a reference whose sizes bound the others'.
    candidates: Places
    is_candidate: Mask
    listed: Places
    is_unsure: Mask
    reference_gradient: Floats
    reference_residual: Floats
    """Divided by the rows' weights, whose reciprocals are `per_weight`."""
    per_weight: Floats
    # Newton steps: the variables that may be non-zero, and the inverse Hessian on them.
    support: Places
    in_support: Mask
    place: Places
    signs: Floats
    inverse: Floats
    support_scratch: Floats
    # For the next variables to enter: their rows of Z times the Hessian in the rows, and their lines of the Hessian.
    weighed: NDArray[np.float32]
    foreseen: Floats
    # Per variable of a group: the bend of its norm that the inverse holds, and the direction that it is across.
    bend: Floats
    axis: Floats
    group_scratch: Floats
    # The last solutions, from which the next is predicted: lambdas from the newest, and the rest in a ring.
    past_log_lambda: Floats
    past_beta: Floats
    past_gradient: Floats


class Ending(NamedTuple):
    """When a path stops before its last lambda: on too small a gain in the share of deviance explained."""

    null_loss: float = 0.0
    """Zero for a path that runs to its end."""
    least_gain: float = 0.0
    relative: bool = False


class Trace(NamedTuple):
    """The solutions. `beta` has a row for each intercept, and then for each variable that was ever non-zero."""

    lambdas: Floats
    ending: Ending
    variables: Indices
    row_of: Indices
    beta: Floats
    loss: Floats
    converged: Mask


def aligned_empty(shape: tuple[int, int], dtype: DTypeLike) -> Reals:
    """An array that starts on a cache line; straddling loads would halve the kernels' speed."""
    raw = np.empty(shape[0] * shape[1] + 16, dtype)
    return np.ndarray(shape, dtype, raw, -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % 64)


def new_rows(family: int, response: Floats, weights: Floats, width: int = 1, intercepts: int = 1) -> Rows:
    eta, residual, curvature = aligned_empty((3, width * len(weights)), np.float64)
    scratch = np.empty((max(7, 2 * width + 4), len(weights) + 1))
    weights = weights if width == 1 else np.tile(weights, width)
    return Rows(family, intercepts, response, weights, eta, residual, curvature, scratch)


def new_matrix(Z: Reals, width: int = 1) -> Matrix:
    row, count = aligned_empty((1, width * Z.shape[1]), np.float32)[0], len(Z) if width > 1 else 0
    room = (
        width,
        np.arange(count, dtype=np.uint32).repeat(width),
        np.empty(count + 1, np.uint32),
        np.empty(count + 1),
    )
    if Z.dtype == np.float32:
        return Matrix(Z, np.empty((0, 0)), row, *room)
    return Matrix(np.empty((0, 0), np.float32), Z, row, *room)


def new_state(variables: int, rows: int, largest_support: int, largest_group: int) -> State:
    per_row = aligned_empty((4, rows), np.float64)
    singles = aligned_empty((10, rows), np.float32)
    per_row[0] = singles[:4] = 0
    per_variable = np.zeros((9 + 2 * HISTORY, variables))
    lists, flags = np.empty((3, variables), np.uint32), np.zeros((3, variables), np.bool_)
    room = largest_support + 3 + -(largest_support + 3) % 8
    return State(
        status=np.zeros(1, _STATUS),
        reference_residual=per_row[0],
        per_weight=per_row[1],
        row_scratch=per_row[2:],
        beta=per_variable[0],
        gradient=per_variable[1],
        beta_before=per_variable[2],
        gradient_before=per_variable[3],
        scratch=per_variable[4],
        reference_gradient=per_variable[5],
        bend=per_variable[6],
        axis=per_variable[7],
        pulls=per_variable[8],
        past_beta=per_variable[9 : 9 + HISTORY],
        past_gradient=per_variable[9 + HISTORY :],
        past_log_lambda=np.zeros(HISTORY),
        candidates=lists[0],
        is_candidate=flags[0],
        listed=lists[1],
        is_unsure=flags[1],
        support=np.empty(largest_support, np.uint32),
        in_support=flags[2],
        signs=np.empty(largest_support),
        inverse=aligned_empty((room, room), np.float64),
        support_scratch=aligned_empty((4, room), np.float64),
        weighed=singles[:4],
        rough=singles[4:],
        foreseen=np.empty((4, variables)),
        place=lists[2],
        group_scratch=np.empty(largest_group),
    )


def new_trace(lambdas: Floats, ending: Ending, variables: int, intercepts: int) -> Trace:
    trace = Trace(
        lambdas=lambdas,
        ending=ending,
        variables=np.empty(variables, np.intp),
        row_of=np.full(variables, -1, np.intp),
        beta=np.empty((variables, len(lambdas))),
        loss=np.empty(len(lambdas)),
        converged=np.zeros(len(lambdas), np.bool_),
    )
    trace.variables[:intercepts], trace.row_of[-intercepts:] = (
        range(variables - intercepts, variables),
        range(intercepts),
    )
    return trace
