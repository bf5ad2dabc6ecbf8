"""Harrell's C: of the pairs where it is known who had the event first, the share that a model ranks rightly."""

import numpy as np

from engine.errors import Refusal
from engine.outcomes.kaplan_meier import CENSORED, COMPETING, ENTRY, STRATUM, each_stratum, has_entry
from engine.runtime.arrays import Floats, Indices
from engine.validation.intervals import ranking_interval
from engine.validation.performance import Estimate, Predictions


def c_and_influence(predictions: Predictions) -> tuple[float, Floats]:
    """NaN where no pair can be compared. A tie in the prediction counts a half. No pair spans two batches or strata."""
    y, batches, counts = predictions.y, predictions.batches, np.zeros((2, len(predictions.y)))
    # One with a competing event is known never to have the event (Wolbers et al. 2009).
    y = np.column_stack([np.where(y[:, 1:2] == COMPETING, [np.inf, CENSORED], y[:, :2]), y[:, STRATUM:]])
    for stratum in each_stratum(y):
        for rows in (
            [stratum]
            if batches is None
            else [stratum[batches[stratum] == each] for each in np.unique(batches[stratum])]
        ):
            for scores in predictions.scores_within_strata[:, rows]:
                counts[:, rows] += _pairs(y[rows], scores)
    right, pairs = counts
    value = float(right.sum() / pairs.sum()) if pairs.any() else np.nan
    return value, (right - value * pairs) / max(pairs.sum() / 2, 1)


def concordance(predictions: Predictions) -> Estimate:
    value, influence = c_and_influence(predictions)
    if np.isnan(value):
        raise Refusal("No row was followed beyond another's event, so no two can be compared.")
    is_event = predictions.y[:, 1] == 1
    events, everyone = predictions.count_units(is_event), predictions.count_units(np.ones_like(is_event))
    return ranking_interval(predictions, value, influence, events, everyone)


def _pairs(y: Floats, eta: Floats) -> Floats:
    """For each row, the pairs ranked rightly, and all pairs, in which it has the event first or outlives it."""
    ranks = 2 * np.unique(y[:, [0, ENTRY] if has_entry(y) else [0]], return_inverse=True)[1]
    # A row censored at the time of an event outlived it, and one that entered then was not yet at risk.
    leaving, entering = ranks[:, 0] + (y[:, 1] == 0), ranks[:, -1] + 1
    everyone, events = np.arange(len(y)), np.flatnonzero(y[:, 1])
    pairs = _outranked(-leaving, -leaving, eta, everyone) * y[:, 1] + _outranked(
        leaving, leaving, -eta, events
    )
    if has_entry(y):
        pairs -= _outranked(-leaving, -entering, eta, everyone) * y[:, 1] + _outranked(
            entering, leaving, -eta, events
        )
    return pairs


def _outranked(own_keys: Indices, keys: Indices, scores: Floats, rivals: Indices) -> Floats:
    """For each row, of the rivals with a key under its own: how many have a lower score, and how many there are.

    A wavelet matrix answers for all rows at once, in one pass for each binary digit of the scores' ranks.
    """
    own = np.unique(scores, return_inverse=True)[1]
    rivals = rivals[np.argsort(keys[rivals])]
    count = keys[rivals].searchsorted(own_keys)
    ranks, start, end, lower = own[rivals], np.zeros_like(count), count, np.zeros_like(count)
    for digit in reversed(range(int(own.max()).bit_length())):
        is_zero, has_one = ranks & (1 << digit) == 0, own & (1 << digit) > 0
        zeros = np.append(0, is_zero.cumsum())
        lower += has_one * (zeros[end] - zeros[start])
        start, end = (np.where(has_one, zeros[-1] + at - zeros[at], zeros[at]) for at in (start, end))
        ranks = np.append(ranks[is_zero], ranks[~is_zero])
    return np.array([lower + (end - start) / 2, count])
