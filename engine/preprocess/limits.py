"""Step 2: cells beyond a limit get one value per marker, so that no plate's own limit shows in the data."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.cohort.blocks import Block
from engine.data.substitution import below_limit_value
from engine.preprocess.plan import Override, overridden
from engine.preprocess.summaries import median


@dataclass(frozen=True, eq=False)
class Limits:
    lower: Floats
    """The median stated lower limit, or else the smallest measured value."""
    lower_is_stated: Mask
    upper_is_stated: Mask
    below: Floats
    """What a cell below the limit becomes."""
    above: Floats

    def apply(self, block: Block, markers: Indices | slice) -> Floats:
        np.copyto(block.values, self.below[markers, None], where=block.below)
        np.copyto(block.values, self.above[markers, None], where=block.above)
        return block.values


def learn_limits(block: Block, already_log2: Mask, overrides: dict[int, Override]) -> Limits:
    beyond = block.beyond
    measured = np.where(beyond, np.nan, block.values) if beyond.any() else block.values
    smallest, largest = np.fmin.reduce(measured, axis=1), np.fmax.reduce(measured, axis=1)
    stated_lower, stated_upper = _median_limit(block, block.below), _median_limit(block, block.above)
    has_lower, has_upper = ~np.isnan(stated_lower), ~np.isnan(stated_upper)
    lower = np.where(has_lower, stated_lower, smallest)
    below = below_limit_value(lower, has_lower, already_log2)
    above = np.where(has_upper, stated_upper, largest)
    below, above = overridden(below, overrides, "below_limit"), overridden(above, overrides, "above_limit")
    return Limits(lower, has_lower, has_upper, below, above)


def _median_limit(block: Block, beyond: Mask) -> Floats:
    limits = np.full(len(beyond), np.nan)
    affected = beyond.any(axis=1)
    if affected.any():
        limits[affected] = median(np.where(beyond[affected], block.values[affected], np.nan))
    return limits
