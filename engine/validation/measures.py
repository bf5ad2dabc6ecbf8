"""How a kind of outcome's predictions are made ready, and judged."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from engine.cohort.target import Target
from engine.recipe import Validation
from engine.runtime.arrays import Floats
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.validation.intervals import normal, widening
from engine.validation.performance import Estimate, Performance, Predictions


@dataclass(frozen=True)
class Measures(ABC):
    target: Target

    fewest_in_fold = 1
    """Subjects, for a held-out fold to say anything."""

    @abstractmethod
    def assess(self, predictions: Predictions, settings: Validation) -> Performance: ...

    @abstractmethod
    def score_and_influence(self, predictions: Predictions) -> tuple[float, Floats]:
        """The headline measure, without the work of the others; and each row's part in its error."""

    def score(self, predictions: Predictions) -> Estimate:
        """The headline measure with its interval."""
        return self.assess(predictions, Validation()).score

    def from_marker(self, values: Predictions) -> Predictions:
        """What one marker's values predict: only their order counts, in whichever direction does better."""
        return values if self.score_and_influence(values)[0] >= 0.5 else replace(values, eta=-values.eta)

    def subjects_needed(self, parameters: int, horizon: float) -> dict[str, int]:
        """By each of Riley's criteria, where there are any for this outcome."""
        return {}

    def choose_horizon(self, given: float | None) -> float:
        return np.nan

    def at_horizon(self, model: Model, training: Sample, horizon: float) -> Model:
        """With the baseline under which `Target.link` gives its predictions."""
        return model

    def group_limits(self, fitted: Floats) -> Floats:
        """The linear predictors at which the groups of higher risk begin."""
        return np.empty(0)

    def tree_scores(self, guesses: Floats, training: Floats) -> Floats:
        """Bagged trees' predictions as they are compared between folds, given the outcomes that grew them."""
        return guesses

    def tree_error(self, truth: Floats, guesses: Floats) -> float:
        return float(np.sqrt(np.mean((guesses - truth) ** 2)))


def measures_for(target: Target) -> Measures:
    return target.part("measures")(target)


def assess(predictions: Predictions, settings: Validation) -> Performance:
    return measures_for(predictions.target).assess(predictions, settings)


def headline_score(predictions: Predictions) -> float:
    return measures_for(predictions.target).score_and_influence(predictions)[0]


def gain(
    first: tuple[Estimate, Predictions], second: tuple[Estimate, Predictions], chance: float
) -> Estimate:
    """In the headline measure, on the same rows. To fall below chance is bad luck, so no gain is from there."""
    score, predictions = first
    values = [max(each.value, chance) for each, _ in (first, second)]
    own, other = (measures_for(each.target).score_and_influence(each)[1] for _, each in (first, second))
    error = predictions.standard_error(np.atleast_2d(own - other).mean(axis=0))
    found = normal(values[0] - values[1], error * widening(predictions, "gain"))
    return replace(found, low=min(found.low, score.low - chance))
