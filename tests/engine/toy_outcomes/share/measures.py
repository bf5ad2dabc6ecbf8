"""One less the mean absolute error."""

import numpy as np
from scipy.special import expit

from engine.validation.calibration import grouped
from engine.validation.intervals import normal
from engine.validation.measures import Measures
from engine.validation.performance import Estimate, Performance


class Closeness(Measures):
    def assess(self, predictions, settings):
        value, influence = self.score_and_influence(predictions)
        groups = grouped(predictions, expit(predictions.scores), lambda y, count: Estimate(y.mean()))
        chance = float(1 - np.abs(predictions.y - predictions.y.mean()).mean())
        return Performance(
            "closeness", {"closeness": normal(value, predictions.standard_error(influence))}, groups, chance
        )

    def score_and_influence(self, predictions):
        errors = np.abs(predictions.y - expit(predictions.eta)).mean(axis=0)
        return float(1 - errors.mean()), (errors.mean() - errors) / len(errors)


PART = Closeness
