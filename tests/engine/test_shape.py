"""What it takes to add a kind of outcome, and the rules that keep it so."""

import ast
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy.special import expit

import engine.outcomes
from engine.cohort.target import kinds
from engine.solver.family import families, family_named
from engine.solver.model import Model
from main import main

ROOT = Path(__file__).parents[2]
SOURCES = {
    path.relative_to(ROOT).as_posix(): path
    for top in ("engine", "gui")
    for path in (ROOT / top).rglob("*.py")
}


@pytest.fixture
def toy_outcomes(monkeypatch):
    folder = Path(__file__).with_name("toy_outcomes")
    monkeypatch.setattr(engine.outcomes, "__path__", [*engine.outcomes.__path__, str(folder)])
    forget_kinds()
    yield
    forget_kinds()


def forget_kinds():
    kinds.cache_clear()
    families.cache_clear()


@pytest.mark.usefixtures("toy_outcomes")
def test_an_outcome_from_one_folder_goes_from_file_to_workbook(tmp_path, capsys):
    X = np.random.default_rng(0).normal(size=(80, 4))
    rows = np.column_stack([X, expit(0.5 + 1.5 * X[:, 0] - X[:, 1])])
    np.savetxt(data := tmp_path / "study.csv", rows, delimiter=",", header="a,b,c,d,fat", comments="")
    outputs = ["--out", str(tmp_path / "results.xlsx"), "--out", str(tmp_path / "report.docx"), "--json"]
    methods = ["--method", "stepwise", "--method", "lasso"]
    assert main(["run", str(data), "--outcome", "fat", "--family", "share", *methods, *outputs]) == 0
    found = json.loads(capsys.readouterr().out)["methods"]["stepwise"]
    assert found["coefficients"] == pytest.approx({"a": 1.5, "b": -1}) and found[
        "intercept"
    ] == pytest.approx(0.5)
    assert found["validation"]["closeness"] > 0.95
    book = openpyxl.load_workbook(tmp_path / "results.xlsx")
    text = " ".join(str(cell) for sheet in book for row in sheet.values for cell in row)
    for said in ("fractional logistic regression", "the Closeness was", "the expected share", "1/(1+EXP(-"):
        assert said in text
    assert not any(other in text for other in ("AUC", "R²", "C-index", "Odds ratio"))


def test_a_model_can_have_several_predictors_and_a_baseline_by_stratum():
    model = Model(
        family_named("gaussian"), np.array([[1.0, 2], [10, 20]]), np.array([[1.0, 0], [0, 0], [0, -1]])
    )
    eta = model.linear_predictor([[3, 7, 5], [4, 7, 6]], strata=np.array([0, 1]))
    assert eta.tolist() == [[4, -3], [14, 14]] and model.selected.tolist() == [0, 2]


def test_few_shared_files_ask_which_kind_of_outcome_they_have():
    """By its name, or by whether it has a time or events. The paper's simulations name theirs without asking."""
    asks = re.compile(
        r"""[=!]= "(binomial|gaussian|cox)"|"(binomial|gaussian|cox)":|\b(time|events) is (not )?None|y\.ndim"""
        r"""|[(\[{]"(binomial|gaussian|cox)", "(binomial|gaussian|cox)"""
    )
    own = ("engine/outcomes/", "engine/solver/")
    asking = [
        name
        for name, path in SOURCES.items()
        if not name.startswith(own) and asks.search(path.read_text("utf-8"))
    ]
    assert 0 < len(asking) <= 6, asking


def test_a_types_name_means_one_thing():
    names = Counter(
        name
        for path in SOURCES.values()
        for node in ast.parse(path.read_text("utf-8")).body
        for name in [
            getattr(node, "name", ""),
            *(getattr(each, "id", "") for each in getattr(node, "targets", ())),
        ]
        if re.fullmatch(r"_?[A-Z][a-z]\w*", name)
    )
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
