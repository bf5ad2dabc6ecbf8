"""A Cox model from its file to its exports, its project and a new cohort."""

import csv
import json
from dataclasses import replace

import docx
import numpy as np
import pytest
from msgspec import structs

from engine.analysis import run_validation
from engine.methods.catalogue import METHODS
from engine.methods.choice import MethodChoice
from engine.project.file import open_project, save_project
from engine.report.model.pages import model_section
from engine.report.paper.manuscript import manuscript_of
from engine.report.paper.methods_text import methods_section
from engine.report.sections import workbook_sections
from engine.report.validation.account import validation_figures
from main import main
from tests.engine.prediction import studies

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
QUICK = {
    "bolasso": {"samples": 10},
    "bootstrap-ranking": {"samples": 10, "rounds": 2},
    "stability-selection": {"pairs": 10},
}


def words(sections):
    blocks = [block for section in sections for block in section.blocks]
    parts = [*blocks, *(field for block in blocks for field in getattr(block, "fields", ()))]
    parts += [getattr(block, axis) for block in blocks for axis in "xy" if hasattr(block, axis)]
    return " ".join(value for part in parts for value in vars(part).values() if isinstance(value, str))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, recipe = (
        tmp_path_factory.mktemp("cox"),
        studies.recipe("Vital", enabled=True, folds=2, horizon=24),
    )
    methods = tuple(MethodChoice(id, QUICK.get(id, {})) for id in METHODS)
    recipe = structs.replace(recipe, methods=methods, tuning=structs.replace(recipe.tuning, folds=3))
    results = studies.analysed(folder, recipe, studies.followed(studies.subjects()))
    save_project(folder / "p.lariat", results.cohort.dataset, results.recipe, results)
    return folder / "p.lariat", results


@pytest.fixture
def predict(project, tmp_path, capsys):
    def run(rows, *options, without=()):
        new = studies.saved(rows, tmp_path / "new.csv", without)
        assert main(["predict", str(project[0]), str(new), "--out", str(tmp_path / "out.csv"), *options]) == 0
        with (tmp_path / "out.csv").open(encoding="utf-8-sig") as stream:
            header, *lines = csv.reader(stream)
        return header[1], np.array([float(line[1]) for line in lines]), capsys.readouterr().out

    return run


@pytest.mark.parametrize("id", METHODS)
def test_every_method_is_validated_and_reopens_with_its_figures(project, id):
    figures = validation_figures(project[1], id)
    # From so few rows and markers, these two keep one marker at most.
    least = 0.5 if id in ("bootstrap-ranking", "stability-selection") else 0.65
    assert figures["c_index"] >= least and 0.8 < figures["observed_to_expected"] < 1.25
    assert validation_figures(open_project(project[0]).results, id) == figures


def test_hazard_ratios_replace_odds_ratios(project):
    results = open_project(project[0]).results
    said = words(
        [*workbook_sections(results), *manuscript_of(results).sections, model_section(results, "lasso")]
    )
    assert "Hazard ratio" in said and "Cox regression" in said and "Risk by 24 months" in said
    assert not any(word in said.lower() for word in ("odds", "logistic", "prevalence", "(--"))


def test_a_reopened_project_names_the_software_that_computed_it(project, tmp_path):
    old = replace(project[1], software=(("Lariat", "0.0.1"), ("numpy", "1.0")))
    save_project(tmp_path / "old.lariat", old.cohort.dataset, old.recipe, old)
    reopened = open_project(tmp_path / "old.lariat").results
    assert "used Lariat 0.0.1 (numpy 1.0)" in words([methods_section(reopened)])
    continued = run_validation(reopened)
    assert continued.software == old.software + project[1].software


def test_a_new_cohort_gets_risks_at_any_horizon_and_tests_the_model(predict):
    rows = studies.followed(studies.subjects(400, 1), 1)
    header, risks, said = predict(rows, "--new-batches")
    later_header, later, _ = predict(rows, "--new-batches", "--horizon", "48")
    assert (header, later_header) == ("Risk by 24 months", "Risk by 48 months")
    ratio = np.log1p(-later[later < 0.99]) / np.log1p(-risks[later < 0.99])
    assert ratio[0] > 1 and ratio == pytest.approx(ratio[0])
    time, died = np.array([(float(row["Months"]), row["Vital"] == "dead") for row in rows]).T
    is_first = (died[:, None] == 1) & ((time[:, None] < time) | ((time[:, None] == time) & (died == 0)))
    assert f"the C-index was {(risks[:, None] > risks)[is_first].mean():.2f}" in said
    assert "Events by 24 months" in said and "AUC at 24 months" in said


@pytest.mark.parametrize(
    ("change", "without", "expected"),
    [
        (lambda row: {}, ["Months"], "lacks the follow-up time"),
        (lambda row: {"Months": float(row["Months"]) / 12}, [], "No one was followed until 24 months"),
        (lambda row: {"Months": float(row["Months"]) + 30}, [], "imprecise"),
        (lambda row: {"Months": -1}, [], "is negative"),
        (lambda row: {"Vital": "alive"}, [], "no external validation"),
        (lambda row: {"Months": 5, "Vital": "dead"}, [], "no external validation"),
    ],
)
def test_an_awkward_cohort_is_still_scored(predict, change, without, expected):
    rows = [row | change(row) for row in studies.followed(studies.subjects(40, 1), 1)]
    _, risks, said = predict(rows, without=without)
    assert len(risks) == 40 and expected in said


def test_the_command_line_takes_a_horizon_and_writes_the_report(project, tmp_path, capsys):
    data = str(project[0].with_name("study.csv"))
    common = [
        "run",
        data,
        "--exclude",
        "Score",
        "--exclude",
        "Plate",
        "--exclude",
        studies.LIMITED,
        "--horizon",
        "12",
    ]
    timed = ["--outcome", "VITAL", "--time", "months", "--no-validation", "--accept-suggestions"]
    assert main([*common, *timed, "--json", "--out", str(tmp_path / "a.docx")]) == 0
    assert json.loads(capsys.readouterr().out)["horizon"] == 12
    assert any(
        "Risk by 12 months = 1 − exp" in each.text for each in docx.Document(tmp_path / "a.docx").paragraphs
    )
    assert main([*common, "--outcome", "Status"]) == 2 and "time to event" in capsys.readouterr().err
