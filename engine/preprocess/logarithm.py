"""Step 3: log2 of the markers that it makes less skewed."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.preprocess.plan import Override, overridden
from engine.preprocess.summaries import skewness

MOST_SKEWNESS = 1.0
FEW_VALUES = 10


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
    """`ordered` has each marker's values sorted, with NaN last."""
    first_positive = np.take_along_axis(ordered, (ordered > 0).argmax(axis=1, keepdims=True), axis=1)[:, 0]
    floor = np.where(first_positive > 0, first_positive / 2, np.nan)
    possible = (ordered[:, 0] >= 0) & (first_positive > 0)
    before, after = skewness(ordered), np.full(len(ordered), np.nan)
    considered = eligible & possible & (distinct > FEW_VALUES) & (before > MOST_SKEWNESS)
    after[considered] = skewness(_log2(ordered[considered], floor[considered]))
    return Logarithm(overridden(np.abs(after) < before, overrides, "log") & possible, floor, before, after)


def _log2(values: Floats, floor: Floats) -> Floats:
    np.copyto(values, floor[:, None], where=values <= 0)
    return np.log2(values, out=values)
