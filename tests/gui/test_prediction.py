"""Scoring a new file in the window."""

import openpyxl
import pandas as pd
import pytest

from engine.cohort.examples import EXAMPLES
from engine.recipe import Validation
from engine.text.numbers import format_cell
from gui.frame.menus import what_is_in_view
from gui.frame.steps import PREDICTION, RESULTS
from main import main


@pytest.fixture
def cohort(user, tmp_path):
    """The window holds a model from some of the Alzheimer rows; these are the others."""
    rows = pd.read_csv(EXAMPLES[0].path)
    rows[:220].to_csv(tmp_path / "study.csv", index=False)
    user.drop(tmp_path / "study.csv")
    user.pick(user.pane.outcome.column, "Class")
    user.run()
    return rows[220:]


def score(user, rows, path):
    rows.to_csv(path, index=False)
    user.menu("Analysis", "Score a new file")
    user.answer_dialog(path)
    user.settle()


def tabs(user):
    return [user.pane.tabs.tabText(index) for index in range(user.pane.tabs.count())]


def shown_risks(user):
    (table,) = what_is_in_view(user.pane)[1]
    return list(table.fields[1].cells)


def export(user, path):
    user.click(user.pane.export_button)
    user.answer_dialog(path)
    user.settle()


def test_columns_are_matched_and_the_scores_are_those_of_the_command(user, cohort, tmp_path):
    new = tmp_path / "new.csv"
    score(user, cohort.rename(columns={"tau": "Total tau", "Class": "Diagnosis"}), new)
    assert "“tau”" in user.pane.problem.text and "--map" not in user.pane.problem.text
    assert user.status(PREDICTION).mark == "attention" and not user.pane.export_button.isEnabled()
    assert list(user.pane.columns.pickers)[:2] == ["Class", "tau"]
    user.pick(user.pane.columns.pickers["tau"], "Total tau")
    user.settle()
    assert user.status(PREDICTION).summary == "113 rows scored" and "External validation" not in tabs(user)
    risks = shown_risks(user)
    user.open_tab(user.pane.tabs, "Columns")
    user.pick(user.pane.columns.pickers["Class"], "Diagnosis")
    user.settle()
    user.open_tab(user.pane.tabs, "External validation")
    assert what_is_in_view(user.pane)[0]

    export(user, tmp_path / "window.csv")
    export(user, tmp_path / "window")
    assert "External validation" in openpyxl.load_workbook(tmp_path / "window.xlsx").sheetnames
    user.save_as(tmp_path / "study.lariat")
    words = [tmp_path / "study.lariat", new, "--map", "tau=Total tau", "--out", tmp_path / "command.csv"]
    assert main(["predict", *map(str, words)]) == 0
    assert (tmp_path / "window.csv").read_bytes() == (tmp_path / "command.csv").read_bytes()
    assert risks == pytest.approx(pd.read_csv(tmp_path / "command.csv").iloc[:, 1].tolist())

    before = new.read_bytes()
    user.window.saver.save(new, lambda path, job: path.write_text(""))
    user.settle()
    assert new.read_bytes() == before and "your data file" in user.window.problem.text


def test_scores_follow_the_model_and_never_outlive_it(user, cohort, tmp_path):
    score(user, cohort, tmp_path / "new.csv")
    at_minimum = shown_risks(user)
    user.go_to(RESULTS)
    user.click(user.pane.method_tab.rule.buttons["1se"])
    assert not user.window.menus.export_scores.isEnabled()
    user.go_to(PREDICTION)
    assert not what_is_in_view(user.pane)[1]
    user.settle()
    assert shown_risks(user) != pytest.approx(at_minimum)
    user.set_seed(2)
    user.go_to(PREDICTION)
    assert not what_is_in_view(user.pane)[1] and not user.pane.export_button.isEnabled()
    assert user.pane.placeholder.title.text() == "The model is out of date"


def test_a_time_to_event_project_reopens_complete_and_scores_at_its_horizon(user, tmp_path):
    user.open_example("survival")
    source = user.study.path
    user.study.change(validation=Validation(folds=2, repeats=1, horizon=3))
    user.run()
    user.save_as(tmp_path / "study.lariat")
    user.drop(tmp_path / "study.lariat")
    assert user.status(RESULTS).mark == "ready" and not user.study.can_validate
    score(user, pd.read_csv(source)[:50], tmp_path / "new.csv")
    (table,) = what_is_in_view(user.pane)[1]
    assert table.rows == 50 and "3" in table.fields[1].header

    user.go_to(RESULTS)
    user.drop(source)
    assert user.study.recipe.validation.horizon is None and user.window.scorer.request is None


def test_a_file_dropped_on_the_pane_is_scored_and_a_bad_one_loses_nothing(user, cohort, tmp_path):
    results = user.study.results
    user.go_to(PREDICTION)
    (tmp_path / "empty.csv").write_text("")
    user.drop(tmp_path / "empty.csv")
    assert "empty.csv" in user.pane.problem.text and user.study.results is results
    cohort.assign(tau=cohort.tau * 1000).to_csv(tmp_path / "units.csv", index=False)
    user.drop(tmp_path / "units.csv")
    assert "Is “tau” in other units" in user.pane.problem.text and "--" not in user.pane.problem.text
    user.click_button("Multiply it by 0.001")
    user.settle()
    converted = shown_risks(user)
    score(user, cohort, tmp_path / "clean.csv")
    assert converted == pytest.approx(shown_risks(user)) and len(converted) == 113


def test_the_outcomes_are_joined_from_another_file_and_removed_again(user, cohort, tmp_path):
    cohort = cohort.copy().assign(ID=[f"S{row}" for row in cohort.index])
    cohort[["ID", "Class"]].to_csv(tmp_path / "outcomes.csv", index=False)
    score(user, cohort.drop(columns="Class"), tmp_path / "new.csv")
    user.click_button("Join a file…")
    user.answer_dialog(tmp_path / "outcomes.csv")
    user.settle()
    assert "External validation" in tabs(user) and "joined to outcomes.csv" in user.pane.subtitle.text()
    user.click_button("Remove the joined file")
    user.settle()
    assert "External validation" not in tabs(user) and user.pane.join_button.isVisible()
    assert user.study.results.external is None


def test_risks_and_their_threshold_are_percentages_and_none_is_certain(user, cohort, tmp_path):
    far = cohort[:1].assign(tau=4.0, VEGF=23.0, Cystatin_C=9.9)
    score(user, pd.concat([cohort[1:], far]), tmp_path / "new.csv")
    (table,) = what_is_in_view(user.pane)[1]
    risks = [format_cell(cell, table.fields[1].format) for cell in table.fields[1].cells]
    assert all(each.endswith("%") for each in risks) and risks[-1] == "<0.1%"
    assert "% or more is positive" in table.footnote
