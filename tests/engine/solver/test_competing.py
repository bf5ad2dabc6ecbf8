"""Fine and Gray's model, and the cumulative incidence."""

import numpy as np
import pytest

import engine
from engine.comparison.univariable import regress_each
from engine.errors import Refusal
from engine.outcomes.kaplan_meier import kaplan_meier
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from engine.validation.measures import headline_score, measures_for
from engine.validation.performance import Predictions
from tests.oracle.answers import answers
from tests.oracle.convex import GROUP_LAMBDAS, study_with_competing_events

R = answers("competing")
X = np.array(R["x"])


@pytest.fixture(params=R["cases"], ids=["distinct", "tied, Efron", "tied, Breslow"])
def case(request):
    family = "fine-gray" if request.param["ties"] == "efron" else "fine-gray-breslow"
    return np.column_stack([request.param["time"], R["status"]]), family, request.param


def test_the_unpenalised_fit_and_its_risks_match_finegray(case):
    y, family, expected = case
    model, sample = engine.select(X, y, "fixed-model", family), make_sample(X, y, family)
    np.testing.assert_allclose(model.coef, expected["coef"], rtol=1e-6)
    np.testing.assert_allclose(model.intervals, expected["intervals"], rtol=1e-6)
    eta = measures_for(sample.target).at_horizon(model, sample, R["horizon"]).linear_predictor(X[:5])
    np.testing.assert_allclose(sample.target.link.mean(eta), expected["risks"], rtol=1e-6)
    alone = regress_each(sample, Job())
    np.testing.assert_allclose([[alone.low[0], alone.high[0]]], expected["alone"], rtol=1e-5)


def test_the_incidence_is_aalen_and_johansens(case):
    y, family, expected = case
    free, variance = kaplan_meier(y).at([0.5, R["horizon"], 2.5])
    np.testing.assert_allclose(1 - free, expected["incidence"], rtol=1e-8)
    np.testing.assert_allclose(free * variance**0.5, expected["errors"], rtol=0.06)
    np.testing.assert_allclose(
        make_sample(X, y, family).target.events_by(R["horizon"])[1], expected["weights"], rtol=1e-8
    )


def test_the_c_index_counts_one_with_a_competing_event_as_never_having_the_event(case):
    y, family, _ = case
    (time, status), score = y.T, X[:, 0]
    outlasts = (time > time[:, None]) | ((time == time[:, None]) & (status == 0)) | (status == 2)
    pairs = (status == 1)[:, None] & outlasts
    expected = (np.sign(score[:, None] - score)[pairs].mean() + 1) / 2
    assert headline_score(Predictions(make_sample(X, y, family).target, score[None])) == pytest.approx(
        expected
    )


def test_the_path_matches_a_convex_solver():
    X, y = study_with_competing_events()
    cv = engine.cross_validate(X, y, "fine-gray", lambdas=GROUP_LAMBDAS)
    np.testing.assert_allclose(
        cv.coef * X.std(axis=0), answers("convex")["fine_gray"] * X.std(axis=0), atol=1e-4
    )


def test_cox_refuses_a_third_status_and_fine_gray_without_one_is_cox(case):
    y = case[0]
    with pytest.raises(Refusal, match="fine-gray also takes 2"):
        engine.select(X, y, family="cox")
    y = np.column_stack([y[:, 0], y[:, 1] == 1])
    np.testing.assert_array_equal(
        *(engine.select(X, y, family=family).coef for family in ("cox", "fine-gray"))
    )
