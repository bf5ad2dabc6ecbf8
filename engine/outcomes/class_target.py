"""What the outcomes of three or more classes have in common. `y` is each row's place among the levels."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from msgspec import structs

from engine.cohort.design import Group, Outcome
from engine.cohort.giveaway import parting
from engine.cohort.levels import UnknownLevel, levels_of, narrowed_to
from engine.cohort.offer import MOST_CLASSES, OutcomeOffer, offer_of
from engine.cohort.rows import Selection
from engine.cohort.target import BuiltOutcome, Target
from engine.data.dataset import Column, Dataset
from engine.errors import Flag, Refusal
from engine.outcomes.event_target import FEWEST_IN_CLASS, side_of
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class ClassTarget(Target):
    levels: tuple[str, ...] = ()

    settings = ("classes", "simulation")
    noun: ClassVar[tuple[str, str]]
    """For one level, and for several."""

    @classmethod
    @abstractmethod
    def in_order(cls, column: Column, offer: OutcomeOffer, outcome: Outcome) -> list[str]:
        """The column's levels, where the user has not listed them."""

    @property
    @abstractmethod
    def splits(self) -> list[tuple[str, Mask]]:
        """The questions of yes or no that it answers, each named and with its rows of yes."""

    @abstractmethod
    def log_odds(self, eta: Floats) -> Floats:
        """Of each of `splits`, from linear predictors."""

    @classmethod
    def build(cls, dataset: Dataset, column: Column, selection: Selection, outcome: Outcome) -> BuiltOutcome:
        offer = offer_of(column, selection.rows)
        if offer.is_amount and offer.distinct <= MOST_CLASSES:
            found = levels_of(column, selection.rows)
            offer = replace(offer, levels=tuple(zip(found.labels, found.counts.tolist(), strict=True)))
        if outcome.event is not None:
            raise Refusal(
                f"An outcome of several {cls.noun[1]} has no event", "leave it out", Flag("--event")
            )
        if not 2 < len(outcome.classes or offer.levels) <= MOST_CLASSES:
            held = counted(len(outcome.classes), *cls.noun) if outcome.classes else offer.values_held
            cause = (
                f"This kind of outcome has 3 to {MOST_CLASSES} {cls.noun[1]}, but “{column.name}” has {held}"
            )
            raise Refusal(cause, "choose another kind", Flag("--family"))
        members, labels = zip(
            *(_members(column, each) for each in outcome.classes or cls.in_order(column, offer, outcome)),
            strict=True,
        )
        if (np.sum(members, axis=0) > 1).any() or len(set(labels)) < len(labels):
            raise Refusal(f"Two {cls.noun[1]} of “{column.name}” overlap; give each value to only one.")
        if np.count_nonzero(np.any(members, axis=1)) < 2:
            raise UnknownLevel(
                f"“{column.name}” does not hold {quoted(labels, 10)}", f"it has {offer.values_held}"
            )
        others = levels_of(column, selection.rows[~np.any(members, axis=0)[selection.rows]]).labels
        selection = selection.without(
            ~np.any(members, axis=0), f"“{column.name}” is {listed(others, joint='or')}"
        )
        return BuiltOutcome(
            selection, cls(np.argmax(members, axis=0)[selection.rows] * 1.0, column.name, labels)
        )

    def settled(self, outcome: Outcome, dataset: Dataset) -> Outcome:
        column = dataset.column(self.column)
        classes = tuple(
            narrowed_to(each, column) if isinstance(each, Group) else each for each in outcome.classes
        )
        return structs.replace(outcome, family=self.name, classes=classes or self.levels)

    @property
    def family_name(self) -> str:
        return f"{self.name}-{len(self.levels)}"

    @property
    def codes(self) -> Indices:
        return self.y.astype(np.intp)

    @property
    def counts(self) -> list[int]:
        return np.bincount(self.codes, minlength=len(self.levels)).tolist()

    @property
    def classes(self) -> list[Mask]:
        return [self.y == code for code in range(len(self.levels))]

    @property
    def groups(self) -> tuple[tuple[str, ...], Indices]:
        return self.levels, self.codes

    def shares_by_batch(self, batches: Indices) -> Floats:
        """For each row, of each level; NaN in a batch of one level. Half a row more of each keeps them from zero."""
        counts = np.transpose([np.bincount(batches + 1, rows) for rows in self.classes])
        shares = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
        return np.where(np.count_nonzero(counts, axis=1, keepdims=True) > 1, shares, np.nan)[batches + 1]

    def require_enough(self) -> None:
        if rare := [
            f"“{level}” in {counted(count, 'row')}"
            for level, count in zip(self.levels, self.counts, strict=True)
            if count < FEWEST_IN_CLASS
        ]:
            cause = (
                f"“{self.column}” is {listed(rare)}, but each {self.noun[0]} needs at least {FEWEST_IN_CLASS}"
            )
            raise Refusal(
                cause, f"check the spelling, or list only the {self.noun[1]} to compare", Flag("--order")
            )

    def information(self, subjects: Indices | None) -> tuple[int, str]:
        units, unit = (np.arange(len(self.y)), "rows") if subjects is None else (subjects, "subjects")
        return min(
            (len(np.unique(units[rows])), f"{unit} in {self.noun[0]} “{level}”")
            for level, rows in zip(self.levels, self.classes, strict=True)
        )

    def told_by(
        self, coded: Sequence[Column], offered: Sequence[Column], rows: Indices, job: Job
    ) -> set[str]:
        return set().union(
            *(
                parting(coded, rows, is_yes.astype(float), job)
                for _, is_yes in self.splits
                if 0 < is_yes.mean() < 1
            )
        )

    @property
    def brief(self) -> str:
        return counted(len(self.levels), *self.noun)

    @property
    def with_counts(self) -> str:
        return listed(
            [f"{level} (n = {count:,})" for level, count in zip(self.levels, self.counts, strict=True)],
            MOST_CLASSES,
        )

    def named(self, level: str) -> str:
        """A bare number says nothing."""
        return f"{self.column} {level}" if level[:1].isdigit() else level

    @property
    def class_names(self) -> list[tuple[str, str, int]]:
        return [
            (self.named(level), f"{self.column} {level}", count)
            for level, count in zip(self.levels, self.counts, strict=True)
        ]


def _members(column: Column, side: str | Group) -> tuple[Mask, str]:
    """A new cohort may lack a class."""
    try:
        return side_of(column, side)
    except UnknownLevel:
        return np.zeros(len(column.values), bool), side if isinstance(
            side, str
        ) else side.label or side.describe()
