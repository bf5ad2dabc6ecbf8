"""Held-out rows never reach the model that they judge."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

import engine
from engine.analysis import prepare, run_analysis
from engine.errors import Refusal
from engine.methods.choice import MethodChoice
from engine.outcomes.binary.target import Binary
from engine.preprocess.plan import Plan
from engine.recipe import Recipe, Validation, validation_repeats
from engine.runtime.job import Job
from engine.validation.nested import OuterLoop, Trial, outer_folds, with_stated_scales
from tests.engine.cohort.tables import design, labels, numbers, table
from tests.engine.validation.studies import recipe, study, validated

ROWS = 150


def raw_study(binary):
    """With skew, limits, gaps, plates, a category and a gold standard, so that every step learns something."""
    random = np.random.default_rng(1)
    plate, true = np.arange(ROWS) % 3, random.normal(size=ROWS)
    skewed = np.exp(random.normal(size=ROWS) + plate / 2)
    signal = 1.5 * true + np.log(skewed) + random.normal(size=ROWS)
    return table(
        numbers("y", (signal > 0.5) * 1.0 if binary else signal),
        numbers("assay", true + random.normal(scale=0.5, size=ROWS)),
        numbers("gold", np.where(np.arange(ROWS) % 2, true, np.nan)),
        numbers("skewed", ["<" if value < 0.4 else value for value in skewed]),
        numbers("gappy", np.where(random.random(ROWS) < 0.2, np.nan, true + random.normal(size=ROWS))),
        labels("group", random.choice(list("abc"), ROWS).tolist()),
        labels("plate", [f"P{code}" for code in plate]),
    )


def loop_of(dataset, chosen):
    results = prepare(dataset, chosen, Job(1))
    return results, OuterLoop(results.cohort, chosen, outer_folds(results.sample, chosen))


def changed(loop, rows, names):
    """The same folds, with other values in these rows of these columns."""

    def other(column):
        values = column.values.copy()
        is_amount = column.kind == "numeric" and np.nanmax(values) > 1
        values[rows] = 7 * np.abs(values[rows]) + 3 if is_amount else np.roll(values[rows], 1)
        return replace(column, values=values) if column.name in names else column

    dataset = replace(loop.cohort.dataset, columns=tuple(map(other, loop.cohort.dataset.columns)))
    return replace(loop, cohort=prepare(dataset, loop.recipe, Job(1)).cohort)


def first_fold(loop, result):
    fits = []

    def fitter(sample, context):
        fits.append(result.method.run(sample, result.options, context))
        return fits[0]

    ((outcome,),) = loop.fit_fold([Trial(fitter, {"min": None})], 0, Job(1))
    model = fits[0].model.for_measured_values()
    return np.concatenate(
        [model.coef, [model.intercept], outcome.scale.quantiles, outcome.panel]
    ), outcome.eta


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize(
    "method", ["lasso", "adaptive-lasso", "corrected-lasso", MethodChoice("bolasso", {"samples": 10})]
)
def test_changing_held_out_rows_changes_nothing_in_their_folds_model(method, binary):
    dataset = raw_study(binary)
    chosen = recipe(method, roles={"plate": "batch"}, gold={"assay": "gold"}, threshold="youden")
    results, loop = loop_of(dataset, chosen)
    (result,), held_out = results.methods.values(), loop.is_held_out(0)
    everything = [column.name for column in dataset.columns]
    learned, eta = first_fold(loop, result)

    after, new_eta = first_fold(changed(loop, held_out, everything), result)
    np.testing.assert_array_equal(after, learned)
    assert not np.allclose(new_eta, eta)
    np.testing.assert_array_equal(first_fold(changed(loop, held_out, ["y", "gold"]), result)[1], eta)
    assert not np.array_equal(first_fold(changed(loop, ~held_out, ["skewed"]), result)[0], learned, True)


def test_a_batch_that_is_held_out_whole_is_not_aligned_from_its_own_rows():
    results, loop = loop_of(raw_study(True), recipe(roles={"plate": "batch", "gold": "ignored"}))
    loop = replace(loop, folds=np.arange(ROWS)[None] % 3)
    but_the_first = loop.is_held_out(0) & (np.arange(ROWS) > 0)
    before, after = (
        first_fold(each, results.methods["lasso"])[1]
        for each in (loop, changed(loop, but_the_first, ["assay"]))
    )
    assert after[0] == before[0] and not np.allclose(after, before)


def test_a_typed_error_variance_keeps_its_scale_in_every_training_set():
    # Skewed enough for a log only with its last value.
    values = np.append(np.random.default_rng(0).permutation(np.geomspace(1, 15, 59)), 30)
    dataset = table(*study(60).columns, numbers("outlying", values))
    chosen = recipe("corrected-lasso")
    chosen = type(chosen)(
        design=design(error_variances={"outlying": 0.01}),
        methods=chosen.methods,
        preprocessing=Plan().overriding(["outlying"], clip=False),
    )
    results, loop = loop_of(dataset, chosen)
    number = int(loop.folds[0, -1])
    stated = replace(loop, recipe=with_stated_scales(chosen, results.preprocessor))
    assert loop.prepare(number, Job(1)).held_out.max() == 30
    assert stated.prepare(number, Job(1)).held_out.max() == pytest.approx(np.log2(30))


def test_labels_shuffled_by_subject_validate_at_chance():
    scores = []
    for seed in range(8):
        random, who = np.random.default_rng(seed), np.arange(96) // 4
        fingerprints = random.normal(size=(30, 24))[:, who] + random.normal(scale=0.1, size=(30, 96))
        dataset = table(
            numbers("y", who % 2),
            labels("who", [f"s{code}" for code in who]),
            *(numbers(f"m{index}", values) for index, values in enumerate(fingerprints)),
        )
        results = validated(dataset, roles={"who": "subject"}, repeats=1)
        assert not np.ptp(results.validation.folds.reshape(24, 4), axis=1).any()
        scores.append(results.held_out("lasso").performance.score.value)
    assert np.mean(scores) == pytest.approx(0.5, abs=0.12)


def test_the_validated_auc_is_near_the_true_one():
    dataset = study(600)
    results = validated(dataset, trees=True)
    score = results.held_out("lasso").performance.score
    fresh = study(20_000, seed=1)
    y, eta = fresh.columns[0].values, fresh.columns[1].values - fresh.columns[2].values
    true = np.mean(eta[y == 1][:2000, None] > eta[y == 0][:2000])
    assert score.low < true < score.high < score.low + 0.1
    assert results.validation.trees["lasso"].score == pytest.approx(true, abs=0.06)


def test_trees_on_noise_are_judged_with_the_selection_nested():
    noise = (study(60, effect=0, seed=seed, markers=300) for seed in range(6))
    method = MethodChoice("elastic-net", {"alpha": 0.0})
    checks = [validated(each, method, repeats=1, trees=True).validation.trees[method.id] for each in noise]
    assert np.mean([check.score for check in checks]) == pytest.approx(0.5, abs=0.1)
    assert np.mean([check.held_out_error - check.out_of_bag_error for check in checks]) > 0.05


@pytest.mark.parametrize("seed", range(4))
def test_the_smallest_study_is_validated_with_fewer_folds(seed):
    markers = study(12, seed=seed).columns[1:]
    results = validated(table(numbers("y", (np.arange(12) < 5) * 1.0), *markers), folds=10, trees=True)
    score = results.held_out("lasso").performance.score
    assert results.validation.fold_count == 5 and score.high - score.low > 0.3


def test_a_method_that_fails_in_a_fold_is_not_validated_and_says_why():
    dataset = study(binary=False)
    gold = np.where(np.arange(120) < 10, dataset.column("m0").values + np.resize([0.1, -0.1], 120), np.nan)
    results = validated(
        table(*dataset.columns, numbers("gold", gold)), "corrected-lasso", "lasso", gold={"m0": "gold"}
    )
    assert (
        len(results.finished) == 2 and results.held_out("lasso") and not results.held_out("corrected-lasso")
    )
    assert "at least 10 rows with both" in results.why_not_validated("corrected-lasso")


def test_a_method_that_shares_its_training_sets_is_judged_as_it_is_alone():
    results, loop = loop_of(study(binary=True), recipe("lasso"))
    lasso = results.methods["lasso"]

    def failing(sample, context):
        if context.stream[-1] == 1:
            raise Refusal("Too few.")
        return lasso.method.run(sample, lasso.options, context)

    finals = {"min": loop.scale(failing(results.sample, loop.context(0, Job(1))).model, results.sample)}
    sound = Trial(lambda sample, context: lasso.method.run(sample, lasso.options, context), finals)
    (failed, shared), (alone,) = (
        loop.validate(each, Job(2)) for each in ([Trial(failing, finals), sound], [sound])
    )
    assert failed.problem == f"It failed in training set 2 of {loop.total}: Too few."
    np.testing.assert_array_equal(shared.by_rule["min"].eta, alone.by_rule["min"].eta)


def test_a_large_study_is_validated_twice_unless_more_is_asked_for():
    def repeats(events, asked):
        target = Binary((np.arange(9000) < events) * 1.0)
        return validation_repeats(Recipe(validation=Validation(repeats=asked)), target)

    assert [repeats(2000, None), repeats(1999, None), repeats(2000, 3)] == [2, 3, 3]


def test_methods_that_share_their_training_sets_validate_as_each_does_alone():
    together = validated(study(), "stepwise", "lasso", trees=True)
    np.testing.assert_array_equal(together.held_out("lasso").eta, validated(study()).held_out("lasso").eta)


def test_markers_get_no_credit_for_the_curve_in_an_always_included_columns_effect():
    random = np.random.default_rng(0)
    age, noise = random.normal(size=(2, 300))
    y = random.random(300) < 1 / (1 + np.exp(3 * np.abs(age) - 2.2))
    dataset = table(numbers("y", y * 1.0), numbers("age", age), numbers("echo", np.abs(age) + 0.3 * noise))
    roles = {"age": "always-included"}
    results = validated(dataset, roles=roles)
    assert abs(results.gain(results.held_out("lasso"), results.covariates_held_out).value) < 0.02
    straight = structs.replace(recipe(roles=roles), preprocessing=Plan().overriding(["age"], bend=False))
    results = run_analysis(dataset, straight)
    assert results.gain(results.held_out("lasso"), results.covariates_held_out).value > 0.2


def test_a_strong_straight_effect_on_a_rare_event_does_not_bend():
    random = np.random.default_rng(0)
    age = random.normal(size=5000)
    y = random.random(5000) < 1 / (1 + np.exp(3 - 1.2 * age))
    dataset = table(numbers("y", y * 1.0), numbers("age", age), numbers("m", random.normal(size=5000)))
    assert not validated(dataset, roles={"age": "always-included"}, enabled=False).preprocessor.has_bends


def test_a_u_off_the_centre_bends_too_and_a_column_that_was_asked_for_stays():
    random = np.random.default_rng(1)
    age = random.uniform(30, 80, 400).round(1)

    def analysed(age, bottom):
        y = ((age - bottom) / 12) ** 2 + random.normal(size=400)
        data = pd.DataFrame({"age": age, "m": random.normal(size=400), "y": y})
        return engine.analyse(data, "y", adjust=["age"], accept_suggestions=True, no_validation=True).results

    assert analysed(age, 48).preprocessor.has_bends
    assert analysed(age.round(-1), 55).always_included == ["age"]
