"""Each outcome family's loss, gradient and curvature in the rows. No other kernel knows the family."""

import math

import numpy as np

from engine.arrays import Floats
from engine.compiler import kernel
from engine.solver.state import Rows

GAUSSIAN, BINOMIAL = 0, 1

# numba's exp and log stay scalar, so both are written as series that vectorise. They are good to 1e-14.
_EXP_SERIES = np.array([1 / math.factorial(k) for k in range(13, -1, -1)])
_ATANH_SERIES = np.array([2 / (2 * k + 1) for k in range(12, -1, -1)])


@kernel
def _exp_of_minus(x: float) -> float:
    """exp(-x) for x >= 0, as exp(-x / 64) squared six times."""
    small, value = min(x, 40.0) / -64, 0.0
    for k in range(len(_EXP_SERIES)):
        value = value * small + _EXP_SERIES[k]
    for _ in range(6):
        value *= value
    return value


@kernel
def _twice_atanh(x: float) -> float:
    """log((1 + x) / (1 - x)) for x up to 1/3."""
    square, value = x * x, 0.0
    for k in range(len(_ATANH_SERIES)):
        value = value * square + _ATANH_SERIES[k]
    return value * x


@kernel
def _binomial(rows: Rows) -> float:
    y, weights = rows.response[0], rows.weights
    loss = 0.0
    for i in range(len(y)):
        eta = rows.eta[i]
        odds = _exp_of_minus(abs(eta))
        reciprocal = 1 / ((1 + odds) * (2 + odds))
        likelier = (2 + odds) * reciprocal
        probability = likelier if eta > 0 else odds * likelier
        rows.residual[i] = weights[i] * (probability - y[i])
        rows.curvature[i] = weights[i] * odds * likelier * likelier
        loss += weights[i] * (_twice_atanh(odds * (1 + odds) * reciprocal) + max(eta, 0.0) - y[i] * eta)
    return loss


@kernel
def _gaussian(rows: Rows) -> float:
    y, weights = rows.response[0], rows.weights
    loss = 0.0
    for i in range(len(y)):
        error = rows.eta[i] - y[i]
        rows.residual[i] = weights[i] * error
        rows.curvature[i] = weights[i]
        loss += weights[i] * error * error / 2
    return loss


@kernel
def evaluate_rows(rows: Rows) -> float:
    """The loss at `rows.eta`. Fills `residual` and `curvature`, its first and second derivatives by row."""
    if rows.family == BINOMIAL:
        return _binomial(rows)
    return _gaussian(rows)


@kernel
def apply_hessian(rows: Rows, vector: Floats, out: Floats) -> None:
    """Multiply by the loss's Hessian in the rows, at the point last evaluated."""
    for i in range(len(out)):
        out[i] = rows.curvature[i] * vector[i]
