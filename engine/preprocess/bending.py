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
        return cls(np.where(can_bend & lesson.overridden("bend", is_wanted), median, np.nan))

    def changed(self, learned: Learned) -> list[str]:
        return learned.kept(~np.isnan(self.knot))

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        why = "curved effects are allowed" if learned.plan.curves else "its link with the outcome is curved"
        bends = not math.isnan(self.knot[index])
        yield LogEntry("bend", bends, *(("may bend at its median", why) if bends else ()))

    def write(self, rule: TermRule, learned: Learned, index: int) -> None:
        if not math.isnan(self.knot[index]):
            rule.knot, rule.bends_at = (
                self.knot.item(index),
                learned.in_file_units(self.knot[index], index, self),
            )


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
