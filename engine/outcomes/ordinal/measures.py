"""The C-index: of all pairs of subjects in different grades, the share that a model puts in their order."""

import numpy as np
from scipy.special import expit

from engine.outcomes.class_measures import ClassMeasures
from engine.outcomes.ordinal.comparison import never_overlap, regress_grades
from engine.runtime.arrays import Floats
from engine.runtime.job import Job
from engine.validation.intervals import normal, widening
from engine.validation.performance import Estimate, Predictions


class OrdinalMeasures(ClassMeasures):
    headline = "c_index"

    def contrast(self, eta: Floats, low: int, high: int) -> Floats:
        """One marker's values have no line for each cut."""
        return eta if eta.ndim == 2 else eta[..., 0]

    def pair_weight(self, pair: Predictions) -> float:
        return float(pair.y.sum() * (1 - pair.y).sum())

    def worth(self, predictions: Predictions) -> float:
        shares = np.mean(predictions.target.classes, axis=1)
        subjects = predictions.count_units(np.ones(len(predictions.y), bool))
        return float(1.5 * subjects * (1 - shares @ shares) ** 2 / (1 - np.sum(shares**3)))

    def errors(self, predictions: Predictions) -> Floats:
        passed = predictions.y[:, None] > np.arange(predictions.eta.shape[-1])
        return np.sqrt(np.mean((passed - expit(predictions.eta)) ** 2, axis=-1))

    def slope(self, predictions: Predictions) -> Estimate:
        """Of the same regression on the predictions; the mean of the repeats."""
        eta = predictions.scores[..., 0] - predictions.scores[..., 0].mean()
        if (never_overlap(eta, predictions.y) | never_overlap(-eta, predictions.y)).any():
            return Estimate()
        best, converged, _ = regress_grades(eta, predictions.y, Job())
        error = predictions.standard_error((best.scores / best.information[:, None]).mean(axis=0))
        return (
            normal(float(best.beta[:, -1].mean()), error * widening(predictions, "slope"))
            if converged.all()
            else Estimate()
        )


PART = OrdinalMeasures
