"""Calling a result positive or negative. A cutoff is a threshold on the model's own linear predictor."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtr

from engine.recipe import Validation
from engine.runtime.arrays import Floats, Indices
from engine.validation.intervals import widening, wilson
from engine.validation.performance import Estimate, Predictions
from engine.validation.roc import ROUNDING, Roc, class_sizes, roc_of

_HIGHEST_THRESHOLDS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.5)
_THRESHOLDS_PER_PREVALENCE = 8
_SHORTFALL = 0.015
_QUANTILES = (np.arange(200) + 0.5) / 200
_COARSE = 7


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

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Estimate)}


@dataclass(frozen=True, eq=False)
class ByThreshold:
    prevalence: float
    """That for which the risks below hold."""
    thresholds: Floats
    sensitivity: Floats
    specificity: Floats
    net_benefit: Floats
    treat_all: Floats


def log_odds_shift(y: Floats, prevalence: float | None) -> float:
    """What turns the log odds in a study into those at the target prevalence."""
    return 0.0 if prevalence is None else float(logit(prevalence) - logit(y.mean()))


def cutoff_at_prevalence(predictions: Predictions) -> float:
    return float(predictions.target.link.linear(predictions.prevalence))


def cutoff_without_evidence(fitted: Predictions, settings: Validation) -> float:
    """One that reaches its sensitivity or specificity even if the model is no better than chance."""
    shares = {"specificity": settings.specificity, "sensitivity": 1 - settings.sensitivity}
    share = shares.get(settings.threshold)
    return cutoff_at_prevalence(fitted) if share is None else float(np.quantile(fitted.eta, share))


def choose_cutoff(predictions: Predictions, settings: Validation) -> float:
    """From held-out predictions, since a model's fitted values part the classes better than its new ones will."""
    if settings.threshold == "prevalence" or np.ptp(predictions.scores) < ROUNDING:
        return cutoff_at_prevalence(predictions)
    roc, (events, others) = roc_of(predictions), class_sizes(predictions)
    if settings.threshold == "youden":
        return _smoothed_youden(roc, events, others)
    if settings.threshold == "specificity":
        reached = 1 - roc.false_positive >= _aim(settings.specificity, others) - ROUNDING
        positives = np.flatnonzero(reached)[-1]
    else:
        positives = np.flatnonzero(roc.true_positive >= _aim(settings.sensitivity, events) - ROUNDING)[0]
    margin = np.ptp(roc.scores) / len(roc.scores)
    ends = np.concatenate([[roc.scores[0] + margin], roc.scores, [roc.scores[-1] - margin]])
    return float(ends[positives : positives + 2].mean())


def _aim(share: float, count: float) -> float:
    """Of few subjects a larger share must be right, or new ones would on average fall well short."""
    return min(1, max(share, ((share - _SHORTFALL) * (count + 1) - 0.5) / count))


def _smoothed_youden(roc: Roc, events: float, others: float) -> float:
    """On kernel-smoothed scores, since the best corner of a jagged curve is mostly luck."""
    classes = [
        roc.scores[rates[1:].searchsorted(_QUANTILES)] for rates in (roc.true_positive, roc.false_positive)
    ]
    cutoffs = np.linspace(np.min(classes), np.max(classes), 400)

    def index_at(places: Indices) -> Floats:
        sensitivity, alarms = (
            ndtr((scores - cutoffs[places, None]) / (1.06 * scores.std() * count**-0.2 + ROUNDING)).mean(
                axis=1
            )
            for scores, count in zip(classes, (events, others), strict=True)
        )
        return sensitivity - alarms

    # The curve is only filled in where, for all its bending, it could reach the highest point of a coarse one.
    coarse = index_at(np.arange(0, len(cutoffs), _COARSE))
    is_near = coarse >= coarse.max() - np.abs(np.diff(coarse, 2)).max() - ROUNDING
    places = np.flatnonzero(np.append((is_near[:-1] | is_near[1:]).repeat(_COARSE), True))
    cutoffs, index = cutoffs[places], index_at(places)
    return float(np.median(cutoffs[index >= index.max() - ROUNDING]))


def confusion(predictions: Predictions, cutoff: float, prevalence: float | None = None) -> Confusion:
    """`prevalence` is a target, in place of the rows' own."""
    rows, factor = len(predictions.y), widening(predictions, "share") ** 2
    sizes, events = np.array(class_sizes(predictions)) / factor, rows * predictions.prevalence
    sensitivity, specificity = map(wilson, map(float, roc_of(predictions).at(cutoff)), sizes.tolist())
    hits, passes = events * sensitivity.value, (rows - events) * specificity.value
    misses, alarms = events - hits, rows - events - passes
    per_event, per_other = (np.array([events, rows - events]) / sizes).tolist()

    def share(right: float, wrong: float, per_right: float, per_wrong: float) -> Estimate:
        """The last two are how many rows of each kind are worth one subject."""
        if (total := right + wrong) > ROUNDING:
            return wilson(right / total, total**2 / (wrong * per_right + right * per_wrong))
        return Estimate()

    ppv, npv = share(hits, alarms, per_event, per_other), share(passes, misses, per_other, per_event)
    accuracy = wilson((hits + passes) / rows, rows**2 / (events * per_event + (rows - events) * per_other))
    if prevalence is not None:
        ppv = _predictive_value(sensitivity, specificity, prevalence)
        npv = _predictive_value(specificity, sensitivity, 1 - prevalence)
        accuracy = _mixed(sensitivity, specificity, prevalence)
    return Confusion(hits, misses, alarms, passes, sensitivity, specificity, ppv, npv, accuracy)


def by_threshold(predictions: Predictions, target: float | None, chosen: float | None = None) -> ByThreshold:
    """At a range of risks, the `chosen` one among them."""
    prevalence = predictions.prevalence if target is None else target
    highest = next((top for top in _HIGHEST_THRESHOLDS if top >= _THRESHOLDS_PER_PREVALENCE * prevalence), 1)
    thresholds = np.union1d(highest * np.arange(1, 100) / 100, [] if chosen is None else [chosen])
    cutoffs = np.array([*map(predictions.target.link.linear, thresholds)])
    sensitivity, specificity = roc_of(predictions).at(cutoffs - log_odds_shift(predictions.y, target))
    # Vickers and Elkin (2006): the odds of the threshold are what a false positive costs.
    cost = (1 - prevalence) * thresholds / (1 - thresholds)
    net_benefit = prevalence * sensitivity - cost * (1 - specificity)
    return ByThreshold(prevalence, thresholds, sensitivity, specificity, net_benefit, prevalence - cost)


def _predictive_value(in_class: Estimate, outside: Estimate, prior: float) -> Estimate:
    """Bayes' rule, from how often each class is called rightly. The limits are combined as logs."""
    right, wrong = prior * _ends(in_class), (1 - prior) * (1 - _ends(outside))
    if not right[0] + wrong[0] > 0:
        return Estimate()
    if right[0] and wrong[0]:
        with np.errstate(divide="ignore"):
            margins = np.hypot(np.log(right / right[0]), np.log(wrong / wrong[0])) * [0, -1, 1]
        return Estimate(*(1 / (1 + wrong[0] / right[0] * np.exp(-margins))).tolist())
    return Estimate(*(right / (right + wrong)).tolist())


def _mixed(first: Estimate, second: Estimate, share: float) -> Estimate:
    margins = np.hypot(share * (_ends(first) - first.value), (1 - share) * (_ends(second) - second.value))
    return Estimate(*(share * first.value + (1 - share) * second.value + margins * [0, -1, 1]).tolist())


def _ends(estimate: Estimate) -> Floats:
    return np.array([estimate.value, estimate.low, estimate.high])
