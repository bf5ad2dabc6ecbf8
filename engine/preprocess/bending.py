"""Curved effects: a marker gets a second term, by which its slope may change at its median."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.cohort.association import tracks
from engine.cohort.blocks import squared_correlation
from engine.preprocess.lesson import Lesson
from engine.preprocess.logarithm import FEW_VALUES
from engine.preprocess.splitting import splits
from engine.preprocess.step import Learned, LogEntry, Step, TermRule
from engine.preprocess.summaries import deviations
from engine.runtime.arrays import Floats, Mask

_LEAST_ON_A_SIDE = 0.2


@dataclass(frozen=True, eq=False)
class Bending(Step):
    knot: Floats
    """On the scale of the marker's own term; NaN for one that stays straight."""
    reach: Floats
    """How far from the knot a missing value lies on average. It is 0 where the user said what a gap means."""

    note = "Allowed a curved effect for {}."
    method = "To allow curved effects, the slope could change at the median (a linear spline with one knot) for {}."

    @classmethod
    def learn(cls, lesson: Lesson) -> "Bending":
        median, ordered = lesson.median(), lesson.ordered()
        sides = np.minimum((ordered < median[:, None]).mean(axis=1), (ordered > median[:, None]).mean(axis=1))
        can_bend = (
            (sides >= _LEAST_ON_A_SIDE) & (lesson.profile.distinct > FEW_VALUES) & (splits(lesson) == "none")
        )
        is_wanted = np.full(len(median), lesson.training.plan.curves)
        unsure = can_bend & ~is_wanted & [column.name in lesson.training.forced for column in lesson.columns]
        if unsure.any():
            is_wanted[unsure] = _is_curved(lesson.values()[unsure], median[unsure], lesson.training.signal)
        bends, reach = can_bend & lesson.overridden("bend", is_wanted), np.zeros(len(median))
        reach[bends] = np.nanmean(np.abs(ordered[bends] - median[bends, None]), axis=1)
        return cls(np.where(bends, median, np.nan), reach * np.isnan(lesson.overridden("fill", np.nan)))

    def changed(self, learned: Learned) -> list[str]:
        return learned.kept(~np.isnan(self.knot))

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        why = "curved effects are allowed" if learned.plan.curves else "its link with the outcome is curved"
        bends = not math.isnan(self.knot[index])
        yield LogEntry("bend", bends, *(("may bend at its median", why) if bends else ()))

    def write(self, rule: TermRule, learned: Learned, index: int) -> None:
        if not math.isnan(self.knot[index]):
            rule.knot, rule.reach = self.knot.item(index), self.reach.item(index)
            rule.bends_at = learned.in_file_units(rule.knot, index, self)


def beyond_knot(distance: Floats, reach: Floats | float, doubt: Floats | Mask) -> Floats:
    """The second term. `doubt` is the share of the marker's variance that is unknown in a cell: 0 if it was measured.

    A filled value lies near the knot, but the real one need not. Bent as it stands, it would sit at the bottom of a U.
    """
    return (distance + np.sqrt(distance**2 + reach**2 * doubt)) / 2


def _is_curved(values: Floats, knots: Floats, signal: Floats) -> Mask:
    """Whether a bend clearly tells of the outcome. If it were left out, the markers would be credited with its part.

    A risk curves even where its log odds are straight, so there the bend must tell half as much as the line.
    """
    used, straight, bend = (
        ~np.isnan(values),
        deviations(values)[2],
        deviations(np.abs(values - knots[:, None]))[2],
    )
    bend -= straight * (np.vecdot(bend, straight) / np.vecdot(straight, straight))[:, None]
    of_bend, of_line = (
        np.sum([squared_correlation(each, used, line) for line in np.atleast_2d(signal)], axis=0)
        for each in (bend, straight)
    )
    is_risk = len(np.unique(np.atleast_2d(signal)[0])) <= 2
    return tracks(bend, signal, used) & (of_bend > of_line / 2 * is_risk)
