"""Predictions for rows that the model never saw, and what was measured of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.cohort.case_mix import balancing_weights


@dataclass(frozen=True, eq=False)
class Predictions:
    y: Floats
    eta: Floats
    """The linear predictors, with a line for each repeat."""
    subjects: Indices | None = None
    folds: Indices | None = None
    """Shaped like `eta`. None where one model made every prediction, as for an external cohort."""
    horizon: float = np.nan
    """For a time to event, where `eta` is the log cumulative hazard by this time."""
    batches: Indices | None = None
    """Each row's, where they follow the outcome. No measure of discrimination then credits knowing the batch."""

    def balance(self, is_event: Floats) -> Floats:
        """Row weights under which a batch says nothing of the event."""
        return np.ones(len(is_event)) if self.batches is None else balancing_weights(self.batches, is_event)

    @cached_property
    def units(self) -> Indices:
        """Each row's subject, or the row itself."""
        return np.arange(len(self.y)) if self.subjects is None else self.subjects

    def count_units(self, rows: Mask) -> int:
        return int(np.count_nonzero(np.bincount(self.units[rows])))

    def effective_units(self, weights: Floats) -> float:
        """How many subjects the weighted rows are worth, by Kish's formula."""
        counted = weights[weights > 0]
        evenness = counted.mean() ** 2 / (counted**2).mean() if len(counted) else 0.0
        return float(self.count_units(weights > 0) * evenness)

    def by_fold(self) -> Iterator[tuple[Floats, Floats]]:
        """Each fold's outcomes and linear predictors, repeat by repeat."""
        return ((self.y[rows], eta) for rows, eta in self.rows_by_fold())

    def rows_by_fold(self) -> Iterator[tuple[Mask, Floats]]:
        folds = np.zeros(self.eta.shape, np.intp) if self.folds is None else self.folds
        for eta, labels in zip(self.eta, folds, strict=True):
            for fold in range(labels.max() + 1):
                held_out = labels == fold
                yield held_out, eta[held_out]

    def standard_error(self, influence: Floats) -> float:
        """Of a measure, from each row's part in its error. A subject's rows err together."""
        return float(np.linalg.norm(np.bincount(self.units, influence)))


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval. NaN where there is none."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows grouped by their prediction, with each group's means."""

    rows: Floats
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class AtHorizon:
    """The ROC curve of a time to event: those with the event by the horizon, against those free of it."""

    false_positive_rates: Floats
    roc: Floats


@dataclass(frozen=True, eq=False)
class Curves:
    """Of a binary outcome."""

    false_positive_rates: Floats
    roc: Floats
    """The sensitivity at each of `false_positive_rates`."""
    prevalence: float
    """That for which the risks below hold."""
    thresholds: Floats
    sensitivity: Floats
    specificity: Floats
    net_benefit: Floats
    treat_all: Floats


@dataclass(frozen=True, eq=False)
class Performance:
    headline: str
    """The measure by which models are compared."""
    estimates: Mapping[str, Estimate]
    by_fold: Floats
    """The headline measure in each fold."""
    groups: Groups
    curves: Curves | None = None
    at_horizon: AtHorizon | None = None

    @property
    def score(self) -> Estimate:
        return self.estimates[self.headline]
