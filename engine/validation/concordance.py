"""Harrell's C: of the pairs where it is known who had the event first, the share that a model ranks rightly."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.errors import Refusal
from engine.validation.intervals import across_folds, normal, within
from engine.validation.performance import Estimate, Predictions
from engine.validation.roc import score_interval


def harrell_c(y: Floats, eta: Floats, batches: Indices | None = None) -> float:
    """NaN where no pair can be compared. A tie in the prediction counts a half. No pair spans two batches."""
    members = [slice(None)] if batches is None else [batches == each for each in np.unique(batches)]
    right, pairs = np.hstack([_as_the_earlier(y[rows], eta[rows]) for rows in members])
    return float(right.sum() / pairs.sum()) if pairs.any() else np.nan


def concordance(predictions: Predictions) -> tuple[Estimate, Floats]:
    """The mean of the folds' values, and each of them. Which folds have none depends on the outcome alone."""
    y, batches, folds = predictions.y, predictions.batches, predictions.rows_by_fold()
    by_fold = np.array(
        [harrell_c(y[rows], eta, None if batches is None else batches[rows]) for rows, eta in folds]
    )
    by_fold = by_fold[~np.isnan(by_fold)]
    if len(by_fold) < (1 if predictions.folds is None else 2):
        raise Refusal("Too few held-out rows were followed beyond an event; use fewer validation folds.")
    value, is_event = float(by_fold.mean()), predictions.y[:, 1] == 1
    error = _jackknife_error(predictions, value) if predictions.folds is None and batches is None else 0.0
    if error > 1e-12:
        sampling = normal(value, error)
    else:
        # As for an AUC in which every subject can be the later of a pair.
        sampling = score_interval(
            value, predictions.count_units(is_event), predictions.count_units(np.ones_like(is_event))
        )
    return within(across_folds(sampling, by_fold, predictions), 0, 1), by_fold


def _jackknife_error(predictions: Predictions, value: float) -> float:
    y, eta = predictions.y, predictions.eta[0]
    right, pairs = _as_the_earlier(y, eta) + _as_the_later(y, eta)
    return predictions.standard_error((right - value * pairs) / (pairs.sum() / 2))


def _as_the_earlier(y: Floats, eta: Floats) -> Floats:
    """For each row, the pairs ranked rightly, and all pairs, in which it has the event first."""
    return _outranked(-_leaving_order(y), eta, np.arange(len(y))) * y[:, 1]


def _as_the_later(y: Floats, eta: Floats) -> Floats:
    return _outranked(_leaving_order(y), -eta, np.flatnonzero(y[:, 1]))


def _leaving_order(y: Floats) -> Indices:
    """A row censored at the time of an event outlived it."""
    return 2 * np.unique(y[:, 0], return_inverse=True)[1] + (y[:, 1] == 0)


def _outranked(keys: Indices, scores: Floats, rivals: Indices) -> Floats:
    """For each row, of the rivals with a lower key: how many have a lower score, and how many there are.

    A wavelet matrix answers for all rows at once, in one pass for each binary digit of the scores' ranks.
    """
    own = np.unique(scores, return_inverse=True)[1]
    rivals = rivals[np.argsort(keys[rivals])]
    count = keys[rivals].searchsorted(keys)
    ranks, start, end, lower = own[rivals], np.zeros_like(count), count, np.zeros_like(count)
    for digit in reversed(range(int(own.max()).bit_length())):
        is_zero, has_one = ranks & (1 << digit) == 0, own & (1 << digit) > 0
        zeros = np.append(0, is_zero.cumsum())
        lower += has_one * (zeros[end] - zeros[start])
        start, end = (np.where(has_one, zeros[-1] + at - zeros[at], zeros[at]) for at in (start, end))
        ranks = np.append(ranks[is_zero], ranks[~is_zero])
    return np.array([lower + (end - start) / 2, count])
