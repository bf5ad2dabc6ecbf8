"""One variable of Table 1: as it was read, summarised in each group, and tested between two."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.cohort.blocks import at_limits
from engine.cohort.levels import levels_of
from engine.comparison.two_groups import compare_counts, welch, wilcoxon
from engine.data.dataset import Column, Status
from engine.runtime.arrays import Floats, Indices, Mask

_QUARTILES = np.array([0.5, 0.25, 0.75])


@dataclass(frozen=True, eq=False)
class Characteristic:
    name: str
    summary: Literal["mean", "median", "counts"]
    numbers: Floats
    """A column for each group. The rows are mean and SD; or median, lower and upper quartile, which are
    infinite where they lie beyond a limit; or the count at each level."""
    missing: int
    """Rows, also where the other counts are of subjects, since each is filled."""
    below_limit: int = 0
    above_limit: int = 0
    levels: tuple[str, ...] = ()
    test: str = ""
    p: float = math.nan


@dataclass(frozen=True, eq=False)
class Units:
    """What Table 1 counts: rows, or else subjects, once in each group in which they have rows."""

    rows: Indices
    """The dataset's."""
    of_row: Indices | None
    """None where each row is a unit."""
    members: tuple[Indices, ...]
    """Each group's units."""

    @property
    def count(self) -> int:
        return sum(map(len, self.members))

    def means(self, values: Floats) -> Floats:
        if self.of_row is None:
            return values
        present = ~np.isnan(values)
        units, values = self.of_row[present], values[present]
        # Measured from one of its own values, so that the mean of equal values stays tied with them.
        base = np.full(self.count, np.nan)
        np.fmin.at(base, units, values)
        excess = np.bincount(units, values - base[units], self.count)
        return base + excess / np.maximum(1, np.bincount(units, minlength=self.count))

    def anywhere(self, marked: Mask) -> Mask:
        return marked if self.of_row is None else np.bincount(self.of_row[marked], minlength=self.count) > 0

    def commonest(self, codes: Indices, levels: int) -> Indices:
        """-1 where all of a unit's rows are missing."""
        if self.of_row is None or not levels:
            return codes
        cells = (self.of_row * levels + codes)[codes >= 0]
        votes = np.bincount(cells, minlength=self.count * levels).reshape(-1, levels)
        return np.where(votes.any(axis=1), votes.argmax(axis=1), -1)


def count_levels(column: Column, units: Units) -> Characteristic:
    levels = levels_of(column, units.rows)
    codes, size = units.commonest(levels.codes, len(levels.labels)), len(levels.labels) + 1
    counts = np.column_stack([np.bincount(codes[group] + 1, minlength=size) for group in units.members])
    test, p = compare_counts(counts[1:]) if len(units.members) == 2 else ("", math.nan)
    numbers, missing = counts[1:].astype(float), int(np.count_nonzero(levels.codes < 0))
    return Characteristic(column.name, "counts", numbers, missing, levels=levels.labels, test=test, p=p)


def summarise_amount(column: Column, units: Units, is_skewed: bool) -> Characteristic:
    values, status = column.values[units.rows], column.status[units.rows]
    sides = status == Status.BELOW_LIMIT.value, status == Status.ABOVE_LIMIT.value
    is_censored = bool(sides[0].any() or sides[1].any())
    values = units.means(at_limits(column)[units.rows] if is_censored else values)
    if is_censored:
        # Beyond a limit only the rank is known. A subject is beyond it if all of its values are.
        for side, end in zip(sides, (-np.inf, np.inf), strict=True):
            values[units.anywhere(side) & ~units.anywhere(~side & (status != Status.MISSING.value))] = end
    groups = [values[group] for group in units.members]
    groups = [group[~np.isnan(group)] for group in groups]
    by_rank = is_skewed or is_censored
    groups = [np.sort(group) for group in groups] if by_rank else groups
    name, test = ("Wilcoxon", wilcoxon) if by_rank else ("Welch", welch)
    p = test(*groups) if len(groups) == 2 else math.nan
    return Characteristic(
        column.name,
        "median" if by_rank else "mean",
        np.array([(_quartiles if by_rank else _mean_and_sd)(group) for group in groups]).T,
        missing=int(np.count_nonzero(status == Status.MISSING.value)),
        below_limit=int(np.count_nonzero(values == -np.inf)),
        above_limit=int(np.count_nonzero(values == np.inf)),
        test="" if math.isnan(p) else name,
        p=p,
    )


def _mean_and_sd(values: Floats) -> Floats:
    mean = values.mean() if len(values) else np.nan
    return np.array([mean, values.std(ddof=1) if len(values) > 1 else np.nan])


def _quartiles(ordered: Floats) -> Floats:
    """Interpolated as R and Excel do. One that leans on a value beyond a limit is beyond it too."""
    if not len(ordered):
        return np.full(3, np.nan)
    share, place = np.modf(_QUARTILES * (len(ordered) - 1))
    low, high = ordered[place.astype(np.intp)], ordered[place.astype(np.intp) + (share > 0)]
    with np.errstate(invalid="ignore"):
        return np.where(np.isinf(low), low, low + share * (high - low))
