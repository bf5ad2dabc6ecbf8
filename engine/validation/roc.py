"""The ROC curve, and the area under it with its interval."""

import numpy as np
from scipy.optimize import brentq

from engine.arrays import Floats
from engine.errors import Refusal
from engine.tuning.losses import auc
from engine.validation.intervals import Z, across_folds, normal, within
from engine.validation.performance import Estimate, Predictions


def roc_points(y: Floats, eta: Floats, weights: Floats | float = 1.0) -> tuple[Floats, Floats, Floats]:
    """The distinct scores from the highest down; and the false and true positive rates, which start at 0."""
    scores, ranks = np.unique(-eta, return_inverse=True)
    others, events = (np.append(0, np.bincount(ranks, weights * side).cumsum()) for side in (1 - y, y))
    return -scores, others / others[-1], events / events[-1]


def sensitivity_at(
    y: Floats, eta: Floats, false_positive_rates: Floats, weights: Floats | float = 1.0
) -> Floats:
    _, false_positive, true_positive = roc_points(y, eta, weights)
    # The nudge takes the top of a vertical step, whichever way the rate was rounded.
    return np.interp(false_positive_rates + 1e-12, false_positive, true_positive)


def weighted_folds(
    predictions: Predictions, is_event: Floats, weights: Floats
) -> list[tuple[Floats, Floats, Floats]]:
    """The events, scores and weights of each fold that has both classes to compare."""
    folds = ((is_event[rows], eta, weights[rows]) for rows, eta in predictions.rows_by_fold())
    return [(y, eta, its) for y, eta, its in folds if its @ y and its @ (1 - y)]


def area(predictions: Predictions) -> tuple[Estimate, Floats]:
    """The mean of the folds' AUCs, and each of them. Pooled, a model of no markers would fall under 0.5."""
    y, weights = predictions.y, predictions.balance(predictions.y)
    folds = weighted_folds(predictions, y, weights)
    by_fold = np.array([auc(*fold) for fold in folds])
    if len(by_fold) < (1 if predictions.folds is None else 2):
        raise Refusal("The AUC needs held-out rows with and without the event; use fewer validation folds.")
    # Among uneven batches, a fold counts for as much as it holds of the rows that can be compared.
    pairs = None if predictions.batches is None else [(its @ y) * (its @ (1 - y)) for y, _, its in folds]
    value = min(float(np.average(by_fold, weights=pairs)), 1)
    events, others = (predictions.effective_units(weights * side) for side in (y, 1 - y))
    if (
        predictions.folds is None
        and predictions.batches is None
        and 0 < value < 1
        and min(events, others) > 1
    ):
        sampling = normal(value, _delong_error(predictions, value))
    else:
        sampling = score_interval(value, events, others)
    return within(across_folds(sampling, by_fold, predictions), 0, 1), by_fold


def _delong_error(predictions: Predictions, value: float) -> float:
    """DeLong, DeLong and Clarke-Pearson (1988), from where each row stands in the other class."""
    influence, is_event = np.empty(len(predictions.y)), predictions.y == 1
    for own, eta in ((is_event, predictions.eta[0]), (~is_event, -predictions.eta[0])):
        rivals, count = np.sort(eta[~own]), own.sum()
        beaten = (rivals.searchsorted(eta[own], "left") + rivals.searchsorted(eta[own], "right")) / 2
        influence[own] = (beaten / len(rivals) - value) / np.sqrt(count * (count - 1))
    return predictions.standard_error(influence)


def score_interval(value: float, events: float, others: float) -> Estimate:
    """Newcombe (2006): the true AUCs from which this one is no surprise. It has width even at an AUC of 1."""

    def surprise(true: float) -> float:
        shape = 1 + ((events + others) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return (value - true) ** 2 - Z**2 * true * (1 - true) * shape / (events * others)

    inside = min(max(value, 1e-9), 1 - 1e-9)
    low, high = (float(brentq(surprise, inside, end)) if value != end else end for end in (0.0, 1.0))
    return Estimate(value, low, high)
