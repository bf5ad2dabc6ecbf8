"""From a file of follow-up times to the Word report, by clicks and keys."""

import docx
import pytest

from engine.cohort.examples import FOLDER
from gui.frame.steps import METHOD
from tests.gui.test_dataset import pick, press
from tests.gui.test_method import type_in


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
