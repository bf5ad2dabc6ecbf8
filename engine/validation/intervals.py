"""95% intervals."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from engine.runtime.arrays import Floats
from engine.validation.performance import Estimate, Predictions

Z = float(ndtri(0.975))
# A held-out row also trains the models that judge the others, and the final model is none of those that were tested.
# So an estimate strays further than sampling alone would make it, and the more so the less those models agree. Its
# error grows by a base, and by a slope times their instability. tests/studies/coverage.py checks these figures.
WIDENING = {
    "score": (1.05, 1.55),
    "error": (1.17, 0.0),
    "slope": (1.25, 1.6),
    "level": (1.1, 0.15),
    "share": (1.13, 0.5),
    "group": (1.1, 0.25),
    "gain": (1.3, 1.0),
}
# With fewer subjects than this in a class, the usual intervals of one fixed model fall short, by up to this share.
ENOUGH, _SHORTFALL = 100, 0.2
_BETWEEN_REPEATS, _WITHOUT_REPEATS, _FOR_SKEWED_LOSSES = 9.0, 0.6, 1.12
_LEAST_SIZE = 0.75


def widening(predictions: Predictions, kind: str) -> float:
    if predictions.folds is None:
        return 1 + _SHORTFALL * max(0, 1 - predictions.smaller_class / ENOUGH)
    base, slope = WIDENING[kind]
    return base + slope * predictions.instability


def error_of_losses(predictions: Predictions, influence: Floats) -> float:
    """Of a mean of squared errors, from each row's part in it, with a line for each repeat.

    It is enlarged as by Student's t, with the fewer degrees of freedom the more a few subjects decide it.
    """
    by_subject = np.array([np.bincount(predictions.units, line) for line in influence])
    squares = by_subject.mean(axis=0) ** 2
    variance = squares.sum() * max(_FOR_SKEWED_LOSSES, widening(predictions, "error")) ** 2
    if len(by_subject) > 1:
        variance += _BETWEEN_REPEATS * by_subject.var(axis=0, ddof=1).sum()
    elif predictions.folds is not None:
        variance += _WITHOUT_REPEATS * squares.sum()
    freedom = max(3, 2 * len(squares) * squares.mean() ** 2 / (squares.var() or np.inf))
    return float(variance**0.5 * stdtrit(freedom, 0.975) / Z)


def normal(value: float, error: float) -> Estimate:
    return Estimate(value, value - Z * error, value + Z * error)


def within(estimate: Estimate, low: float, high: float) -> Estimate:
    return Estimate(estimate.value, max(estimate.low, low), min(estimate.high, high))


def mean_squared_error(predictions: Predictions, errors: Floats, weights: Floats | float = 1.0) -> Estimate:
    """From errors shaped like the predictions. Weights for censoring average 1, so who has them adds no doubt."""
    mean = float(np.mean(weights * errors**2))
    return log_normal(mean, error_of_losses(predictions, weights * (errors**2 - mean) / errors.shape[1]))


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
    share, pull = min(max(share, 0), 1), Z**2 / count
    margin = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4))
    low, high = ((share + pull / 2 + sign * margin) / (1 + pull) for sign in (-1, 1))
    return within(Estimate(share, low, high), 0, 1)


def score_interval(value: float, events: float, others: float, factor: float = 1.0) -> Estimate:
    """Newcombe (2006): the true AUCs from which this one is no surprise. It has width even at an AUC of 1."""

    def surprise(true: float) -> float:
        shape = 1 + ((events + others) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return (value - true) ** 2 - (factor * Z) ** 2 * true * (1 - true) * shape / (events * others)

    value = min(max(value, 0), 1)
    inside = min(max(value, 1e-9), 1 - 1e-9)
    low, high = (
        float(brentq(surprise, inside, end)) if abs(value - end) > 1e-9 else end for end in (0.0, 1.0)
    )
    return Estimate(value, low, high)


def ranking_interval(
    predictions: Predictions, value: float, influence: Floats, events: float, others: float
) -> Estimate:
    """Of a share of pairs that is about as sure as the AUC of so many events and others."""
    error = predictions.standard_error(influence)
    if (factor := widening(predictions, "score")) == 1 and error > 1e-12:
        return within(normal(value, error), 0, 1)
    # Newcombe's interval has the right shape near 1, and the jackknife gives its size, unless most predictions tie.
    usual = score_interval(value, events, others)
    return score_interval(
        value, events, others, factor * max(_LEAST_SIZE, 2 * Z * error / (usual.high - usual.low))
    )
