"""From a file of follow-up times to the Word report, by clicks and keys."""

import docx
import pytest

from engine.cohort.examples import FOLDER
from engine.report.blocks.figure import Points
from gui.frame.steps import METHOD
from gui.plots.canvas import Canvas
from gui.plots.layers import CROWD, fill, is_crowd
from gui.widgets.table_view import TableView
from tests.gui.test_dataset import open_tab, pick, press
from tests.gui.test_method import type_in
from tests.gui.test_results import open_tab as open_part
from tests.gui.test_results import run, shown


@pytest.mark.parametrize("source", ["example", "pbc"])
def test_a_survival_file_becomes_a_word_report(user, tmp_path, request, source):
    path, event, time, horizon, at = FOLDER / "survival_simulated.csv", "Death", "Follow-up", "3", "3 years"
    if source == "pbc":
        path = request.getfixturevalue("shared") / "data/mayo_pbc.csv"
        event, time, horizon, at = "death", "time", "1825", "time 1,825"
    user.drop(path)
    pick(user, user.pane.outcome.column, event)
    press(user, "Add follow-up time")
    pick(user, user.pane.outcome.time, time)
    user.go_to(METHOD)
    user.click(user.pane.validation.fields["enabled"])
    type_in(user, user.pane.settings.horizon, horizon)
    user.run()
    assert 0.7 < user.study.results.held_out("lasso").performance.score.value < 0.9
    user.menu("Export", "Word report")
    user.answer_dialog(tmp_path / "report")
    user.settle()
    report = docx.Document(tmp_path / "report.docx")
    text = " ".join(paragraph.text for paragraph in report.paragraphs)
    for title in ("Kaplan–Meier curves", "Check of proportional hazards", f"Calibration at {at}", "Nomogram"):
        assert title in text
    assert any(cell.text == "Hazard ratio" for table in report.tables for cell in table.rows[0].cells)


def test_death_with_transplant_competing_becomes_a_word_report(user, tmp_path, shared):
    user.drop(shared / "data/mayo_pbc.csv")
    pick(user, user.pane.outcome.column, "status")
    press(user, "Add follow-up time")
    pick(user, user.pane.outcome.time, "time")
    press(user, "Accept the suggestions")
    user.go_to(METHOD)
    user.click(user.pane.validation.fields["enabled"])
    user.run()
    results = user.study.results
    assert (results.target.event, results.target.rivals) == ("dead", ("transplant",))
    assert 0.75 < results.held_out("lasso").performance.score.value < 0.9
    user.menu("Export", "Word report")
    user.answer_dialog(tmp_path / "report")
    user.settle()
    text = " ".join(paragraph.text for paragraph in docx.Document(tmp_path / "report.docx").paragraphs)
    for words in (
        "Fine and Gray",
        "25 had the competing event",
        "Cumulative incidence by risk group",
        "Aalen–Johansen",
    ):
        assert words in text
    assert "net risk" not in text.lower() and "Cox regression" not in text


def test_the_censored_level_is_ticked_and_both_groups_dots_look_alike(user):
    user.open_example("survival")
    page = open_tab(user, "Outcome groups")
    user.click(page.apply)
    user.settle()
    assert not page.problem.text and user.study.recipe.design.outcome.reference == "No"
    user.run()
    assert "The always-included predictors' intervals allow" in user.words_in_view()
    user.open_tab(user.pane.tabs, "Markers")
    user.settle()
    (canvas,) = shown(user, Canvas)
    dots = [each for each in canvas.figure.layers if isinstance(each, Points)]
    assert (
        len(dots[1].x) < CROWD < len(dots[0].x) and all(map(is_crowd, dots)) and fill(dots[0]).alpha() == 255
    )


def test_the_subgroups_fit_a_small_screen(user):
    user.window.resize(1280, 720)
    run(user, "survival", "lasso")
    open_part(user, "Validation", "Subgroups")
    (view,) = shown(user, TableView)
    assert not view.grid.horizontalScrollBar().maximum()
