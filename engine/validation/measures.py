"""How well predictions match each kind of outcome."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit, stdtrit

from engine.arrays import Floats
from engine.cohort.association import level_means
from engine.recipe import Validation
from engine.tuning.losses import auc
from engine.validation.calibration import grouped, linear_slope, logistic_intercept, logistic_slope
from engine.validation.concordance import harrell_c
from engine.validation.intervals import across_folds, log_normal, mean_squared_error, normal, wilson, within
from engine.validation.performance import Curves, Estimate, Performance, Predictions
from engine.validation.roc import area, sensitivity_at, weighted_folds
from engine.validation.survival import time_to_event
from engine.validation.thresholds import ROUNDING, log_odds_shift

_HIGHEST_THRESHOLDS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.5)
_THRESHOLDS_PER_PREVALENCE = 8


def assess(family: str, predictions: Predictions, settings: Validation) -> Performance:
    return {"binomial": _binary, "gaussian": _continuous, "cox": time_to_event}[family](predictions, settings)


def headline_score(family: str, predictions: Predictions) -> float:
    """The AUC, R² or C of one model's predictions, without the work of the other measures."""
    predictions = _within_batches(predictions) if family == "gaussian" else predictions
    y, eta = predictions.y, predictions.eta[0]
    if family == "cox":
        return harrell_c(y, eta, predictions.batches)
    if family == "binomial":
        return auc(y, eta, predictions.balance(y))
    return float(1 - np.mean((y - eta) ** 2) / y.var())


def _within_batches(predictions: Predictions) -> Predictions:
    """Of a continuous outcome: without the differences between batches, in it and in its predictions."""
    if (batches := predictions.batches) is None:
        return predictions
    y, *eta = (each - level_means(batches, each) + each.mean() for each in (predictions.y, *predictions.eta))
    return replace(predictions, y=y, eta=np.array(eta))


def _binary(predictions: Predictions, settings: Validation) -> Performance:
    y, risk = predictions.y, expit(predictions.eta)
    score, by_fold = area(predictions)
    # Folds are pooled here: one has too few rows to find a specificity of 90%, and would flatter it.
    rate, weights = np.array(1 - settings.specificity), predictions.balance(y)
    fixed = [sensitivity_at(y, eta, rate, weights) for eta in predictions.eta]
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
    weights = predictions.balance(y)
    folds = weighted_folds(predictions, y, weights)
    roc = np.mean([sensitivity_at(events, eta, rates, its) for events, eta, its in folds], axis=0)
    prevalence = float(y.mean()) if target is None else target
    highest = next((top for top in _HIGHEST_THRESHOLDS if top >= _THRESHOLDS_PER_PREVALENCE * prevalence), 1)
    thresholds = highest * rates[1:-1]
    cutoffs = logit(thresholds) - log_odds_shift(y, target) - ROUNDING
    # How many of the cutoffs each prediction reaches.
    reached = cutoffs.searchsorted(predictions.eta.ravel(), "right")
    missed, specificity = (
        np.bincount(reached, its, len(cutoffs) + 1).cumsum()[:-1] / its.sum()
        for its in (np.tile(weights * side, len(predictions.eta)) for side in (y, 1 - y))
    )
    # Vickers and Elkin (2006): the odds of the threshold are what a false positive costs.
    cost = (1 - prevalence) * thresholds / (1 - thresholds)
    net_benefit = prevalence * (1 - missed) - cost * (1 - specificity)
    return Curves(rates, roc, prevalence, thresholds, 1 - missed, specificity, net_benefit, prevalence - cost)


def _continuous(predictions: Predictions, settings: Validation) -> Performance:
    predictions = _within_batches(predictions)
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
