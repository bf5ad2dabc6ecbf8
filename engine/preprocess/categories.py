"""A category: screening, filling, and an indicator for each level but the reference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.cohort.association import tracks
from engine.cohort.levels import find_levels, levels_of, match_labels
from engine.cohort.vocabulary import REFERENCE_LEVELS
from engine.data.dataset import Column
from engine.preprocess import screening
from engine.preprocess.lesson import Training
from engine.runtime.arrays import Indices, Mask


@dataclass(frozen=True)
class Category:
    name: str
    levels: tuple[str, ...]
    """Those of the training rows."""
    reference: str
    fill: str
    """The level that a missing or unseen one becomes."""
    missing: float
    shortcoming: str
    kept: bool
    drawn: bool
    """Whether its gaps follow the outcome."""

    @property
    def compared(self) -> tuple[str, ...]:
        """The levels that have an indicator."""
        return tuple(level for level in self.levels if level != self.reference) if self.kept else ()

    def codes(self, column: Column, rows: Indices) -> Indices:
        """Each row's index into `levels`, after filling."""
        places = places_among(column, rows, self.levels)
        return np.where(places < 0, self.levels.index(self.fill), places)

    def apply(self, column: Column, rows: Indices) -> Mask:
        """A line per compared level."""
        return self.codes(column, rows) == np.array([[self.levels.index(level)] for level in self.compared])

    def unseen(self, column: Column, rows: Indices) -> list[str]:
        labels = levels_of(column, rows).labels
        return [labels[index] for index in np.flatnonzero(match_labels(labels, self.levels) < 0)]


def learn_category(column: Column, training: Training, reference: str | None) -> Category:
    rows, override = training.rows, training.plan.override(column.name)
    found = levels_of(column, rows)
    levels, missing = found.labels, float((found.codes < 0).mean())
    commonest = levels[found.counts.argmax()] if levels else ""
    natural = next((level for level in levels if level.casefold() in REFERENCE_LEVELS), commonest)
    fill = None if override.fill is None else str(override.fill)
    if fill is not None:
        find_levels(column, [fill], levels_of(column, np.arange(len(column.values))).labels)

    def level(wanted: str | None, otherwise: str) -> str:
        # A rare level that the user named may be absent from one training set.
        index = -1 if wanted is None else match_labels([wanted], levels)[0]
        return otherwise if index < 0 else levels[index]

    shortcoming = screening.shortcoming(len(levels), missing)
    kept = screening.is_kept(len(levels), shortcoming, column.name in training.forced, override.keep)
    has_gaps = kept and missing > 0 and fill is None
    drawn = has_gaps and tracks(np.isnan(column.values[None, rows]), training.signal).item()
    reference, fill = level(reference, natural), level(fill, commonest)
    return Category(column.name, levels, reference, fill, missing, shortcoming, kept, drawn)


def places_among(column: Column, rows: Indices, labels: Sequence[str]) -> Indices:
    """Each row's index into the labels; -1 where it is missing or has another."""
    found = levels_of(column, rows)
    return np.append(match_labels(found.labels, labels), -1)[found.codes]
