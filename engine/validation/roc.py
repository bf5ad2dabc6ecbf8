"""The one ROC curve of a set of predictions, all repeats together, and what is read from it."""

from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats
from engine.validation.intervals import normal, score_interval, widening, wilson, within
from engine.validation.performance import Estimate, Predictions

# A model of no markers predicts the prevalence, and rounding must not decide which side of it that is.
ROUNDING = 1e-9
_LEAST_UNTIED = 0.4


class Roc(NamedTuple):
    scores: Floats
    """The distinct ones, from the highest down."""
    false_positive: Floats
    true_positive: Floats
    """Both rates start at 0, and then have an entry for each score."""

    def sensitivity_at(self, false_positive_rates: Floats | float) -> Floats:
        # The nudge takes the top of a vertical step, whichever way the rate was rounded.
        return np.asarray(np.interp(false_positive_rates + 1e-12, self.false_positive, self.true_positive))

    def at(self, cutoffs: Floats | float) -> tuple[Floats, Floats]:
        """The sensitivity and specificity, where a score at the cutoff or above it is positive."""
        places = (-self.scores).searchsorted(ROUNDING - np.asarray(cutoffs), "right")
        return self.true_positive[places], 1 - self.false_positive[places]


def roc_of(predictions: Predictions) -> Roc:
    return _ranked(predictions)[0]


def area_and_influence(predictions: Predictions) -> tuple[float, Floats]:
    """A row's part in the error is where it stands in the other class (DeLong et al. 1988)."""
    (_, false_positive, true_positive), places = _ranked(predictions)
    value, influence = float(np.trapezoid(true_positive, false_positive)), np.zeros(len(predictions.y))
    is_event = predictions.is_event
    for side, beaten in ((is_event, 1 - false_positive), (1 - is_event, true_positive)):
        own = predictions.weights * side
        count = int(np.count_nonzero(own))
        standing = (beaten[places] + beaten[places + 1]).mean(axis=0) / 2
        influence += own / own.sum() * (standing - value) * np.sqrt(count / max(count - 1, 1))
    return value, influence


def area(predictions: Predictions) -> Estimate:
    value, influence = area_and_influence(predictions)
    if (factor := widening(predictions, "score")) == 1 and 0 < value < 1:
        return within(normal(value, predictions.standard_error(influence)), 0, 1)
    if not predictions.is_flat:
        # Pairs that tie count a half whatever their outcomes, and so add nothing to the error.
        shares = np.bincount(predictions.ranks[1].ravel()) / predictions.scores.size
        factor *= max(1 - float((shares**3).sum()), _LEAST_UNTIED) ** 0.5
    events, others = class_sizes(predictions)
    return score_interval(value, events, others, factor)


def class_sizes(predictions: Predictions) -> tuple[float, float]:
    """How many subjects the events, and the others, are worth."""
    events = predictions.weights * predictions.is_event
    return predictions.effective_units(events), predictions.effective_units(predictions.weights - events)


def sensitivity_at_specificity(predictions: Predictions, specificity: float) -> Estimate:
    """Both the events' share and the place of the cutoff among the others are uncertain."""
    roc, factor = roc_of(predictions), widening(predictions, "share")
    events, others = (size / factor**2 for size in class_sizes(predictions))
    share, rate = wilson(float(roc.sensitivity_at(1 - specificity)), events), wilson(1 - specificity, others)
    down, up = (
        float(np.hypot(own - share.value, roc.sensitivity_at(other) - share.value))
        for own, other in ((share.low, rate.low), (share.high, rate.high))
    )
    return within(Estimate(share.value, share.value - down, share.value + up), 0, 1)


def _ranked(predictions: Predictions) -> tuple[Roc, np.ndarray]:
    """With each prediction's place among the curve's scores."""
    scores, places = predictions.ranks
    events = predictions.weights * predictions.is_event
    rates = (
        np.append(0, np.bincount(places.ravel(), np.tile(weights, len(places))).cumsum())
        for weights in (predictions.weights - events, events)
    )
    return Roc(scores, *(each / each[-1] for each in rates)), places
