"""exp and log as polynomials. Numba's own stay scalar; these vectorise, and are good to about 1e-13."""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from engine.runtime.arrays import Floats
from engine.runtime.compiler import inlined, kernel


def _nearest(function: Callable[[Floats], Floats], degree: int, low: float, high: float) -> Floats:
    """From the highest power down. It needs far fewer terms than Taylor's series."""
    return (
        Chebyshev.interpolate(function, degree, (low, high)).convert(kind=Polynomial).coef[::-1].astype(float)
    )


_HALVING = _nearest(lambda x: np.expm1(-math.log(2) * x) / x, 9, -0.5, 0.5)
_ATANH = _nearest(lambda square: 2 * np.arctanh(square**0.5) / square**0.5, 8, 0, 1 / 9)
# Added to this, a whole number lands in the last bits, with the bias of a double's exponent.
_TO_EXPONENT = 2.0**52 + 1023


@kernel
def _polynomial(coefficients: Floats, x: float) -> float:
    value = coefficients[0]
    for k in range(1, len(coefficients)):
        value = value * x + coefficients[k]
    return value


@kernel
def exp_of_minus(x: float, most: float) -> float:
    """exp(-x) for x from 0 up. Beyond `most`, which is at most 700, it falls no further."""
    halvings = (x if x < most else most) / math.log(2)
    whole = np.rint(halvings)
    power = np.int64(np.float64(_TO_EXPONENT - whole).view(np.int64) << 52).view(np.float64)
    return (1 + (halvings - whole) * _polynomial(_HALVING, halvings - whole)) * power


@kernel
def twice_atanh(x: float) -> float:
    """log((1 + x) / (1 - x)) for x up to 1/3."""
    return x * _polynomial(_ATANH, x * x)


@inlined
def smaller_odds(eta: float) -> float:
    return exp_of_minus(abs(eta), 40.0)


@inlined
def logistic(eta: float, odds: float, y: float) -> tuple[float, float, float, float]:
    """From log odds and their `smaller_odds`: a binary outcome's loss, in two parts, and its two derivatives.

    The loss is the first part plus `twice_atanh` of the second.
    """
    reciprocal = 1 / ((1 + odds) * (2 + odds))
    likelier = (2 + odds) * reciprocal
    error = (likelier if eta > 0 else odds * likelier) - y
    return (eta if eta > 0 else 0.0) - y * eta, odds * (1 + odds) * reciprocal, error, odds * likelier**2
