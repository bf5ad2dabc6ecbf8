"""An outcome's values, and all that the shared stages may ask of them.

Each kind of outcome is a folder of `engine.outcomes`. Its `target.py` holds a Target, and its other files the kind's
side of each later stage: `family`, `comparison`, `questions`, `measures` and `wording`. Each names its class `PART`.
"""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from msgspec import structs

from engine.cohort.association import level_means
from engine.cohort.design import Outcome
from engine.cohort.giveaway import banding
from engine.cohort.offer import OutcomeOffer
from engine.cohort.rows import Selection
from engine.data.dataset import Column, Dataset
from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.numbers import rounded
from engine.text.wording import counted

FEWEST_ROWS = 10
_HOME = "engine.outcomes"
_LEAST_WITHIN_BATCHES = 0.01


@dataclass(frozen=True)
class Link:
    """How a prediction follows from the linear predictor, LP."""

    mean: Callable[[Floats], Floats]
    linear: Callable[[float], float]
    """The inverse of `mean`."""
    formula: str
    spreadsheet: str
    """With {0} for the cell that holds LP."""
    is_probability: bool
    classes: tuple[str, ...] = ()
    """Where `mean` gives a probability for each."""
    lines: tuple[str, ...] = ()
    """Then it takes several linear predictors, of which the last so many have these names."""
    by_class: Callable[[list[str]], list[str]] | None = None
    """In place of `spreadsheet`: from the cells that hold those, a formula for each class."""


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """What is not abstract holds for any outcome that is one number."""

    y: Floats
    """An entry for each row. Only its own kind knows what an entry holds."""
    column: str = "y"

    name: ClassVar[str]
    """As `--family` takes it."""
    settings: ClassVar[tuple[str, ...]] = ()
    """Which of the settings that not every outcome has, such as "horizon", mean something for it."""

    @classmethod
    def part(cls, stage: str) -> Any:
        """Loaded on first use, since the later stages take long to import."""
        return import_module(f"{cls.__module__.rpartition('.')[0]}.{stage}").PART

    @classmethod
    def claims(cls, outcome: Outcome, offer: OutcomeOffer) -> bool:
        """Whether it is the kind meant where none is named."""
        return False

    @classmethod
    @abstractmethod
    def build(
        cls, dataset: Dataset, column: Column, selection: Selection, outcome: Outcome
    ) -> "BuiltOutcome":
        """From the selected rows, none of which lacks a value in `column`."""

    def settled(self, outcome: Outcome, dataset: Dataset) -> Outcome:
        """The choices that give this very outcome in a new file, with nothing left to what that file holds."""
        return structs.replace(outcome, family=self.name)

    def take(self, rows: Indices | Mask) -> Self:
        return replace(self, y=self.y[rows])

    @property
    def family_name(self) -> str:
        return self.name

    @property
    @abstractmethod
    def link(self) -> Link: ...

    @property
    def observed(self) -> Floats:
        """One number for each row."""
        return self.y

    @property
    def events(self) -> int | None:
        return None

    def events_by(self, horizon: float) -> tuple[Floats, Floats]:
        """What is observed by then; and row weights under which those for whom it is known stand for all."""
        return self.observed, np.ones(len(self.y))

    @cached_property
    def signal(self) -> Floats:
        """A centred number for each row, with which a column goes if it goes with the outcome."""
        return self.observed - self.observed.mean()

    @property
    def signals(self) -> Floats:
        """Lines of them, where one cannot hold every way in which a column may go with the outcome."""
        return self.signal[None]

    @property
    def compared_within(self) -> tuple[str, Indices] | None:
        """Where rows are only compared within sets: the column that names those, and each row's."""
        return None

    @property
    def setting(self) -> Floats:
        """Lines of anything else that the comparison of rows holds fixed, such as the age at entry."""
        return np.empty((0, len(self.y)))

    @property
    def baseline_levels(self) -> tuple[str, ...]:
        """Those of that column, where each has a baseline of its own in a prediction."""
        return ()

    @property
    def baselines(self) -> Indices | int:
        """Each row's place among those."""
        return 0

    def incomparable(self) -> tuple[Mask, str]:
        """The rows that have lost those that they are compared with, and why in words."""
        return np.zeros(len(self.y), bool), ""

    def units(self, subjects: Indices | None) -> Indices | None:
        """Labels of the rows that must stay in one fold."""
        return subjects

    @property
    def classes(self) -> list[Mask]:
        """Those that a file may be sorted by, and that a sample of its rows must hold."""
        return [np.ones(len(self.y), bool)]

    @property
    def groups(self) -> tuple[tuple[str, ...], Indices]:
        """As plots show the rows: the groups' labels, and each row's group."""
        median = np.quantile(self.observed, 0.5, method="lower")
        return (f"Up to {rounded(median)}", f"Over {rounded(median)}"), (self.observed > median).astype(
            np.intp
        )

    @abstractmethod
    def case_mix(self, batches: Indices) -> Floats:
        """For each row, its batch's outcome on the model's scale."""

    def varies_within(self, batches: Indices) -> bool:
        within = self.signal - level_means(batches, self.signal)
        return bool(within.var() > _LEAST_WITHIN_BATCHES * self.signal.var())

    def require_enough(self) -> None:
        self._require_variety(self.observed, f"The outcome “{self.column}”")

    def information(self, subjects: Indices | None) -> tuple[int, str]:
        """The count that limits what can be learned, and what it counts."""
        return (len(self.y), "rows") if subjects is None else (len(np.unique(subjects)), "subjects")

    def effective_size(self, subjects: Indices | None) -> tuple[int, str]:
        """The same, for how many candidates the study can bear."""
        return self.information(subjects)

    def testable(self, subjects: Indices | None) -> int:
        """The count that limits how well a model can be judged."""
        return self.information(subjects)[0]

    def require_finite_effect(self, column: Column, is_category: bool, rows: Indices) -> None:
        """An always-included column has no penalty to hold it back."""
        return

    def told_by(
        self, coded: Sequence[Column], offered: Sequence[Column], rows: Indices, job: Job
    ) -> set[str]:
        """The names of the columns that give it away. `coded` are those of `offered` that have few values."""
        return banding(coded, rows, self.observed, job)

    def is_cut_short(self, column: Column) -> bool:
        """Whether a column looks like a follow-up time that ends with the outcome."""
        return False

    def moment(self, time: float) -> str:
        """A time by which the outcome is predicted, in words; nothing if it has none."""
        return ""

    @property
    @abstractmethod
    def summary(self) -> str:
        """The model that it gets, and its rows."""

    @property
    @abstractmethod
    def brief(self) -> str:
        """Two or three words, to follow the count of rows."""

    @property
    def class_names(self) -> list[tuple[str, str, int]]:
        """For the flow of rows: each class as a box and as a table names it, and its count."""
        return []

    def classes_among(self, other: "Target") -> list[tuple[str, str, int]]:
        """With another cohort's counts, since that may lack one of these, such as a competing event."""
        return replace(self, y=other.y).class_names

    def notes(self, outcome: Outcome, column: Column, rows: Indices) -> list[str]:
        """On how it was made."""
        return []

    def _require_variety(self, values: Floats, what: str) -> None:
        if len(values) < FEWEST_ROWS:
            raise Refusal(
                f"“{self.column}” can be used in {counted(len(values), 'row')}, but an analysis needs at least "
                f"{FEWEST_ROWS}; add rows or choose another outcome."
            )
        if values.min() == values.max():
            raise Refusal(f"{what} is {values[0]:g} in every row used; choose an outcome that varies.")


class BuiltOutcome(NamedTuple):
    selection: Selection
    target: Target

    def without(self, leaving: Mask, reason: str) -> "BuiltOutcome":
        """`leaving` covers every row of the dataset."""
        is_kept = ~leaving[self.selection.rows]
        return BuiltOutcome(self.selection.without(leaving, reason), self.target.take(is_kept)).comparable(
            len(leaving)
        )

    def comparable(self, rows: int) -> "BuiltOutcome":
        """`rows` is how many the dataset has."""
        are_alone, reason = self.target.incomparable()
        return (
            self.without(np.isin(np.arange(rows), self.selection.rows[are_alone]), reason)
            if are_alone.any()
            else self
        )


@cache
def kinds() -> dict[str, type[Target]]:
    folders = (each.name for each in pkgutil.iter_modules(import_module(_HOME).__path__) if each.ispkg)
    return {kind.name: kind for kind in (import_module(f"{_HOME}.{each}.target").PART for each in folders)}
