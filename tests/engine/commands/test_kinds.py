"""Each kind of outcome, and the checks of sample quality, from a file to every output."""

from pathlib import Path

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine.data.read import read_dataset
from engine.methods.refit import refit
from engine.outcomes.ordinal.proportional_odds import ODDS
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.project.file import open_project
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from engine.validation.measures import headline_score
from engine.validation.performance import Predictions
from main import main
from tests.engine.prediction.test_agreement import needs_office, recalculated
from tests.studies.designs import SCENARIOS

KINDS = {
    "multinomial": "--family multinomial",
    "ordinal": "--order 0,1,2,3",
    "matched": "--matched set",
    "cox, strata": "--time time --strata centre",
    "cox, entry": "--time time --entry entry",
}


def scenario(kind, name):
    return next(each for each in SCENARIOS if str(each) == f"{kind}, {name}")


def predicted(cells):
    cells.to_csv("new.csv", index=False)
    assert main(["predict", "p.lariat", "new.csv", "--out", "out.csv"]) == 0
    return pd.read_csv("out.csv")


def report_text():
    return " ".join(paragraph.text for paragraph in docx.Document("report.docx").paragraphs)


@pytest.mark.parametrize("kind", KINDS)
def test_an_outcome_goes_from_file_to_report_project_and_new_cohort(analyse_y, kind):
    study, fresh = (
        pd.DataFrame(
            {
                column.name: column.values
                for column in scenario(kind, "middling").draw(np.random.default_rng(seed), people).columns
            }
        )
        for seed, people in ((0, 240), (1, 900))
    )
    found = analyse_y(study, KINDS[kind], "--out", "report.docx", "--out", "book.xlsx")["methods"]["lasso"]
    assert {"marker 0", "marker 1"} <= set(found["selected"])
    assert {"Table 1", "Calculator"} <= set(openpyxl.load_workbook("book.xlsx").sheetnames)
    assert (
        "In nested cross-validation, the" in report_text() and "not shown to be better" not in report_text()
    )
    results = open_project(Path("p.lariat")).results
    assert len(predicted(fresh)) == len(fresh)
    interval = results.held_out("lasso").performance.score
    scores = score(predictor_for(results), read_dataset(Path("new.csv")))
    assert (
        interval.low - 0.02
        < headline_score(Predictions(scores.external.target, scores.linear_predictor[None]))
        < interval.high + 0.02
    )


@pytest.mark.parametrize("kind", [*KINDS, "cox, competing"])
def test_noise_validates_at_chance(kind):
    runs = [scenario(kind, "noise").analysed(seed, repeats=1, folds=5) for seed in range(8)]
    scores = [each.held_out("lasso").performance.score for each in runs]
    assert (
        0.4 < np.mean([each.value for each in scores]) < 0.55 and sum(each.low > 0.5 for each in scores) < 2
    )


def test_the_check_of_proportional_odds_is_calibrated_and_finds_a_marker_that_breaks_them():
    def p_values(seed, extra):
        random = np.random.default_rng(seed)
        X = random.normal(size=(300, 2))
        latent = X.sum(axis=1) + random.logistic(size=300)
        y = (latent > -1) * (1 + (latent + extra * X[:, 0] > 1))
        sample = make_sample(X, y, "ordinal")
        return [
            each.p
            for each in ODDS.drifts(sample, refit(sample, np.arange(2), Job(1)).model, np.arange(2)[:, None])
        ]

    assert 0.025 < np.mean(np.array([p_values(seed, 0) for seed in range(200)]) < 0.05) < 0.08
    broken, sound = np.mean(np.array([p_values(seed, -1.0) for seed in range(30)]) < 0.05, axis=0)
    assert broken > 0.8 and sound < 0.3


def urine(seed, rows=160):
    """m0 is raised in cases, whose samples are also more concentrated."""
    random, y = np.random.default_rng(seed), np.arange(rows) % 2
    logs, dilution = 0.3 * random.normal(size=(14, rows)), 0.7 * y + 0.5 * random.normal(size=rows)
    logs[0] += 0.4 * y
    logs[1] += 2 * logs[0] - 0.8 * y
    cells = pd.DataFrame({f"m{at}": np.exp(3 + line + dilution).round(3) for at, line in enumerate(logs)})
    return cells.assign(Creatinine=np.exp(dilution).round(3), y=y, ID=[f"U{at:03}" for at in range(rows)])


@pytest.mark.parametrize("option", ["--median-quotient", "--divide-by Creatinine"])
def test_dilution_changes_no_prediction(analyse_y, option):
    found = analyse_y(urine(0), option, "--no-validation")["methods"]["lasso"]
    assert "m0" in found["selected"]
    new = urine(1, 12).drop(columns="y")
    watered = new.assign(**{name: new[name] * 0.8 for name in new if name != "ID"})
    np.testing.assert_allclose(*(predicted(each).iloc[:, 1] for each in (new, watered)), atol=1e-9)


@needs_office
def test_the_calculator_estimates_gaps_and_divides_as_a_scored_file_does(analyse_y, tmp_path):
    analyse_y(
        urine(0), "--divide-by Creatinine --no-validation --method fixed-model --only m0 --only m1 --only m2"
    )
    new = urine(1, 3)[["m0", "m1", "m2", "Creatinine"]].mask(np.eye(3, 4, dtype=bool))
    rows = [row.dropna().to_dict() | dict.fromkeys(row.index[row.isna()], "") for _, row in new.iterrows()]
    results = open_project(tmp_path / "p.lariat").results
    assert results.preprocessor.helpers(0) == ["m1"]
    _, sheets, answer = recalculated(results, rows, tmp_path)
    assert [sheet[answer].value for sheet in sheets] == pytest.approx(
        list(predicted(new).iloc[:, 1]), abs=1e-8
    )


def test_a_computed_column_is_made_for_a_new_cohort(analyse_y):
    analyse_y(urine(0), "--compute Ratio=[m0]/[m2] --only Ratio --no-validation")
    new = urine(1, 12)
    from_parts = predicted(new[["m0", "m2"]]).iloc[:, 1]
    np.testing.assert_allclose(
        from_parts, predicted(new.assign(Ratio=new.m0 / new.m2)[["m5", "Ratio"]]).iloc[:, 1]
    )
    assert from_parts.corr(new.m0 / new.m2, "spearman") == pytest.approx(1)


def test_qc_samples_and_omitted_ones_are_left_out_and_reported(analyse_y):
    pools = pd.DataFrame({f"m{at}": 20 + np.array([-1, 0, 1]) * (8 if at == 3 else 4) for at in range(14)})
    cells = pd.concat([urine(0), pools.assign(Creatinine=1, ID=["QC1", "QC2", "QC3"])])
    analyse_y(cells, "--qc ID=QC --omit U005=haemolysed --no-validation --out report.docx")
    results = open_project(Path("p.lariat")).results
    assert len(results.cohort.rows) == 159 and 5 not in results.cohort.rows
    assert {f"m{at}" for at in range(14)} - set(results.preprocessor.markers) == {"m3"}
    assert "haemolysed" in report_text() and "30%" in report_text()
