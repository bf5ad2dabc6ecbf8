"""Discrimination and calibration of predicted risks."""

import numpy as np
from scipy.special import expit, logit

from engine.errors import Refusal
from engine.outcomes.binary.regressions import Regressions
from engine.recipe import Validation
from engine.runtime.arrays import Floats
from engine.runtime.job import Job
from engine.validation.calibration import grouped, slope_error
from engine.validation.intervals import mean_squared_error, normal, widening, wilson, within
from engine.validation.measures import Measures
from engine.validation.performance import Estimate, Performance, Predictions
from engine.validation.roc import area, area_and_influence, sensitivity_at_specificity
from engine.validation.sample_size import for_risk

# Below this every risk is 0 or 1, whatever the intercept.
_LEAST_INFORMATION = 1e-6
# Where an unpenalised term separates a training set, how far its log odds pass this is the solver's accident.
_CERTAIN_LOG_ODDS = 30.0


class BinaryMeasures(Measures):
    def assess(self, predictions: Predictions, settings: Validation) -> Performance:
        if not predictions.has_both_classes:
            raise Refusal("The AUC needs a batch that holds rows with and without the event.")
        estimates = {
            "auc": area(predictions),
            "sensitivity_at_specificity": sensitivity_at_specificity(predictions, settings.specificity),
            "brier": within(mean_squared_error(predictions, predictions.y - expit(predictions.eta)), 0, 1),
            "calibration_slope": _slope(predictions),
            "calibration_intercept": _intercept(predictions),
        }
        risks = expit(predictions.scores)
        groups = grouped(predictions, risks, lambda y, count: wilson(float(y.mean()), count))
        return Performance("auc", estimates, groups, 0.5)

    def subjects_needed(self, parameters: int, horizon: float) -> dict[str, int]:
        return for_risk(parameters, float(self.target.y.mean()))

    def score_and_influence(self, predictions: Predictions) -> tuple[float, Floats]:
        return area_and_influence(predictions)

    def score(self, predictions: Predictions) -> Estimate:
        return area(predictions)

    def tree_scores(self, guesses: Floats, training: Floats) -> Floats:
        # A training set has the fewer events, the more were held out, which must not decide the ranking.
        return (guesses - training.mean()).round(12)

    def tree_error(self, truth: Floats, guesses: Floats) -> float:
        return float(np.mean((guesses > 0.5) != truth))


def _intercept(predictions: Predictions) -> Estimate:
    """What must be added to the log odds for the mean risk to be right."""
    intercept, _, converged = _logistic(predictions.y, predictions.eta, slope_is_fixed=True)
    risk = expit(intercept + predictions.eta)
    information = (risk * (1 - risk)).sum()
    if not converged or information < _LEAST_INFORMATION:
        return Estimate()
    influence = (predictions.y - risk).sum(axis=0) / information
    return normal(intercept, predictions.standard_error(influence) * widening(predictions, "level"))


def _slope(predictions: Predictions) -> Estimate:
    eta, is_event = predictions.scores.clip(-_CERTAIN_LOG_ODDS, _CERTAIN_LOG_ODDS), predictions.y == 1
    events, others = eta[:, is_event], eta[:, ~is_event]
    if predictions.is_flat or events.min() >= others.max() or events.max() <= others.min():
        return Estimate()
    intercept, slope, converged = _logistic(predictions.y, eta, slope_is_fixed=False)
    if not converged:
        return Estimate()
    risk = expit(intercept + slope * eta)
    return normal(slope, slope_error(predictions, eta, predictions.y - risk, risk * (1 - risk)))


def _logistic(y: Floats, eta: Floats, slope_is_fixed: bool) -> tuple[float, float, bool]:
    eta, y = eta.ravel(), np.tile(y, len(eta))
    likelihood = Regressions(eta[None], y, np.ones(len(y)), Job())
    start = (0.0, 1.0) if slope_is_fixed else (logit(y.mean()), 0.0)
    best, converged = likelihood.maximised(np.array(start[:1]), np.array(start[1:]), slope_is_fixed)
    return float(best.intercept[0]), float(best.slope[0]), bool(converged[0])


PART = BinaryMeasures
