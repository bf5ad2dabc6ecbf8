"""Batches that differ in their outcomes, so that markers can only be compared within each."""

import numpy as np

from engine.cohort.association import follows_outcome, level_means
from engine.cohort.levels import levels_of
from engine.data.dataset import Column
from engine.runtime.arrays import Floats, Indices


def uneven_batches(batch: Column | None, rows: Indices, signal: Floats) -> Indices | None:
    """Each row's batch, or -1, if the batches follow the outcome."""
    if batch is None:
        return None
    codes = levels_of(batch, rows).codes
    return codes if follows_outcome(codes, signal) else None


def balancing_weights(batches: Indices, is_event: Floats) -> Floats:
    """Under these, events and the others are spread alike over the batches. Each class keeps its total."""
    weights = np.abs(is_event - level_means(batches, is_event))
    classes = is_event.astype(np.intp)
    return weights / np.maximum(level_means(classes, weights), 1e-300)
