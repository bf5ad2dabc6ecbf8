"""A model tested in a hold-out set or an external cohort, and recalibrated to it."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from engine.errors import Refusal
from engine.prediction.scoring import score
from engine.prediction.testing import model_in_use
from engine.prediction.testing import tests_of as cohorts_tested
from engine.project.file import open_project
from engine.report.paper.manuscript import manuscript_of
from engine.report.validation.other_cohorts import accounts_of_tests
from tests.engine.commands.papers import analysed, people


def test_rows_that_are_held_out_change_nothing_in_the_model():
    data = people(0).assign(site=np.tile(["A", "B", "C"], 80))
    other = data.copy()
    other.loc[data.site == "C", ["zq1", "zq2", "zqbin"]] = people(5, shift=1)[["zq1", "zq2", "zqbin"]]
    first, second = (
        analysed("binary", each, hold_out="site=C", no_validation=True) for each in (data, other)
    )
    assert len(first.results.cohort.rows) == 160 and len(first.coefficients) > 1
    pd.testing.assert_frame_equal(first.coefficients, second.coefficients)


def test_a_recalibrated_model_is_right_on_average_in_its_cohort_and_is_kept_in_the_project(tmp_path):
    cohort = people(2, 600, shift=-1.5)
    analysed("binary", external=cohort, recalibrate=True, no_validation=True).save(tmp_path / "a.lariat")
    results = open_project(tmp_path / "a.lariat").current_results
    predictor = model_in_use(results)
    assert predictor.update.intercept == pytest.approx(-1.5, abs=0.5)
    risks = score(predictor, results.external.dataset).predictions
    assert risks.mean() == pytest.approx(cohort.zqbin.mean(), abs=1e-5)


def test_a_hold_out_keeps_the_target_prevalence():
    results = analysed(
        "binary", people(0, 900), hold_out=0.4, prevalence=0.05, recalibrate=True, no_validation=True
    ).results
    (tested,), _ = cohorts_tested(results, "lasso")
    assert abs(tested.performance.estimates["calibration_intercept"].value) < 0.4
    risks, is_case = (
        score(model_in_use(results), results.cohort.dataset).predictions,
        people(0, 900).zqbin == 1,
    )
    assert 0.05 * risks[is_case].mean() + 0.95 * risks[~is_case].mean() == pytest.approx(0.05, abs=0.012)


def test_a_cohort_that_ends_before_the_horizon_recalibrates_nothing():
    short = people(1, 500)
    short = short.assign(zqbin=short.zqbin * (short.zqtime < 1), zqtime=short.zqtime.clip(upper=1))
    found = analysed("survival", external=short, recalibrate=True, no_validation=True)
    assert model_in_use(found.results).update is None
    assert any("not recalibrated" in note for note in found.summary["notes"])


def test_a_follow_up_in_other_units_is_converted():
    cohort = people(1).assign(zqtime=lambda frame: frame.zqtime * 365.25)
    results = analysed("survival", external=cohort, no_validation=True).results
    assert results.external.dataset.column("zqtime").values == pytest.approx(people(1).zqtime)


def test_a_model_without_markers_is_tested_too():
    data = (
        people(3)
        .assign(zqbin=np.arange(240) % 2, zq4=lambda frame: frame.zq2 + frame.zq3 / 9)
        .drop(columns="sex")
    )
    results = analysed("binary", data, method="bayesian-panel", hold_out="30%").results
    assert not len(results.finished[0][1].selected)
    assert "none of the" in manuscript_of(results).sections[0].blocks[2].text


@pytest.mark.parametrize("noise", [0, 0.01])
def test_the_study_itself_is_no_external_cohort(noise):
    data = people(0).assign(patient=[f"P{place}" for place in range(240)])
    again = data.assign(
        **{name: data[name] * (1 + noise * people(9).zq3.sub(7)) for name in ("zq1", "zq2", "zq3")}
    )
    with pytest.raises(Refusal, match="cannot test the model"):
        analysed("binary", data, external=again, no_validation=True, hold_out=None if noise else 0.3)


def test_a_comparator_keeps_its_direction_and_a_recoded_column_is_not_compared():
    data = people(0).assign(score=lambda frame: frame.zq1, sex=lambda frame: 1 + (frame.sex == "M"))
    cohort = people(1).assign(score=lambda frame: 3000 / frame.zq1, sex=lambda frame: 0 + (frame.sex == "M"))
    results = analysed(
        "binary", data, external=cohort, compare="score", exclude=["score", "sex"], no_validation=True
    ).results
    (account,) = accounts_of_tests(results, "lasso")
    assert account.contests[0][0].score.value < 0.35
    assert "sex" not in {each.name for each in account.tested.cohort.dataset.columns}


def test_a_test_cohort_chooses_neither_a_comparators_cut_off_nor_its_order():
    def with_scores(frame, bands, factor):
        band = np.array(bands)[np.digitize(frame.zq1, [35, 85])]
        return frame.assign(band=band, score=(frame.zq1 * factor).round(2))

    data, cohort = with_scores(people(0), ["q", "c", "k"], 1), with_scores(people(1), ["k", "q", "c"], 1.6)
    cohort.loc[:4, "band"] = "new"
    rivals = {"compare": ["band", "score"], "exclude": ["band", "score"]}
    results = analysed("binary", data, external=cohort, no_validation=True, **rivals).results
    band, amount = (each.rival for each in accounts_of_tests(results, "lasso")[0].contests)
    ranks = cohort.band.map(data.groupby("band").zqbin.mean()).dropna()
    assert band.known.sum() == 235
    assert band.score.value == pytest.approx(roc_auc_score(cohort.zqbin[ranks.index], ranks))
    positive = cohort.band.isin(re.split(", | or ", results.comparators[0].positive_when))
    assert band.confusion.sensitivity.value == pytest.approx(positive[5:][cohort.zqbin == 1].mean())
    positive = cohort.score >= results.comparators[1].cutoff
    assert amount.confusion.sensitivity.value == pytest.approx(positive[cohort.zqbin == 1].mean())
    assert amount.confusion.specificity.value == pytest.approx(1 - positive[cohort.zqbin == 0].mean())


def test_a_comparator_of_an_amount_keeps_the_studys_line():
    data, cohort = people(0), people(1, shift=1)
    results = analysed("continuous", external=cohort, compare="zq2", no_validation=True).results
    guesses = np.polyval(np.polyfit(data.zq2, data.zqnum, 1), cohort.zq2)
    rival = accounts_of_tests(results, "lasso")[0].contests[0].rival
    assert rival.predictions.eta[0] == pytest.approx(guesses)
