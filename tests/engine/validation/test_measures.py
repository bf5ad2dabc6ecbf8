"""The measures on fixed predictions, against R and closed forms."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy.special import expit, logit

from engine.recipe import Validation
from engine.validation.intervals import corrected_t
from engine.validation.measures import assess
from engine.validation.performance import Predictions
from engine.validation.thresholds import choose_cutoff, confusion, log_odds_shift
from tests.oracle.answers import answers

R = answers("measures")
Y = np.array(R["y"], float)


def close(expected):
    return pytest.approx(expected, abs=1e-6)


def measured(predictions, **settings):
    return assess("binomial", predictions, Validation(**settings))


@pytest.mark.parametrize("case", R["binary"].values(), ids=R["binary"])
def test_binary_measures_agree_with_r(case):
    predictions = Predictions(Y, np.array([case["eta"]], float))
    performance, counts = measured(predictions), confusion(predictions, logit(case["threshold"]))
    for key in ("auc", "calibration_slope", "calibration_intercept"):
        assert astuple(performance.estimates[key]) == close(case[key])
    for key in ("brier", "sensitivity_at_specificity"):
        assert performance.estimates[key].value == close(case[key])
    for key in ("sensitivity", "specificity", "ppv", "npv", "accuracy"):
        assert astuple(getattr(counts, key)) == close(case[key])
    curves = performance.curves
    assert np.interp(case["threshold"], curves.thresholds, curves.net_benefit) == close(case["net_benefit"])
    assert np.trapezoid(curves.roc, curves.false_positive_rates) == pytest.approx(case["auc"][0], abs=0.006)
    assert choose_cutoff(Y, predictions.eta[0], Validation(threshold="youden")) == close(case["youden"])
    clustered = measured(Predictions(Y, predictions.eta, np.array(R["subject"])))
    assert astuple(clustered.estimates["calibration_slope"]) == close(case["clustered_slope"])


def test_folds_are_averaged_for_the_auc_and_pooled_for_calibration():
    case = R["folded"]
    folds = np.array(case["folds"])
    performance = measured(Predictions(Y, np.array(case["eta"]), folds=folds))
    score, (mean, low, high) = performance.score, case["corrected_t"]
    assert performance.by_fold == close(case["by_fold"]) and score.value == close(mean)
    assert astuple(corrected_t(score.value, performance.by_fold, folds)) == close(case["corrected_t"])
    assert score.low <= low + 1e-9 and score.high >= high - 1e-9
    assert astuple(performance.estimates["calibration_slope"]) == close(case["calibration_slope"])


def test_the_slope_does_not_depend_on_how_far_a_certain_prediction_ran():
    eta = np.array([next(iter(R["binary"].values()))["eta"]], float)
    slopes = []
    for runaway in (-40, -4000):
        eta[0, np.argmax(Y)] = runaway
        slopes.append(measured(Predictions(Y, eta.copy())).estimates["calibration_slope"].value)
    assert slopes[0] == slopes[1] > 0.1


def test_continuous_measures_agree_with_r():
    case = R["continuous"]
    estimates = assess(
        "gaussian", Predictions(np.array(case["y"]), np.array([case["eta"]])), Validation()
    ).estimates
    assert (estimates["r2"].value, estimates["rmse"].value) == close((case["r2"], case["rmse"]))
    for key in ("calibration_slope", "mean_error"):
        assert astuple(estimates[key]) == close(case[key])


@pytest.mark.parametrize("folds", [None, np.arange(20)[None] // 4])
def test_a_perfect_auc_in_a_small_study_is_not_certain(folds):
    y = np.arange(20) % 2.0
    performance = measured(Predictions(y, (4 * y - 2 + np.linspace(0, 1, 20))[None], folds=folds))
    assert performance.score.value == performance.score.high == 1 and 0.7 < performance.score.low < 0.9
    assert np.isnan(performance.estimates["calibration_slope"].value)


def test_models_of_no_markers_score_a_half_and_have_no_slope():
    folds = np.array(R["folded"]["folds"])
    eta = np.array([[logit(Y[labels != fold].mean()) for fold in labels] for labels in folds])
    performance = measured(Predictions(Y, eta, folds=folds))
    assert performance.score.value == 0.5 and np.isnan(performance.estimates["calibration_slope"].value)


def test_a_target_prevalence_gives_the_figures_of_such_a_population():
    eta = np.array(R["binary"]["distinct"]["eta"])
    population = np.concatenate([np.flatnonzero(Y == 1), np.flatnonzero(Y == 0).repeat(9)])
    prevalence = Y[population].mean()
    shift = log_odds_shift(Y, prevalence)
    assert shift == close(-np.log(9))
    study, whole = Predictions(Y, eta[None]), Predictions(Y[population], eta[None, population] + shift)
    adjusted, true = confusion(study, logit(0.05) - shift, prevalence), confusion(whole, logit(0.05))
    for key in ("ppv", "npv", "accuracy"):
        assert getattr(adjusted, key).value == close(getattr(true, key).value)
    assert measured(study, prevalence=prevalence).curves.net_benefit == close(
        measured(whole).curves.net_benefit
    )


def test_the_cutoff_for_a_fixed_specificity_just_reaches_it():
    eta = np.array(R["binary"]["distinct"]["eta"])
    cutoff = choose_cutoff(Y, eta, Validation(threshold="specificity", specificity=0.8))
    assert 0.8 <= np.mean(eta[Y == 0] < cutoff) < 0.8 + 1 / np.sum(Y == 0)
    assert expit(choose_cutoff(Y, eta, Validation())) == close(Y.mean())
