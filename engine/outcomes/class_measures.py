"""How well predictions tell several classes apart. Each pair of classes, and each split, is a binary outcome."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.special import expit

from engine.cohort.target import kinds
from engine.errors import Refusal
from engine.outcomes.class_target import ClassTarget
from engine.recipe import Validation
from engine.runtime.arrays import Floats
from engine.validation.calibration import grouped
from engine.validation.intervals import mean_squared_error, ranking_interval, widening, wilson
from engine.validation.measures import Measures
from engine.validation.performance import Estimate, Groups, Performance, Predictions
from engine.validation.roc import area_and_influence


class ClassMeasures(Measures, ABC):
    target: ClassTarget
    headline: str

    @abstractmethod
    def contrast(self, eta: Floats, low: int, high: int) -> Floats:
        """What ranks the later of two classes above the earlier."""

    @abstractmethod
    def pair_weight(self, pair: Predictions) -> float: ...

    @abstractmethod
    def worth(self, predictions: Predictions) -> float:
        """The subjects in each of two classes whose AUC would be as sure as the headline measure."""

    @abstractmethod
    def errors(self, predictions: Predictions) -> Floats:
        """Each prediction's, whose mean square is the Brier score."""

    @abstractmethod
    def slope(self, predictions: Predictions) -> Estimate: ...

    def assess(self, predictions: Predictions, settings: Validation) -> Performance:
        is_right, everyone = self.likeliest(predictions) == predictions.y, np.ones(len(predictions.y), bool)
        estimates = {
            self.headline: self.score(predictions),
            "accuracy": self.share(predictions, is_right, everyone),
            "brier": mean_squared_error(predictions, self.errors(predictions)),
            "calibration_slope": Estimate() if predictions.is_flat else self.slope(predictions),
        }
        return Performance(self.headline, estimates, calibration_of(self.splits(predictions)[-1][1]), 0.5)

    def score_and_influence(self, predictions: Predictions) -> tuple[float, Floats]:
        sums, influence, total = 0.0, np.zeros(len(predictions.y)), 0.0
        found = [
            (rows, self.pair_weight(pair), *area_and_influence(pair))
            for _, _, rows, pair in self.pairs(predictions)
        ]
        for rows, weight, value, own in found:
            sums, total, influence[rows] = (
                sums + weight * value,
                total + weight,
                influence[rows] + weight * own,
            )
        return (sums / total, influence / total) if total else (np.nan, influence)

    def score(self, predictions: Predictions) -> Estimate:
        value, influence = self.score_and_influence(predictions)
        if np.isnan(value):
            raise Refusal("No two classes can be compared within a batch.")
        return ranking_interval(predictions, value, influence, *[self.worth(predictions)] * 2)

    def pairs(self, predictions: Predictions) -> Iterator[tuple[int, int, np.ndarray, Predictions]]:
        """Those that can be compared, with their rows."""
        for low, high in combinations(np.unique(predictions.y).astype(int).tolist(), 2):
            own = predictions.take(rows := (predictions.y == low) | (predictions.y == high))
            pair = _as_binary(own, own.y == high, self.contrast(own.scores, low, high))
            if pair.has_both_classes:
                yield low, high, rows, pair

    def splits(self, predictions: Predictions) -> list[tuple[str, Predictions]]:
        target, log_odds = replace(self.target, y=predictions.y), self.target.log_odds(predictions.scores)
        return [
            (name, _as_binary(predictions, rows, log_odds[..., at]))
            for at, (name, rows) in enumerate(target.splits)
        ]

    def likeliest(self, predictions: Predictions) -> np.ndarray:
        return self.target.link.mean(predictions.scores).argmax(axis=-1)

    def share(self, predictions: Predictions, is_right: np.ndarray, rows: np.ndarray) -> Estimate:
        count = predictions.count_units(rows) / widening(predictions, "share") ** 2
        return wilson(float(is_right[:, rows].mean()), count) if rows.any() else Estimate()


def calibration_of(split: Predictions) -> Groups:
    return grouped(split, expit(split.scores), lambda y, count: wilson(float(y.mean()), count))


def _as_binary(predictions: Predictions, is_yes: np.ndarray, scores: Floats) -> Predictions:
    return replace(predictions, target=kinds()["binomial"](is_yes * 1.0), eta=scores.round(12), aligned=None)
