"""After filling: a rarely detected marker becomes detected or not. Vasquez et al. (2016) split more of them."""

from dataclasses import dataclass

import numpy as np

from engine.preprocess.plan import Override, Preset, overridden
from engine.runtime.arrays import Floats, Indices, Mask

SPLIT_AT_MEDIAN_FROM = 0.15
SPLIT_AT_LIMIT_OVER = 0.5


@dataclass(frozen=True, eq=False)
class Splitting:
    cut: Floats
    """On the scale of the steps before it; NaN for a marker that stays continuous."""
    cut_is_high: Mask
    """Whether a value equal to the cut counts as high."""
    at_limit: Mask

    def apply(self, values: Floats, markers: Indices | slice) -> Floats:
        split = ~np.isnan(self.cut[markers])
        if split.any():
            amounts, cut = values[split], self.cut[markers][split, None]
            high = (amounts > cut) | ((amounts == cut) & self.cut_is_high[markers][split, None])
            values[split] = np.where(np.isnan(amounts), np.nan, high)
        return values


def choose_splits(
    below_limit: Floats, is_rare: Mask, preset: Preset, overrides: dict[int, Override]
) -> tuple[Mask, Mask]:
    """Which markers are split at their median, and which at their limit."""
    choice = np.where(is_rare, "limit", "none").astype("U6")
    if preset == "vasquez2016":
        choice[below_limit >= SPLIT_AT_MEDIAN_FROM] = "median"
        choice[below_limit > SPLIT_AT_LIMIT_OVER] = "limit"
    choice = overridden(choice, overrides, "split")
    return choice == "median", (choice == "limit") & (below_limit > 0)


def learn_splitting(
    at_median: Mask, at_limit: Mask, medians: Floats, limits: Floats, largest: Floats
) -> Splitting:
    cut = np.where(at_limit, limits, np.where(at_median, medians, np.nan))
    # Nothing lies above a median that is also the largest value.
    return Splitting(cut, at_limit | (cut >= largest), at_limit)
