"""What a step learns from: the training rows of a few markers at a time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.cohort.blocks import ColumnBlock, count_distinct, is_whole
from engine.data.dataset import Column
from engine.preprocess import screening
from engine.preprocess.plan import Plan
from engine.preprocess.summaries import middle_values, outer_values
from engine.runtime.arrays import Floats, Indices, Mask


class Batches(NamedTuple):
    column: str
    labels: tuple[str, ...]
    members: list[Indices]
    codes: Indices
    """Each row's batch, or -1."""
    signal: Floats | None
    """The outcome's lines, where the batches follow it."""


class Training(NamedTuple):
    plan: Plan
    markers: Sequence[Column]
    rows: Indices
    forced: Collection[str]
    signal: Floats
    """What the batches do not tell of the outcome."""
    batches: Batches | None


@dataclass(frozen=True, eq=False)
class Profile:
    """What the training rows showed of each marker."""

    missing: Floats
    below_limit: Floats
    above_limit: Floats
    """Shares of the cells that are not missing, as is `below_limit`."""
    distinct: Indices
    smallest: Floats
    largest: Floats
    whole: Mask
    already_log2: Mask
    too_rare: Mask
    """Detected in too few rows to be kept."""

    def kept(self, columns: Sequence[Column], training: Training) -> Mask:
        distinct = self.distinct.tolist()
        divisors = (column.name == training.plan.divide_by for column in columns)
        shortcomings = map(
            screening.shortcoming, distinct, self.missing.tolist(), self.too_rare.tolist(), divisors
        )
        forced = (column.name in training.forced for column in columns)
        choices = (training.plan.override(column.name).keep for column in columns)
        return np.fromiter(map(screening.is_kept, distinct, shortcomings, forced, choices), bool)


class Lesson:
    """The block has been through the steps of earlier passes, which left `steps` and the profile."""

    def __init__(
        self,
        training: Training,
        block: ColumnBlock,
        steps: Sequence[Any] = (),
        profile: Profile | None = None,
    ) -> None:
        self.training, self.block, self.columns = training, block, training.markers[block.span]
        self.steps, self._applied = list(steps), len(steps)
        """Those learned from these markers so far. The first is their Limits."""
        self.already_log2 = np.array([column.already_log2 for column in self.columns], bool)
        chosen = training.plan.overrides
        self._overrides = {index: chosen[c.name] for index, c in enumerate(self.columns) if c.name in chosen}
        self._profile = profile

    def overridden(self, decision: str, by_rule: Any) -> NDArray[Any]:
        """The rule's decisions, with the user's in their place."""
        decided = np.full(len(self.columns), by_rule)
        for index, override in self._overrides.items():
            if (choice := getattr(override, decision)) is not None:
                decided[index] = choice
        return decided

    def from_file_units(self, amounts: Floats) -> Floats:
        """A line per marker, on the scale of the steps so far."""
        return _rescaled(amounts, self.steps)

    def values(self) -> Floats:
        return _rescaled(self.block.values, self.steps[self._applied :])

    def ordered(self) -> Floats:
        """Each marker's values sorted, with NaN last."""
        return _rescaled(self._sorted, self.steps[self._applied :])

    def median(self) -> Floats:
        return _rescaled(middle_values(self._sorted), self.steps[self._applied :]).mean(axis=1)

    def outer(self) -> list[Floats]:
        """The lowest and the highest values. A change of scale keeps the order, so only these few need it."""
        return [_rescaled(each, self.steps[self._applied :]) for each in self._outer]

    @cached_property
    def _sorted(self) -> Floats:
        return np.sort(self.block.values, axis=1)

    @cached_property
    def _outer(self) -> tuple[Floats, Floats]:
        return outer_values(self._sorted)

    @cached_property
    def profile(self) -> Profile:
        if self._profile is not None:
            return self._profile
        block, ordered, rows = self.block, self._sorted, len(self.training.rows)
        marks = block.missing, block.below, block.above
        missing, below, above = (np.count_nonzero(each, axis=1) for each in marks)
        present = np.maximum(1, rows - missing)
        is_few = (present - below < screening.FEWEST_DETECTED) | (self.training.plan.preset != "continuous")
        too_rare = is_few & (below / present > screening.MOST_BELOW_LIMIT)
        shares = missing / rows, below / present, above / present
        ends = ordered[:, 0].copy(), np.fmax.reduce(ordered, axis=1)
        distinct, whole = count_distinct(ordered), is_whole(ordered)
        return Profile(*shares, distinct, *ends, whole, self.already_log2, too_rare)


def _rescaled(values: Floats, steps: Sequence[Any]) -> Floats:
    values = values.copy()
    for step in steps:
        step.rescale(values, slice(None))
    return values
