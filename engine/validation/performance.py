"""Predictions for rows that the model never saw, and what was measured of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.cohort.case_mix import balancing_weights
from engine.cohort.target import Target
from engine.runtime.arrays import Floats, Indices, Mask

_USUAL_INSTABILITY, _MOST_FLAT = 0.35, 0.1


@dataclass(frozen=True, eq=False)
class Predictions:
    target: Target
    eta: Floats
    """The linear predictors, with a line for each repeat. Where a row has several, they are along a third axis."""
    subjects: Indices | None = None
    folds: Indices | None = None
    """Shaped like `eta`. None where one model made every prediction, as for an external cohort."""
    horizon: float = np.nan
    batches: Indices | None = None
    """Each row's, where they follow the outcome. No measure of discrimination then credits knowing the batch."""
    aligned: Floats | None = None
    """`eta` with each fold's model brought to the final model's centre and spread."""
    within: Floats | None = None
    """Where there are strata: that, without their baselines."""

    @property
    def scores(self) -> Floats:
        """What rows are ranked and called by. Errors are taken from `eta`, since aligning would flatter them."""
        return self.eta if self.aligned is None else self.aligned

    @property
    def scores_within_strata(self) -> Floats:
        """A fold's baseline is the lower, the more events it held out, which is no fault of the final model's."""
        return self.scores if self.within is None else self.within

    @cached_property
    def ranks(self) -> tuple[Floats, Indices]:
        """The distinct scores from the highest down, and each prediction's place among them."""
        scores, places = np.unique(-self.scores, return_inverse=True)
        return -scores, places

    def take(self, rows: Mask) -> "Predictions":
        def some(values: Any) -> Any:
            return None if values is None else values[(slice(None),) * (values.ndim > 1) + (rows,)]

        parts = {
            name: some(getattr(self, name))
            for name in ("eta", "subjects", "folds", "batches", "aligned", "within")
        }
        return replace(self, target=self.target.take(rows), **parts)

    @property
    def y(self) -> Floats:
        return self.target.y

    @cached_property
    def _by_horizon(self) -> tuple[Floats, Floats]:
        return self.target.events_by(self.horizon)

    @property
    def is_event(self) -> Floats:
        return self._by_horizon[0]

    @property
    def known(self) -> Floats:
        """Row weights under which the rows whose status is known stand for all."""
        return self._by_horizon[1]

    @cached_property
    def weights(self) -> Floats:
        """Under these, too, a batch says nothing of the event."""
        if self.batches is None:
            return self.known
        return self.known * balancing_weights(self.batches, self.is_event)

    @property
    def prevalence(self) -> float:
        return float(self.known @ self.is_event / len(self.y))

    @property
    def has_both_classes(self) -> bool:
        return bool(self.weights @ self.is_event and self.weights @ (1 - self.is_event))

    @cached_property
    def instability(self) -> float:
        """How far a row's scores differ between the repeats, in standard deviations of all the scores."""
        scores = self.scores
        if len(scores) == 1 or not np.ptp(scores, axis=(0, 1)).any():
            return _USUAL_INSTABILITY
        return min(1.0, float(np.sqrt(scores.var(axis=0, ddof=1).mean() / scores.var(axis=(0, 1)).mean())))

    @cached_property
    def is_flat(self) -> bool:
        """Where many training sets select no marker, their predictions say nothing of the final model's."""
        strata, flat = np.broadcast_to(self.target.baselines, len(self.y)), []
        for rows, eta in (each for each in self.rows_by_fold() if len(each[1]) > 1):
            _, first, stratum = np.unique(strata[rows], return_index=True, return_inverse=True)
            flat.append(np.abs(eta - eta[first[stratum]]).max() <= 1e-12 * np.abs(eta).max())
        return not flat or bool(np.mean(flat) > _MOST_FLAT)

    @cached_property
    def smaller_class(self) -> float:
        """Its subjects. A continuous outcome counts as two equal classes."""
        if len(classes := self.target.classes) > 2:
            return min(self.count_units(rows) for rows in classes if rows.any())
        events = self.is_event == 1
        if not (events | (self.is_event == 0)).all():
            return self.count_units(np.ones_like(events)) / 2
        return min(self.count_units(events), self.count_units(~events & (self.known > 0)))

    @cached_property
    def units(self) -> Indices:
        """Each row's subject or matched set, or the row itself."""
        units = self.target.units(self.subjects)
        return np.arange(len(self.y)) if units is None else units

    def count_units(self, rows: Mask) -> int:
        return int(np.count_nonzero(np.bincount(self.units[rows])))

    def effective_units(self, weights: Floats) -> float:
        """How many subjects the weighted rows are worth, by Kish's formula."""
        if not (rows := weights > 0).any():
            return 0.0
        evenness = weights[rows].mean() ** 2 / (weights[rows] ** 2).mean()
        return float(rows.sum() * evenness / self.design_effect(rows))

    def design_effect(self, rows: Mask) -> float:
        """How many of these rows are worth one independent row, by how alike a subject's scores are."""
        if self.subjects is None:
            return 1.0
        sizes, scores = np.bincount(self.subjects[rows]), self.scores[:, rows].mean(axis=0)
        most, centred = sizes @ sizes / sizes.sum(), scores - scores.mean()
        sums = np.bincount(self.subjects[rows], centred)
        return float(np.clip(sums @ sums / (centred @ centred) if np.ptp(scores) else most, 1, most))

    def rows_by_fold(self) -> Iterator[tuple[Mask, Floats]]:
        """Each fold's rows and linear predictors, repeat by repeat."""
        folds = np.zeros(self.eta.shape[:2], np.intp) if self.folds is None else self.folds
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
class Performance:
    headline: str
    """The measure by which models are compared."""
    estimates: Mapping[str, Estimate]
    groups: Groups
    chance: float
    """The headline measure of a model that knows nothing."""

    @property
    def score(self) -> Estimate:
        return self.estimates[self.headline]

    @property
    def beats_chance(self) -> bool:
        return self.score.low > self.chance
