"""A run from start to finish: its order, stopping and resuming it, and the choices made afterwards."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis import Stopped, estimate_stages, run_analysis, run_validation
from engine.errors import Cancelled, Refusal
from engine.methods.choice import MethodChoice
from engine.recipe import Validation
from engine.runtime.job import Job
from engine.tuning.settings import Tuning
from tests.engine.validation.studies import recipe, study, validated

DATA = study()
RECIPE = recipe(
    MethodChoice("bolasso", {"samples": 10}), "lasso", roles={"m5": "always-included"}, trees=True
)


@pytest.fixture(scope="module")
def results():
    return run_analysis(DATA, RECIPE, Job(1))


def assert_same_validation(first, second):
    for id in first.methods:
        np.testing.assert_array_equal(first.held_out(id).eta, second.held_out(id).eta)
    np.testing.assert_array_equal(first.covariates_held_out.eta, second.covariates_held_out.eta)
    assert first.validation.trees == second.validation.trees and len(first.validation.trees) == 2


def test_threads_change_nothing(results):
    assert_same_validation(results, run_analysis(DATA, RECIPE, Job(3)))


def test_fits_come_first_and_then_the_cheapest_validation():
    seen, fractions = [], []
    run_analysis(DATA, RECIPE, Job(1, lambda progress: fractions.append(progress.fraction), seen.append))
    assert seen[0].described is None and not seen[0].finished
    validating = [each for each in seen if each.validation is not None]
    assert all(len(each.finished) == 2 and each.described for each in validating)
    assert [list(each.validation.methods) for each in validating[:2]] == [["lasso"], ["lasso", "bolasso"]]
    assert (np.diff(fractions) > -1e-9).all() and fractions[-1] <= 1 + 1e-9


@pytest.mark.parametrize("threads", [1, 2])
def test_stopping_keeps_what_is_done_and_resuming_finishes_it(results, threads):
    job = Job(threads, on_partial=lambda partial: partial.held_out("lasso") and job.cancel())
    with pytest.raises(Stopped) as stopped:
        run_analysis(DATA, RECIPE, job)
    kept = stopped.value.results
    assert len(kept.finished) == 2 and "not finished" in kept.why_not_validated("bolasso")
    resumed = run_validation(kept)
    assert resumed.held_out("lasso") is kept.held_out("lasso")
    assert_same_validation(results, resumed)


def test_stopping_before_any_fit_carries_nothing():
    job = Job(1, on_partial=lambda partial: job.cancel())
    with pytest.raises(Cancelled) as stopped:
        run_analysis(DATA, RECIPE, job)
    assert not isinstance(stopped.value, Stopped)


def test_validation_can_be_left_for_later_or_done_anew(results):
    quick = run_analysis(DATA, replace(RECIPE, validation=replace(RECIPE.validation, enabled=False)))
    assert quick.validation is None and "switched off" in quick.why_not_validated("lasso")
    np.testing.assert_array_equal(quick.finished[0][1].coef, results.finished[0][1].coef)
    later = run_validation(quick)
    assert later.recipe == RECIPE
    assert_same_validation(results, later)
    anew = run_validation(later, settings=Validation(folds=3, repeats=1, trees=False))
    assert len(anew.held_out("lasso").panels) == 3 and anew.recipe.validation.folds == 3


def test_each_rule_for_lambda_has_its_own_predictions(results):
    switched = results.with_choice("lasso", "1se").held_out("lasso")
    from_the_start = run_analysis(
        DATA, replace(RECIPE, methods=RECIPE.methods[1:], tuning=Tuning(rule="1se"))
    )
    np.testing.assert_array_equal(switched.eta, from_the_start.held_out("lasso").eta)
    assert not np.allclose(switched.eta, results.held_out("lasso").eta)
    picked = results.with_choice("lasso", 0.05)
    assert picked.held_out("lasso") is None and "by hand" in picked.why_not_validated("lasso")


def test_the_threshold_moves_and_comes_back(results):
    held_out, y = results.held_out("lasso"), results.cohort.target.y
    assert results.threshold("lasso") == pytest.approx(y.mean())
    moved = results.with_threshold(0.5)
    assert moved.threshold("lasso") == 0.5
    assert moved.confusion("lasso").sensitivity.value == pytest.approx(
        np.mean(held_out.aligned[:, y == 1] >= 0)
    )
    assert moved.with_threshold(None).confusion("lasso") == results.confusion("lasso")
    assert results.with_threshold(-3).confusion("lasso").sensitivity.value == 1
    assert np.isnan(results.with_threshold(7).confusion("lasso").ppv.value)


def test_a_target_prevalence_moves_the_risks_and_not_the_calls():
    plain, rare = validated(DATA), validated(DATA, prevalence=0.02)
    before, after = (each.confusion("lasso") for each in (plain, rare))
    assert rare.threshold("lasso") == pytest.approx(0.02)
    assert after.sensitivity == before.sensitivity and after.ppv.value < 0.15 < before.ppv.value


def test_the_estimate_counts_validation_only_when_it_is_on(results):
    on = estimate_stages(results.cohort, results.preprocessor, RECIPE)
    off = estimate_stages(
        results.cohort, results.preprocessor, replace(RECIPE, validation=Validation(enabled=False))
    )
    assert off == (on.fitting, 0) and on.validation > on.fitting


@pytest.mark.parametrize("setting", [{"folds": 1}, {"prevalence": 5}, {"threshold": "best"}])
def test_a_wrong_setting_is_refused(setting):
    with pytest.raises(Refusal, match=next(iter(setting))):
        Validation(**setting)
