"""Whether predictions can be taken at face value. Folds and repeats are pooled."""

from collections.abc import Callable

import numpy as np

from engine.runtime.arrays import Floats
from engine.validation.intervals import widening
from engine.validation.performance import Estimate, Groups, Predictions

_MOST_GROUPS = 10
_ROWS_PER_GROUP = 15
# Ties can leave a group with a handful of rows, which would draw a spike.
_LEAST_SHARE_OF_A_GROUP = 0.2
# The means of a smaller group would all but give away single subjects.
SMALLEST_GROUP = 3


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


def slope_error(predictions: Predictions, eta: Floats, residuals: Floats, weights: Floats) -> float:
    """The sandwich estimate, in which a row's repeats count as one."""
    centred = eta - np.average(eta, weights=weights)
    error = predictions.standard_error((residuals * centred).sum(axis=0) / (weights * centred**2).sum())
    return error * widening(predictions, "slope")
