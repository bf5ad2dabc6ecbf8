"""A missing amount becomes the training median, unless the imputer then has a better estimate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.cohort.association import tracks
from engine.cohort.blocks import ColumnBlock
from engine.preprocess.imputation import HELPERS, IMPUTATIONS
from engine.preprocess.lesson import Lesson
from engine.preprocess.step import Cite, Learned, LogEntry, Markers, StandIn, Step, TermRule, named
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.numbers import rounded
from engine.text.wording import listed

DRAWN = ("missing → drawn from the other rows", "whether it is missing follows the outcome")
_RUBIN = "Rubin DB. Multiple Imputation for Nonresponse in Surveys. New York: Wiley; 1987."
IF_MISSING = "If missing"


@dataclass(frozen=True, eq=False)
class Filling(Step):
    value: Floats
    """On the scale of the steps before it."""
    drawn: Mask
    """Whether the gaps follow the outcome. In the study's own rows, those are filled with drawn values."""

    note, noun = "Filled the missing values of {}.", "predictor"

    @classmethod
    def learn(cls, lesson: Lesson) -> "Filling":
        typed = lesson.from_file_units(lesson.overridden("fill", np.nan)[:, None])[:, 0]
        drawn = (lesson.profile.missing > 0) & np.isnan(typed)
        if drawn.any():
            drawn[drawn] = tracks(lesson.block.missing[drawn], lesson.training.signal)
        return cls(np.where(np.isnan(typed), lesson.median(), typed), drawn)

    def apply(self, block: ColumnBlock, markers: Markers, batches: Indices | None) -> None:
        np.copyto(block.values, self.value[markers, None], where=np.isnan(block.values))

    def changed(self, learned: Learned) -> list[str]:
        categories = [category.name for category in learned.categories if category.kept and category.missing]
        return learned.kept(learned.profile.missing > 0) + categories

    def drawn_columns(self, learned: Learned) -> list[str]:
        return sorted(
            learned.kept(self.drawn & ~learned.imputed)
            + [each.name for each in learned.categories if each.drawn]
        )

    def pools_draws(self, learned: Learned) -> bool:
        """Where gaps follow the outcome, any single fill that does not give it away weakens the marker."""
        return learned.plan.missing == "multiple" or (
            learned.plan.missing == "markers" and bool(learned.kept(self.drawn))
        )

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        amount = learned.in_file_units(self.value.item(index), index, self)
        said = (f"missing → {rounded(amount or 0)}", "median") if learned.profile.missing.item(index) else ()
        if said and learned.imputed[index]:
            said = "missing → estimated", f"from {listed(learned.helpers(index), 3)}"
        yield LogEntry("fill", amount, *(DRAWN if self.drawn[index] and not learned.imputed[index] else said))

    def sentences(self, learned: Learned, cite: Cite) -> Iterator[str]:
        gappy, drawn = self.changed(learned), self.drawn_columns(learned)
        if estimated := learned.kept(learned.imputed & (learned.profile.missing > 0)):
            yield (
                f"Missing values, in {named(estimated)}, were estimated by regression on the most closely correlated "
                f"markers (at most {HELPERS}), as learned from the training data and without the outcome."
            )
        if gappy and self.pools_draws(learned):
            yield (
                "For unpenalised estimates and all intervals, missing amounts were instead drawn "
                f"{IMPUTATIONS} times by chained "
                f"equations that included the outcome, and the results were pooled by Rubin's rules {cite(_RUBIN)}."
            )
        otherwise = {*drawn, *estimated}
        if filled := [name for name in gappy if name not in otherwise]:
            frequent = "" if set(filled) <= set(learned.markers) else " or the most frequent level"
            yield f"Missing values, in {named(filled)}, were replaced by the median{frequent}."
        if drawn:
            yield (
                f"In {named(drawn)}, whether a value was missing depended on the outcome, so each gap "
                "was filled with a value drawn at random from the training data, which cannot predict it."
            )
        if not gappy:
            yield "No analysed predictor had a missing value."

    def write(self, rule: TermRule, learned: Learned, index: int) -> None:
        rule.if_missing = learned.in_file_units(self.value.item(index), index, self)
        rule.stand_ins.insert(0, StandIn(IF_MISSING, rule.if_missing))
