"""What a step can do: learn, apply, and describe itself. `pipeline.STEPS` lists them in their order."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from engine.cohort.blocks import ColumnBlock
from engine.preprocess.categories import Category
from engine.preprocess.dilution import Dilution
from engine.preprocess.imputation import Imputer
from engine.preprocess.lesson import Lesson, Profile, Training
from engine.preprocess.plan import Plan
from engine.preprocess.summaries import joined
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.wording import counted, listed

MOST_NAMED = 12
Markers = Indices | slice
Cite = Callable[[str], str]
StepKind = TypeVar("StepKind", bound="Step")


class LogEntry(msgspec.Struct):
    """In a marker's log; unlisted if there is no action. `value` is in force for the `field` of Override."""

    field: str = ""
    value: Any = None
    action: str = ""
    why: str = ""


class StandIn(NamedTuple):
    """A column of the equation's table. `occurred` is whether a training row needed it."""

    header: str
    value: float | str | None
    occurred: bool = True
    footnote: str = ""


@dataclass(eq=False)
class TermRule:
    """How one marker's amount becomes its term. Amounts are in the file's units. Each step adds its part."""

    name: str
    axis: str
    is_whole: bool
    span: tuple[float, float]
    """The least and the greatest of the training rows."""
    if_missing: float = math.nan
    if_below: float = math.nan
    if_above: float = math.nan
    common_limits: tuple[float, float] = (math.nan, math.nan)
    """A value beyond one counts as beyond the limit."""
    text: str = "{name}"
    bounded: str = "{amount}"
    """A spreadsheet's formula that brings the amount within bounds, for `formula` to make the term of."""
    formula: str = "{amount}"
    stand_ins: list[StandIn] = field(default_factory=list)
    floor: float | None = None
    """On a log scale, what zero or less becomes."""
    cut: float | None = None
    comparison: str = ">"
    """If the term is 0 or 1, how an amount must stand to the cut to count as 1."""
    knot: float | None = None
    bends_at: float = math.nan
    """Where the slope may change: as a term, and as an amount."""
    reach: float = 0.0


class Step:
    """A frozen dataclass of arrays that follow the markers. The defaults do and say nothing."""

    note: ClassVar[str] = ""
    tally: ClassVar[str] = ""
    """A sentence and a word that go with the count of what is `changed`."""
    method: ClassVar[str] = ""
    """For the methods text, with a place for their names."""
    noun: ClassVar[str] = "marker"
    pools_batches: ClassVar[bool] = False
    """Then it is learned only where there are batches, and later steps wait for another pass over the data."""

    @classmethod
    def learn(cls, lesson: Lesson) -> Any:
        """The step for one block of markers, or whatever else `gathered` needs of them."""
        raise NotImplementedError

    @classmethod
    def gathered(cls, parts: Sequence[Any], training: Training) -> "Step":
        return joined(parts)

    def apply(self, block: ColumnBlock, markers: Markers, batches: Indices | None) -> None:
        """Changes the block, whose lines are `markers`."""
        self.rescale(block.values, markers)

    def rescale(self, values: Floats, markers: Markers) -> None:
        """A change of scale that keeps the order. Later steps learn on that scale."""

    def unscaled(self, value: Any, index: int) -> Any:
        """Of one value, or of an array."""
        return value

    def units(self, learned: "Learned") -> dict[int, tuple[str, str]]:
        """For each marker whose term it changes: an ending for its name, and what one unit of it is."""
        return {}

    def changed(self, learned: "Learned") -> list[str]:
        return []

    def entries(self, learned: "Learned", index: int) -> Iterable[LogEntry]:
        return ()

    def warnings(self, learned: "Learned") -> Iterable[str]:
        return ()

    def sentences(self, learned: "Learned", cite: Cite) -> Iterable[str]:
        if self.method and (some := self.changed(learned)):
            yield self.method.format(named(some))

    def use_of_outcome(self) -> str:
        """To follow “preprocessing used the outcome only for”."""
        return ""

    def write(self, rule: TermRule, learned: "Learned", index: int) -> None:
        """For the equation, the nomogram and the calculator."""


@dataclass(frozen=True, eq=False)
class Learned:
    """The steps, with all that their descriptions draw on."""

    plan: Plan
    markers: tuple[str, ...]
    """The numeric predictors, dropped ones included."""
    marker_terms: Indices
    """Each marker's place among the terms; -1 where it was dropped."""
    profile: Profile
    steps: tuple[Step, ...]
    categories: tuple[Category, ...]
    dilution: Dilution | None
    """Before the steps, whose amounts are then those after it."""
    imputer: Imputer | None
    """After them."""

    @cached_property
    def imputed(self) -> Mask:
        return np.isin(np.arange(len(self.markers)), self.imputer.members[:, 0] if self.imputer else [])

    def helpers(self, index: int) -> list[str]:
        if self.imputer is None or (line := self.imputer.line_of(index)) is None:
            return []
        return [self.markers[at] for at in self.imputer.members[line, 1:] if at >= 0]

    def is_divided(self, index: int) -> bool:
        return self.dilution is not None and self.dilution.divided.item(index)

    @cached_property
    def _by_kind(self) -> dict[type, Any]:
        return {type(step): step for step in self.steps}

    def step(self, kind: type[StepKind]) -> StepKind:
        return self._by_kind[kind]

    def before(self, step: Step) -> tuple[Step, ...]:
        return self.steps[: self.steps.index(step)]

    def kept(self, chosen: Mask) -> list[str]:
        return [self.markers[index] for index in np.flatnonzero(chosen & (self.marker_terms >= 0)).tolist()]

    def in_file_units(self, value: float, index: int, step: Step) -> float:
        """From the scale on which the step works."""
        for earlier in reversed(self.before(step)):
            value = earlier.unscaled(value, index)
        return float(value)

    def rule(self, index: int) -> TermRule:
        name, profile = self.markers[index], self.profile
        span = profile.smallest.item(index), profile.largest.item(index)
        rule = TermRule(name, name, profile.whole.item(index), span)
        if self.is_divided(index):
            rule.text = "{name} − log2(dilution)" if profile.already_log2[index] else "{name} ÷ dilution"
            rule.text, rule.axis = f"({rule.text})", rule.text.format(name=name)
        for step in self.steps:
            step.write(rule, self, index)
        return rule


def through(steps: Iterable[Step], amounts: ArrayLike, index: int) -> Floats:
    """What a marker's amounts become, in no batch. NaN stands for a missing one."""
    values = np.array(amounts, np.float64, ndmin=2)
    block = ColumnBlock(slice(0, 1), values, *np.zeros((2, *values.shape), bool))
    for step in steps:
        step.apply(block, np.array([index]), None)
    return values[0]


def named(names: list[str]) -> str:
    """Too many for a sentence are counted, and the table of preprocessing names them."""
    if len(names) <= MOST_NAMED:
        return listed(names, MOST_NAMED)
    return f"{counted(len(names), 'predictor')} (named in the workbook)"
