"""Calling a result positive or negative. A cutoff is a threshold on the model's own log odds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from engine.arrays import Floats
from engine.recipe import Validation
from engine.validation.intervals import wilson
from engine.validation.performance import Estimate, Predictions
from engine.validation.roc import roc_points

# A model of no markers predicts the prevalence, and rounding must not decide which side of it that is.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Confusion:
    """The counts are means over the repeats. The intervals count subjects, not rows."""

    true_positives: float
    false_negatives: float
    false_positives: float
    true_negatives: float
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    accuracy: Estimate


def log_odds_shift(y: Floats, prevalence: float | None) -> float:
    """What turns the log odds in a study into those at the target prevalence."""
    return 0.0 if prevalence is None else float(logit(prevalence) - logit(y.mean()))


def choose_cutoff(y: Floats, eta: Floats, settings: Validation) -> float:
    """From training rows."""
    if settings.threshold == "prevalence" or np.ptp(eta) < ROUNDING:
        return float(logit(y.mean()))
    scores, false_positive, true_positive = roc_points(y, eta)
    if settings.threshold == "youden":
        positives = int(np.argmax(true_positive - false_positive))
    else:
        positives = int(np.flatnonzero(false_positive <= 1 - settings.specificity + ROUNDING)[-1])
    ends = np.concatenate([[scores[0] + 1], scores, [scores[-1] - 1]])
    return float(ends[positives : positives + 2].mean())


def confusion(
    predictions: Predictions, cutoffs: Floats | float, prevalence: float | None = None
) -> Confusion:
    """`cutoffs` is one for all, or one for each prediction."""
    positive, is_event = (predictions.eta >= cutoffs - ROUNDING).mean(axis=0), predictions.y == 1
    events, others = int(is_event.sum()), int((~is_event).sum())
    weights = predictions.balance(predictions.y)
    hits, alarms = (float((weights * positive)[side].sum()) for side in (is_event, ~is_event))
    sensitivity = wilson(min(hits / events, 1), predictions.effective_units(weights * is_event))
    specificity = wilson(max(1 - alarms / others, 0), predictions.effective_units(weights * ~is_event))
    rows, misses, passes = events + others, events - hits, others - alarms
    units_per_row = predictions.count_units(np.ones(rows, bool)) / rows

    def share(right: float, total: float) -> Estimate:
        return wilson(right / total, total * units_per_row) if total > 0 else Estimate()

    ppv, npv = share(hits, hits + alarms), share(passes, passes + misses)
    accuracy = share(hits + passes, rows)
    if prevalence is not None:
        ppv = _predictive_value(sensitivity, specificity, prevalence)
        npv = _predictive_value(specificity, sensitivity, 1 - prevalence)
        accuracy = Estimate(
            *(prevalence * _ends(sensitivity) + (1 - prevalence) * _ends(specificity)).tolist()
        )
    return Confusion(hits, misses, alarms, passes, sensitivity, specificity, ppv, npv, accuracy)


def _predictive_value(in_class: Estimate, outside: Estimate, prior: float) -> Estimate:
    """Bayes' rule, from how often each class is called rightly. Both limits at once make a cautious interval."""
    right, wrong = prior * _ends(in_class), (1 - prior) * (1 - _ends(outside))
    return Estimate(*(right / (right + wrong)).tolist()) if right[0] + wrong[0] > 0 else Estimate()


def _ends(estimate: Estimate) -> Floats:
    return np.array([estimate.value, estimate.low, estimate.high])
