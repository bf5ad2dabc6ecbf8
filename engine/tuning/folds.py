"""Folds that are balanced in the outcome and never split a subject."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices
from engine.solver.sample import Sample


class DealtUnits(NamedTuple):
    """What is dealt out or drawn as one: a subject's rows, or a single row."""

    of_row: Indices
    strata: Indices | None
    """0 for units without an event, 2 for those with nothing else, else 1. None for a continuous outcome."""

    needs_non_events: bool = True

    @property
    def total(self) -> int:
        return int(self.of_row.max()) + 1

    @property
    def in_smaller_class(self) -> int:
        if self.strata is None:
            return self.total
        with_events = int(np.count_nonzero(self.strata > 0))
        without = int(np.count_nonzero(self.strata < 2))
        return min(with_events, without) if self.needs_non_events else with_events

    def draw(self, count: int, random: np.random.Generator) -> Indices:
        """How often each row is taken, where so many units are drawn with replacement."""
        return np.bincount(random.integers(self.total, size=count), minlength=self.total)[self.of_row]


def units_of(sample: Sample) -> DealtUnits:
    subjects, classes = sample.subjects, sample.family.classes(sample.y)
    needs_non_events = sample.family.needs_non_events
    if subjects is None:
        strata = None if classes is None else 2 * classes
        return DealtUnits(np.arange(len(sample.rows)), strata, needs_non_events)
    of_row = np.unique(subjects, return_inverse=True)[1]
    if classes is None:
        return DealtUnits(of_row, None)
    events = np.bincount(of_row, classes)
    strata = (events > 0).astype(np.intp) + (events == np.bincount(of_row))
    return DealtUnits(of_row, strata, needs_non_events)


def assign_folds(sample: Sample, folds: int, repeats: int, random: np.random.Generator) -> Indices:
    """Each row's fold, with a row of labels per repeat. There are never more folds than events."""
    units = units_of(sample)
    folds = min(folds, units.in_smaller_class)
    if folds < 2:
        raise Refusal("Cross-validation needs at least 2 different subjects in each class of the outcome.")
    outcome: Indices | Floats | None = units.strata
    if outcome is None:
        outcome = np.bincount(units.of_row, sample.y) / np.bincount(units.of_row)
    # Where batches follow the outcome, the few rows that go against theirs say the most, and are dealt out evenly.
    mix = np.zeros(units.total)
    if sample.case_mix is not None and units.strata is not None:
        mix[units.of_row] = sample.case_mix[sample.rows]
    labels = np.empty((repeats, units.total), np.intp)
    for repeat in labels:
        dealt = np.resize(np.arange(folds), (-(-units.total // folds), folds))
        if units.strata is None:
            dealt = random.permuted(dealt, axis=1)
        repeat[np.lexsort((random.random(units.total), mix, outcome))] = dealt.ravel()[: units.total]
    return labels[:, units.of_row]


def splits(sample: Sample, labels: Indices) -> Iterator[tuple[Sample, Sample]]:
    """Each training set with its held-out rows, repeat by repeat."""
    for repeat in labels:
        for fold in range(repeat.max() + 1):
            held_out = repeat == fold
            yield sample.take(~held_out), sample.take(held_out)
