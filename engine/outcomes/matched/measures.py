"""How often a case outranks its own controls. Matched sets say nothing of absolute risk."""

import numpy as np

from engine.errors import Refusal
from engine.outcomes.kaplan_meier import strata_of
from engine.outcomes.risk_set_regression import calibration_slope
from engine.recipe import Validation
from engine.runtime.arrays import Floats
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.validation.calibration import grouped
from engine.validation.intervals import widening, wilson
from engine.validation.measures import Measures
from engine.validation.performance import Estimate, Performance, Predictions
from engine.validation.preparation import fitted_values

_LEAST_UNTIED = 0.4


class MatchedMeasures(Measures):
    def assess(self, predictions: Predictions, settings: Validation) -> Performance:
        margins, sets = margins_over_controls(predictions)[0], strata_of(predictions.y)
        is_case = predictions.is_event == 1
        # A case that ties for the top shares it.
        first = [
            (np.bincount(sets, line < 0) == 0)[sets[is_case]] / np.bincount(sets, line == 0)[sets[is_case]]
            for line in margins
        ]
        count = predictions.count_units(is_case) / widening(predictions, "share") ** 2
        estimates = {
            "auc": self.score(predictions),
            "case_ranked_first": wilson(float(np.mean(first)), count),
            "calibration_slope": calibration_slope(predictions),
        }
        groups = grouped(
            predictions,
            chances_within_sets(predictions),
            lambda y, count: wilson(float(y[:, 1].mean()), count),
        )
        return Performance("auc", estimates, groups, 0.5)

    def score_and_influence(self, predictions: Predictions) -> tuple[float, Floats]:
        margins, weights = margins_over_controls(predictions)
        right = (np.sign(margins).mean(axis=0) + 1) / 2
        value = float(weights @ right) if weights.any() else np.nan
        return value, weights * (right - value)

    def score(self, predictions: Predictions) -> Estimate:
        (margins, weights), value = (
            margins_over_controls(predictions),
            self.score_and_influence(predictions)[0],
        )
        if np.isnan(value):
            raise Refusal("No case can be compared with a control of its own batch.")
        # By chance alone, the share of m controls that a case outranks has a variance of (m + 2) / 12m.
        sets = strata_of(predictions.y)[weights > 0]
        controls = np.bincount(sets)[np.unique(sets)]
        worth = predictions.count_units(weights > 0) / np.mean((controls + 2) / (3 * controls))
        untied = (
            1.0 if predictions.is_flat else max(float((margins != 0).mean(axis=0) @ weights), _LEAST_UNTIED)
        )
        return wilson(value, worth / untied / widening(predictions, "score") ** 2)

    def at_horizon(self, model: Model, training: Sample, horizon: float) -> Model:
        """It then predicts the log odds against the average control."""
        eta = fitted_values(model, training)[training.target.observed[training.rows] == 0]
        return model.shifted(-eta.mean())


def margins_over_controls(predictions: Predictions) -> tuple[Floats, Floats]:
    """For each row, by how much its set's case outscores it; and weights under which each set counts alike.

    A case has no weight, nor has a control in another batch than its case's.
    """
    sets, is_case = strata_of(predictions.y), predictions.is_event == 1
    cases = np.full(sets.max() + 1, -1)
    cases[sets[is_case]] = np.flatnonzero(is_case)
    counts = ~is_case & (cases[sets] >= 0)
    if (batches := predictions.batches) is not None:
        counts &= batches == batches[cases[sets]]
    weights = counts / np.bincount(sets, counts)[sets].clip(1)
    return (predictions.eta[:, cases[sets]] - predictions.eta).round(12), weights / (weights.sum() or 1)


def chances_within_sets(predictions: Predictions) -> Floats:
    """That each row is its set's case."""
    sets, odds = strata_of(predictions.y), np.exp(-margins_over_controls(predictions)[0].clip(-300, 300))
    return odds / np.array([np.bincount(sets, line)[sets] for line in odds])


PART = MatchedMeasures
