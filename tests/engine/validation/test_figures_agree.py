"""One set of held-out predictions feeds every curve, table and sentence, and the verdict comes first."""

import csv
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from msgspec import structs

from engine.data.read import read_pasted
from engine.export.scores import write_scores
from engine.export.workbook import write_workbook
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.recipe import Validation
from engine.report.blocks.figure import Figure, Guide, Line, Points
from engine.report.blocks.table import Table
from engine.report.data.marker_values import markers_described
from engine.report.model.scores import prediction_table, score_report
from engine.report.paper.manuscript import manuscript_of
from engine.report.paper.summary import cautions, summary_section
from engine.report.selection.coefficients import per_labels
from engine.report.validation.account import validation_figures, validation_parts
from engine.report.validation.verdict import verdict_on
from engine.runtime.job import Job
from engine.validation.roc import roc_of
from tests.engine.check.studies import Study, binary, plain, repeated
from tests.engine.validation.studies import study, validated
from tests.studies.coverage import predicted
from tests.studies.designs import SCENARIOS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NAMED = {str(each): each for each in SCENARIOS}


def with_rule(results, rule):
    settings = structs.replace(results.recipe.validation, threshold=rule)
    return replace(results, recipe=structs.replace(results.recipe, validation=settings))


def found(blocks, kind, title):
    return next(block for block in blocks if isinstance(block, kind) and title in block.title)


def column(table, header):
    return next(list(field.cells) for field in table.fields if field.header.startswith(header))


def layer(figure, kind, label):
    return next(each for each in figure.layers if isinstance(each, kind) and each.label.startswith(label))


def blocks_of(results):
    return [block for part in validation_parts(results) for block in part.blocks]


@pytest.fixture(scope="module", params=["binomial, small", "binomial, repeated subjects", "cox, middling"])
def results(request):
    return NAMED[request.param].analysed(2)


@pytest.mark.parametrize("rule", ["prevalence", "youden", "specificity", "sensitivity", 0.6])
def test_each_figure_agrees_with_its_table_and_its_sentence(results, rule):
    results = with_rule(results, rule) if isinstance(rule, str) else results.with_threshold(rule)
    blocks, figures = blocks_of(results), validation_figures(results, "lasso")
    calls, roc = found(blocks, Table, "Calling a risk"), found(blocks, Figure, "ROC curve")
    sensitivity, specificity, ppv, *_ = column(calls, "Value")
    curve, dot = layer(roc, Line, "Lasso"), layer(roc, Points, "At the threshold")
    area = figures.get("auc") or figures["auc_at_horizon"]
    assert (
        np.trapezoid(curve.y, curve.x) / 1e4 == pytest.approx(area, abs=1e-9) and f"{area:.2f}" in curve.label
    )
    assert np.hypot(curve.x - dot.x, curve.y - dot.y).min() < 1e-9
    assert (dot.x[0], dot.y[0]) == pytest.approx((100 - 100 * specificity, 100 * sensitivity))
    if "auc" in figures:
        assert column(roc.numbers, "Sensitivity")[10] == pytest.approx(figures["sensitivity_at_specificity"])
        assert figures["sensitivity_at_specificity_low"] < figures["sensitivity_at_specificity"]
        positive, _, total = column(found(blocks, Table, "Confusion"), "Observed: 1")
        assert positive == pytest.approx(sensitivity * total, abs=0.5)

    plot = found(blocks, Figure, "by threshold")
    at = layer(plot, Guide, "Threshold").value
    read = [np.interp(at, line.x, line.y) for line in (layer(plot, Line, name) for name in ("Sens", "Spec"))]
    assert read == pytest.approx([100 * sensitivity, 100 * specificity])
    decision = found(blocks, Figure, "Decision curve").numbers
    table = dict(
        zip(
            column(plot.numbers, "Threshold"),
            zip(*(column(plot.numbers, h) for h in ("Sens", "Spec")), strict=True),
            strict=True,
        )
    )
    prevalence, risk = (
        results.predictions(results.held_out("lasso")).prevalence,
        column(decision, "Threshold")[29],
    )
    benefit = prevalence * table[risk][0] - (1 - prevalence) * (1 - table[risk][1]) * risk / (1 - risk)
    assert column(decision, "Lasso")[29] == pytest.approx(benefit)
    assert ppv == pytest.approx(1 / (1 + (1 - prevalence) * (1 - specificity) / (prevalence * sensitivity)))

    said = " ".join(getattr(block, "text", "") for block in summary_section(results).blocks)
    numbers = re.search(
        r"risk of ([\d.]+)% or more.*sensitivity was (\d+)%.*specificity (\d+)%", said
    ).groups()
    assert [*map(float, numbers)] == pytest.approx([at, 100 * sensitivity, 100 * specificity], abs=0.51)
    assert 100 * predictor_for(results).threshold == pytest.approx(at)


def test_a_cutoff_for_90_percent_holds_in_new_subjects():
    scenario, reached = NAMED["binomial, wide"], []
    population = scenario.draw(np.random.default_rng(99), 3000)
    for seed in range(12):
        results = scenario.analysed(seed, folds=5, repeats=1)
        roc = roc_of(predicted(results, results.finished[0][1], population))
        rules = enumerate(("sensitivity", "specificity"))
        reached.append([roc.at(with_rule(results, rule).cutoff("lasso"))[place] for place, rule in rules])
    assert np.mean(reached, axis=0) == pytest.approx([0.91, 0.91], abs=0.045)


def test_the_roc_curve_of_a_small_study_is_not_too_high_at_its_edge():
    """One marker parts 30 cases from 30 controls by 1.2 SD, so no model finds over 33% at 95% specificity."""
    random, y, heights = np.random.default_rng(0), np.arange(60) % 2, []
    for _ in range(24):
        cells = pd.DataFrame(10 + random.normal(size=(60, 5)) + np.outer(y, [1.2, 0, 0, 0, 0])).add_prefix(
            "M"
        )
        results = Study(cells.assign(Case=y)).results()
        heights.append(roc_of(results.predictions(results.held_out("lasso"))).sensitivity_at(0.05))
    assert 0.22 < np.mean(heights) < 0.33 + 0.03


@pytest.mark.parametrize("rule", ["prevalence", "specificity", "sensitivity"])
@pytest.mark.parametrize("kind", ["two values", "a floor"])
def test_subjects_that_the_model_ties_stay_on_one_side_of_the_cutoff(rule, kind):
    random = np.random.default_rng(3)
    z = random.normal(size=300)
    x = (z > 1.2) * 1.0 if kind == "two values" else np.maximum(z, 0.3).round(3)
    results = Study(pd.DataFrame({"X": x, "Case": binary(random, 2.5 * x - 1.5)})).results(
        Validation(threshold=rule, trees=False)
    )
    positive, y = score(predictor_for(results), results.cohort.dataset).positive, results.cohort.target.y == 1
    counts, figures = results.confusion("lasso"), validation_figures(results, "lasso")
    stated = counts.sensitivity.value, counts.specificity.value
    assert stated == pytest.approx((positive[y].mean(), 1 - positive[~y].mean()), abs=0.03)
    assert figures["auc"] == pytest.approx(figures["apparent_auc"], abs=0.01) and figures["auc_low"] > 0.5
    assert any("calling everyone positive" in text for text in cautions(results)) == positive.all()


def test_without_validation_no_cutoff_comes_from_fitted_values():
    results = validated(study(), enabled=False, threshold="specificity")
    assert results.threshold("lasso") == pytest.approx(results.target.y.mean())
    assert any("Until the model is validated" in text for text in cautions(results))


def test_a_gain_is_never_measured_from_below_chance():
    below = 0
    for seed in range(6):
        results = validated(study(40, 3, seed=seed), roles={"m4": "always-included", "m5": "always-included"})
        figures, alone = (
            validation_figures(results, "lasso"),
            results.covariates_held_out.performance.score.value,
        )
        assert figures["gain_over_covariates"] == pytest.approx(figures["auc"] - max(alone, 0.5))
        below += alone < 0.5
        assert ("0.5 (no better than chance)" in verdict_on(results, "lasso").text) == (alone <= 0.5)
    assert below


def test_markers_that_add_nothing_are_said_to_first():
    results = validated(
        study(200, seed=3, markers=12), roles={"m0": "always-included", "m1": "always-included"}
    )
    blocks = summary_section(results).blocks
    assert blocks[0].text.startswith("The markers are not shown to add to m0 and m1")
    assert not any(
        "strongest" in getattr(block, "text", "") + getattr(block, "title", "") for block in blocks
    )


@pytest.mark.parametrize(
    ("effect", "label"), [(0, "The model is not shown to predict y"), (1.5, "The model predicts y")]
)
def test_every_export_opens_with_the_verdict(effect, label, tmp_path):
    results = validated(study(effect=effect, seed=2))
    scores = score(predictor_for(results), study(30, seed=5))
    write_workbook(results, tmp_path / "results.xlsx")
    for name in ("scores.xlsx", "scores.csv"):
        write_scores(scores, tmp_path / name, Job())
    book = openpyxl.load_workbook(tmp_path / "results.xlsx")
    for sheet in (
        book["Summary"],
        book["Calculator"],
        openpyxl.load_workbook(tmp_path / "scores.xlsx").active,
    ):
        texts = [row[0] for row in sheet.iter_rows(max_col=1, values_only=True) if row[0]]
        assert (
            next(text for text in texts if text not in (sheet.title, "Verdict"))
            .removeprefix("Caution: ")
            .startswith(label)
        )
    abstract = manuscript_of(results).sections[0].blocks[2].text
    assert ("not shown to be better than chance" in abstract) != results.held_out(
        "lasso"
    ).performance.beats_chance
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as stream:
        assert all(row["Verdict"].startswith(label) for row in csv.DictReader(stream))


def test_risk_groups_keep_their_limits_in_a_sicker_cohort():
    scenario = NAMED["cox, middling"]
    results, new = scenario.analysed(1), replace(scenario, intercept=0.5).draw(np.random.default_rng(5), 900)
    sicker = replace(
        new, columns=tuple(replace(c, values=c.values + (c.name == "marker 0")) for c in new.columns)
    )
    scores = score(predictor_for(results), sicker)
    own = column(prediction_table(score(predictor_for(results), results.cohort.dataset)), "Risk group")
    groups = column(prediction_table(scores), "Risk group")
    assert [own.count(name) for name in ("Low risk", "High risk")] == [50, 50] and groups.count(
        "High risk"
    ) > 450
    assert (
        column(prediction_table(score(predictor_for(results, horizon=1.0), sicker)), "Risk group") == groups
    )

    blocks = score_report(scores).remarks[1].blocks
    table, plot = found(blocks, Table, "in each group"), found(blocks, Figure, "Kaplan")
    time, event = scores.external.target.y.T
    assert column(table, "Rows") == [groups.count(name) for name in column(table, "Group")]
    assert sum(column(table, "Events by")) == event[time <= results.horizon].sum() < event.sum()
    for name, risk, counts in zip(
        column(table, "Group"), column(table, "Observed"), plot.at_risk, strict=True
    ):
        line, times = layer(plot, Line, name), time[np.array(groups) == name]
        assert line.y[line.x <= results.horizon][-1] == pytest.approx(100 - 100 * risk)
        assert counts.counts.tolist() == [(times >= each).sum() for each in plot.times]
        assert (times >= line.x[-1]).sum() >= 5
    assert found(blocks, Figure, "Decision curve").layers and found(blocks, Table, "Calling a risk")


def test_a_level_is_set_against_all_that_the_model_leaves_out():
    random = np.random.default_rng(0)
    cells = plain(random, 400, 3)[0].assign(
        Origin=random.choice(["A", "B", "C", "D"], 400, p=[0.4, 0.2, 0.2, 0.2])
    )
    results = Study(cells).results(Validation(enabled=False))
    places = np.array([[term.name for term in results.terms].index(f"Origin: {level}") for level in "BCD"])

    def labels(*selected):
        coef = np.isin(np.arange(len(results.terms)), places[list(selected)]) * 1.0
        return per_labels(results, replace(results.finished[0][1], coef=coef), places[list(selected)])

    assert labels(0) == ["B vs A or C or D"] and labels(0, 2) == ["B vs A or C", "D vs A or C"]
    assert labels(0, 1, 2) == ["B vs A", "C vs A", "D vs A"]


def test_with_repeated_rows_every_filled_value_is_counted():
    cells, person = repeated(np.random.default_rng(0))
    cells = cells.assign(ID=person, M1=cells.M1.mask(np.arange(120) % 3 == 0))
    table = markers_described(Study(cells).results(Validation(enabled=False)))
    assert column(table, "Missing")[table.markers.index("M1")] == 40


@pytest.mark.parametrize("has_ids", [True, False])
def test_strangers_who_share_a_few_values_with_a_training_row_still_test_the_model(has_ids):
    def cohort(seed):
        random = np.random.default_rng(seed)
        cells, z = plain(random, 150, 2)
        cells.loc[:11, ["M1", "M2"]] = np.nan
        cells = cells.assign(
            Age=np.arange(150) % 50 + 30, Sex=random.integers(2, size=150), Case=binary(random, 2 * z[:, 0])
        )
        return cells.assign(ID=[f"S{seed}-{at}" for at in range(150)]) if has_ids else cells

    training, new = cohort(0), cohort(1)
    predictor = predictor_for(Study(training).results(Validation(enabled=False)))

    def tested(cells):
        return len(score(predictor, read_pasted(cells.to_csv(index=False))).external.rows)

    assert tested(new) == 150
    assert tested(pd.concat([new, training[: 40 if has_ids else 0], training[100:]])) == 150
