"""Curved effects: a marker gets a second term, by which its slope may change at its median."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.preprocess.lesson import Lesson
from engine.preprocess.logarithm import FEW_VALUES
from engine.preprocess.plan import Plan
from engine.preprocess.splitting import splits
from engine.preprocess.step import Learned, LogEntry, Step, TermRule
from engine.runtime.arrays import Floats

_LEAST_ON_A_SIDE = 0.2


@dataclass(frozen=True, eq=False)
class Bending(Step):
    knot: Floats
    """On the scale of the marker's own term; NaN for one that stays straight."""

    note = "Allowed a curved effect for {}."
    method = "To allow curved effects, the slope could change at the median (a linear spline with one knot) for {}."

    @classmethod
    def is_wanted(cls, plan: Plan) -> bool:
        return plan.curves

    @classmethod
    def learn(cls, lesson: Lesson) -> "Bending":
        median, ordered = lesson.median(), lesson.ordered()
        sides = np.minimum((ordered < median[:, None]).mean(axis=1), (ordered > median[:, None]).mean(axis=1))
        can_bend = (
            (sides >= _LEAST_ON_A_SIDE) & (lesson.profile.distinct > FEW_VALUES) & (splits(lesson) == "none")
        )
        return cls(np.where(can_bend, median, np.nan))

    def changed(self, learned: Learned) -> list[str]:
        return learned.kept(~np.isnan(self.knot))

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        if not math.isnan(self.knot[index]):
            yield LogEntry(action="may bend at its median", why="curved effects are allowed")

    def write(self, rule: TermRule, learned: Learned, index: int) -> None:
        if not math.isnan(self.knot[index]):
            rule.knot, rule.bends_at = (
                self.knot.item(index),
                learned.in_file_units(self.knot[index], index, self),
            )
