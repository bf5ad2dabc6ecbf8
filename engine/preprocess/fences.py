"""An isolated extreme is moved in, so that one cell decides nothing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.cohort.blocks import ColumnBlock
from engine.cohort.levels import MOST_CODES
from engine.preprocess.lesson import Lesson
from engine.preprocess.splitting import splits
from engine.preprocess.step import Cite, Learned, LogEntry, Markers, StandIn, Step, TermRule, named
from engine.runtime.arrays import Floats, Indices
from engine.text.numbers import rounded
from engine.text.wording import counted, listed

# In widths of the core range: a value further out than the second is isolated, and none is moved in past the first.
WIDENING, ISOLATION = 0.25, 0.75
# A rare level of a short scale is no slip, though 44 on a scale of 1 to 5 is.
_FOR_CODES = 2.0
_MOST_TOLD = 3
_FOOTNOTE = "A value outside “At least” and “At most” is moved to the nearer."


@dataclass(frozen=True, eq=False)
class Fences(Step):
    low: Floats
    high: Floats
    """On the scale of the steps before them; infinite where nothing is moved."""
    moved: Indices
    """How many training cells lay outside."""

    note = "Capped isolated extreme values in {}."

    @classmethod
    def learn(cls, lesson: Lesson) -> "Fences":
        (lowest, highest), profile, limits = lesson.outer(), lesson.profile, lesson.steps[0]
        low, high = lowest[:, -1], highest[:, -1]
        width, is_code = high - low, profile.distinct <= MOST_CODES
        room, reach = (width * np.where(is_code, _FOR_CODES, each) for each in (WIDENING, ISOLATION))
        least = np.where(lowest >= (low - reach)[:, None], lowest, np.inf).min(axis=1)
        most = np.where(highest <= (high + reach)[:, None], highest, -np.inf).max(axis=1)
        # What stands in for a cell beyond a limit stays inside.
        occurred = np.column_stack([profile.below_limit, profile.above_limit]) > 0
        stand_ins = np.column_stack([limits.below, limits.above])
        inside = lesson.from_file_units(np.where(occurred, stand_ins, np.nan))
        wanted = lesson.overridden("clip", True) & (splits(lesson) == "none") & (width > 0)
        low = np.where(wanted, np.fmin.reduce([low - room, least, *inside.T]), -np.inf)
        high = np.where(wanted, np.fmax.reduce([high + room, most, *inside.T]), np.inf)
        return cls(low, high, (lowest < low[:, None]).sum(axis=1) + (highest > high[:, None]).sum(axis=1))

    def apply(self, block: ColumnBlock, markers: Markers, batches: Indices | None) -> None:
        np.clip(block.values, self.low[markers, None], self.high[markers, None], out=block.values)

    def changed(self, learned: Learned) -> list[str]:
        return learned.kept(self.moved > 0)

    def sentences(self, learned: Learned, cite: Cite) -> Iterator[str]:
        if not (some := self.changed(learned)):
            return
        places = [learned.markers.index(name) for name in some[: _MOST_TOLD + 1]]
        ends = (
            [rounded(learned.in_file_units(end[at], at, self)) for end in (self.low, self.high)]
            for at in places
        )
        told = [
            f"{name} (to between {low} and {high})" for name, (low, high) in zip(some, ends, strict=False)
        ]
        yield f"Isolated extreme values were winsorised in {named(some) if some[_MOST_TOLD:] else listed(told)}."
        yield (
            f"Such a value lay beyond the range of the central 98% by over {ISOLATION:g} times that range's width; "
            "where up to 15% of the values stood far apart, the range was that of the rest."
        )

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        moved = self.moved.item(index)
        said = (f"{counted(moved, 'extreme value')} moved in", "far from all the others") if moved else ()
        yield LogEntry("clip", math.isfinite(self.high[index]), *said)

    def write(self, rule: TermRule, learned: Learned, index: int) -> None:
        low = high = None
        if math.isfinite(self.high[index]):
            low, high = (learned.in_file_units(each[index], index, self) for each in (self.low, self.high))
            rule.bounded = f"MEDIAN({low!r},{rule.bounded},{high!r})"
            least, most = rule.span
            is_floored = least == 0 and rule.floor is not None and rule.floor >= low
            rule.span = least if is_floored else max(least, low), min(most, high)
        occurred = self.moved[index] > 0
        rule.stand_ins += [StandIn("At least", low, occurred), StandIn("At most", high, occurred, _FOOTNOTE)]
