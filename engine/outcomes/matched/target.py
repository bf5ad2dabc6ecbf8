"""Sets of one case and its controls. They are laid out as strata in which all rows end at one time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import structs

from engine.cohort.association import level_means
from engine.cohort.design import Outcome
from engine.cohort.offer import OutcomeOffer
from engine.cohort.rows import Selection
from engine.cohort.subjects import equal_pairs, joined_rows
from engine.cohort.target import BuiltOutcome, Link, kinds
from engine.data.dataset import Column, Dataset, cell_text
from engine.errors import Flag, Refusal
from engine.outcomes.event_target import FEWEST_IN_CLASS, EventTarget
from engine.outcomes.kaplan_meier import strata_of
from engine.runtime.arrays import Floats, Indices
from engine.text.wording import counted


@dataclass(frozen=True, eq=False)
class MatchedSets(EventTarget):
    matched: str = "set"
    """The column that names the sets."""

    name, can_be_certain, settings = "matched", True, ("sets", "simulation")

    @classmethod
    def claims(cls, outcome: Outcome, offer: OutcomeOffer) -> bool:
        return outcome.matched is not None

    @classmethod
    def build(cls, dataset: Dataset, column: Column, selection: Selection, outcome: Outcome) -> BuiltOutcome:
        if outcome.matched is None:
            raise Refusal("A matched study needs its sets", "name their column", Flag("--matched"))
        sets = dataset.column(outcome.matched)
        built = kinds()["binomial"].build(dataset, column, selection, outcome)
        selection, binary = built.without(np.isnan(sets.values), f"“{sets.name}” is missing")
        assert isinstance(binary, EventTarget)
        codes = np.unique(sets.values[selection.rows], return_inverse=True)[1]
        if (cases := np.bincount(codes, binary.y, 1)).max() > 1:
            first = cell_text(sets, selection.rows[(cases[codes] > 1).argmax()])
            raise Refusal(
                f"A matched set has one case, but in “{sets.name}” "
                f"{counted(int(np.sum(cases > 1)), 'set has', 'sets have')} "
                f"several “{binary.event}” rows (the first is “{first}”)",
                *(
                    "check which level is the case",
                    Flag("--event"),
                    ", or for groups matched by frequency always include the column",
                    Flag("--adjust"),
                ),
            )
        # Numbered by first appearance, so that the folds do not depend on how the sets are spelled.
        y = np.column_stack(
            [np.ones(len(codes)), binary.y, np.unique(codes, return_index=True)[1].argsort().argsort()[codes]]
        )
        return BuiltOutcome(
            selection, cls(y, column.name, binary.event, binary.reference, sets.name)
        ).comparable(dataset.rows)

    def settled(self, outcome: Outcome, dataset: Dataset) -> Outcome:
        if self.matched not in {column.name for column in dataset.columns}:
            raise Refusal(f"The file lacks the matched sets, “{self.matched}”.")
        return structs.replace(super().settled(outcome, dataset), family=None)

    @property
    def link(self) -> Link:
        return Link(
            lambda eta: np.exp(np.clip(eta, -700, 700)),
            lambda odds: float(np.log(max(odds, 1e-300))),
            "exp(LP)",
            "EXP(MIN({0},700))",
            False,
        )

    @property
    def observed(self) -> Floats:
        return self.y[:, 1]

    @cached_property
    def sets(self) -> Indices:
        return np.unique(strata_of(self.y), return_inverse=True)[1]

    @cached_property
    def signal(self) -> Floats:
        return self.observed - level_means(self.sets, self.observed)

    @property
    def compared_within(self) -> tuple[str, Indices]:
        return self.matched, self.sets

    def incomparable(self) -> tuple[np.ndarray, str]:
        return self.signal == 0, f"its “{self.matched}” lacks a case or a control"

    def units(self, subjects: Indices | None) -> Indices:
        return (
            self.sets
            if subjects is None
            else joined_rows([equal_pairs(self.sets), equal_pairs(subjects)], len(subjects))
        )

    @property
    def groups(self) -> tuple[tuple[str, ...], Indices]:
        return (self.reference, self.event), self.observed.astype(np.intp)

    def case_mix(self, batches: Indices) -> Floats:
        return level_means(batches, self.signal)

    def varies_within(self, batches: Indices) -> bool:
        of_case = np.bincount(self.sets, self.observed * batches)[self.sets]
        return bool(np.count_nonzero((batches == of_case) & (self.observed == 0)) >= FEWEST_IN_CLASS)

    def require_enough(self) -> None:
        if (count := int(np.count_nonzero(self.signal > 0))) < FEWEST_IN_CLASS:
            cause = (
                f"“{self.matched}” has {counted(count, 'set')} with a case and a control, but an analysis "
                f"needs {FEWEST_IN_CLASS}"
            )
            raise Refusal(cause, "check which column names the sets", Flag("--matched"))

    def information(self, subjects: Indices | None) -> tuple[int, str]:
        return len(np.unique(self.units(subjects))), "matched sets"

    @property
    def ratio(self) -> str:
        controls = np.bincount(self.sets) - 1
        return f"1:{controls.min()}" + (f" to 1:{controls.max()}" if np.ptp(controls) else "")

    def comparison(self) -> str:
        return f"compared with {self.reference} ({counted(self.others, 'row')}) within each “{self.matched}”"

    @property
    def brief(self) -> str:
        return counted(self.events, "set")

    @property
    def summary(self) -> str:
        return f"Conditional logistic regression. {self.brief}, matched {self.ratio}"

    @property
    def class_names(self) -> list[tuple[str, str, int]]:
        return [
            (f"Cases: {self.event}", f"{self.column} {self.event} (the cases)", self.events),
            (f"Controls: {self.reference}", f"{self.column} {self.reference} (their controls)", self.others),
        ]


PART = MatchedSets
