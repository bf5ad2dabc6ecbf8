"""How well predictions match each kind of outcome."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, stdtrit

from engine.arrays import Floats
from engine.cohort.association import level_means
from engine.errors import Refusal
from engine.recipe import Validation
from engine.validation.calibration import grouped, linear_slope, logistic_intercept, logistic_slope
from engine.validation.concordance import c_and_influence
from engine.validation.intervals import (
    error_of_losses,
    log_normal,
    mean_squared_error,
    normal,
    widening,
    wilson,
    within,
)
from engine.validation.performance import Estimate, Performance, Predictions
from engine.validation.roc import area, area_and_influence, sensitivity_at_specificity
from engine.validation.survival import time_to_event

_INTERCEPT_ERROR = 2.0


def assess(family: str, predictions: Predictions, settings: Validation) -> Performance:
    return {"binomial": _binary, "gaussian": _continuous, "cox": time_to_event}[family](predictions, settings)


def headline_score(family: str, predictions: Predictions) -> float:
    """The AUC, R² or C, without the work of the other measures."""
    return _score_and_influence(family, predictions)[0]


def gain(
    family: str, first: tuple[Performance, Predictions], second: tuple[Performance, Predictions]
) -> Estimate:
    """In the headline measure, on the same rows. To fall below chance is bad luck, so no gain is from there."""
    (performance, predictions), chance = first, first[0].chance
    values = [max(each.score.value, chance) for each, _ in (first, second)]
    own, other = (_score_and_influence(family, each)[1] for _, each in (first, second))
    error = predictions.standard_error(np.atleast_2d(own - other).mean(axis=0)) * widening(
        predictions, "gain"
    )
    found = normal(values[0] - values[1], error)
    return replace(found, low=min(found.low, performance.score.low - chance))


def _score_and_influence(family: str, predictions: Predictions) -> tuple[float, Floats]:
    return {"binomial": area_and_influence, "gaussian": _r2_and_influence, "cox": c_and_influence}[family](
        predictions
    )


def _r2_and_influence(predictions: Predictions) -> tuple[float, Floats]:
    predictions = _within_batches(predictions)
    y, squares = predictions.y, (predictions.y - predictions.eta) ** 2
    unexplained = float(squares.mean() / y.var())
    return 1 - unexplained, (unexplained * (y - y.mean()) ** 2 - squares) / (len(y) * y.var())


def _within_batches(predictions: Predictions) -> Predictions:
    """Of a continuous outcome: without the differences between batches, in it and in its predictions."""
    if (batches := predictions.batches) is None:
        return predictions
    (y,), eta, aligned = (
        np.array([line - level_means(batches, line) + line.mean() for line in lines])
        for lines in ([predictions.y], predictions.eta, predictions.scores)
    )
    return replace(predictions, y=y, eta=eta, aligned=aligned, batches=None)


def _binary(predictions: Predictions, settings: Validation) -> Performance:
    if not predictions.has_both_classes:
        raise Refusal("The AUC needs a batch that holds rows with and without the event.")
    estimates = {
        "auc": area(predictions),
        "sensitivity_at_specificity": sensitivity_at_specificity(predictions, settings.specificity),
        "brier": within(mean_squared_error(predictions, predictions.y - expit(predictions.eta)), 0, 1),
        "calibration_slope": logistic_slope(predictions),
        "calibration_intercept": logistic_intercept(predictions),
    }
    groups = grouped(predictions, expit(predictions.scores), lambda y, count: wilson(float(y.mean()), count))
    return Performance("auc", estimates, groups)


def _continuous(predictions: Predictions, settings: Validation) -> Performance:
    predictions = _within_batches(predictions)
    errors, (r2, influence) = predictions.y - predictions.eta, _r2_and_influence(predictions)
    squared, bias = mean_squared_error(predictions, errors), float(errors.mean())
    # Even a model of no markers errs in its intercept, by an amount that its own rows cannot show.
    unseen = (
        0
        if predictions.folds is None
        else _INTERCEPT_ERROR / predictions.count_units(np.isfinite(predictions.y))
    )
    error = float(np.hypot(error_of_losses(predictions, influence), unseen))
    unexplained = log_normal(1 - r2, error)
    of_bias = predictions.standard_error((errors.mean(axis=0) - bias) / len(predictions.y))
    estimates = {
        "r2": Estimate(r2, 1 - unexplained.high, 1 - unexplained.low),
        "rmse": Estimate(squared.value**0.5, squared.low**0.5, squared.high**0.5),
        "calibration_slope": linear_slope(predictions),
        "mean_error": normal(bias, of_bias * widening(predictions, "level")),
    }
    return Performance("r2", estimates, grouped(predictions, predictions.scores, _mean))


def _mean(y: Floats, count: float) -> Estimate:
    mean = float(y.mean())
    margin = float(stdtrit(count - 1, 0.975) * y.std() / np.sqrt(count - 1)) if count > 1 else np.nan
    return Estimate(mean, mean - margin, mean + margin)
