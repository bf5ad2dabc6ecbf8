"""exp and log as polynomials. Numba's own stay scalar; these vectorise, and are good to about 1e-13.

Given single precision they keep to it, which doubles the values in a register.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from engine.runtime.arrays import Floats
from engine.runtime.compiler import inlined, kernel


def _nearest(function: Callable[[Floats], Floats], degree: int, low: float, high: float, real: type) -> tuple:
    """From the highest power down. It needs far fewer terms than Taylor's series."""
    return tuple(
        map(real, Chebyshev.interpolate(function, degree, (low, high)).convert(kind=Polynomial).coef[::-1])
    )


def _halving(x: Floats) -> Floats:
    return np.expm1(-math.log(2) * x) / x


def _atanh(square: Floats) -> Floats:
    return 2 * np.arctanh(square**0.5) / square**0.5


_HALVING, _ROUGH_HALVING = (
    _nearest(_halving, 9, -0.5, 0.5, float),
    _nearest(_halving, 5, -0.5, 0.5, np.float32),
)
_ATANH, _ROUGH_ATANH = _nearest(_atanh, 8, 0, 1 / 9, float), _nearest(_atanh, 4, 0, 1 / 9, np.float32)


@kernel
def _polynomial(coefficients: tuple, x: Any) -> Any:
    value = coefficients[0]
    for k in range(1, len(coefficients)):
        value = value * x + coefficients[k]
    return value


@kernel
def exp_of_minus(x: Any, most: float) -> Any:
    """exp(-x) for x from 0 up. Beyond `most`, which is at most 700, or 80 in single precision, it falls no further."""
    real = type(x)
    halvings = (x if x < real(most) else real(most)) * real(1 / math.log(2))
    whole = np.rint(halvings)
    rest = halvings - whole
    # Taken from a large power of two, a whole number lands in the last bits, with the bias of an exponent.
    if isinstance(x, np.float32):
        power = np.int32(np.float32(real(2**23 + 127) - whole).view(np.int32) << 23).view(np.float32)
        return (real(1) + rest * _polynomial(_ROUGH_HALVING, rest)) * power
    wide = np.int64(np.float64(2.0**52 + 1023 - whole).view(np.int64) << 52).view(np.float64)
    return (1 + rest * _polynomial(_HALVING, rest)) * wide


@kernel
def twice_atanh(x: Any) -> Any:
    """log((1 + x) / (1 - x)) for x up to 1/3."""
    if isinstance(x, np.float32):
        return x * _polynomial(_ROUGH_ATANH, x * x)
    return x * _polynomial(_ATANH, x * x)


@kernel
def logarithm(x: float) -> float:
    """Of a positive number in double precision, not so small as to have lost digits."""
    # The exponent of x over the root of a half, with its bias. What is left of x is then near 1.
    exponent = (np.float64(x * math.sqrt(2)).view(np.uint64)) >> np.uint64(52)
    near_one = x * np.uint64((np.uint64(2046) - exponent) << np.uint64(52)).view(np.float64)
    doublings = np.float64(np.int32(np.int32(exponent) - np.int32(1023)))
    return doublings * math.log(2) + twice_atanh((near_one - 1) / (near_one + 1))


@inlined
def smaller_odds(eta: Any) -> Any:
    return exp_of_minus(abs(eta), 40.0)


@kernel
def logistic(eta: Any, odds: Any, y: Any) -> tuple[Any, Any, Any, Any]:
    """From log odds and their `smaller_odds`: a binary outcome's loss, in two parts, and its two derivatives.

    The loss is the first part plus `twice_atanh` of the second.
    """
    zero, one, two = type(eta)(0), type(eta)(1), type(eta)(2)
    reciprocal = one / ((one + odds) * (two + odds))
    likelier = (two + odds) * reciprocal
    error, straight = (
        (likelier if eta > zero else odds * likelier) - y,
        (eta if eta > zero else zero) - y * eta,
    )
    return straight, odds * (one + odds) * reciprocal, error, odds * likelier * likelier
