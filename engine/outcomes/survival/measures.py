"""How well predictions match a time to event. They are log cumulative hazards by the horizon."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.outcomes.kaplan_meier import CENSORED, ENTRY, has_entry, kaplan_meier
from engine.outcomes.risk_set_regression import calibration_slope
from engine.outcomes.risk_sets import status_at
from engine.outcomes.survival.concordance import c_and_influence, concordance
from engine.outcomes.survival.horizon import choose_horizon, log_baseline_hazards
from engine.outcomes.survival.target import Survival
from engine.recipe import Validation
from engine.runtime.arrays import Floats, Indices, Mask
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.validation.calibration import grouped
from engine.validation.intervals import (
    log_log,
    log_normal,
    mean_squared_error,
    widening,
    wilson,
    within,
)
from engine.validation.measures import Measures
from engine.validation.performance import Estimate, Performance, Predictions
from engine.validation.preparation import fitted_values
from engine.validation.roc import area
from engine.validation.sample_size import for_time_to_event

RISK_GROUPS = 3
# A log cumulative hazard whose risk is all but 1. One wild row beyond it would outweigh all the others.
_CERTAIN = 3.0


class SurvivalMeasures(Measures):
    target: Survival
    fewest_in_fold = 4

    def assess(self, predictions: Predictions, settings: Validation) -> Performance:
        horizon, risk = predictions.horizon, self.target.link.mean(predictions.eta)
        brier = mean_squared_error(predictions, predictions.is_event - risk, predictions.known)
        estimates = {
            "c_index": concordance(predictions),
            "auc_at_horizon": area(predictions) if predictions.has_both_classes else Estimate(),
            "brier_at_horizon": within(brier, 0, 1) if _is_known(predictions.y, horizon) else Estimate(),
            "calibration_slope": calibration_slope(predictions),
            "observed_to_expected": _observed_to_expected(self.target, predictions, risk.mean(axis=0)),
        }
        aligned = self.target.link.mean(predictions.scores)
        groups = grouped(predictions, aligned, partial(observed_risk, horizon=horizon))
        return Performance("c_index", estimates, groups, 0.5)

    def subjects_needed(self, parameters: int, horizon: float) -> dict[str, int]:
        y = self.target.y
        at_risk = y[:, 0] - y[:, ENTRY] if has_entry(y) else y[:, 0]
        return for_time_to_event(
            parameters, float(self.target.observed.mean()), float(at_risk.mean()), horizon
        )

    def score_and_influence(self, predictions: Predictions) -> tuple[float, Floats]:
        return c_and_influence(predictions)

    def score(self, predictions: Predictions) -> Estimate:
        return concordance(predictions)

    def choose_horizon(self, given: float | None) -> float:
        return choose_horizon(self.target, given)

    def at_horizon(self, model: Model, training: Sample, horizon: float) -> Model:
        """It then predicts the log cumulative hazard."""
        eta = fitted_values(replace(model, baseline=np.zeros(1)), training)
        return replace(
            model,
            baseline=log_baseline_hazards(replace(self.target, y=training.y), eta, np.array([horizon]))[:, 0],
        )

    def group_limits(self, fitted: Floats) -> Floats:
        """They part a model's own rows into thirds, each between two of their values."""
        distinct, counts = np.unique(fitted.round(12), return_counts=True)
        if len(distinct) == 1:
            return np.empty(0)
        under = counts.cumsum()[:-1] / len(fitted)
        places = np.unique(np.abs(under - np.arange(1, RISK_GROUPS)[:, None] / RISK_GROUPS).argmin(axis=1))
        return (distinct[places] + distinct[places + 1]) / 2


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


def risk_groups(predictions: Predictions, limits: Floats) -> Indices:
    """Each row's group, 0 being the lowest risk."""
    return limits.searchsorted(np.median(predictions.scores, axis=0), "right")


def group_risks(predictions: Predictions, limits: Floats) -> list[Estimate]:
    """Each group's observed risk by the horizon."""
    groups = risk_groups(predictions, limits) == np.arange(len(limits) + 1)[:, None]
    y, horizon = predictions.y, predictions.horizon
    return [
        observed_risk(y[rows], subjects_in(predictions, rows), horizon) if rows.any() else Estimate()
        for rows in groups
    ]


def subjects_in(predictions: Predictions, group: Mask) -> float:
    """How many a group's rows are worth."""
    return predictions.count_units(group) / widening(predictions, "group") ** 2


def _is_known(y: Floats, horizon: float) -> bool:
    """Whether the Kaplan–Meier curve reaches the horizon."""
    last = y[y[:, 0] == y[:, 0].max()]
    return bool(last[0, 0] >= horizon or (last[:, 1] != CENSORED).all())


def _observed_to_expected(target: Survival, predictions: Predictions, risk: Floats) -> Estimate:
    survival, variance = map(float, kaplan_meier(predictions.y).at(predictions.horizon))
    observed, expected, rows = 1 - survival, float(risk.mean()), len(risk)
    if not (0 < survival < 1 and expected > 0 and _is_known(predictions.y, predictions.horizon)):
        return Estimate()
    if has_entry(predictions.y):
        # The curve is of all who could have entered, and those who did are healthier, or older.
        hazards = _rescaled_hazards(target, predictions)
        observed = float(-np.expm1(-hazards).mean())
        of_ratio = variance * (np.mean(hazards * np.exp(-hazards)) / observed / np.log(survival)) ** 2 * rows
    else:
        # A sample of sicker people raises both risks, and leaves their ratio as it is.
        spread = np.cov(predictions.known * predictions.is_event / observed, risk / expected, bias=True)
        of_observed = variance * (survival / observed) ** 2 * rows
        of_ratio = max(of_observed + spread[1, 1] - 2 * spread[0, 1], of_observed / 4)
    error = (of_ratio / predictions.count_units(np.ones(rows, bool))) ** 0.5 * widening(predictions, "level")
    return log_normal(observed / expected, float(error) * observed / expected)


def _rescaled_hazards(target: Survival, predictions: Predictions) -> Floats:
    """The predicted cumulative hazards, with each stratum's baseline estimated anew from these rows' events."""
    etas, horizon = np.minimum(predictions.eta, _CERTAIN), np.array([predictions.horizon])
    return np.exp([eta + log_baseline_hazards(target, eta, horizon)[target.baselines, 0] for eta in etas])


PART = SurvivalMeasures
