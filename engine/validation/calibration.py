"""Whether predictions can be taken at face value. Folds and repeats are pooled."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from engine.arrays import Floats
from engine.comparison.likelihood import Likelihood
from engine.job import Job
from engine.validation.intervals import normal, widening
from engine.validation.performance import Estimate, Groups, Predictions

_MOST_GROUPS = 10
_ROWS_PER_GROUP = 15
# Ties can leave a group with a handful of rows, which would draw a spike.
_LEAST_SHARE_OF_A_GROUP = 0.2
# The means of a smaller group would all but give away single subjects.
SMALLEST_GROUP = 3
# Below this every risk is 0 or 1, whatever the intercept.
_LEAST_INFORMATION = 1e-6
# Where an unpenalised term separates a training set, how far its log odds pass this is the solver's accident.
_CERTAIN_LOG_ODDS = 30.0


def grouped(
    predictions: Predictions, predicted: Floats, mean_of: Callable[[Floats, float], Estimate]
) -> Groups:
    """By quantiles of `predicted`. `mean_of` takes a group's outcomes and how many subjects they amount to."""
    repeats, rows = predicted.shape
    count = min(max(rows // _ROWS_PER_GROUP, 2), _MOST_GROUPS)
    labels = np.quantile(predicted, np.arange(1, count) / count).searchsorted(predicted)
    y, lines = np.broadcast_to(predictions.y, (repeats, *predictions.y.shape)), []
    for members in (labels == group for group in range(count)):
        size = members.sum() / repeats
        if size >= max(SMALLEST_GROUP, _LEAST_SHARE_OF_A_GROUP * rows / count):
            subjects = min(size, predictions.count_units(members.any(axis=0)))
            mean = mean_of(y[members], subjects / widening(predictions, "group") ** 2)
            lines.append((size, predicted[members].mean(), mean.value, mean.low, mean.high))
    return Groups(*np.reshape(lines, (-1, 5)).T.copy())


def logistic_intercept(predictions: Predictions) -> Estimate:
    """What must be added to the log odds for the mean risk to be right."""
    intercept, _, converged = _logistic(predictions.y, predictions.eta, slope_is_fixed=True)
    risk = expit(intercept + predictions.eta)
    information = (risk * (1 - risk)).sum()
    if not converged or information < _LEAST_INFORMATION:
        return Estimate()
    influence = (predictions.y - risk).sum(axis=0) / information
    return normal(intercept, predictions.standard_error(influence) * widening(predictions, "level"))


def logistic_slope(predictions: Predictions) -> Estimate:
    eta, is_event = predictions.scores.clip(-_CERTAIN_LOG_ODDS, _CERTAIN_LOG_ODDS), predictions.y == 1
    events, others = eta[:, is_event], eta[:, ~is_event]
    if predictions.is_flat or events.min() >= others.max() or events.max() <= others.min():
        return Estimate()
    intercept, slope, converged = _logistic(predictions.y, eta, slope_is_fixed=False)
    if not converged:
        return Estimate()
    risk = expit(intercept + slope * eta)
    return normal(slope, _slope_error(predictions, eta, predictions.y - risk, risk * (1 - risk)))


def linear_slope(predictions: Predictions) -> Estimate:
    if predictions.is_flat or not np.ptp(predictions.scores):
        return Estimate()
    eta, y = predictions.scores - predictions.scores.mean(), predictions.y - predictions.y.mean()
    slope = float((eta * y).sum() / (eta**2).sum())
    return normal(slope, _slope_error(predictions, eta, y - slope * eta, np.ones_like(eta)))


def _logistic(y: Floats, eta: Floats, slope_is_fixed: bool) -> tuple[float, float, bool]:
    eta, y = eta.ravel(), np.tile(y, len(eta))
    likelihood = Likelihood(eta[None], y, np.ones(len(y)), Job())
    start = (0.0, 1.0) if slope_is_fixed else (logit(y.mean()), 0.0)
    # With the slope fixed, predictions that never vary have no information on it, and none is needed.
    with np.errstate(divide="ignore", invalid="ignore"):
        best, converged = likelihood.maximised(np.array(start[:1]), np.array(start[1:]), slope_is_fixed)
    return float(best.intercept[0]), float(best.slope[0]), bool(converged[0])


def _slope_error(predictions: Predictions, eta: Floats, residuals: Floats, weights: Floats) -> float:
    """The sandwich estimate, in which a row's repeats count as one."""
    centred = eta - np.average(eta, weights=weights)
    error = predictions.standard_error((residuals * centred).sum(axis=0) / (weights * centred**2).sum())
    return error * widening(predictions, "slope")
