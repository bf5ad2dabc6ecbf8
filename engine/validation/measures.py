"""How well predictions match each kind of outcome."""

import numpy as np
from scipy.special import expit, logit, stdtrit

from engine.arrays import Floats
from engine.recipe import Validation
from engine.tuning.losses import auc
from engine.validation.calibration import grouped, linear_slope, logistic_intercept, logistic_slope
from engine.validation.concordance import harrell_c
from engine.validation.intervals import across_folds, log_normal, mean_squared_error, normal, wilson, within
from engine.validation.performance import Curves, Estimate, Performance, Predictions
from engine.validation.roc import area, sensitivity_at
from engine.validation.survival import time_to_event
from engine.validation.thresholds import ROUNDING, log_odds_shift

_HIGHEST_THRESHOLDS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.5)
_THRESHOLDS_PER_PREVALENCE = 8


def assess(family: str, predictions: Predictions, settings: Validation) -> Performance:
    return {"binomial": _binary, "gaussian": _continuous, "cox": time_to_event}[family](predictions, settings)


def headline_score(family: str, predictions: Predictions) -> float:
    """The AUC, R² or C of one model's predictions, without the work of the other measures."""
    y, eta = predictions.y, predictions.eta[0]
    if family == "cox":
        return harrell_c(y, eta)
    return auc(y, eta) if family == "binomial" else float(1 - np.mean((y - eta) ** 2) / y.var())


def _binary(predictions: Predictions, settings: Validation) -> Performance:
    y, risk = predictions.y, expit(predictions.eta)
    score, by_fold = area(predictions)
    # Folds are pooled here: one has too few rows to find a specificity of 90%, and would flatter it.
    fixed = [sensitivity_at(y, eta, np.array(1 - settings.specificity)) for eta in predictions.eta]
    estimates = {
        "auc": score,
        "sensitivity_at_specificity": Estimate(float(np.mean(fixed))),
        "brier": within(mean_squared_error(predictions, y - risk)[0], 0, 1),
        "calibration_slope": logistic_slope(predictions),
        "calibration_intercept": logistic_intercept(predictions),
    }
    groups = grouped(predictions, risk, lambda y, count: wilson(float(y.mean()), count))
    return Performance("auc", estimates, by_fold, groups, _curves(predictions, settings.prevalence))


def _curves(predictions: Predictions, target: float | None) -> Curves:
    y, rates = predictions.y, np.linspace(0, 1, 101)
    roc = np.mean([sensitivity_at(*fold, rates) for fold in predictions.by_fold()], axis=0)
    prevalence = float(y.mean()) if target is None else target
    highest = next((top for top in _HIGHEST_THRESHOLDS if top >= _THRESHOLDS_PER_PREVALENCE * prevalence), 1)
    thresholds = highest * rates[1:-1]
    cutoffs = logit(thresholds) - log_odds_shift(y, target) - ROUNDING
    missed, specificity = (
        np.sort(eta, axis=None).searchsorted(cutoffs) / eta.size
        for eta in (predictions.eta[:, y == 1], predictions.eta[:, y == 0])
    )
    # Vickers and Elkin (2006): the odds of the threshold are what a false positive costs.
    cost = (1 - prevalence) * thresholds / (1 - thresholds)
    net_benefit = prevalence * (1 - missed) - cost * (1 - specificity)
    return Curves(rates, roc, prevalence, thresholds, 1 - missed, specificity, net_benefit, prevalence - cost)


def _continuous(predictions: Predictions, settings: Validation) -> Performance:
    y, errors = predictions.y, predictions.y - predictions.eta
    squared, in_folds = mean_squared_error(predictions, errors)
    unexplained, by_fold = squared.value / float(y.var()), 1 - in_folds / y.var()
    influence = ((errors**2).mean(axis=0) - unexplained * (y - y.mean()) ** 2) / (len(y) * y.var())
    ratio = log_normal(unexplained, predictions.standard_error(influence))
    r2 = across_folds(Estimate(1 - unexplained, 1 - ratio.high, 1 - ratio.low), by_fold, predictions)
    bias = float(errors.mean())
    estimates = {
        "r2": within(r2, -np.inf, 1),
        "rmse": Estimate(squared.value**0.5, squared.low**0.5, squared.high**0.5),
        "calibration_slope": linear_slope(predictions),
        "mean_error": normal(bias, predictions.standard_error((errors.mean(axis=0) - bias) / len(y))),
    }
    return Performance("r2", estimates, by_fold, grouped(predictions, predictions.eta, _mean))


def _mean(y: Floats, count: float) -> Estimate:
    mean = float(y.mean())
    margin = float(stdtrit(count - 1, 0.975) * y.std() / np.sqrt(count - 1)) if count > 1 else np.nan
    return Estimate(mean, mean - margin, mean + margin)
