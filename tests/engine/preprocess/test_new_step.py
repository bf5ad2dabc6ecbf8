"""A step that is written in this one file goes from a CSV file to the workbook, and into a project."""

import shutil
from dataclasses import dataclass

import numpy as np
import openpyxl
import pytest

from engine.data.read import read_dataset
from engine.export.workbook import write_workbook
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.preprocess import pipeline
from engine.preprocess.fences import Fences
from engine.preprocess.step import LogEntry, Step
from engine.project.file import open_project, save_project
from engine.project.format import RECORDS, Schema
from engine.report.data.preprocessing import preprocessing_summary
from engine.report.paper.methods_text import methods_text
from tests.engine.prediction import studies
from tests.engine.prediction.studies import PLAIN
from tests.engine.prediction.test_agreement import recalculated


@dataclass(frozen=True, eq=False)
class SquareRoot(Step):
    rooted: np.ndarray

    note, tally = "Took the square root of {}.", "rooted"
    method = "The square root was taken of {}."

    @classmethod
    def learn(cls, lesson):
        return cls(lesson.profile.whole & (lesson.ordered()[:, 0] > 0))

    def rescale(self, values, markers):
        rooted = self.rooted[markers]
        values[rooted] = np.sqrt(np.maximum(values[rooted], 0))

    def unscaled(self, value, index):
        return value**2 if self.rooted[index] else value

    def units(self, learned):
        return dict.fromkeys(np.flatnonzero(self.rooted).tolist(), ("", "unit of its root"))

    def changed(self, learned):
        return learned.kept(self.rooted)

    def entries(self, learned, index):
        return [LogEntry(action="square root", why="a count")] if self.rooted[index] else []

    def write(self, rule, learned, index):
        if self.rooted[index]:
            rule.text, rule.formula = f"√({rule.text})", f"SQRT(MAX({rule.formula},0))"


@pytest.fixture
def results(tmp_path):
    pipeline.STEPS.insert(pipeline.STEPS.index(Fences), SquareRoot)
    RECORDS["square-root"] = Schema(SquareRoot, "rooted")
    try:
        yield studies.analysed(tmp_path, studies.recipe(plate="ignored"))
    finally:
        pipeline.STEPS.remove(SquareRoot)
        del RECORDS["square-root"]


def test_it_prepares_the_values_and_later_steps_learn_on_its_scale(results):
    place = next(place for place, term in enumerate(results.terms) if term.name == PLAIN)
    as_read = results.cohort.dataset.column(PLAIN).values
    assert results.sample.columns[place] == pytest.approx(np.sqrt(as_read))
    assert results.terms[place].per == "unit of its root"
    rule = results.preprocessor.rule(results.preprocessor.markers.index(PLAIN))
    assert rule.if_missing == pytest.approx(np.median(as_read))


def test_the_log_the_methods_text_the_equation_and_the_calculator_have_it(results, tmp_path):
    assert "1 rooted" in preprocessing_summary(results.preprocessor)
    assert f"The square root was taken of {PLAIN}." in str(methods_text(results))
    write_workbook(results, tmp_path / "study.xlsx")
    book = openpyxl.load_workbook(tmp_path / "study.xlsx")
    rows = {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in book}
    assert any({PLAIN, "Square root", "A count"} <= set(row) for row in rows["Preprocessing"])
    assert "Took the square root of 1 marker." in str(rows)
    assert f"× √({PLAIN})" in str(rows)
    assert any(row[0] == PLAIN and "SQRT(MAX(MEDIAN(" in str(row) for row in rows["Calculator"])


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_calculator_agrees_with_a_reopened_project(results, tmp_path):
    save_project(tmp_path / "study.lariat", results.cohort.dataset, results.recipe, results)
    reopened = open_project(tmp_path / "study.lariat").results
    rows = [
        row | {PLAIN: typed} for row, typed in zip(studies.subjects(3, 1), ("49", "", "400"), strict=True)
    ]
    new = read_dataset(studies.saved(rows, tmp_path / "new.csv"), results.recipe.reading)
    _, sheets, answer = recalculated(results, rows, tmp_path)
    expected = score(predictor_for(reopened), new, accept_suggestions=True).predictions
    assert [sheet[answer].value for sheet in sheets] == pytest.approx(expected, abs=1e-8)
