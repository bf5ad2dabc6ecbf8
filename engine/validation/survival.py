"""How well predictions match a time to event. They are log cumulative hazards by the horizon."""

from functools import partial

import numpy as np

from engine.arrays import Floats, Indices
from engine.comparison.cox import by_row, maximised, unbounded
from engine.comparison.kaplan_meier import kaplan_meier, still_followed
from engine.comparison.risk_sums import RiskSums
from engine.job import Job
from engine.recipe import Validation
from engine.tuning.losses import auc
from engine.validation.calibration import grouped, is_flat
from engine.validation.concordance import concordance
from engine.validation.horizon import risk_from, status_at
from engine.validation.intervals import (
    across_folds,
    log_log,
    log_normal,
    mean_squared_error,
    normal,
    wilson,
    within,
)
from engine.validation.performance import AtHorizon, Estimate, Performance, Predictions
from engine.validation.roc import score_interval, sensitivity_at, weighted_folds

RISK_GROUPS = 3


def time_to_event(predictions: Predictions, settings: Validation) -> Performance:
    y, horizon, risk = predictions.y, predictions.horizon, risk_from(predictions.eta)
    score, by_fold = concordance(predictions)
    has_event, weights = status_at(y, horizon)[0].astype(np.float64), censoring_weights(y, horizon)
    brier = within(mean_squared_error(predictions, weights**0.5 * (has_event - risk))[0], 0, 1)
    is_known = _is_known(y, horizon)
    area, at_horizon = _roc(predictions, has_event, weights * predictions.balance(has_event))
    estimates = {
        "c_index": score,
        "auc_at_horizon": area,
        "brier_at_horizon": brier if is_known else Estimate(),
        "calibration_slope": _slope(predictions),
        "observed_to_expected": _observed_to_expected(predictions, float(risk.mean()))
        if is_known
        else Estimate(),
    }
    groups = grouped(predictions, risk, partial(observed_risk, horizon=horizon))
    return Performance("c_index", estimates, by_fold, groups, at_horizon=at_horizon)


def censoring_weights(y: Floats, horizon: float) -> Floats:
    """Rows whose status at the horizon is known stand in for those censored before it (Uno et al. 2007)."""
    has_event, is_free = status_at(y, horizon)
    return (has_event | is_free) / still_followed(y).just_before(np.minimum(y[:, 0], horizon))


def observed_risk(y: Floats, count: float, horizon: float) -> Estimate:
    """By Kaplan–Meier, from rows that amount to `count` subjects."""
    survival, variance = kaplan_meier(y).at(horizon)
    has_event, is_free = status_at(y, horizon)
    if not _is_known(y, horizon):
        return Estimate()
    if not 0 < survival < 1:
        return wilson(1 - float(survival), count * (has_event | is_free).mean())
    low, high = log_log(survival, variance * len(y) / count)
    return Estimate(1 - float(survival), 1 - float(high), 1 - float(low))


def risk_groups(predictions: Predictions) -> Indices:
    """Each row's third, 0 being the lowest risk; equal predictions stay together.

    Rows are ranked within their folds. A fold's baseline is low just where its own rows did badly, so
    ranks across folds would part the groups the wrong way round even for a model of no markers.
    """
    standing = np.zeros(len(predictions.y))
    for rows, eta in predictions.rows_by_fold():
        standing[rows] += _percentiles(eta)
    return (RISK_GROUPS * _percentiles(standing.round(12))).astype(np.intp)


def _is_known(y: Floats, horizon: float) -> bool:
    """Whether the Kaplan–Meier curve reaches the horizon."""
    return bool(y[:, 0].max() >= horizon or kaplan_meier(y).at(horizon)[0] == 0)


def _percentiles(values: Floats) -> Floats:
    _, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[ranks] / len(values)


def _roc(predictions: Predictions, has_event: Floats, weights: Floats) -> tuple[Estimate, AtHorizon]:
    """`has_event` is whether it came by the horizon."""
    rates, folds = np.linspace(0, 1, 101), weighted_folds(predictions, has_event, weights)
    if len(folds) < (1 if predictions.folds is None else 2):
        return Estimate(), AtHorizon(rates, np.full(len(rates), np.nan))
    areas = np.array([auc(*fold) for fold in folds])
    events, free = (predictions.count_units((has_event == side) & (weights > 0)) for side in (1, 0))
    area = across_folds(score_interval(min(float(areas.mean()), 1), events, free), areas, predictions)
    curves = [sensitivity_at(y, eta, rates, its) for y, eta, its in folds]
    return within(area, 0, 1), AtHorizon(rates, np.mean(curves, axis=0))


def _slope(predictions: Predictions) -> Estimate:
    """Of a Cox regression on the predictions, over all of the follow-up; the mean of the repeats."""
    sums = RiskSums(predictions.y, efron=True)
    eta = (predictions.eta - predictions.eta.mean()).take(sums.order, axis=1)
    if is_flat(predictions) or (unbounded(sums, eta) | unbounded(sums, -eta)).any():
        return Estimate()
    # A trial step may go where the likelihood is not a number.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        best, converged = maximised(sums, eta, Job())
    if not converged.all():
        return Estimate()
    influence = by_row(sums, eta, best.slope)[0] / best.information[:, None]
    return normal(float(best.slope.mean()), predictions.standard_error(influence.mean(axis=0)))


def _observed_to_expected(predictions: Predictions, expected: float) -> Estimate:
    survival, variance = map(float, kaplan_meier(predictions.y).at(predictions.horizon))
    if not 0 < survival < 1 or not expected > 0:
        return Estimate()
    rows = len(predictions.y)
    error = survival * (variance * rows / predictions.count_units(np.ones(rows, bool))) ** 0.5
    return log_normal((1 - survival) / expected, error / expected)
