"""Step 2: cells beyond a limit get one value per marker, so that no plate's own limit shows in the data."""

from dataclasses import dataclass

import numpy as np

from engine.cohort.association import tracks
from engine.cohort.blocks import ColumnBlock
from engine.data.substitution import below_limit_value
from engine.preprocess.plan import Override, overridden
from engine.preprocess.summaries import count_present, median
from engine.runtime.arrays import Floats, Indices, Mask

# A limit that only a few cells state, as for a diluted sample, must not hide everyone else's values.
_COMMON_QUANTILE = 0.9
_FEWEST_AT_COMMON, _LEAST_SHARE_AT_COMMON = 5, 0.05


@dataclass(frozen=True, eq=False)
class Limits:
    lower: Floats
    """The common lower limit; or else the median stated one; or else the smallest measured value."""
    lower_is_stated: Mask
    upper_is_stated: Mask
    below: Floats
    """What a cell below the limit becomes."""
    above: Floats
    common: Floats | None = None
    """For each marker, the limits beyond which a measured value counts as beyond the limit too, or NaN."""

    def apply(self, block: ColumnBlock, markers: Indices | slice) -> Floats:
        """Also marks the block's cells that lie beyond a common limit."""
        if self.common is not None and not np.isnan(common := self.common[markers]).all():
            is_measured = ~block.beyond
            block.below[is_measured & (block.values < common[:, :1])] = True
            block.above[is_measured & (block.values > common[:, 1:])] = True
        np.copyto(block.values, self.below[markers, None], where=block.below)
        np.copyto(block.values, self.above[markers, None], where=block.above)
        return block.values

    def common_to(self, marker: int) -> tuple[float, float]:
        return (np.nan, np.nan) if self.common is None else tuple(self.common[marker].tolist())


def learn_limits(
    block: ColumnBlock, already_log2: Mask, overrides: dict[int, Override], signal: Floats | None = None
) -> Limits:
    """With the outcome's `signal`, limits that differ with the outcome give way to a common one."""
    beyond = block.beyond
    measured = np.where(beyond, np.nan, block.values) if beyond.any() else block.values
    smallest, largest = np.fmin.reduce(measured, axis=1), np.fmax.reduce(measured, axis=1)
    (stated_lower, common_lower), (stated_upper, common_upper) = (
        _stated_limits(block.values, measured, marked, sign, signal)
        for marked, sign in ((block.below, 1), (block.above, -1))
    )
    has_lower, has_upper = ~np.isnan(stated_lower), ~np.isnan(stated_upper)
    lower = np.where(has_lower, stated_lower, smallest)
    below = below_limit_value(lower, has_lower, already_log2)
    above = np.where(has_upper, stated_upper, largest)
    below, above = overridden(below, overrides, "below_limit"), overridden(above, overrides, "above_limit")
    return Limits(lower, has_lower, has_upper, below, above, np.column_stack([common_lower, common_upper]))


def _stated_limits(
    values: Floats, measured: Floats, marked: Mask, sign: int, signal: Floats | None
) -> Floats:
    """Each line's limit, and its common limit. With the sign -1, upper limits are worked as lower ones."""
    limits, affected = np.full((2, len(marked)), np.nan), marked.any(axis=1)
    if affected.any():
        stated = np.where(marked[affected], sign * values[affected], np.nan)
        common = np.nan if signal is None else _common_limit(stated, sign * measured[affected], signal)
        limits[0, affected], limits[1, affected] = np.where(np.isnan(common), median(stated), common), common
    return sign * limits


def _common_limit(stated: Floats, measured: Floats, signal: Floats) -> Floats:
    """The highest limit that recurs, where it follows the outcome whether a low value is measured or marked."""
    common = np.full(len(stated), np.nan)
    overlaps = np.fmin.reduce(measured, axis=1) < np.fmax.reduce(stated, axis=1)
    if not overlaps.any():
        return common
    stated, measured = stated[overlaps], measured[overlaps]
    place = np.ceil(_COMMON_QUANTILE * count_present(stated)).astype(np.intp) - 1
    highest = np.take_along_axis(np.sort(stated, axis=1), place[:, None], axis=1)
    is_stated, is_at = ~np.isnan(stated), stated >= highest
    is_under = is_stated | (measured < highest)
    recurs = is_at.sum(axis=1) >= np.maximum(_FEWEST_AT_COMMON, _LEAST_SHARE_AT_COMMON * is_under.sum(axis=1))
    tells = tracks(is_at, signal, is_under) | tracks(np.minimum(stated, highest), signal, is_stated)
    common[overlaps] = np.where(recurs & tells, highest[:, 0], np.nan)
    return common
