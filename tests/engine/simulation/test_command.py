"""`lariat simulate`, and the tables behind it."""

import json

import openpyxl
import pytest

from engine.cohort.examples import EXAMPLES
from engine.errors import Refusal
from engine.methods.method import Method
from engine.simulation.published import published
from engine.simulation.report.sections import study_sections
from engine.simulation.runner import run_study
from engine.simulation.scenarios import SCENARIOS
from main import main

EFRON = next(example.path for example in EXAMPLES if example.id == "efron")


@pytest.fixture
def simulate(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.commands.simulate.usual_folder", lambda: tmp_path / "kept")

    def simulate(words, *more, status=0):
        assert main(["simulate", *words.split(), *map(str, more)]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in words else printed.out

    return simulate


def test_the_json_has_the_public_names_and_the_published_values(simulate):
    answer = simulate("vasquez2016-3-overweight-1000 --replicates 5 --method lasso --as-published --json")
    lasso = answer["methods"]["lasso"]
    assert lasso["median_true_positives"] == 5 and lasso["median_auc"] == pytest.approx(0.77, abs=0.025)
    assert lasso["mean_false_positives"] == pytest.approx(
        lasso["mean_selected"] - lasso["mean_true_positives"]
    )
    assert sum(lasso["frequency"].values()) == pytest.approx(lasso["mean_selected"])
    assert lasso["published"]["median_selected"] == 19 and lasso["monte_carlo_error"]["median_selected"] > 0


def test_the_list_has_the_ids_that_scripts_use(simulate):
    ids = {line.split()[0] for line in simulate("--list").splitlines()}
    assert ids > {
        "guo2015-r8-p100-n200",
        "vasquez2019-1-corrected5",
        "araveeporn2021-p20-n15-var1",
        "like-my-data",
    }


def test_every_method_of_a_paper_has_its_published_values():
    for scenario in SCENARIOS.values():
        study = scenario.study
        has_numbers = {bool(published(study.design, *study.sizes, choice.id)) for choice in study.methods}
        assert has_numbers == {study.design.PAPER != "guo2015"}


def test_an_edited_design_is_saved_and_has_no_published_values(simulate, tmp_path):
    words = "vasquez2016-1-obese-500 --set predictors=10 --set effects=1,-1 --sizes 80,60 --method lasso"
    answer = simulate(f"{words} --replicates 2 --json --out", tmp_path / "design.json")
    assert list(answer["sizes"]) == ["60", "80"] and answer["methods"]["lasso"]["published"] == {}
    assert simulate("--no-resume --json", tmp_path / "design.json") == answer


def test_a_pattern_fills_the_papers_table(simulate, tmp_path):
    simulate("vasquez2016-[12]-*-500 --replicates 1 --method lasso --out", tmp_path / "tables.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "tables.xlsx")["As in the paper"]
    rows = [tuple(filter(None, row)) for row in sheet.values]
    assert ("Outcome", "Method", "Source", "N = 500, scenario 1", "N = 500, scenario 2") in rows
    assert ("Obese", "Lasso", "Published", "15 (2, 45)", "7 (1, 40)") in rows


@pytest.mark.parametrize(
    "id",
    [
        "vasquez2016-1-obese-500",
        "guo2015-r8-p100-n50",
        "vasquez2019-5-corrected1",
        "araveeporn2021-p20-n15-var1",
    ],
)
def test_every_section_can_be_made_from_one_replicate_with_a_method_that_failed(id, monkeypatch):

    def run(method, *arguments, run=Method.run):
        if method.id == "stepwise":
            raise Refusal("No luck.")
        return run(method, *arguments)

    monkeypatch.setattr(Method, "run", run)
    study = SCENARIOS[id].study.comparing("stepwise", "lasso").edited(replicates=1)
    for each in (study, study.edited(sizes=[40, 50])):
        sections = study_sections([run_study(each)])
        assert [section.title for section in sections][:3] == ["Summary", "As in the paper", "Markers"]
        assert sections[0].blocks[0].text.endswith("No luck.")


def test_like_my_data_says_how_many_subjects_it_takes(simulate):
    words = "like-my-data --outcome progression --plant bmi=0.5 --sizes 12,300 --replicates 10 --method lasso --data"
    answer = simulate(words, EFRON)
    assert "Lasso   12 to 300" in answer and "Run more" in answer
    assert "Run more" not in simulate(words, EFRON, "--replicates", 50)


def test_the_summary_says_whether_the_papers_recipes_were_followed():
    study = SCENARIOS["araveeporn2021-p20-n15-var1"].study.comparing("lasso").edited(replicates=1)
    for as_published, words in ((False, "Run methods as published"), (True, "followed the paper")):
        summary = study_sections([run_study(study.edited(as_published=as_published))])[0]
        assert words in summary.blocks[0].text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "--list"),
        ("vasquez2016-9", "no scenario"),
        ("like-my-data", "--data"),
        ("absent.json", "cannot be opened"),
        ("guo2015-r8-p100-n50 --method magic", "magic"),
        ("guo2015-r8-p100-n50 --method corrected-lasso", "measured again"),
        ("guo2015-r8-p100-n50 --replicates 0", "replicates"),
        ("guo2015-r8-p100-n50 --seed -1", "seed"),
        ("guo2015-r8-p100-n50 --set colour=red", "colour"),
        ("guo2015-r8-p100-n50 --set predictors=20000 --sizes 50000", "too large"),
        ("guo2015-r8-p100-n50 --out table.pdf", ".xlsx"),
        ("guo2015-* --sizes 50", "several"),
    ],
)
def test_refusals_are_one_sentence(simulate, words, cause):
    (sentence,) = simulate(words, status=2).splitlines()
    assert cause in sentence
