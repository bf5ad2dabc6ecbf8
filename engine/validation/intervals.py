"""95% intervals."""

import numpy as np
from scipy.special import ndtri, stdtrit

from engine.arrays import Floats, Indices
from engine.validation.performance import Estimate, Performance, Predictions

Z = float(ndtri(0.975))


def normal(value: float, error: float) -> Estimate:
    return Estimate(value, value - Z * error, value + Z * error)


def corrected_t(value: float, by_fold: Floats, folds: Indices) -> Estimate:
    """Nadeau and Bengio (2003): training sets overlap, so the folds vary less than new studies would."""
    held_out_per_training_row = 1 / int(folds.max())
    error = np.sqrt((1 / len(by_fold) + held_out_per_training_row) * by_fold.var(ddof=1))
    margin = float(stdtrit(len(by_fold) - 1, 0.975) * error)
    return Estimate(value, value - margin, value + margin)


def across_folds(sampling: Estimate, by_fold: Floats, predictions: Predictions) -> Estimate:
    """The corrected t interval, but never narrower than `sampling`, which the study's size alone allows.

    Folds can agree by chance or by design: each has an AUC of 1, or the same spread of outcomes.
    """
    if predictions.folds is None:
        return sampling
    resampled = corrected_t(sampling.value, by_fold, predictions.folds)
    return Estimate(sampling.value, min(sampling.low, resampled.low), max(sampling.high, resampled.high))


def within(estimate: Estimate, low: float, high: float) -> Estimate:
    return Estimate(estimate.value, max(estimate.low, low), min(estimate.high, high))


def mean_squared_error(predictions: Predictions, errors: Floats) -> tuple[Estimate, Floats]:
    """From errors shaped like the predictions; and its value in each fold."""
    squares = errors**2
    mean = float(squares.mean())
    error = predictions.standard_error((squares.mean(axis=0) - mean) / squares.shape[1])
    in_folds = Predictions(predictions.y, squares, folds=predictions.folds).by_fold()
    by_fold = np.array([fold.mean() for _, fold in in_folds])
    return within(across_folds(log_normal(mean, error), by_fold, predictions), 0, np.inf), by_fold


def log_normal(value: float, error: float) -> Estimate:
    """For what cannot be negative."""
    factor = float(np.exp(Z * error / value)) if value > 0 else 1.0
    return Estimate(value, value / factor, value * factor)


def log_log(survival: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Of a Kaplan–Meier estimate, from the variance of its log. It has no width at 0 or 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        power = np.exp(np.nan_to_num(-Z * np.sqrt(variance) / np.log(survival)))
    return survival**power, survival ** (1 / power)


def wilson(share: float, count: float) -> Estimate:
    if not count > 0 or np.isnan(share):
        return Estimate()
    pull = Z**2 / count
    margin = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4))
    low, high = ((share + pull / 2 + sign * margin) / (1 + pull) for sign in (-1, 1))
    return within(Estimate(share, low, high), 0, 1)


def difference(first: Performance, second: Performance, folds: Indices) -> Estimate:
    """In the headline measure, paired by fold."""
    return corrected_t(first.score.value - second.score.value, first.by_fold - second.by_fold, folds)
