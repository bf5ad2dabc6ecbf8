"""Classes, of which the first is the reference."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from engine.cohort.association import level_means
from engine.cohort.design import Outcome
from engine.cohort.levels import find_levels, levels_of
from engine.cohort.offer import OutcomeOffer
from engine.cohort.target import Link
from engine.data.dataset import Column
from engine.errors import Refusal
from engine.outcomes.class_target import ClassTarget
from engine.outcomes.event_target import FEWEST_IN_CLASS
from engine.runtime.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Classes(ClassTarget):
    name, noun = "multinomial", ("class", "classes")

    @classmethod
    def in_order(cls, column: Column, offer: OutcomeOffer, outcome: Outcome) -> list[str]:
        labels, first = (
            [label for label, _ in offer.levels],
            offer.reference or max(offer.levels, key=lambda each: each[1])[0],
        )
        if isinstance(outcome.reference, str):
            first = labels[find_levels(column, [outcome.reference], labels)[0]]
        return sorted(labels, key=lambda label: label != first)

    @property
    def link(self) -> Link:
        def by_class(cells: list[str]) -> list[str]:
            odds = ["1", *(f"EXP(MAX(MIN({cell},700),-700))" for cell in cells)]
            return [f"{each}/({'+'.join(odds)})" for each in odds]

        formula = f"exp(LP) / (the sum of exp(LP) over all classes), with LP = 0 for {self.levels[0]}"
        return Link(
            partial(softmax, axis=-1), float, formula, "", True, self.levels, self.levels[1:], by_class
        )

    @property
    def splits(self) -> list[tuple[str, Mask]]:
        return list(zip(self.levels, self.classes, strict=True))

    def testable(self, subjects: Indices | None) -> int:
        """A class that is absent does not keep the others from being compared."""
        units = np.arange(len(self.y)) if subjects is None else subjects
        sizes = [len(np.unique(units[rows])) for rows in self.classes if rows.any()]
        return min(sizes) if sizes[1:] else 0

    def log_odds(self, eta: Floats) -> Floats:
        others = [np.logaddexp.reduce(np.delete(eta, at, -1), -1) for at in range(len(self.levels))]
        return eta - np.stack(others, -1)

    @cached_property
    def signals(self) -> Floats:
        return np.array([rows - rows.mean() for rows in self.classes])

    def case_mix(self, batches: Indices) -> Floats:
        logs = np.log(self.shares_by_batch(batches))
        return logs[:, 1:] - logs[:, :1]

    def varies_within(self, batches: Indices) -> bool:
        """Every class must share its batches with others."""
        mixed = np.abs(self.signals - level_means(batches, self.signals)).sum(axis=1)
        return bool(mixed.min() >= FEWEST_IN_CLASS)

    def require_finite_effect(self, column: Column, is_category: bool, rows: Indices) -> None:
        levels = levels_of(column, rows)
        for code, label in enumerate(levels.labels if is_category or len(levels.labels) == 2 else ()):
            if not (
                counts := np.bincount(self.codes[levels.codes == code], minlength=len(self.levels))
            ).all():
                cause = f"no “{self.levels[counts.argmin()]}” row has the value “{label}”, so its effect is infinite"
                raise Refusal(f"“{column.name}” cannot be always included: {cause}", "make it a predictor")

    @property
    def summary(self) -> str:
        return f"Multinomial regression. {self.brief}, each compared with {self.levels[0]}"

    def notes(self, outcome: Outcome, column: Column, rows: Indices) -> list[str]:
        return [f"The classes of “{self.column}” are {self.with_counts}; the first is the reference."]


PART = Classes
