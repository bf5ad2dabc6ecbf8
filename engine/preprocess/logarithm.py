"""Step 3: log2 of the markers that it makes less skewed."""

from dataclasses import dataclass

import numpy as np

from engine.preprocess.plan import Override, overridden
from engine.preprocess.summaries import core_range, skewness
from engine.runtime.arrays import Floats, Indices, Mask

MOST_SKEWNESS = 1.0
FEW_VALUES = 10
# Values that are logs already seldom span this factor, and within it a log would be nearly a straight line.
LEAST_SPAN = 4.0
_WIDENING = 0.5


@dataclass(frozen=True, eq=False)
class Logarithm:
    logged: Mask
    floor: Floats
    """What zero or less becomes before the log: half the smallest positive training value."""
    skewness: Floats
    log_skewness: Floats
    """NaN where the log was not considered."""

    def apply(self, values: Floats, markers: Indices | slice) -> Floats:
        logged = self.logged[markers]
        if logged.any():
            values[logged] = _log2(values[logged], self.floor[markers][logged])
        return values


def learn_logarithm(
    ordered: Floats, distinct: Indices, eligible: Mask, overrides: dict[int, Override]
) -> Logarithm:
    """`ordered` has each marker's values sorted, with NaN last. Isolated cells have no say."""
    first_positive = np.take_along_axis(ordered, (ordered > 0).argmax(axis=1, keepdims=True), axis=1)[:, 0]
    floor = np.where(first_positive > 0, first_positive / 2, np.nan)
    low, high = core_range(ordered)
    possible = (low >= 0) & (first_positive > 0)
    usual = _without_isolated(ordered, low, high, floor)
    before, after = skewness(usual), np.full(len(ordered), np.nan)
    considered = eligible & possible & (distinct > FEW_VALUES) & (before > MOST_SKEWNESS)
    considered[considered] = np.fmax.reduce(usual[considered], axis=1) > LEAST_SPAN * low[considered]
    after[considered] = skewness(_log2(usual[considered], floor[considered]))
    return Logarithm(overridden(np.abs(after) < before, overrides, "log") & possible, floor, before, after)


def _without_isolated(ordered: Floats, low: Floats, high: Floats, floor: Floats) -> Floats:
    """With NaN for the cells that lie far from the rest both as they are and as logs."""
    room = np.where(high > low, _WIDENING * (high - low), np.inf)
    with np.errstate(invalid="ignore", over="ignore"):
        as_logs = np.where(low >= 0, high * (high / np.fmax(low, floor)) ** _WIDENING, np.nan)
    least, most = low - room, np.fmax(high + room, as_logs)
    isolated = (ordered < least[:, None]) | (ordered > most[:, None])
    return np.where(isolated, np.nan, ordered) if isolated.any() else ordered


def _log2(values: Floats, floor: Floats) -> Floats:
    np.copyto(values, floor[:, None], where=values <= 0)
    return np.log2(values, out=values)
