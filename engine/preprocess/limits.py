"""Cells beyond a limit get one value per marker, so that no plate's own limit shows in the data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.cohort.association import tracks
from engine.cohort.blocks import ColumnBlock
from engine.data.substitution import below_limit_value
from engine.preprocess.lesson import Lesson
from engine.preprocess.splitting import Splitting
from engine.preprocess.step import Cite, Learned, LogEntry, Markers, StandIn, Step, TermRule, named
from engine.preprocess.summaries import count_present, median
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.numbers import rounded

_REFERENCE = (
    "Hornung RW, Reed LD. Estimation of average concentration in the presence of nondetectable values. "
    "Appl Occup Environ Hyg 1990;5:46–51."
)
_TEST = "comparing the detection limits (by their correlation with it, at p < 0.01)"
_COMMON = "one limit for all, as limits differ with the outcome"
# A limit that only a few cells state, as for a diluted sample, must not hide everyone else's values.
_COMMON_QUANTILE = 0.9
_FEWEST_AT_COMMON, _LEAST_SHARE_AT_COMMON = 5, 0.05


@dataclass(frozen=True, eq=False)
class Limits(Step):
    lower: Floats
    """The common lower limit; or else the median stated one; or else the smallest measured value."""
    lower_is_stated: Mask
    upper_is_stated: Mask
    below: Floats
    """What a cell below the limit becomes."""
    above: Floats
    common: Floats
    """For each marker, the limits beyond which a measured value counts as beyond the limit too, or NaN."""

    note = "Replaced the cells beyond a detection limit in {}."

    @property
    def has_common(self) -> Mask:
        """For each marker."""
        return ~np.isnan(np.fmax(*self.common.T))

    @classmethod
    def learn(cls, lesson: Lesson) -> "Limits":
        limits = learn_limits(lesson.block, lesson.already_log2, lesson.training.signal)
        limits.below[:] = lesson.overridden("below_limit", limits.below)
        limits.above[:] = lesson.overridden("above_limit", limits.above)
        # The later steps need a number in every such cell.
        limits.apply(lesson.block, slice(None), None)
        return limits

    def apply(self, block: ColumnBlock, markers: Markers, batches: Indices | None) -> None:
        """Also marks the block's cells that lie beyond a common limit."""
        if not np.isnan(common := self.common[markers]).all():
            is_measured = ~block.beyond
            block.below[is_measured & (block.values < common[:, :1])] = True
            block.above[is_measured & (block.values > common[:, 1:])] = True
        np.copyto(block.values, self.below[markers, None], where=block.below)
        np.copyto(block.values, self.above[markers, None], where=block.above)

    def changed(self, learned: Learned) -> list[str]:
        return learned.kept(learned.profile.below_limit + learned.profile.above_limit > 0)

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        below, above, profile = self.below.item(index), self.above.item(index), learned.profile
        yield LogEntry("below_limit", below, *(self._for_below(index) if profile.below_limit[index] else ()))
        yield LogEntry("above_limit", above, *(self._for_above(index) if profile.above_limit[index] else ()))

    def _for_below(self, index: int) -> tuple[str, str]:
        below = rounded(self.below[index])
        if not math.isnan(lowest := self.common[index, 0]):
            return f"under {rounded(lowest)} → {below}", f"{_COMMON}, / √2"
        why = "median limit / √2" if self.lower_is_stated[index] else "half the smallest value"
        is_at_end = self.below[index] == self.lower[index]
        return f"below limit → {below}", "the lower end of the scale" if is_at_end else why

    def _for_above(self, index: int) -> tuple[str, str]:
        if not math.isnan(highest := self.common[index, 1]):
            return f"over {rounded(highest)} → {rounded(self.above[index])}", _COMMON
        why = "median upper limit" if self.upper_is_stated[index] else "largest measured value"
        return f"above limit → {rounded(self.above[index])}", why

    def sentences(self, learned: Learned, cite: Cite) -> Iterator[str]:
        typed = [learned.plan.override(name).below_limit is not None for name in learned.markers]
        is_typed = np.array(typed, bool)
        is_below = (learned.profile.below_limit > 0) & ~is_typed & ~learned.step(Splitting).at_limit
        if some := [learned.markers[index] for index in np.flatnonzero(self.has_common).tolist()]:
            yield (
                f"In {named(some)}, the detection limits differed with the outcome. So one common limit, the strictest "
                f"that at least {_FEWEST_AT_COMMON} samples had, was applied to every sample."
            )
        which = "the median limit"
        which += " (or the common one, where there was one)" * bool(np.isfinite(self.common[:, 0]).any())
        if some := learned.kept(is_below & self.lower_is_stated):
            paper = cite(_REFERENCE)
            yield f"In {named(some)}, values below the detection limit were set to {which} divided by √2 {paper}."
        if some := learned.kept(is_below & ~self.lower_is_stated):
            yield f"In {named(some)}, values below an unstated limit were set to half the smallest measured value."
        if some := learned.kept(learned.profile.above_limit > 0):
            yield (
                f"In {named(some)}, values above the assay's range were set to the median upper limit or, where "
                "none was stated, to the largest measured value."
            )

    def use_of_outcome(self) -> str:
        return _TEST * bool(self.has_common.any())

    def write(self, rule: TermRule, learned: Learned, index: int) -> None:
        rule.if_below, rule.if_above = self.below.item(index), self.above.item(index)
        rule.common_limits = tuple(self.common[index].tolist())
        rule.stand_ins += [
            StandIn("If below limit", rule.if_below, learned.profile.below_limit[index] > 0),
            StandIn("If above limit", rule.if_above, learned.profile.above_limit[index] > 0),
        ]


def learn_limits(block: ColumnBlock, already_log2: Mask, signal: Floats | None = None) -> Limits:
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
