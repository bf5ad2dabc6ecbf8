"""What the Summary and the Validation tab say."""

import json

import numpy as np
import pytest

from engine.analysis import prepare
from engine.prediction.predictor import predictor_for
from engine.report.blocks.figure import Figure, Guide
from engine.report.blocks.section import Paragraph, Section
from engine.report.blocks.table import Table
from engine.report.paper.summary import summary_section
from engine.report.sections import workbook_sections
from engine.report.validation.account import validation_figures, validation_parts
from engine.report.validation.external import external_test
from engine.runtime.job import Job
from engine.validation.performance import Predictions
from tests.engine.cohort.tables import numbers, table
from tests.engine.validation.studies import recipe, study, validated
from tests.oracle.answers import answers

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def results():
    return validated(study(), "lasso", "stepwise", roles={"m5": "always-included"}, trees=True)


def validation_section(results, method_id=None):
    return Section("", tuple(block for part in validation_parts(results, method_id) for block in part.blocks))


def text(section):
    return " ".join(block.text for block in section.blocks if isinstance(block, Paragraph))


def columns(section, title):
    found = next(block for block in section.blocks if isinstance(block, Table) and title in block.title)
    return {field.header: list(field.cells) for field in found.fields}


def test_the_summary_gives_the_validated_figure_and_says_nothing_twice(results):
    summary, figures = summary_section(results), validation_figures(results, "lasso")
    assert f"the AUC was {figures['auc']:.2f} (95% CI {figures['auc_low']:.2f} to" in text(summary)
    assert "for m5 alone" in text(summary) and figures["gain_over_covariates_low"] > 0
    top = columns(summary, "selected markers")
    assert set(top["Marker"][:2]) == {"m0", "m1"} and top["Selected again in"][:2] == [1, 1]
    sentences = text(summary).split(". ")
    assert len(sentences) == len(set(sentences))


def test_the_tab_shows_apparent_figures_apart_and_follows_the_method(results):
    assert [part.title for part in validation_parts(results)] == [
        "Performance",
        "Threshold",
        "All methods",
        "Stability",
    ]
    for id, name in (("lasso", "Lasso (Minimum λ): performance"), ("stepwise", ": performance")):
        shown, figures = columns(validation_section(results, id), name), validation_figures(results, id)
        assert (shown["Validated"][0], shown["Apparent"][0]) == (figures["auc"], figures["apparent_auc"])
    assert "Out-of-bag error (optimistic)" in columns(validation_section(results), "bagged trees")


def test_only_the_threshold_can_be_dragged_and_its_tables_follow(results):
    section = validation_section(results.with_threshold(0.6))
    figures = [block for block in section.blocks if isinstance(block, Figure)]
    guides = {f.key: g.value for f in figures for g in f.layers if isinstance(g, Guide) and g.draggable}
    assert guides == {"validation-threshold": 60} and len({figure.key for figure in figures}) == len(figures)
    positive, negative, total = columns(section, "Confusion")["Observed: 1"]
    assert positive + negative == total == results.cohort.target.events
    assert columns(section, "risk of 60% or more")["Value"][0] == pytest.approx(
        positive / total, abs=0.5 / total + 1e-9
    )


def test_a_hand_picked_lambda_shows_no_validated_figure(results):
    picked = results.with_choice("lasso", 0.05)
    assert "Not validated: Lasso." in text(summary_section(picked)) and "AUC" not in text(
        summary_section(picked)
    )
    assert list(validation_figures(picked, "lasso")) == ["problem"]
    assert "Lasso" not in columns(validation_section(picked), "performance by method")["Method"]


def test_noise_is_not_passed_off_as_a_finding():
    results = validated(study(effect=0, seed=2), trees=True)
    assert "no good evidence that the model predicts better than chance" in text(summary_section(results))
    json.dumps(validation_figures(results, "lasso"), allow_nan=False)
    assert workbook_sections(results)


@pytest.mark.parametrize("binary", [True, False])
def test_no_sheet_holds_a_row_per_subject(binary):
    sections = workbook_sections(validated(study(400, binary=binary), trees=True))
    blocks = [block for section in sections if "Validation" in section.title for block in section.blocks]
    tables = [block.numbers if isinstance(block, Figure) else block for block in blocks]
    assert max(table.rows for table in tables if isinstance(table, Table)) <= 101


def test_the_smallest_continuous_study_is_reported():
    small = table(numbers("y", np.linspace(0, 1, 10)), *study(10).columns[1:])
    results = validated(small, folds=10, trees=True)
    assert "better than chance" in text(summary_section(results))


def test_sections_exist_before_anything_has_finished():
    assert "starts when" in text(validation_section(prepare(study(), recipe(), Job())))


def external(results, y, eta):
    predictions = Predictions(type(results.target)(np.array(y, float)), np.array([eta], float))
    finding, evidence = external_test(predictor_for(results), predictions)
    return Section("External validation", (finding, *evidence))


def test_an_external_cohort_gets_the_same_measures(results):
    r = answers("measures")
    case, continuous = r["binary"]["distinct"], r["continuous"]
    section = external(results.with_threshold(case["threshold"]), r["y"], case["eta"])
    assert columns(section, "Performance")["Value"][0] == pytest.approx(case["auc"][0])
    assert columns(section, "risk of 30%")["Value"][0] == pytest.approx(case["sensitivity"][0])
    section = external(validated(study(binary=False), enabled=False), continuous["y"], continuous["eta"])
    assert columns(section, "Performance")["Value"][0] == pytest.approx(continuous["r2"])


@pytest.mark.parametrize(
    ("y", "eta", "said"),
    [
        ([0, 0, 0, 0], [1, 2, 3, 4], "cannot be tested"),
        ([0, 1, 0], [-1, 1, 0], "imprecise"),
        ([0, 1, 0, 1], [0.3] * 4, "better than chance"),
        ([0, 1, 0, 1, 1], [900, -900, 800, -700, 600], "better than chance"),
    ],
)
def test_an_awkward_external_cohort_is_explained(results, y, eta, said):
    assert said in text(external(results, y, eta))
