"""Threads, stops and crashes change no number, and kept replicates go only to the study that made them."""

import numpy as np
import pytest

from engine.errors import Cancelled, Refusal
from engine.methods.choice import MethodChoice
from engine.methods.method import Method
from engine.runtime.job import Job
from engine.simulation.designs.vasquez2016 import SerumPanel
from engine.simulation.report.sections import cautions
from engine.simulation.runner import run_study
from engine.simulation.scenarios import SCENARIOS
from engine.simulation.study import SimulationStudy
from engine.tuning.settings import Tuning

STUDY = SimulationStudy(
    design=SerumPanel.having(predictors=8),
    sizes=(40, 60),
    methods=(MethodChoice("lasso"), MethodChoice("iterated-lasso")),
    replicates=4,
    tuning=Tuning(folds=3),
)
FITS = 16


def numbers(findings):
    return {
        key: ({name: values.tolist() for name, values in cell.scores.items()}, cell.times_selected.tolist())
        for key, cell in findings.cells.items()
    }


@pytest.fixture(scope="module")
def whole():
    return numbers(run_study(STUDY, job=Job(1)))


@pytest.fixture
def fits(monkeypatch):
    """Grows by one with each model fitted."""
    made, run = [], Method.run
    monkeypatch.setattr(Method, "run", lambda *arguments: made.append(1) or run(*arguments))
    return made


def test_threads_and_company_change_nothing(whole):
    assert numbers(run_study(STUDY, job=Job(3))) == whole
    alone = run_study(STUDY.comparing("iterated-lasso").edited(sizes=[60]))
    assert numbers(alone) == {(60, "iterated-lasso"): whole[60, "iterated-lasso"]}
    assert len(set(whole[60, "lasso"][0]["auc"])) == 4


def test_a_stopped_study_resumes_to_the_same_numbers(whole, tmp_path, fits, monkeypatch):
    monkeypatch.setattr("engine.runtime.job.SECONDS_BETWEEN_UPDATES", 0)
    seen = []

    def stop_halfway(findings):
        seen.append((findings, numbers(findings)))
        if findings.replicates == 2:
            job.cancel()

    job = Job(2, on_partial=stop_halfway)
    with pytest.raises(Cancelled):
        run_study(STUDY, job=job, folder=tmp_path)
    assert [findings.replicates for findings, _ in seen] == [0, 0, 1, 1, 2]
    assert all(numbers(findings) == then for findings, then in seen)
    fits.clear()
    assert numbers(run_study(STUDY, folder=tmp_path)) == whole
    assert len(fits) == FITS / 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-7],
        lambda text: text[:-40] + bytes(60),
        lambda text: text.replace(b'"auc":0.', b'"auc":1.', 1),
        lambda text: text + text,
    ],
    ids=["cut short", "zeros", "altered", "written twice"],
)
def test_what_a_crash_damaged_is_simulated_again(whole, tmp_path, fits, damage):
    run_study(STUDY.edited(replicates=3), folder=tmp_path)
    for path in tmp_path.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert numbers(run_study(STUDY, folder=tmp_path)) == whole
    fits.clear()
    assert numbers(run_study(STUDY, folder=tmp_path)) == whole and not fits


@pytest.mark.parametrize(
    ("changes", "new_fits"),
    [
        ({"seed": 1}, FITS),
        ({"design": STUDY.design.edited({"correlation": 0.3})}, FITS),
        ({"tuning": Tuning(folds=3, rule="1se")}, FITS),
        ({"as_published": True}, FITS),
        ({"sizes": [40, 61]}, FITS / 2),
        ({"methods": (MethodChoice("lasso"), MethodChoice("iterated-lasso", {"gamma": 2}))}, FITS / 2),
        ({"replicates": 2}, 0),
    ],
)
def test_only_the_same_studys_replicates_are_reused(tmp_path, fits, changes, new_fits):
    run_study(STUDY, folder=tmp_path)
    other = STUDY.edited(**changes)
    fits.clear()
    resumed = run_study(other, folder=tmp_path)
    assert len(fits) == new_fits
    assert numbers(resumed) == numbers(run_study(other))


def test_another_version_starts_over(tmp_path, fits, monkeypatch):
    run_study(STUDY, folder=tmp_path)
    monkeypatch.setattr("engine.simulation.journal.software_stamp", lambda: "later")
    run_study(STUDY, folder=tmp_path)
    assert len(fits) == 2 * FITS


def test_a_study_goes_on_where_nothing_can_be_saved(whole, tmp_path):
    (tmp_path / "file").touch()
    findings = run_study(STUDY, folder=tmp_path / "file" / "kept")
    assert numbers(findings) == whole and "cannot be saved" in cautions(findings)[0]


def test_failures_are_counted_and_named():
    study = SCENARIOS["vasquez2019-1-corrected1"].study.edited(sizes=[50], replicates=2)
    findings = run_study(study.comparing("lasso", "corrected-lasso"))
    assert "Corrected lasso failed in 2 of 2 replicates" in cautions(findings)[0]
    assert np.isnan(findings.cells[50, "corrected-lasso"].estimate("mean_selected").value)
    with pytest.raises(Refusal, match="at least 10 rows"):
        run_study(study.comparing("corrected-lasso"))


def test_the_uncorrected_lasso_is_attenuated_by_the_reliability():
    study = SCENARIOS["vasquez2019-3-corrected0"].study.edited(sizes=[20_000], replicates=1)
    findings = run_study(study.edited(design=study.design.edited({"predictors": 5})))
    (cell,) = findings.cells.values()
    # With as much error as signal, each coefficient of 1 is halved, and half of the variance is explained.
    assert cell.estimate("mean_squared_error").value == pytest.approx(5 * 0.5**2, rel=0.05)
    assert cell.estimate("mean_r2").value == pytest.approx(0.5, abs=0.06)
