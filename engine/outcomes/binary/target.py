"""An event against a reference."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from engine.cohort.association import level_means
from engine.cohort.design import Outcome
from engine.cohort.offer import MOST_CLASSES, OutcomeOffer, offer_of
from engine.cohort.rows import Selection
from engine.cohort.target import BuiltOutcome, Link
from engine.cohort.vocabulary import names_ending, names_follow_up
from engine.data.dataset import Column, Dataset
from engine.errors import Flag, Refusal
from engine.outcomes.event_target import FEWEST_IN_CLASS, EventTarget, only_other_level, side_of, two_sides
from engine.runtime.arrays import Floats, Indices
from engine.text.wording import counted


@dataclass(frozen=True, eq=False)
class Binary(EventTarget):
    name, can_be_certain = "binomial", True
    settings = ("loss", "threshold", "specificity", "sensitivity", "prevalence", "trees", "simulation")

    @classmethod
    def claims(cls, outcome: Outcome, offer: OutcomeOffer) -> bool:
        return outcome.is_simple and (outcome.names_sides or not offer.is_amount)

    @classmethod
    def build(cls, dataset: Dataset, column: Column, selection: Selection, outcome: Outcome) -> BuiltOutcome:
        offer, event, reference = offer_of(column, selection.rows), outcome.event, outcome.reference
        offer.require_variety(column.name)
        if not outcome.names_sides:
            event, reference = offer.event, offer.reference
        if event is None and reference is not None:
            event = only_other_level(column, reference, selection.rows, offer)
        elif reference is None and event is not None:
            reference = only_other_level(column, event, selection.rows, offer)
        if event is None or reference is None:
            raise _choice_needed(column, offer)
        is_event, label = side_of(column, event)
        selection, others = two_sides(column, selection, event, reference)
        y = is_event[selection.rows].astype(np.float64)
        return BuiltOutcome(selection, cls(y, column.name, label, others))

    @property
    def link(self) -> Link:
        return Link(expit, logit, "1 / (1 + exp(−LP))", "1/(1+EXP(-MAX({0},-700)))", True)

    @property
    def groups(self) -> tuple[tuple[str, ...], Indices]:
        return (self.reference, self.event), self.y.astype(np.intp)

    def case_mix(self, batches: Indices) -> Floats:
        rate = level_means(batches, self.y)
        return np.log(rate / (1 - rate))

    def varies_within(self, batches: Indices) -> bool:
        events = np.bincount(batches + 1, self.y)
        return bool(np.minimum(events, np.bincount(batches + 1) - events).sum() >= FEWEST_IN_CLASS)

    def require_enough(self) -> None:
        if min(self.events, self.others) < FEWEST_IN_CLASS:
            raise Refusal(
                f"“{self.column}” is {self.event} in {counted(self.events, 'row')} and {self.reference} in "
                f"{self.others:,}, but an analysis needs at least {FEWEST_IN_CLASS} of each; "
                "add rows or choose another outcome."
            )

    def information(self, subjects: Indices | None) -> tuple[int, str]:
        unit, sides = "rows" if subjects is None else "subjects", ((1, self.event), (0, self.reference))
        return min((self._count(self.y == value, subjects), f"“{label}” {unit}") for value, label in sides)

    def is_cut_short(self, column: Column) -> bool:
        return column.kind == "numeric" and names_ending(self.column) and names_follow_up(column.name)

    def comparison(self) -> str:
        return f"compared with {self.reference} ({counted(self.others, 'row')})"

    @property
    def summary(self) -> str:
        events = counted(self.events, "row")
        return f"Logistic regression. {events} with the event, {self.others:,} without it"

    @property
    def class_names(self) -> list[tuple[str, str, int]]:
        return [
            (f"{self.column}: {self.event}", f"{self.column}: {self.event} (the event)", self.events),
            (f"{self.column}: {self.reference}", f"{self.column}: {self.reference}", self.others),
        ]


def _choice_needed(column: Column, offer: OutcomeOffer) -> Refusal:
    remedy = ["cut it into an event and a reference range" if offer.span else "choose another column"]
    if offer.levels:
        remedy = ["choose which is the event and which the reference", Flag("--event, --reference")]
    if 2 < len(offer.levels) <= MOST_CLASSES:
        remedy += [
            ", or take all as classes",
            Flag("--family multinomial"),
            " or as ordered grades",
            Flag("--order"),
        ]
    if offer.span:
        remedy += [", or treat it as continuous", Flag("--family gaussian")]
    return Refusal(f"The outcome “{column.name}” has {offer.values_held}", *remedy)


PART = Binary
