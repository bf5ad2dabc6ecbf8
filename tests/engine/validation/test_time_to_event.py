"""The measures of a time to event, against R's survival package and from first principles."""

import numpy as np
import pytest

from engine.analysis import run_analysis, run_validation
from engine.cohort.design import Design, Outcome
from engine.errors import Refusal
from engine.methods.choice import MethodChoice
from engine.methods.refit import refit
from engine.outcomes.survival.concordance import c_and_influence
from engine.outcomes.survival.measures import observed_risk
from engine.outcomes.survival.target import Survival
from engine.recipe import Recipe, Validation
from engine.report.paper.summary import cautions
from engine.report.validation.account import validation_parts
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from engine.validation.intervals import Z
from engine.validation.measures import assess, measures_for
from engine.validation.performance import Predictions
from tests.engine.cohort.tables import numbers, table
from tests.oracle.answers import answers, survival_case

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
R = answers("survival")
X, HORIZON = np.array(R["x"]), R["horizon"]
cases = pytest.mark.parametrize("case", R["cases"], ids=lambda case: f"{case['times']}-{case['ties']}")


def analysed(y, x=X, method="lasso", ties="efron", time="t", **settings):
    markers = (numbers(f"m{index}", values) for index, values in enumerate(x.T))
    recipe = Recipe(
        design=Design(outcome=Outcome(column="y", time=time, ties=ties)),
        methods=(MethodChoice(method),),
        validation=Validation(**{"folds": 4, "repeats": 2} | settings),
    )
    return run_analysis(table(numbers("y", y[:, 1]), numbers(time, y[:, 0]), *markers), recipe, Job(1))


@cases
@pytest.mark.usefixtures("as_in_a_large_cohort")
def test_the_measures_equal_those_of_survival(case):
    predictions = Predictions(Survival(survival_case(case)[0]), np.array([R["score"]]), horizon=HORIZON)
    found = assess(predictions, Validation()).estimates
    index, slope = found["c_index"], found["calibration_slope"]
    assert [index.value, (index.high - index.value) / Z] == pytest.approx(
        [case["c_index"], case["c_error"]], abs=1e-9
    )
    assert found["auc_at_horizon"].value == pytest.approx(case["auc"], abs=1e-9)
    assert found["brier_at_horizon"].value == pytest.approx(case["brier"], abs=1e-9)
    assert [slope.value, slope.low, slope.high] == pytest.approx(case["calibration_slope"], abs=1e-6)
    assert found["observed_to_expected"].value == pytest.approx(case["observed_to_expected"], abs=1e-9)


@cases
def test_observed_risks_and_their_intervals_equal_survfit(case):
    y, curve = survival_case(case)[0], case["curve"]
    for time, *expected in zip(*(curve[key] for key in ("times", "survival", "high", "low")), strict=True):
        risk = observed_risk(y, len(y), time + 1e-9 * (time < y[:, 0].max()))
        assert [1 - risk.value, 1 - risk.low, 1 - risk.high] == pytest.approx(expected, abs=1e-9)


@cases
def test_risks_from_the_baseline_equal_survfit_of_coxph(case):
    sample = make_sample(X, *survival_case(case))
    model = measures_for(sample.target).at_horizon(refit(sample, np.arange(4), Job()).model, sample, HORIZON)
    assert sample.target.link.mean(model.linear_predictor(X)) == pytest.approx(case["model_risk"], abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_c_counts_every_pair_once(seed):
    random = np.random.default_rng(seed)
    time, event, eta = (random.integers(top, size=30) for top in (2 + seed, 2, 1 + 3 * seed))
    is_first = (event[:, None] == 1) & ((time[:, None] < time) | ((time[:, None] == time) & (event == 0)))
    expected = ((np.sign(eta[:, None] - eta) + 1) / 2)[is_first].mean()
    assert c_and_influence(Predictions(Survival(np.column_stack([time, event]) * 1.0), eta[None] * 1.0))[
        0
    ] == pytest.approx(expected)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_an_analysis_uses_its_rule_for_ties_and_checks_proportional_hazards_as_cox_zph(ties):
    case = next(each for each in R["cases"] if (each["times"], each["ties"]) == ("tied", ties))
    results = analysed(survival_case(case)[0], ties=ties, enabled=False).with_choice("lasso", 0)
    assert results.descriptives.univariable.slope == pytest.approx(case["slope"], abs=1e-6)
    fields = validation_parts(results)[-1].blocks[0].fields
    found, expected = dict(zip(fields[0].cells, fields[1].cells, strict=True)), np.array(case["drift"])[:, 0]
    assert [found[name] for name in ("m0", "m2", "All together")] == pytest.approx(
        expected[[0, 2, 3]], rel=1e-5
    )
    assert any("not look proportional for" in text and "m2" in text for text in cautions(results))


def test_a_rows_own_outcome_reaches_neither_its_model_nor_its_baseline():
    y = survival_case(R["cases"][0])[0]
    changed, row = y.copy(), int(np.argmax(y[:, 0] * y[:, 1]))
    changed[row, 0] = 0.001
    before, after = (analysed(each, horizon=HORIZON, repeats=1) for each in (y, changed))
    same_fold = before.validation.folds == before.validation.folds[0, row]
    moved = np.abs(before.held_out("lasso").eta - after.held_out("lasso").eta)
    assert moved[same_fold].max() == 0 and moved[~same_fold].min() > 0


def test_shuffled_outcomes_validate_at_chance():
    y, scores = survival_case(R["cases"][0])[0], []
    for seed in range(12):
        shuffled = np.random.default_rng(seed).permutation(y)
        scores.append(
            analysed(shuffled, method="stepwise", repeats=1).held_out("stepwise").performance.score.value
        )
    assert 0.45 < np.mean(scores) < 0.55


def test_a_small_study_has_folds_large_enough_to_rank():
    results = analysed(np.column_stack([np.arange(1.0, 13), np.ones(12)]), X[:12], folds=10)
    assert results.validation.fold_count == 3 and results.held_out("lasso") is not None


def test_the_limits_of_the_risk_groups_lie_between_values_and_keep_ties_together():
    group_limits = measures_for(Survival(np.empty((0, 2)))).group_limits
    assert group_limits(np.arange(9.0)).tolist() == [2.5, 5.5]
    assert group_limits(np.repeat([0.0, 1.0], [80, 20])).tolist() == [0.5] and not len(
        group_limits(np.ones(9))
    )


def test_the_horizon_is_a_round_time_unless_one_is_given_and_must_lie_in_the_follow_up():
    y = survival_case(R["cases"][0])[0] * [1000, 1]
    results = analysed(y, time="days", enabled=False)
    assert np.median(y[:, 0]) == pytest.approx(236, abs=1) and results.horizon == 180
    later = run_validation(results, settings=Validation(folds=3, repeats=1, horizon=900))
    assert later.predictions(later.held_out("lasso")).horizon == 900
    for horizon in (0.001, 2001):
        with pytest.raises(Refusal, match=r"“t” runs from .* to 2000, so choose another"):
            analysed(y, horizon=horizon)


@pytest.mark.parametrize("link", [-0.6, 0, 0.6], ids=lambda link: f"entry correlates {link} with the risk")
@pytest.mark.parametrize("too_high", [1, 2])
def test_with_late_entry_observed_to_expected_is_that_of_the_true_risks(link, too_high):
    random = np.random.default_rng(5)
    x, noise = random.normal(size=(2, 30_000))
    time = (random.exponential(size=len(x)) / (0.03 * np.exp(x))) ** (1 / 1.5)
    entry = np.clip(2 + 2 * (link * x + (1 - link**2) ** 0.5 * noise), 0, 6)
    end, hazard = entry + random.exponential(12, len(x)), (0.03 * 5**1.5 * np.exp(x))[time > entry]
    y = np.column_stack([np.minimum(time, end), time <= end, 0 * x, entry])[time > entry]
    predictions = Predictions(Survival(y), np.log(too_high * hazard)[None], horizon=5)
    found = assess(predictions, Validation()).estimates["observed_to_expected"]
    true = np.expm1(-hazard).mean() / np.expm1(-too_high * hazard).mean()
    assert found.low < true < found.high < 1.06 * found.low
