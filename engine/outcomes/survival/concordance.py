"""Harrell's C: of the pairs where it is known who had the event first, the share that a model ranks rightly."""

import numpy as np

from engine.errors import Refusal
from engine.outcomes.survival.kaplan_meier import CENSORED, COMPETING
from engine.runtime.arrays import Floats, Indices
from engine.validation.intervals import Z, normal, score_interval, widening, within
from engine.validation.performance import Estimate, Predictions

_LEAST_SIZE = 0.75


def c_and_influence(predictions: Predictions) -> tuple[float, Floats]:
    """NaN where no pair can be compared. A tie in the prediction counts a half. No pair spans two batches."""
    y, batches, counts = predictions.y, predictions.batches, np.zeros((2, len(predictions.y)))
    # One with a competing event is known never to have the event (Wolbers et al. 2009).
    y = np.where(y[:, 1:] == COMPETING, [np.inf, CENSORED], y)
    for rows in [slice(None)] if batches is None else [batches == each for each in np.unique(batches)]:
        for scores in predictions.scores[:, rows]:
            counts[:, rows] += _as_the_earlier(y[rows], scores) + _as_the_later(y[rows], scores)
    right, pairs = counts
    value = float(right.sum() / pairs.sum()) if pairs.any() else np.nan
    return value, (right - value * pairs) / max(pairs.sum() / 2, 1)


def concordance(predictions: Predictions) -> Estimate:
    value, influence = c_and_influence(predictions)
    if np.isnan(value):
        raise Refusal("No row was followed beyond another's event, so no two can be compared.")
    is_event, error = predictions.y[:, 1] == 1, predictions.standard_error(influence)
    events, everyone = predictions.count_units(is_event), predictions.count_units(np.ones_like(is_event))
    if (factor := widening(predictions, "score")) == 1 and error > 1e-12:
        return within(normal(value, error), 0, 1)
    # Newcombe's interval has the right shape near 1, and the jackknife gives its size, unless most predictions tie.
    usual = score_interval(value, events, everyone)
    size = max(_LEAST_SIZE, 2 * Z * error / (usual.high - usual.low))
    return score_interval(value, events, everyone, size * factor)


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
