"""exp and log as series. Numba's own stay scalar; these vectorise, and are good to about 1e-14."""

import math

import numpy as np

from engine.runtime.compiler import inlined, kernel

_EXP_SERIES = np.array([1 / math.factorial(k) for k in range(13, -1, -1)])
_ATANH_SERIES = np.array([2 / (2 * k + 1) for k in range(12, -1, -1)])


@kernel
def exp_of_minus(x: float) -> float:
    """exp(-x) for x from 0 to 40, as exp(-x / 64) squared six times. Beyond that it stays at exp(-40)."""
    small, value = min(x, 40.0) / -64, 0.0
    for k in range(len(_EXP_SERIES)):
        value = value * small + _EXP_SERIES[k]
    for _ in range(6):
        value *= value
    return value


@kernel
def twice_atanh(x: float) -> float:
    """log((1 + x) / (1 - x)) for x up to 1/3."""
    square, value = x * x, 0.0
    for k in range(len(_ATANH_SERIES)):
        value = value * square + _ATANH_SERIES[k]
    return value * x


@inlined
def logistic(eta: float, y: float) -> tuple[float, float, float]:
    """A binary outcome's loss at these log odds, with its first and second derivatives."""
    odds = exp_of_minus(abs(eta))
    reciprocal = 1 / ((1 + odds) * (2 + odds))
    likelier = (2 + odds) * reciprocal
    loss = twice_atanh(odds * (1 + odds) * reciprocal) + max(eta, 0.0) - y * eta
    return loss, (likelier if eta > 0 else odds * likelier) - y, odds * likelier * likelier
