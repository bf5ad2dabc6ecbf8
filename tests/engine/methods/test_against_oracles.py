from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import engine
from engine.methods.bootstrap_ranking import above_bend, above_step
from engine.methods.refit import refit
from engine.methods.stability_selection import false_selection_bound, first_to_enter, largest_q
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from tests.oracle.answers import answers, numeric_data
from tests.oracle.convex import LAMBDA_PLACES, study

R, CONVEX = answers("methods"), answers("convex")


def data(name):
    X, y, family = numeric_data("efron" if name == "efron" else "alzheimer")
    return X[:, : {"efron": 10, "few": 15, "many": 40}[name]], y, family


def assert_same_coefficients(X, found, expected, tolerance=1e-4):
    np.testing.assert_allclose(
        found * X.std(axis=0), expected * X.std(axis=0), rtol=tolerance, atol=tolerance
    )


@pytest.mark.parametrize("case", R["adaptive"], ids=lambda case: "{data}-{start}-{once}".format(**case))
def test_adaptive_and_iterated_lasso_agree_with_glmnet(case, fit, oracle_folds):
    X, y, family = data(case["data"])
    method = "iterated-lasso" if case["start"] == "lasso" else "adaptive-lasso"
    paper = "vasquez2016" if case["once"] else None
    curve = fit(method, X, y, family, gamma=case["gamma"], as_published=paper).curve
    shared = min(len(curve.lambdas), len(case["lambdas"]))
    np.testing.assert_allclose(curve.lambdas[:shared], case["lambdas"][:shared], rtol=1e-3)
    np.testing.assert_allclose(curve.cv_mean[:shared], case["cv_mean"][:shared], rtol=1e-3)
    assert_same_coefficients(X, curve.coef[[9, 29, 49]], case["coef"], 1e-3)


@pytest.mark.parametrize("case", R["araveeporn"], ids=lambda case: "{alpha}-{gamma}".format(**case))
def test_araveeporns_recipe_agrees_with_glmnet(case, oracle_folds):
    X, y, _ = data("many")
    method = "adaptive-" * bool(case["gamma"]) + ("lasso" if case["alpha"] == 1 else "elastic-net")
    options = {"gamma": case["gamma"]} if case["gamma"] else {}
    model = engine.select(X, y, method, as_published="araveeporn2021", **options)
    assert_same_coefficients(X, model.coef, case["coef"], 3e-3)


def test_adaptive_elastic_net_agrees_with_cvxpy(fit, monkeypatch):
    case = CONVEX["adaptive_elastic_net"]
    first = SimpleNamespace(lambda_min=case["first_lambda"], lambdas=[1.0])
    monkeypatch.setattr("engine.methods.adaptive.quickly_tuned", lambda *arguments: first)
    X, y, _ = study("binomial")
    curve = fit("adaptive-elastic-net", X, y, gamma=1).curve
    assert_same_coefficients(X, curve.coef[list(LAMBDA_PLACES)], case["coef"], 3e-4)


@pytest.mark.parametrize("case", CONVEX["fusion"])
def test_weighted_fusion_agrees_with_cvxpy(case, fit):
    X, y, _ = study(case["family"])
    curve = fit("weighted-fusion", X, y, case["family"], **case["options"]).curve
    assert_same_coefficients(X, curve.coef[list(LAMBDA_PLACES)], case["coef"], 1e-5)


@pytest.mark.parametrize("case", CONVEX["corrected"])
def test_corrected_lasso_agrees_with_cvxpy(case, fit):
    X, y, gold = study("gaussian")
    curve = fit("corrected-lasso", X, y, "gaussian", sample={"gold": gold}, **case["options"]).curve
    assert_same_coefficients(X, curve.coef[list(LAMBDA_PLACES)], case["coef"], 1e-5)


@pytest.mark.parametrize("case", R["stepwise"], ids=lambda case: "{data}-{forced}".format(**case))
def test_stepwise_agrees_with_mass(case):
    X, y, family = data(case["data"])
    model = engine.select(X, y, "stepwise", family, forced=case["forced"])
    assert model.selected.tolist() == sorted(case["selected"])
    np.testing.assert_allclose([model.intercept, *model.coef[case["selected"]]], case["coef"], rtol=1e-5)


def test_stability_selections_q_and_bound_agree_with_stabs():
    for case in R["stability"]:
        q = largest_q(case["p"], case["cutoff"], case["B"], case["PFER"])
        assert q == case["q"]
        assert false_selection_bound(q, case["p"], case["cutoff"], case["B"]) == pytest.approx(
            case["bound"], 5e-3
        )


def test_the_first_to_enter_agree_with_glmnet():
    entered = first_to_enter(make_sample(*data("many")), len(R["first_to_enter"]), Job())
    assert sorted(entered) == R["first_to_enter"]


@pytest.fixture
def oracle_resamples(monkeypatch, oracle_folds):
    """R's bootstrap samples, and its cross-validated lasso on each."""
    counts = iter(np.array([case["counts"] for case in R["bootstrap"]], float))

    def drawn(sample, random, by_row):
        times = next(counts)
        return sample.take(times > 0, times[times > 0])

    monkeypatch.setattr("engine.tuning.resampling.bootstrap", drawn)
    return np.array([case["coef"] for case in R["bootstrap"]])


def test_bolasso_keeps_what_glmnet_selects_often_enough(fit, oracle_resamples):
    X, y, _ = data("many")
    found, shares = fit("bolasso", X, y, samples=10), (oracle_resamples != 0).mean(axis=0)
    np.testing.assert_array_equal(found.evidence[0].shares, shares)
    assert_same_coefficients(
        X, found.model.coef, np.median(oracle_resamples, axis=0) * (shares >= 0.75), 1e-3
    )
    assert found.model.predict(X).mean() == pytest.approx(y.mean())


def test_bootstrap_ranking_scores_are_glmnets_mean_coefficients(fit, oracle_resamples):
    X, y, _ = data("many")
    scores = fit("bootstrap-ranking", X, y, samples=10, rounds=1).evidence[0].scores
    np.testing.assert_allclose(scores, np.abs(oracle_resamples.mean(axis=0)) * X.std(axis=0), atol=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_breakpoints_are_the_least_squares_ones(seed):
    scores, ranks = -np.sort(-(np.random.default_rng(seed).exponential(size=30) ** 2)), np.arange(30)

    def error(*columns):
        return np.linalg.lstsq(np.column_stack([np.ones(30), *columns]), scores)[1][0]

    assert above_step(scores) == min(range(1, 30), key=lambda k: error(ranks < k))
    assert above_bend(scores) == min(range(1, 29), key=lambda k: error(ranks, np.maximum(k - ranks, 0)))


def test_firth_adds_a_half_to_each_cell_of_a_separated_table():
    x, y = np.repeat([0.0, 0, 1], [8, 3, 6]), np.repeat([0, 1, 1], [8, 3, 6])
    found = refit(make_sample(x[:, None], y, "binomial"), np.array([0]), Job())
    assert found.model.intercept == pytest.approx(np.log(3.5 / 8.5), abs=1e-6)
    assert found.model.coef[0] == pytest.approx(np.log(6.5 / 0.5 * 8.5 / 3.5), abs=1e-6)
    assert "Firth" in found.notes[0]


@pytest.mark.parametrize("seed", range(3))
def test_stepwise_goes_on_past_a_level_without_events_until_no_move_lowers_the_aic(seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([np.arange(400) < 60, random.normal(size=(400, 6))])
    y = (random.random(400) < expit(X[:, 1:4] @ [0.5, 0.4, 0.4] - 0.5)) & (X[:, 0] == 0)

    def aic(kept):
        Z = np.column_stack([np.ones(400), X[:, sorted(kept)]])
        best = minimize(lambda b: np.sum(np.logaddexp(0, Z @ b) - y * (Z @ b)), np.zeros(Z.shape[1]))
        return 2 * best.fun + 2 * Z.shape[1]

    selected = set(engine.select(X, y, "stepwise").selected.tolist())
    assert {0, 1} <= selected
    assert aic(selected) < min(aic(selected ^ {column}) for column in range(7))
