"""A smooth calibration curve: the outcome regressed on a restricted cubic spline of its predictions."""

import numpy as np
from scipy.special import expit, logit

from engine.report.blocks.figure import Line
from engine.runtime.arrays import Floats
from engine.validation.performance import Predictions

# Harrell's quantiles. The fourth knot needs this many subjects in the smaller outcome group.
_KNOTS = (0.1, 0.5, 0.9), (0.05, 0.35, 0.65, 0.95)
_FEWEST, _FEWEST_FOR_FOUR = 10, 100
_DRAWN, _POINTS = (0.01, 0.99), 200
_MOST_STEPS, _TOLERANCE, _MOST_LOG_ODDS = 40, 1e-7, 30.0


def risk_curve(
    predictions: Predictions, log_odds: Floats | None = None, colour: str = "ink", label: str = "Smooth curve"
) -> list[Line]:
    """In percent. On the log odds of the risks, so that perfect calibration is among the curves that it can draw."""
    scores = logit(predictions.target.link.mean(predictions.scores)) if log_odds is None else log_odds
    found = _curve(predictions, scores.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS), True)
    return [Line(100 * expit(found[0]), 100 * expit(found[1]), colour, label)] if found else []


def amount_curve(predictions: Predictions) -> list[Line]:
    found = _curve(predictions, predictions.scores, False)
    return [Line(*found, "ink", "Smooth curve")] if found else []


def _curve(predictions: Predictions, scores: Floats, is_risk: bool) -> tuple[Floats, Floats] | None:
    """Over the middle 98% of the scores. None where they hardly vary, or part the outcomes fully."""
    x, size = scores.ravel(), predictions.smaller_class
    knots = np.quantile(x, _KNOTS[size >= _FEWEST_FOR_FOUR])
    if size < _FEWEST or predictions.is_flat or np.diff(knots).min() <= 1e-6 * np.ptp(knots):
        return None
    y, weights = (np.tile(each, len(scores)) for each in (predictions.is_event, predictions.known))
    low, high = np.quantile(x, _DRAWN)
    basis, grid = _basis(x, knots), np.linspace(low, high, _POINTS)
    coefficients = np.zeros(basis.shape[1])
    for _ in range(_MOST_STEPS):
        fitted = expit(basis @ coefficients) if is_risk else basis @ coefficients
        information = (basis.T * weights * (fitted * (1 - fitted) if is_risk else 1)) @ basis
        if np.linalg.cond(information) > 1e12:
            return None
        step = np.linalg.solve(information, basis.T @ (weights * (y - fitted)))
        coefficients += step
        if not is_risk or np.abs(step).max() < _TOLERANCE:
            return grid, _basis(grid, knots) @ coefficients
    return None


def _basis(x: Floats, knots: Floats) -> Floats:
    """Linear beyond the outer knots."""
    x, knots = (x - knots[0]) / np.ptp(knots), (knots - knots[0]) / np.ptp(knots)
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, bends[:, :-1] - bends[:, -1:]])
