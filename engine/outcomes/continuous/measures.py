"""The errors and calibration of predicted amounts."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from engine.cohort.association import level_means
from engine.recipe import Validation
from engine.runtime.arrays import Floats
from engine.validation.calibration import grouped, slope_error
from engine.validation.intervals import error_of_losses, log_normal, mean_squared_error, normal, widening
from engine.validation.measures import Measures
from engine.validation.performance import Estimate, Performance, Predictions
from engine.validation.sample_size import for_amount, for_mean

_INTERCEPT_ERROR = 2.0


class ContinuousMeasures(Measures):
    def assess(self, predictions: Predictions, settings: Validation) -> Performance:
        predictions = _within_batches(predictions)
        errors, (r2, influence) = predictions.y - predictions.eta, self.score_and_influence(predictions)
        squared, bias = mean_squared_error(predictions, errors), float(errors.mean())
        # Even a model of no markers errs in its intercept, by an amount that its own rows cannot show.
        subjects = predictions.count_units(np.isfinite(predictions.y))
        unseen = 0 if predictions.folds is None else _INTERCEPT_ERROR / subjects
        error = float(np.hypot(error_of_losses(predictions, influence), unseen))
        unexplained = log_normal(1 - r2, error)
        of_bias = predictions.standard_error((errors.mean(axis=0) - bias) / len(predictions.y))
        estimates = {
            "r2": Estimate(r2, 1 - unexplained.high, 1 - unexplained.low),
            "rmse": Estimate(squared.value**0.5, squared.low**0.5, squared.high**0.5),
            "calibration_slope": _slope(predictions),
            "mean_error": normal(bias, of_bias * widening(predictions, "level")),
        }
        return Performance("r2", estimates, grouped(predictions, predictions.scores, _mean), 0.0)

    def subjects_needed(self, parameters: int, horizon: float) -> dict[str, int]:
        y = self.target.y
        # A share of the mean says nothing where zero is not the bottom of the scale.
        return for_amount(parameters) | (for_mean(float(y.std() / y.mean())) if y.min() > 0 else {})

    def score_and_influence(self, predictions: Predictions) -> tuple[float, Floats]:
        predictions = _within_batches(predictions)
        y, squares = predictions.y, (predictions.y - predictions.eta) ** 2
        unexplained = float(squares.mean() / y.var())
        return 1 - unexplained, (unexplained * (y - y.mean()) ** 2 - squares) / (len(y) * y.var())

    def from_marker(self, values: Predictions) -> Predictions:
        """By its least-squares line."""
        within = _within_batches(values)
        x, y = within.eta[0] - within.eta.mean(), within.y
        return replace(values, eta=y.mean() + (values.eta - values.eta.mean()) * (x @ y) / (x @ x or np.inf))


def _within_batches(predictions: Predictions) -> Predictions:
    """Without the differences between batches, in the outcome and in its predictions."""
    if (batches := predictions.batches) is None:
        return predictions
    (y,), eta, aligned = (
        np.array([line - level_means(batches, line) + line.mean() for line in lines])
        for lines in ([predictions.y], predictions.eta, predictions.scores)
    )
    target = replace(predictions.target, y=y)
    return replace(predictions, target=target, eta=eta, aligned=aligned, batches=None)


def _slope(predictions: Predictions) -> Estimate:
    if predictions.is_flat or not np.ptp(predictions.scores):
        return Estimate()
    eta, y = predictions.scores - predictions.scores.mean(), predictions.y - predictions.y.mean()
    slope = float((eta * y).sum() / (eta**2).sum())
    return normal(slope, slope_error(predictions, eta, y - slope * eta, np.ones_like(eta)))


def _mean(y: Floats, count: float) -> Estimate:
    mean = float(y.mean())
    margin = float(stdtrit(count - 1, 0.975) * y.std() / np.sqrt(count - 1)) if count > 1 else np.nan
    return Estimate(mean, mean - margin, mean + margin)


PART = ContinuousMeasures
