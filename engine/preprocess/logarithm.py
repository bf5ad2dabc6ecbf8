"""Log2 of the markers that it makes less skewed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.cohort.vocabulary import names_logarithm
from engine.preprocess.lesson import Lesson
from engine.preprocess.splitting import Splitting, splits
from engine.preprocess.step import Cite, Learned, LogEntry, Markers, StandIn, Step, TermRule, named
from engine.preprocess.summaries import skewness
from engine.runtime.arrays import Floats, Mask
from engine.text.numbers import rounded

MOST_SKEWNESS = 1.0
FEW_VALUES = 10
# Values that are logs already seldom span this factor, and within it a log would be nearly a straight line.
LEAST_SPAN = 4.0
_WIDENING = 0.5


@dataclass(frozen=True, eq=False)
class Logarithm(Step):
    logged: Mask
    floor: Floats
    """What zero or less becomes before the log: half the smallest positive training value."""
    skewness: Floats
    log_skewness: Floats
    """NaN where the log was not considered."""

    note, tally = "Took log2 of {}.", "logged"
    method = "A log2 transformation was applied to {}, to reduce skewness."

    @classmethod
    def learn(cls, lesson: Lesson) -> "Logarithm":
        """Isolated cells have no say."""
        ordered, (low, high) = lesson.ordered(), (each[:, -1] for each in lesson.outer())
        first_positive = ordered[np.arange(len(ordered)), (ordered > 0).argmax(axis=1)]
        floor = np.where(first_positive > 0, first_positive / 2, np.nan)
        possible = (low >= 0) & (first_positive > 0)
        usual = _without_isolated(ordered, low, high, floor)
        before, after = skewness(usual), np.full(len(ordered), np.nan)
        is_log = lesson.already_log2 | np.array([names_logarithm(c.name) for c in lesson.columns], bool)
        eligible = possible & ~is_log & (splits(lesson) != "limit")
        considered = eligible & (lesson.profile.distinct > FEW_VALUES) & (before > MOST_SKEWNESS)
        considered[considered] = np.fmax.reduce(usual[considered], axis=1) > LEAST_SPAN * low[considered]
        # Single precision serves a skewness, and its logarithm is several times as quick.
        ratios = np.clip(usual[considered] / floor[considered, None], 1, 1e38).astype(np.float32)
        after[considered] = skewness(np.log(ratios))
        return cls(lesson.overridden("log", np.abs(after) < before) & possible, floor, before, after)

    def rescale(self, values: Floats, markers: Markers) -> None:
        logged = self.logged[markers]
        if logged.any():
            lines = slice(None) if logged.all() else logged
            amounts = values[lines]
            np.copyto(amounts, self.floor[markers][lines, None], where=amounts <= 0)
            values[lines] = np.log2(amounts, out=amounts)

    def unscaled(self, value: Any, index: int) -> Any:
        return 2**value if self.logged[index] else value

    def units(self, learned: Learned) -> dict[int, tuple[str, str]]:
        return dict.fromkeys(np.flatnonzero(self.logged).tolist(), ("", "doubling"))

    def changed(self, learned: Learned) -> list[str]:
        return learned.kept(self.logged)

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        logged, action = self.logged.item(index), ""
        is_skewed = self.skewness.item(index) > MOST_SKEWNESS and learned.profile.distinct.item(index) > 2
        is_chosen = learned.plan.override(learned.markers[index]).log is not None
        if (logged or is_skewed or is_chosen) and not learned.step(Splitting).at_limit[index]:
            action = "log2" if logged else "not logged"
            if logged and learned.profile.smallest[index] <= 0:
                action += f", with 0 as {rounded(learned.in_file_units(self.floor[index], index, self))}"
        yield LogEntry("log", logged, action, self._why(learned, index))

    def sentences(self, learned: Learned, cite: Cite) -> Iterator[str]:
        yield from super().sentences(learned, cite)
        if with_zeros := learned.kept(self.logged & (learned.profile.smallest <= 0)):
            yield f"Zeros in {named(with_zeros)} were first set to half the smallest positive value."

    def _why(self, learned: Learned, index: int) -> str:
        profile, before, after = learned.profile, self.skewness.item(index), self.log_skewness.item(index)
        if profile.already_log2[index]:
            return "already log2"
        if before <= MOST_SKEWNESS and profile.distinct[index] > FEW_VALUES:
            return f"skewness {before:z.1f}, so no log is needed"
        if profile.smallest[index] < 0 and not self.logged[index]:
            return "has negative values"
        if profile.distinct[index] <= FEW_VALUES:
            return f"only {profile.distinct[index]} distinct values"
        if math.isnan(after):
            is_named = names_logarithm(learned.markers[index])
            return "named as a log" if is_named else f"spans under {LEAST_SPAN:g}-fold, as a log does"
        return f"skewness {before:.1f}, {'and' if self.logged[index] else 'but'} {after:z.1f} as a log"

    def write(self, rule: TermRule, learned: Learned, index: int) -> None:
        if self.logged[index]:
            rule.floor = learned.in_file_units(self.floor[index], index, self)
            rule.text, rule.axis = (
                f"log2{rule.text}" if rule.text[0] == "(" else f"log2({rule.text})",
                f"log2 of {rule.axis}",
            )
            rule.bounded = f"IF({rule.bounded}>0,{rule.bounded},{rule.floor!r})"
            rule.formula = f"LN({rule.formula})/LN(2)"
        rule.stand_ins.append(StandIn("If zero or less", rule.floor, learned.profile.smallest[index] <= 0))


def _without_isolated(ordered: Floats, low: Floats, high: Floats, floor: Floats) -> Floats:
    """With NaN for the cells that lie far from the rest both as they are and as logs."""
    room = np.where(high > low, _WIDENING * (high - low), np.inf)
    with np.errstate(invalid="ignore", over="ignore"):
        as_logs = np.where(low >= 0, high * (high / np.fmax(low, floor)) ** _WIDENING, np.nan)
    least, most = low - room, np.fmax(high + room, as_logs)
    isolated = (ordered < least[:, None]) | (ordered > most[:, None])
    return np.where(isolated, np.nan, ordered) if isolated.any() else ordered
