import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from msgspec.structs import replace

from engine.project.file import open_project, save_project
from engine.recipe import Recipe, save_recipe
from main import main
from tests.engine.check.studies import followed
from tests.engine.prediction import studies
from tests.engine.prediction.studies import CATEGORY, LIMITED, LOGGED, PLAIN

QUICK = ("run", "study.csv", "--recipe", "recipe.json")


@pytest.fixture
def lariat(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds a study and its recipe, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    studies.saved(studies.subjects(), tmp_path / "study.csv")
    save_recipe(studies.recipe(enabled=True), tmp_path / "recipe.json")

    def run(*words, status=0):
        capsys.readouterr()
        assert main(words) == status
        printed = capsys.readouterr()
        assert (printed.out if status else printed.err) == ""
        return printed.err if status else printed.out

    return run


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream, skipinitialspace=True))


def test_inspect_describes_each_column(lariat):
    Path("a.csv").write_text("id;chol;sex\n1;<0,5;f\n2;1,5;m\n3;;f\n4;2,5;f\n")
    described = json.loads(lariat("inspect", "a.csv"))
    assert described["rows"] == 4 and isinstance(described["notes"], list)
    assert described["columns"] == [
        {"name": "id", "kind": "identifier", "missing": 0},
        {"name": "chol", "kind": "numeric", "missing": 1, "below_limit": 1, "above_limit": 0, "mean": 2.0},
        {"name": "sex", "kind": "categorical", "missing": 0, "levels": {"f": 3, "m": 1}},
    ]


def test_questions_are_listed_stop_a_run_and_take_answers(lariat):
    cells = followed(np.random.default_rng(0), 200)
    cells.loc[:9, "M1"] = -99
    cells.assign(Death=cells.Death + 1).to_csv("a.csv", index=False)
    study = ("a.csv", "--outcome", "Death", "--time", "Years")
    asked = json.loads(lariat("check", *study, "--json"))["questions"]
    assert [(each["columns"], each["suggested"]) for each in asked] == [(["Death"], "2"), (["M1"], "missing")]
    assert '--answer "M1=missing"' in lariat("check", *study)

    def run(*words, status=0):
        return lariat("run", *study, "--no-validation", "--json", *words, status=status)

    assert "“M1”" in run("--event", "2", status=2)
    assert run("--answer", "death=2", "--answer", "M1=missing") == run("--accept-suggestions")
    assert "-99 was read as missing" not in run("--answer", "M1=keep", "--accept-suggestions")
    assert "“missing”" in run("--answer", "M1=mising", "--accept-suggestions", status=2)
    assert "no question about “M2”" in run("--answer", "M2=ignore", "--accept-suggestions", status=2)


def test_inspect_does_not_load_the_solver(lariat):
    code = (
        "import sys, main; assert main.main(['inspect', sys.argv[1]]) == 0; "
        "sys.exit(any(name.startswith(('engine.solver', 'PySide6')) for name in sys.modules))"
    )
    command = [sys.executable, "-c", code, str(Path("study.csv").resolve())]
    assert subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True).returncode == 0


def test_runs_json_is_the_model_of_the_prepared_predictors(lariat):
    found = json.loads(lariat(*QUICK, "--json", "--prepared", "prepared.csv"))
    lasso, y = found["methods"]["lasso"], np.array([row["Status"] == "ill" for row in studies.subjects()])
    assert (found["rows"], found["events"]) == (240, y.sum())
    assert lasso["selected"] == list(lasso["coefficients"]) and 0.75 < lasso["validation"]["auc"] < 1
    prepared = [
        {name.removeprefix("'"): cell for name, cell in row.items()} for row in rows_of("prepared.csv")
    ]
    terms = [[b * float(row[name]) for name, b in lasso["coefficients"].items()] for row in prepared]
    # An unpenalised intercept makes the mean risk equal to the prevalence.
    assert np.mean(1 / (1 + np.exp(-lasso["intercept"] - np.sum(terms, axis=1)))) == pytest.approx(y.mean())


def test_options_replace_the_recipes_choices(lariat):
    options = ("--outcome", "Score", "--exclude", "Status", "--adjust", PLAIN, "--gold", f"{LOGGED}=Gold")
    save_recipe(
        Recipe(reading=studies.recipe().reading, validation=studies.recipe(enabled=True).validation),
        Path("recipe.json"),
    )
    more = (
        "--batch",
        "Plate",
        "--method",
        "stepwise",
        "--method",
        "lasso",
        "--seed",
        "3",
        "--out",
        "a.lariat",
    )
    methods = json.loads(lariat(*QUICK, *options, *more, "--json"))["methods"]
    assert list(methods) == ["stepwise", "lasso"] and methods["lasso"]["validation"]["r2"] > 0.5
    recipe = open_project("a.lariat").recipe
    assert (recipe.seed, recipe.design.gold) == (3, {LOGGED: "Gold"})
    assert recipe.design.roles == {"Status": "ignored", PLAIN: "always-included", "Plate": "batch"}


def test_a_time_makes_the_outcome_a_time_to_event(lariat):
    options = ("--time", PLAIN, "--event", "ill", "--no-validation", "--json")
    printed = lariat(*QUICK, *options, "--out", "a.lariat")
    lasso = json.loads(printed)["methods"]["lasso"]
    assert lasso["coefficients"][LOGGED] > 0 and PLAIN not in lasso["selected"]
    assert open_project("a.lariat").results.cohort.target.name == "cox"
    assert lariat("run", "a.lariat", "--json") == printed


def test_no_validation_changes_nothing_else(lariat):
    full, quick = (
        json.loads(lariat(*QUICK, "--json", *more))["methods"] for more in ((), ["--no-validation"])
    )
    del full["lasso"]["validation"]
    assert quick == full


def test_threads_change_no_number_and_a_project_repeats_them(lariat):
    methods = ("--method", "elastic-net", "--method", "stability-selection", "--json")
    one = lariat(*QUICK, *methods, "--threads", "1", "--out", "a.lariat")
    assert lariat(*QUICK, *methods, "--threads", "2") == one
    Path("study.csv").unlink()
    assert lariat("run", "a.lariat", "--json") == one


def test_predict_writes_a_row_for_each_subject_from_a_file_laid_out_differently(lariat):
    lariat(*QUICK, "--out", "a.lariat")
    rows = studies.subjects(50, 1)
    studies.saved(rows, Path("new.csv"))
    assert "In the new cohort (50 rows" in lariat(
        "predict", "a.lariat", "new.csv", "--out", "a.csv", "--out", "a.xlsx"
    )
    predicted = rows_of("a.csv")
    assert [row["Sample ID"] for row in predicted] == [row["Sample ID"] for row in rows]
    assert openpyxl.load_workbook("a.xlsx").sheetnames[:3] == ["Predictions", "Notes", "External validation"]

    book = openpyxl.Workbook()
    sheet = book.create_sheet("Cohort 2")
    for cells in (["Second cohort"], [], ["First" if name == LOGGED else name.upper() for name in rows[0]]):
        sheet.append(cells)
    for row in rows:
        sheet.append(list(row.values()))
    for cell in (cell for cells in sheet for cell in cells if cell.value):
        cell.data_type = "s"
    book.save("new.xlsx")
    lariat(
        "predict", "a.lariat", "new.xlsx", "--sheet", "Cohort 2", "--map", f"{LOGGED}=First", "--out", "b.csv"
    )
    assert [row["Predicted risk"] for row in rows_of("b.csv")] == [row["Predicted risk"] for row in predicted]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("inspect", "absent.csv"), "absent.csv"),
        (("inspect",), "required"),
        (("run", "study.csv", "--out", "a.xlsx"), "--outcome"),
        ((*QUICK, "--outcome", "Absent", "--out", "a.xlsx"), "Absent"),
        ((*QUICK, "--method", "magic", "--out", "a.docx"), "magic"),
        ((*QUICK, "--threads", "0"), "threads"),
        ((*QUICK, "--seed", "x"), "--seed"),
        ((*QUICK, "--gold", "Gold"), "MARKER=COLUMN"),
        ((*QUICK, "--out", "a.xlsx", "--out", "a.pdf"), "a.pdf"),
        ((*QUICK, "--out", "a.xlsx", "--out", "absent/a.docx"), "folder"),
        ((*QUICK, "--prepared", "./study.csv"), "never changed"),
        (("run", "study.csv", "--recipe", "study.csv"), "not a recipe"),
        (("run", "saved.lariat", "--out", "saved.lariat"), "never changed"),
        (("run", "saved.lariat", "--sheet", "A"), "--sheet"),
        (("run", "unfinished.lariat"), "--outcome"),
        (("predict", "saved.lariat", "study.csv"), "--out"),
        (("predict", "saved.lariat", "study.csv", "--out", "study.csv"), "never changed"),
        (("predict", "saved.lariat", "study.csv", "--out", "a.csv", "--method", "bolasso"), "bolasso"),
        (("predict", "saved.lariat", "study.csv", "--out", "a.csv", "--map", "Nothing=Noise"), "Nothing"),
        (("predict", "saved.lariat", "lacking.csv", "--out", "a.csv"), f"“{CATEGORY}” and “{LIMITED}”"),
        (("predict", "study.csv", "study.csv", "--out", "a.csv"), "not a Lariat project"),
        (("predict", "unfinished.lariat", "study.csv", "--out", "a.csv"), "no results"),
        (("predict", "stale.lariat", "study.csv", "--out", "a.csv"), "out of date"),
        (("simulate", "no-such-scenario"), "no-such-scenario"),
    ],
)
def test_a_refusal_is_one_sentence_and_changes_no_file(lariat, tmp_path, words, cause):
    results = studies.analysed(tmp_path, studies.recipe())
    dataset = results.cohort.dataset
    save_project("saved.lariat", dataset, results.recipe, results)
    save_project("stale.lariat", dataset, replace(results.recipe, seed=1), results)
    save_project("unfinished.lariat", dataset, Recipe(), None)
    studies.saved(studies.subjects(5, 1), tmp_path / "lacking.csv", without=(CATEGORY, LIMITED))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    message = lariat(*words, status=2)
    assert cause in message and message.endswith(".\n") and message.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_serial_number_labels_the_predictions_and_a_project_is_no_data_file(lariat):
    x = np.random.default_rng(0).normal(size=80)
    lines = [f"{x[at]:.3f},{at + 1},{x[at] + np.sin(at):.3f}\n" for at in range(80)]
    Path("all.csv").write_text("".join(["x,num,y\n", *lines]))
    Path("some.csv").write_text("".join(["x,num,y\n", *lines[4::25]]))
    lariat("run", "all.csv", "--outcome", "y", "--no-validation", "--out", "a.lariat")
    lariat("predict", "a.lariat", "some.csv", "--out", "scored.csv")
    assert [row["num"] for row in rows_of("scored.csv")] == ["5", "30", "55", "80"]
    assert "is a project" in lariat("inspect", "a.lariat", status=2)
