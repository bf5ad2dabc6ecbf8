"""Batches that differ in their outcomes, so that markers can only be compared within each."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.cohort.association import follows_outcome, level_means, outcome_signal
from engine.cohort.levels import levels_of
from engine.data.dataset import Column


def uneven_batches(batch: Column | None, rows: Indices, y: Floats) -> Indices | None:
    """Each row's batch, or -1, if the batches follow the outcome."""
    if batch is None:
        return None
    codes = levels_of(batch, rows).codes
    return codes if follows_outcome(codes, outcome_signal(y)) else None


def case_mix(batches: Indices, y: Floats, family: str) -> Floats:
    """For each row, its batch's outcome on the model's scale. NaN where the batch holds nothing to compare."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if family == "cox":
            mix = np.log(level_means(batches, y[:, 1]) / level_means(batches, y[:, 1] - outcome_signal(y)))
        else:
            mix = level_means(batches, y)
            mix = np.log(mix / (1 - mix)) if family == "binomial" else mix
    return np.where(np.isfinite(mix), mix, np.nan)


def balancing_weights(batches: Indices, is_event: Floats) -> Floats:
    """Under these, events and the others are spread alike over the batches. Each class keeps its total."""
    weights = np.abs(is_event - level_means(batches, is_event))
    classes = is_event.astype(np.intp)
    return weights / np.maximum(level_means(classes, weights), 1e-300)
