"""Whole numbers that were handed out, told from those that were measured."""

import math

import numpy as np

from engine.runtime.arrays import Floats

_FEWEST_IN_A_RUN = 8
_REACH = 5
_CHANCE = 1e-5
# A range is twice its middle half where numbers are drawn evenly, and three times or more in a measurement.
_THIN_TAILS = 2.5


def is_counter(values: Floats) -> bool:
    """Measurements that lie this close together would often be equal. `values` are whole, without NaN."""
    ordered = np.sort(values)
    steps = np.diff(ordered)
    if len(values) >= _FEWEST_IN_A_RUN and (steps == 1).all():
        return True
    ties = np.count_nonzero(steps == 0)
    close = sum(np.count_nonzero(ordered[lag:] - ordered[:-lag] <= _REACH) for lag in range(1, _REACH + 1))
    expected = close / (2 * _REACH)
    if not expected or ties > expected / 10:
        return False
    return bool(ties * math.log(expected) - expected - math.lgamma(ties + 1) < math.log(_CHANCE))


def has_thin_tails(values: Floats) -> bool:
    lower, upper = np.quantile(values, [0.25, 0.75])
    return bool(np.ptp(values) > _THIN_TAILS * (upper - lower))


def looks_measured(values: Floats) -> bool:
    return has_thin_tails(values) and float(np.mean(np.diff(values) >= 0)) < 0.8 and not is_counter(values)
