"""Grades, from the lowest up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from engine.cohort.design import Outcome
from engine.cohort.giveaway import banding
from engine.cohort.levels import levels_of
from engine.cohort.offer import OutcomeOffer
from engine.cohort.target import Link
from engine.cohort.vocabulary import places_on_scale
from engine.data.dataset import Column
from engine.errors import Flag, Refusal
from engine.outcomes.class_target import ClassTarget
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job


@dataclass(frozen=True, eq=False)
class Grades(ClassTarget):
    # To a clinician a grade is not a stage, and this kind is for both.
    name, noun = "ordinal", ("category", "categories")

    @classmethod
    def claims(cls, outcome: Outcome, offer: OutcomeOffer) -> bool:
        return bool(outcome.classes)

    @classmethod
    def in_order(cls, column: Column, offer: OutcomeOffer, outcome: Outcome) -> list[str]:
        """Never by the alphabet."""
        labels = [label for label, _ in offer.levels]
        if (
            column.kind == "numeric"
            or len({re.sub(r"\d+[a-d]?$", "", label.casefold(), count=1) for label in labels}) == 1
        ):
            return labels
        if places := places_on_scale(labels):
            return [label for _, label in sorted(zip(places, labels, strict=True))]
        raise Refusal(
            f"“{column.name}” has {offer.values_held}, in no evident order",
            "list them from the lowest up",
            Flag("--order"),
        )

    @property
    def link(self) -> Link:
        def mean(eta: Floats) -> Floats:
            return -np.diff(expit(eta), prepend=1, append=0)

        def by_class(cells: list[str]) -> list[str]:
            reached = ["1", *(f"1/(1+EXP(-MAX({cell},-700)))" for cell in cells), "0"]
            return [f"{own}-{higher}" for own, higher in pairwise(reached)]

        names = tuple(name for name, _ in self.splits)
        return Link(
            mean,
            logit,
            "1 / (1 + exp(−LP)), for each category or higher",
            "",
            True,
            self.levels,
            names,
            by_class,
        )

    @property
    def splits(self) -> list[tuple[str, Mask]]:
        names = [f"{level} or higher" for level in self.levels[1:-1]] + [self.levels[-1]]
        return [(name, self.y > cut) for cut, name in enumerate(names)]

    def effective_size(self, subjects: Indices | None) -> tuple[int, str]:
        """Whitehead's (1993): all grades share the slopes, so a rare one costs little."""
        count, shares = (
            len(self.y if subjects is None else np.unique(subjects)),
            np.mean(self.classes, axis=1),
        )
        return round(
            count * (1 - float(np.sum(shares**3)))
        ), "subjects in effect, as the categories share their effects"

    def testable(self, subjects: Indices | None) -> int:
        """A rare grade does not keep the others from being ranked."""
        units = np.arange(len(self.y)) if subjects is None else subjects
        return max(min(len(np.unique(units[side])) for side in (above, ~above)) for _, above in self.splits)

    def log_odds(self, eta: Floats) -> Floats:
        return eta

    def case_mix(self, batches: Indices) -> Floats:
        return logit(self.shares_by_batch(batches)[:, :0:-1].cumsum(axis=1)).mean(axis=1)

    def told_by(
        self, coded: Sequence[Column], offered: Sequence[Column], rows: Indices, job: Job
    ) -> set[str]:
        return super().told_by(coded, offered, rows, job) | banding(coded, rows, self.y, job)

    def require_finite_effect(self, column: Column, is_category: bool, rows: Indices) -> None:
        levels = levels_of(column, rows)
        for code, label in enumerate(levels.labels if is_category or len(levels.labels) == 2 else ()):
            if len(grades := np.unique(self.codes[levels.codes == code])) == 1 and grades[0] in (
                0,
                len(self.levels) - 1,
            ):
                cause = f"every row with the value “{label}” is “{self.levels[grades[0]]}”, so its effect is infinite"
                raise Refusal(f"“{column.name}” cannot be always included: {cause}", "make it a predictor")

    @property
    def summary(self) -> str:
        return f"Proportional odds. {self.brief}: {' < '.join(self.levels)}"

    def notes(self, outcome: Outcome, column: Column, rows: Indices) -> list[str]:
        return [f"The categories of “{self.column}” are, from the lowest up, {self.with_counts}."]


PART = Grades
