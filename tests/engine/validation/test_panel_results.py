"""Sizes, comparators, curves and points, from a study to what is printed."""

import json
import re

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.special import expit

from engine.analysis import run_analysis
from engine.errors import Refusal
from engine.methods.choice import MethodChoice
from engine.methods.points import rows_of
from engine.prediction.equation import equation_of
from engine.prediction.predictor import predictor_for
from engine.preprocess.plan import Plan
from engine.project.file import open_project, save_project
from engine.recipe import Validation
from engine.report.model.pages import curve_figures
from engine.report.model.points import points_blocks
from engine.report.paper.summary import summary_section
from engine.report.selection.sizes import sizes_of
from engine.report.validation.comparators import contests
from engine.validation.record import AS_POINTS
from main import main
from tests.engine.comparison.studies import dataset, recipe
from tests.oracle.answers import answers

QUICK = Validation(folds=5, repeats=1, trees=False)
PANEL = (MethodChoice("best-panel", {"size": 3}),)


def analysed(y, columns, methods=PANEL, roles=None, validation=QUICK, plan=None, **design):
    chosen = recipe(
        columns, roles=roles, methods=methods, validation=validation, preprocessing=plan or Plan()
    )
    return run_analysis(dataset(y, columns), replace(chosen, design=replace(chosen.design, **design)))


def study(rows=400, seed=0):
    random = np.random.default_rng(seed)
    X, level = random.normal(size=(rows, 8)), random.choice(["p", "q", "r"], rows)
    y = (random.random(rows) < expit(1.5 * X[:, 0] - X[:, 1] + 1.5 * (level == "q") - 0.5)) * 1.0
    columns = {"a": np.exp(X[:, 0]).round(3), "b": (50 + 10 * X[:, 1]).round(), "level": level.tolist()}
    return y, columns | {f"n{at}": X[:, at] for at in range(2, 8)}


@pytest.fixture(scope="module")
def results():
    return analysed(*study(), comparators=("a", "level"))


def test_each_size_has_its_own_validation_and_survives_saving(results, tmp_path):
    sizes = sizes_of(results, results.methods["best-panel"])
    assert {size.added for size in sizes[:3]} == {"a", "b", "level"} and len(sizes) == 9
    assert sizes[0].validated.value + 0.03 < sizes[2].validated.value
    smaller = results.with_choice("best-panel", 1)
    save_project(tmp_path / "p.lariat", results.cohort.dataset, results.recipe, smaller)
    reopened = open_project(tmp_path / "p.lariat").results
    assert predictor_for(reopened).needed == ("a",)
    assert reopened.held_out("best-panel").performance.score == sizes[0].validated


def test_the_search_is_inside_the_validation():
    random = np.random.default_rng(0)
    found = analysed(np.arange(80) % 2, {f"m{at}": random.normal(size=80) for at in range(300)})
    assert max(size.validated.value for size in sizes_of(found, found.methods["best-panel"])) < 0.65
    assert "The best 3" not in summary_section(found).blocks[0].text


def test_a_comparator_matches_proc_on_the_rows_that_have_it():
    R = answers("panels")
    values = np.array(R["marker"]["values"], float)
    columns = {"score": values, "b": np.array(R["x"])[:, 1], "c": np.array(R["x"])[:, 2]}
    settings = replace(QUICK, threshold="specificity")
    found = analysed(
        R["y"]["binomial"], columns, roles={"score": "ignored"}, validation=settings, comparators=("score",)
    )
    (rival,), y = found.comparators, np.array(R["y"]["binomial"])
    assert rival.known.sum() == 130 and rival.score.value == pytest.approx(R["marker"]["auc"])
    assert rival.confusion.sensitivity.value == pytest.approx(R["marker"]["sensitivity"])
    # The cut-off as it is printed gives the figures that stand beside it.
    assert rival.positive_when == f"{rival.cutoff:g} or less"
    positive = values[20:] <= rival.cutoff
    assert positive[y[20:] == 1].mean() == pytest.approx(rival.confusion.sensitivity.value)
    assert 1 - positive[y[20:] == 0].mean() == pytest.approx(rival.confusion.specificity.value)
    (contest,) = contests(found, "best-panel")
    assert contest.difference.value == pytest.approx(max(contest.own.value, 0.5) - rival.score.value)


def test_the_verdict_says_which_comparators_are_beaten(results):
    text = summary_section(results).blocks[1].text
    assert "does better than a alone" in text and "does better than level alone" in text
    assert results.comparators[1].positive_when == "q"
    alone = summary_section(results.with_choice("best-panel", 1)).blocks[1].text
    assert "does better than a alone" not in alone


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"comparators": ("y",)}, "is the outcome"),
        ({"comparators": ("z",)}, "“z”"),
        ({"costs": {"a": -1.0}}, "0 or more"),
    ],
)
def test_a_senseless_choice_is_refused(design, cause):
    with pytest.raises(Refusal, match=cause):
        analysed(*study(60), **design)


def test_the_printed_points_add_up_to_the_score_that_was_validated(results):
    score, columns = results.points(results.methods["best-panel"]), study()[1]

    def points(item, value):
        for text, earned in rows_of(item):
            ends = [float(each) for each in re.findall(r"[\d.]+", text)]
            low, high = (-np.inf, *ends) if text.startswith("Under") else (*ends, np.inf, np.inf)[:2]
            if text == value if isinstance(value, str) else low <= value < high:
                return earned
        raise AssertionError(value)

    by_hand = np.sum(
        [[points(item, value) for value in columns[item.column]] for item in score.items], axis=0
    )
    np.testing.assert_array_equal(by_hand, score.totals(results.sample.columns.T)[:, 0])
    own, full = (results.held_out("best-panel", ending).performance.score.value for ending in (AS_POINTS, ""))
    assert own != full and abs(own - full) < 0.03
    totals, risks = (
        field.cells for field in points_blocks(results, results.methods["best-panel"])[-1].fields
    )
    assert np.interp(by_hand, totals, risks).mean() == pytest.approx(results.target.y.mean(), abs=0.02)


@pytest.mark.parametrize("method", ["lasso", "bayesian-panel", "best-panel", "fixed-model"])
def test_curves_find_a_u_shape_that_a_line_cannot(method):
    random = np.random.default_rng(1)
    columns = {name: random.normal(10, 2, 300) for name in "abc"}
    y = np.abs(columns["b"] - 10) + random.normal(size=300)
    straight, curved = (
        analysed(y, columns, (MethodChoice(method),), plan=Plan(curves=each)) for each in (False, True)
    )
    assert (
        straight.held_out(method).performance.score.value
        < 0.05
        < 0.5
        < curved.held_out(method).performance.score.value
    )
    assert curved.columns(curved.confidence.confirmed) == ["b"] and curved.candidates == 3
    predictor = predictor_for(curved)
    equation = equation_of(predictor)
    by_hand = equation.intercept + sum(each.parts(columns[each.name]) for each in equation.inputs)
    np.testing.assert_allclose(by_hand, predictor.linear_predictor(curved.cohort.dataset))
    line = curve_figures(equation)[0].layers[-1]
    np.testing.assert_allclose(line.y, np.abs(line.x - 10), atol=0.7)


def test_the_command_gives_confidence_intervals_sizes_and_comparators(tmp_path, capsys):
    y, columns = study()
    rows = zip(np.where(y, "case", "control"), *columns.values(), strict=True)
    (tmp_path / "s.csv").write_text("\n".join(",".join(map(str, row)) for row in [("y", *columns), *rows]))
    words = [
        "--outcome",
        "y",
        "--adjust",
        "b",
        "--compare",
        "a",
        "--size",
        "2",
        "--cost",
        "n2=3",
        "--specificity",
        "0.95",
        "--json",
    ]
    methods = [
        word for id in ("best-panel", "bayesian-panel", "lasso", "fixed-model") for word in ("--method", id)
    ]
    outputs = [word for name in ("o.xlsx", "o.docx") for word in ("--out", str(tmp_path / name))]
    assert main(["run", str(tmp_path / "s.csv"), *words, *methods, *outputs]) == 0
    answer = json.loads(capsys.readouterr().out)
    best, bayesian, lasso, fixed = answer["methods"].values()
    assert (
        set(best["confidence"]) == set(best["confirmed"]) == {"a", "level"}
        and len(bayesian["confidence"]) == 8
    )
    assert set(best["intervals"]) == set(best["selected"]) and list(lasso["intervals"]) == ["b"]
    assert all(
        low < each["coefficients"][name] < high
        for each in answer["methods"].values()
        for name, (low, high) in each["intervals"].items()
    )
    assert fixed["p_values"]["a"] < 1e-6 and best["sizes"][1]["auc"] == best["validation"]["auc"]
    assert best["against"]["a"]["difference_low"] > 0 and answer["comparators"]["a"]["specificity"] >= 0.95


UNVALIDATED = Validation(enabled=False)


@pytest.mark.parametrize("role", ["predictor", "always-included"])
def test_gaps_in_one_column_do_not_confirm_those_that_resemble_it(role):
    false = 0
    for random in map(np.random.default_rng, range(10)):
        true = random.normal(size=400)
        columns = {f"m{at}": 0.8 * true + 0.6 * random.normal(size=400) for at in range(5)}
        columns["true"] = np.where(random.random(400) < 0.15, np.nan, true)
        methods = (MethodChoice("bayesian-panel", {"sweeps": 1000}),)
        found = analysed(1.5 * true + random.normal(size=400), columns, methods, {"true": role}, UNVALIDATED)
        false += bool(set(found.columns(found.confidence.confirmed)) - {"true"})
    assert false <= 1


def test_a_skewed_score_is_judged_as_it_stands_and_meaningless_levels_stay_at_chance():
    random = np.random.default_rng(0)
    score = np.exp(random.normal(size=200))
    y, noise = (
        score + 0.5 * random.normal(size=200),
        {f"n{at}": random.choice(list("abcdefgh"), 200).tolist() for at in range(20)},
    )
    found = analysed(y, {"score": score}, validation=UNVALIDATED, comparators=("score",))
    assert found.comparators[0].score.value == pytest.approx(np.corrcoef(score, y)[0, 1] ** 2)
    found = analysed(np.arange(200) % 2, noise, validation=UNVALIDATED, comparators=tuple(noise))
    assert sum(each.score.low > 0.5 for each in found.comparators) <= 3


def test_a_positive_level_keeps_its_own_words():
    y, columns = study()
    columns["level"] = ["head and neck" if each == "q" else each for each in columns["level"]]
    found = analysed(y, columns, validation=UNVALIDATED, comparators=("level",))
    assert found.comparators[0].positive_when == "head and neck"
