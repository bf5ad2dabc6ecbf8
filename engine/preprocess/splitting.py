"""A rarely detected marker becomes detected or not. Vasquez et al. (2016) split more of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from engine.cohort.blocks import ColumnBlock
from engine.preprocess.lesson import Lesson
from engine.preprocess.screening import MOST_BELOW_LIMIT
from engine.preprocess.step import Cite, Learned, LogEntry, Markers, Step, TermRule, named, through
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.numbers import rounded, to_digits
from engine.text.wording import listed

SPLIT_AT_MEDIAN_FROM = 0.15
SPLIT_AT_LIMIT_OVER = 0.5


def splits(lesson: Lesson) -> NDArray[np.str_]:
    """Each marker's Split. Earlier steps ask, since they leave some split markers alone."""
    below, limits = lesson.profile.below_limit, lesson.steps[0]
    # On a reversed scale, such as Ct, the undetected stand above the limit, and a split there would lose them.
    is_rare = (below > MOST_BELOW_LIMIT) & (limits.below < limits.lower)
    choice = np.where(is_rare, "limit", "none").astype("U6")
    if lesson.training.plan.preset == "vasquez2016":
        choice[below >= SPLIT_AT_MEDIAN_FROM] = "median"
        choice[below > SPLIT_AT_LIMIT_OVER] = "limit"
    choice = lesson.overridden("split", choice)
    return np.where((choice == "limit") & (below == 0), "none", choice)


@dataclass(frozen=True, eq=False)
class Splitting(Step):
    cut: Floats
    """On the scale of the steps before it; NaN for a marker that stays continuous."""
    cut_is_high: Mask
    """Whether a value equal to the cut counts as high."""
    at_limit: Mask

    note, tally = "Split {} in two.", "split"

    @classmethod
    def learn(cls, lesson: Lesson) -> "Splitting":
        choice, lower = splits(lesson), lesson.from_file_units(lesson.steps[0].lower[:, None])[:, 0]
        at_limit = choice == "limit"
        cut = np.where(at_limit, lower, np.where(choice == "median", lesson.median(), np.nan))
        # Nothing lies above a median that is also the largest value.
        return cls(cut, at_limit | (cut >= lesson.outer()[1][:, 0]), at_limit)

    def apply(self, block: ColumnBlock, markers: Markers, batches: Indices | None) -> None:
        split = ~np.isnan(self.cut[markers])
        if split.any():
            amounts, cut = block.values[split], self.cut[markers][split, None]
            is_high = self.cut_is_high[markers][split, None]
            block.values[split] = np.where(is_high, amounts >= cut, amounts > cut)

    def units(self, learned: Learned) -> dict[int, tuple[str, str]]:
        units = {}
        for index in np.flatnonzero(~np.isnan(self.cut)).tolist():
            sides = "at or above vs below" if self.cut_is_high[index] else "above vs at or below"
            amount = rounded(learned.in_file_units(self.cut[index], index, self))
            units[index] = ": detected" if self.at_limit[index] else ": high", f"{sides} {amount}"
        return units

    def changed(self, learned: Learned) -> list[str]:
        return learned.kept(~np.isnan(self.cut))

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        if math.isnan(self.cut[index]):
            yield LogEntry("split", "none")
        else:
            where, share = "limit" if self.at_limit[index] else "median", learned.profile.below_limit[index]
            yield LogEntry("split", where, f"split at the {where}", f"{share:.0%} below the limit")

    def sentences(self, learned: Learned, cite: Cite) -> Iterator[str]:
        cuts = {"median": ~np.isnan(self.cut) & ~self.at_limit, "detection limit": self.at_limit}
        if parts := [f"at the {at} for {named(some)}" for at in cuts if (some := learned.kept(cuts[at]))]:
            paper = "" if learned.plan.preset == "continuous" else f" {cite(learned.plan.preset)}"
            yield f"Values were dichotomised {listed(parts)}{paper}."

    def write(self, rule: TermRule, learned: Learned, index: int) -> None:
        if math.isnan(self.cut[index]):
            return
        # Rounding undoes the error of the log and its inverse, so a measured value can equal the cut.
        rule.cut = to_digits(learned.in_file_units(self.cut[index], index, self), 13)
        amounts = [rule.cut, math.nan, rule.if_below, rule.if_above]
        at_cut, *terms = through((*learned.before(self), self), amounts, index)
        rule.comparison, sign = ("≥", ">=") if at_cut else (">", ">")
        rule.text = f"[{rule.text} {rule.comparison} {{cut}}]"
        # The median that fills a gap is often the cut itself, where rounding must not choose its side.
        rule.formula = f"IF({{is_missing}},{terms[0]:g},IF({{amount}}{sign}{rule.cut!r},1,0))"
        texts = [f"Term is {term:g}" for term in terms]
        rule.stand_ins = [each._replace(value=text) for each, text in zip_longest(rule.stand_ins, texts)]
