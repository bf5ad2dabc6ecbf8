"""The measures on fixed predictions, against R and closed forms."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy.special import expit, logit

from engine.outcomes.binary.target import Binary
from engine.outcomes.continuous.target import Continuous
from engine.recipe import Validation
from engine.validation.intervals import widening
from engine.validation.measures import assess
from engine.validation.nested import FittedScale, align
from engine.validation.performance import Predictions
from engine.validation.roc import roc_of
from engine.validation.thresholds import by_threshold, choose_cutoff, confusion, log_odds_shift
from tests.oracle.answers import answers

R = answers("measures")
Y = np.array(R["y"], float)


def close(expected):
    return pytest.approx(expected, abs=1e-6)


def measured(predictions, **settings):
    return assess(predictions, Validation(**settings))


@pytest.mark.usefixtures("as_in_a_large_cohort")
@pytest.mark.parametrize("case", R["binary"].values(), ids=R["binary"])
def test_binary_measures_agree_with_r(case):
    predictions = Predictions(Binary(Y), np.array([case["eta"]], float))
    performance, counts = measured(predictions), confusion(predictions, logit(case["threshold"]))
    for key in ("auc", "calibration_slope", "calibration_intercept"):
        assert astuple(performance.estimates[key]) == close(case[key])
    for key in ("brier", "sensitivity_at_specificity"):
        assert performance.estimates[key].value == close(case[key])
    for key in ("sensitivity", "specificity", "ppv", "npv", "accuracy"):
        assert astuple(getattr(counts, key)) == close(case[key])
    curves, roc = by_threshold(predictions, None), roc_of(predictions)
    assert np.interp(case["threshold"], curves.thresholds, curves.net_benefit) == close(case["net_benefit"])
    assert np.trapezoid(roc.true_positive, roc.false_positive) == close(case["auc"][0])
    smoothed = choose_cutoff(predictions, Validation(threshold="youden"))
    assert sum(roc.at(smoothed)) == pytest.approx(sum(roc.at(case["youden"])), abs=0.05)
    clustered = measured(Predictions(Binary(Y), predictions.eta, np.array(R["subject"])))
    assert astuple(clustered.estimates["calibration_slope"]) == close(case["clustered_slope"])


def test_folds_and_repeats_are_pooled_and_the_intervals_widened():
    case = R["folded"]
    predictions = Predictions(Binary(Y), eta := np.array(case["eta"]), folds=np.array(case["folds"]))
    performance = measured(predictions)
    pairs = eta[:, Y == 1].reshape(-1, 1) - eta[:, Y == 0].ravel()
    assert performance.score.value == close((np.sign(pairs).mean() + 1) / 2)
    slope, (value, _, high) = performance.estimates["calibration_slope"], case["calibration_slope"]
    assert (slope.value, slope.high) == close(
        (value, value + (high - value) * widening(predictions, "slope"))
    )
    steady = Predictions(Binary(Y), eta[[0, 0]], folds=predictions.folds)
    assert 1 < widening(steady, "slope") < widening(predictions, "slope")


def test_the_slope_does_not_depend_on_how_far_a_certain_prediction_ran():
    eta = np.array([next(iter(R["binary"].values()))["eta"]], float)
    slopes = []
    for runaway in (-40, -4000):
        eta[0, np.argmax(Y)] = runaway
        slopes.append(measured(Predictions(Binary(Y), eta.copy())).estimates["calibration_slope"].value)
    assert slopes[0] == slopes[1] > 0.1


@pytest.mark.usefixtures("as_in_a_large_cohort")
def test_continuous_measures_agree_with_r():
    case = R["continuous"]
    estimates = assess(
        Predictions(Continuous(np.array(case["y"])), np.array([case["eta"]])), Validation()
    ).estimates
    assert (estimates["r2"].value, estimates["rmse"].value) == close((case["r2"], case["rmse"]))
    for key in ("calibration_slope", "mean_error"):
        assert astuple(estimates[key]) == close(case[key])


@pytest.mark.parametrize("folds", [None, np.arange(20)[None] // 4])
def test_a_perfect_auc_in_a_small_study_is_not_certain(folds):
    y = np.arange(20) % 2.0
    performance = measured(Predictions(Binary(y), (4 * y - 2 + np.linspace(0, 1, 20))[None], folds=folds))
    assert performance.score.value == performance.score.high == 1 and 0.5 < performance.score.low < 0.9
    assert np.isnan(performance.estimates["calibration_slope"].value)


def test_models_of_no_markers_score_a_half_and_have_no_slope():
    folds = np.array(R["folded"]["folds"])
    eta = np.array([[logit(Y[labels != fold].mean()) for fold in labels] for labels in folds])
    aligned = np.array(
        [
            [align(each, FittedScale.of(np.full(9, each)), FittedScale.of(np.zeros(9))) for each in line]
            for line in eta
        ]
    )
    performance = measured(Predictions(Binary(Y), eta, folds=folds, aligned=aligned))
    assert performance.score.value == 0.5 and np.isnan(performance.estimates["calibration_slope"].value)


def test_a_target_prevalence_gives_the_figures_of_such_a_population():
    eta = np.array(R["binary"]["distinct"]["eta"])
    population = np.concatenate([np.flatnonzero(Y == 1), np.flatnonzero(Y == 0).repeat(9)])
    prevalence = Y[population].mean()
    shift = log_odds_shift(Y, prevalence)
    assert shift == close(-np.log(9))
    study, whole = (
        Predictions(Binary(Y), eta[None]),
        Predictions(Binary(Y[population]), eta[None, population] + shift),
    )
    adjusted, true = confusion(study, logit(0.05) - shift, prevalence), confusion(whole, logit(0.05))
    for key in ("ppv", "npv", "accuracy"):
        assert getattr(adjusted, key).value == close(getattr(true, key).value)
    assert by_threshold(study, prevalence).net_benefit == close(by_threshold(whole, None).net_benefit)


def test_the_cutoff_for_a_fixed_specificity_or_sensitivity_just_reaches_it():
    eta = np.array(R["binary"]["distinct"]["eta"])

    def cutoff(**settings):
        return choose_cutoff(Predictions(Binary(Y), eta[None]), Validation(**settings))

    assert (
        0.8
        <= np.mean(eta[Y == 0] < cutoff(threshold="specificity", specificity=0.8))
        < 0.8 + 1 / np.sum(Y == 0)
    )
    assert 0.8 <= np.mean(eta[Y == 1] >= cutoff(threshold="sensitivity", sensitivity=0.8)) < 0.8 + 1 / Y.sum()
    assert expit(cutoff()) == close(Y.mean())


def test_aligning_stretches_only_what_differs_within_the_strata():
    strata, marker = (
        np.repeat([0, 1, 2], 20),
        np.tile(np.linspace(-1, 1, 20), 3) + np.repeat([0, 0.013, 0.029], 20),
    )
    own, final = (FittedScale.of(3.0 * strata + slope * marker, strata) for slope in (0.25, 1.0))
    aligned = align(3.0 * strata + 0.25 * marker, own, final, strata)
    np.testing.assert_allclose(aligned, 3.0 * strata + marker, atol=0.02)
