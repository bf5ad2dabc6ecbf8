"""Folds that are balanced in the outcome and never split a subject."""

from typing import NamedTuple

import numpy as np

from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices
from engine.solver.sample import Sample


class DealtUnits(NamedTuple):
    """What is dealt out or drawn as one: a subject's rows, or a single row."""

    of_row: Indices
    strata: Indices | None
    """Alike for units whose rows span the same classes. None for a continuous outcome."""
    in_smaller_class: int

    @property
    def total(self) -> int:
        return int(self.of_row.max()) + 1

    def draw(self, count: int, random: np.random.Generator) -> Indices:
        """How often each row is taken, where so many units are drawn with replacement."""
        return np.bincount(random.integers(self.total, size=count), minlength=self.total)[self.of_row]


def units_of(sample: Sample) -> DealtUnits:
    labels, classes = sample.target.take(sample.rows).units(sample.subjects), sample.family.classes(sample.y)
    of_row = np.arange(len(sample.rows)) if labels is None else np.unique(labels, return_inverse=True)[1]
    total = int(of_row.max()) + 1
    if classes is None:
        return DealtUnits(of_row, None, total)
    holds = np.zeros((max(2, int(classes.max()) + 1), total), bool)
    holds[classes, of_row] = True
    strata = holds.argmax(axis=0) * len(holds) - holds[::-1].argmax(axis=0)
    return DealtUnits(of_row, strata, int(holds[not sample.family.needs_non_events :].sum(axis=1).min()))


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
        mix[units.of_row] = sample.case_mix[sample.rows].reshape(len(sample.rows), -1)[:, 0]
    labels = np.empty((repeats, units.total), np.intp)
    for repeat in labels:
        dealt = np.resize(np.arange(folds), (-(-units.total // folds), folds))
        if units.strata is None:
            dealt = random.permuted(dealt, axis=1)
        repeat[np.lexsort((random.random(units.total), mix, outcome))] = dealt.ravel()[: units.total]
    return labels[:, units.of_row]
