"""What the outcomes that count events have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from msgspec import structs

from engine.cohort.blocks import at_limits
from engine.cohort.design import Group, Outcome
from engine.cohort.giveaway import parting
from engine.cohort.levels import MOST_CODES, find_levels, in_group, levels_of, narrowed_to
from engine.cohort.offer import OutcomeOffer
from engine.cohort.rows import Selection
from engine.cohort.target import Target
from engine.data.dataset import Column, Dataset
from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.wording import counted

FEWEST_IN_CLASS = 5


@dataclass(frozen=True, eq=False)
class EventTarget(Target):
    """`observed` is 1 for a row with the event."""

    event: str = "1"
    reference: str = "0"

    can_be_certain: ClassVar[bool]
    """Whether a level in which everyone has the event has an infinite effect."""

    @property
    def events(self) -> int:
        return int(self.observed.sum())

    @property
    def others(self) -> int:
        return len(self.y) - self.events

    @property
    def classes(self) -> list[Mask]:
        return [self.observed == side for side in (0, 1)]

    @property
    def brief(self) -> str:
        return counted(self.events, "event")

    def settled(self, outcome: Outcome, dataset: Dataset) -> Outcome:
        event, reference = (
            narrowed_to(given, dataset.column(self.column)) if isinstance(given, Group) else label
            for given, label in ((outcome.event, self.event), (outcome.reference, self.reference))
        )
        return structs.replace(outcome, family=self.name, event=event, reference=reference)

    def told_by(
        self, coded: Sequence[Column], offered: Sequence[Column], rows: Indices, job: Job
    ) -> set[str]:
        return parting(coded, rows, self.observed, job)

    def require_finite_effect(self, column: Column, is_category: bool, rows: Indices) -> None:
        levels = levels_of(column, rows)
        if len(levels.labels) < 2 or not (is_category or self._lie_at_one_end(at_limits(column)[rows])):
            return
        known = levels.codes >= 0
        events = np.bincount(levels.codes[known], self.observed[known])
        is_pure = (events == 0) | ((events == levels.counts) & self.can_be_certain)
        if not is_pure.any():
            return
        cause, way_out = "its values separate the two groups", "make it a predictor"
        if is_category or len(levels.labels) <= MOST_CODES:
            level = int(is_pure.argmax())
            absent = self.reference if events[level] else self.event
            cause = f"no “{absent}” row has the value “{levels.labels[level]}”"
            way_out += f", or leave out its “{levels.labels[level]}” rows with a row filter"
        raise Refusal(
            f"“{column.name}” cannot be always included: {cause}, so its effect is infinite", way_out
        )

    @abstractmethod
    def comparison(self) -> str:
        """What the events are set against, to end a sentence."""

    @property
    def definition(self) -> str:
        rows = counted(self.events, "row")
        return f"The event is that “{self.column}” is {self.event} ({rows}), {self.comparison()}."

    def notes(self, outcome: Outcome, column: Column, rows: Indices) -> list[str]:
        sides = outcome.event, outcome.reference
        groups = [side for side in sides if isinstance(side, Group) and side.label]
        meanings = (f"{side.label} means that “{self.column}” is {side.describe()}." for side in groups)
        return [self.definition, *meanings]

    def _count(self, rows: Mask, subjects: Indices | None) -> int:
        return int(rows.sum()) if subjects is None else len(np.unique(subjects[rows]))

    def _lie_at_one_end(self, values: Floats) -> bool:
        events = values[self.observed > 0]
        others = values[self.observed == 0] if self.can_be_certain else values
        low, high = np.fmin.reduce, np.fmax.reduce
        return bool(low(events) >= high(others) or high(events) <= low(others))


def side_of(column: Column, side: str | Group) -> tuple[Mask, str]:
    if isinstance(side, Group):
        return in_group(column, side), side.label or side.describe()
    levels = levels_of(column)
    index = find_levels(column, [side], levels.labels)[0]
    return levels.codes == index, levels.labels[index]


def only_other_level(column: Column, side: str | Group, rows: Indices, offer: OutcomeOffer) -> str | None:
    """With more than one, none is assumed: QC rows and "refused" codes must never become controls."""
    others = levels_of(column, rows[~side_of(column, side)[0][rows]]).labels if offer.levels else ()
    return others[0] if len(others) == 1 else None


def two_sides(
    column: Column,
    selection: Selection,
    event: str | Group,
    reference: str | Group,
    kept: Mask | bool = False,
) -> tuple[Selection, str]:
    """Without the rows that are on neither side, unless they are `kept`; and the reference's label."""
    (is_event, event_label), (is_reference, label) = side_of(column, event), side_of(column, reference)
    if (is_event & is_reference).any():
        raise Refusal(f"The event and the reference of “{column.name}” overlap; give each value to only one.")
    reason = f"“{column.name}” is neither {event_label} nor {label}"
    return selection.without(~(is_event | is_reference | kept), reason), label
