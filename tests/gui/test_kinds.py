"""Classes, grades, matched sets, strata, computed columns and sample quality, by clicks and keys."""

import docx
import numpy as np
from PySide6.QtWidgets import QToolButton

from engine.cohort.design import Group, Omission
from engine.report.selection.markers import dot_plot
from gui.frame.steps import METHOD, PREPROCESSING
from tests.gui.test_dataset import click_row, enter, open_tab, pick, press, study_columns, write_table


def reported(user, tmp_path):
    """The validated score, and the Word report's text."""
    if user.study.preview.findings:
        open_tab(user, "Study check")
        press(user, "Accept the suggestions")
    user.go_to(METHOD)
    user.click(user.pane.validation.fields["enabled"])
    user.run()
    user.menu("Export", "Word report")
    user.answer_dialog(tmp_path / "report")
    user.settle()
    text = " ".join(paragraph.text for paragraph in docx.Document(tmp_path / "report.docx").paragraphs)
    return user.study.results.held_out("lasso").performance.score.value, text


def test_tumour_types_become_a_word_report(user, tmp_path, shared):
    user.drop(shared / "data/cancerseek_proteins.csv")
    pick(user, user.pane.outcome.column, "Tumor type")
    pick(user, user.pane.outcome.kind, "Several classes")
    press(user, "Order, combine or leave out")
    editor = user.pane.tabs.page("Outcome groups").classes
    for level in editor.places.keys() - {"Breast", "Lung", "Ovary", "Pancreas"}:
        pick(user, editor.places[level], "Left out")
    press(user, "Use these")
    score, text = reported(user, tmp_path)
    assert user.study.results.target.levels == ("Breast", "Lung", "Ovary", "Pancreas")
    assert 0.85 < score < 0.99 and "multinomial" in text and "Confusion matrix" in text


def test_stages_become_a_word_report(user, tmp_path, shared):
    user.drop(shared / "data/mayo_pbc.csv")
    pick(user, user.pane.outcome.column, "stage")
    pick(user, user.pane.outcome.kind, "Ordered grades")
    pick(user, open_tab(user, "Outcome groups").classes.places["1"], "Category 2")
    press(user, "Use these")
    score, text = reported(user, tmp_path)
    assert user.study.results.target.levels == ("1 or 2", "3", "4")
    assert 0.7 < score < 0.85 and "proportional odds" in text
    figure = dot_plot(user.study.results, user.study.results.alone(["hepato"])[0])
    assert [each.label for each in figure.layers] == ["stage 1 or 2", "stage 3", "stage 4"]


def test_matched_sets_become_a_word_report(user, tmp_path):
    random = np.random.default_rng(0)
    markers = random.normal(size=(4, 180)) + np.repeat(random.normal(0, 3, 60), 3)
    odds = (1.5 * markers[0] + random.gumbel(size=180)).reshape(60, 3)
    columns = {"case": (odds == odds.max(axis=1, keepdims=True)).ravel() * 1, "trio": np.arange(180) // 3}
    user.drop(write_table(tmp_path / "sets.csv", columns | dict(zip("abcd", markers.round(3), strict=True))))
    pick(user, user.pane.outcome.column, "case")
    press(user, "Matched sets")
    pick(user, user.pane.tabs.page("Outcome groups").comparing.matched, "trio")
    score, text = reported(user, tmp_path)
    assert 0.75 < score < 0.92 and "conditional logistic" in text


def test_numbers_are_cut_into_grades(user, tmp_path):
    user.drop(write_table(tmp_path / "study.csv", study_columns()))
    pick(user, user.pane.outcome.column, "BMI")
    press(user, "Cut into groups")
    pick(user, user.pane.outcome.kind, "Ordered grades")
    editor = user.pane.tabs.page("Outcome groups").classes
    enter(user, editor.cuts, "25")
    assert "fewer than three" in editor.problem.text
    enter(user, editor.cuts, "25; 18.5")
    assert user.study.recipe.design.outcome.classes[1] == Group(low=18.5, high=25)
    assert "18.5 to under 25" in user.study.preview.outcome_groups[1]


def test_strata_and_entry_go_with_the_time(user, tmp_path):
    columns = study_columns() | {"months": 10.5 + np.arange(60) % 17, "joined": np.arange(60) % 7 / 2}
    user.drop(write_table(tmp_path / "study.csv", columns))
    form = user.pane.outcome
    pick(user, form.column, "case")
    press(user, "Add follow-up time")
    pick(user, form.time, "months")
    press(user, "Strata or late entry")
    comparing = user.pane.tabs.page("Outcome groups").comparing
    pick(user, comparing.strata, "site")
    pick(user, comparing.entry, "joined")
    outcome = user.study.recipe.design.outcome
    assert (outcome.strata, outcome.entry) == ("site", "joined") and "within 3 strata" in form.summary.text()
    pick(user, form.time, "None")
    assert user.study.recipe.design.outcome.columns == ("case",)


def test_a_column_is_computed_corrected_and_removed(user, tmp_path):
    user.drop(write_table(tmp_path / "study.csv", columns := study_columns()))
    page = open_tab(user, "Computed")
    user.qtbot.keyClicks(page.name, "Ratio")
    enter(user, page.formula, "[CRP] / [Weight]")
    assert "Weight" in page.problem.text and page.formula.text()
    enter(user, page.formula, "[CRP] / [BMI]")
    np.testing.assert_allclose(user.study.dataset.column("Ratio").values, columns["CRP"] / columns["BMI"])
    assert not page.problem.text and not page.formula.text()
    user.click(next(each for each in page.findChildren(QToolButton) if "Remove" in each.accessibleName()))
    user.settle()
    assert "Ratio" not in [column.name for column in user.study.dataset.columns]


def test_an_odd_sample_is_left_out_and_the_rest_are_normalised_and_checked(user, tmp_path):
    random = np.random.default_rng(1)
    logs = 5 + 0.3 * random.normal(size=(12, 66)) + 0.5 * random.normal(size=66)
    logs[:, 60:] = 5 + random.normal(size=(12, 6)) * np.array([[1.0]] + [[0.02]] * 11)
    logs[:, 7] += np.tile([2, -2], 6)
    columns = {"id": [f"S{row}" for row in range(66)], "group": ["case", "control"] * 30 + ["QC"] * 6}
    user.drop(
        write_table(
            tmp_path / "urine.csv",
            columns | {f"m{at}": np.exp(line).round(2) for at, line in enumerate(logs)},
        )
    )
    pick(user, open_tab(user, "Row filter").quality.column, "group")
    pick(user, user.pane.outcome.column, "group")
    assert "m0" not in user.study.preview.preprocessor.markers
    user.go_to(PREPROCESSING)
    page = open_tab(user, "Samples")
    click_row(user, page.odd, 0)
    enter(user, page.omissions.reason, "")
    assert "needs a reason" in page.omissions.problem.text
    enter(user, page.omissions.reason, "contaminated")
    assert user.study.recipe.design.omitted == (Omission("id", "S7", "contaminated"),)
    assert len(user.study.preview.cohort.rows) == 59 and not page.odd.model.rowCount()
    pick(user, page.dilution, "Divide by the median")
    assert user.study.preview.preprocessor.dilution.by_quotient
    pick(user, page.dilution, "Divide by a column")
    pick(user, page.divisor, "m3")
    assert user.study.preview.preprocessor.dilution.columns == ("m3",)
