import numpy as np
import pytest
from scipy import special

from engine.comparison import univariable
from engine.comparison.estimates import Basis, benjamini_hochberg
from engine.comparison.univariable import regress_each
from engine.errors import Cancelled
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from tests.engine.comparison.studies import describe
from tests.oracle.answers import answers, numeric_data

pytestmark = pytest.mark.filterwarnings("error")

R = answers("univariable")


def columns(found):
    return np.column_stack([found.slope, found.low, found.high, found.p, found.q])


def regress(lines, y, family="binomial", subjects=None, job=None):
    return regress_each(make_sample(np.transpose(lines), y, family, subjects=subjects), job or Job())


@pytest.mark.parametrize("case", R["cases"])
def test_amounts_indicators_and_levels_agree_with_r(case):
    outcome, _, clustered = case.partition("_")
    found = describe(R["outcomes"][outcome], R["x"], R["subject"] if clustered else None).univariable
    np.testing.assert_allclose(columns(found), R["cases"][case], rtol=1e-5)


def test_a_real_panel_agrees_with_glm():
    X, y, _ = numeric_data("alzheimer")
    np.testing.assert_allclose(columns(regress(X.T, y)), R["alzheimer"], rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("name", R["separated"]["x"])
def test_separation_is_evidence_where_wald_sees_none(name):
    case = R["separated"]
    found = regress([case["x"][name]], case["y"])
    assert found.basis[0] == (Basis.NEARLY_SEPARATED if name == "nearly" else Basis.SEPARATED)
    np.testing.assert_allclose(columns(found)[0, :4], np.array(case["profiled"][name], float), rtol=1e-4)
    assert found.p[0] < 0.01 and case["wald_p"][name] > 0.05


def test_copying_a_subjects_rows_adds_no_evidence_of_separation():
    x, y = np.array(list(R["separated"]["x"].values())), np.array(R["separated"]["y"])
    copies = np.repeat(np.arange(len(y)), 3)
    found = regress(x[:, copies], y[copies], subjects=copies)
    np.testing.assert_allclose(columns(found), columns(regress(x, y)), rtol=1e-4)


def test_one_subjects_many_rows_are_not_many_subjects():
    y, subjects = np.random.default_rng(0).normal(size=30), np.repeat(np.arange(30), 4)
    carrier = np.arange(30) == y.argsort()[22]
    found = regress([carrier[subjects]], y[subjects], "gaussian", subjects)
    assert found.basis[0] == Basis.FEW_SUBJECTS
    np.testing.assert_allclose(columns(found), columns(regress([carrier], y, "gaussian")))


def test_a_carrier_without_a_rare_event_is_no_evidence_of_risk():
    found = regress([np.arange(5000) == 4999, np.ones(5000)], np.arange(5000) < 5)
    assert (found.basis == Basis.NOT_ESTIMABLE).all() and np.isnan(columns(found)).all()


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_noise_with_repeated_rows_is_rarely_significant(family):
    random, subjects = np.random.default_rng(1), np.repeat(np.arange(60), 4)
    x = random.normal(size=(2000, 60))[:, subjects] + 0.3 * random.normal(size=(2000, 240))
    y = np.arange(60) % 2 if family == "binomial" else random.normal(size=60)
    assert (regress(x, y[subjects], family).p < 0.05).mean() > 0.2
    assert 0.03 < (regress(x, y[subjects], family, subjects).p < 0.05).mean() < 0.08


@pytest.mark.parametrize(("rows", "events"), [(12, 5), (40, 20), (300, 6), (2000, 700)])
def test_awkward_markers_get_a_sound_answer(rows, events):
    random, y = np.random.default_rng(rows), np.arange(rows) < events
    shifts = np.linspace(0, 12, 40)[:, None] * y
    x = np.vstack([draw(size=(40, rows)) + shifts for draw in (random.normal, random.standard_cauchy)])
    x = np.vstack([x, np.exp(x[:40]), x[:40].round(), np.maximum(x[:40], 2) + (np.arange(rows) == 0)])
    found = regress(x, y)
    assert not np.isnan(columns(found)).any()
    assert np.isfinite(columns(found)[found.basis != Basis.SEPARATED]).all()
    assert ((found.low <= found.slope) & (found.slope <= found.high)).all()
    assert ((found.p < 0.05) == (found.low * found.high > 0)).all()
    apart = x[:, y].min(axis=1) > x[:, ~y].max(axis=1)
    assert apart.any() and (found.p[apart] < 0.05).all()


def test_units_chunks_and_threads_change_nothing(monkeypatch):
    X, y, _ = numeric_data("wisconsin")
    whole = regress(X.T, y, job=Job(1))
    monkeypatch.setattr(univariable, "CELLS_PER_BLOCK", 2000)
    rescaled = regress(X.T * 1e-9 + 1e-6, y, job=Job(3))
    np.testing.assert_allclose(rescaled.slope * 1e-9, whole.slope, rtol=1e-6)
    np.testing.assert_allclose(special.ndtri(rescaled.p), special.ndtri(whole.p), atol=1e-5)


def test_an_untested_term_does_not_count_towards_q():
    np.testing.assert_allclose(benjamini_hochberg(np.array([0.04, np.nan, 0.01])), [0.04, np.nan, 0.02])


def test_it_can_be_cancelled_midway(monkeypatch):
    X, y, _ = numeric_data("wisconsin")
    monkeypatch.setattr(univariable, "CELLS_PER_BLOCK", 2000)
    job = Job(1, on_progress=lambda progress: job.cancel())
    with pytest.raises(Cancelled):
        regress(X.T, y, job=job)
