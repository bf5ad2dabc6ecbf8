"""Drawing an outcome from true effects."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit

from engine.runtime.arrays import Floats

DrawOutcome = Callable[[Floats, np.random.Generator], Floats]
"""From each subject's sum of effects."""

_NODES, _WEIGHTS = hermegauss(200)


def intercept_for(event_rate: float, spread: float) -> float:
    """Gives this event rate where the sum of effects is normal, with mean 0 and this standard deviation."""
    low, high = -20 - 10 * spread, 20 + 10 * spread
    while high - low > 1e-9:
        middle = (low + high) / 2
        if np.average(expit(middle + spread * _NODES), weights=_WEIGHTS) < event_rate:
            low = middle
        else:
            high = middle
    return (low + high) / 2


def logistic(intercept: float) -> DrawOutcome:
    return lambda effects, random: (random.random(len(effects)) < expit(intercept + effects)).astype(float)


def linear(residual_sd: float) -> DrawOutcome:
    return lambda effects, random: effects + residual_sd * random.standard_normal(len(effects))
