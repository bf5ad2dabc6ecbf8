import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.errors import Refusal
from engine.methods.refit import refit
from engine.outcomes.survival.horizon import log_baseline_hazards
from engine.outcomes.survival.target import Survival
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from tests.oracle.answers import answers
from tests.oracle.optimality import kkt_violation

FAMILY = {"efron": "cox", "breslow": "cox-breslow"}


@pytest.fixture(
    params=answers("cox")["cases"], ids=lambda case: f"{case['data']}-{case['ties']}-{case['alpha']}"
)
def case(request):
    expected = request.param
    if expected["data"] == "tied":
        tied = answers("cox")["tied"]
        X, y = np.array(tied["x"]), np.column_stack([tied["time"], tied["event"]])
    else:
        table = pd.read_csv(request.getfixturevalue("shared") / "data/mayo_pbc.csv").dropna()
        X = table.drop(columns=["time", "death", "id"]).select_dtypes("number").to_numpy(float)
        y = table[["time", "death"]].to_numpy(float)
    return X, y, FAMILY[expected["ties"]], expected


def test_path_agrees_with_glmnet(case):
    X, y, family, expected = case
    folds = np.argsort(np.argsort(y[:, 1], kind="stable")) % 5
    cv = engine.cross_validate(X, y, family, expected["alpha"], folds, expected["lambdas"])
    np.testing.assert_allclose(cv.coef * X.std(axis=0), expected["coef"] * X.std(axis=0), rtol=0, atol=1e-4)
    assert engine.cross_validate(X, y, family, expected["alpha"]).lambdas[0] == pytest.approx(
        cv.lambdas[0], 1e-5
    )
    assert not cv.intercept.any()
    # glmnet scores its folds by Breslow's rule whichever it fitted.
    if expected["ties"] == "breslow":
        np.testing.assert_allclose(cv.cv_mean, expected["cv_mean"], rtol=1e-3)
        np.testing.assert_allclose(cv.cv_se, expected["cv_se"], rtol=1e-3)
        assert (cv.lambda_min, cv.lambda_1se) == (expected["lambda_min"], expected["lambda_1se"])


def test_unpenalised_fit_baseline_and_stepwise_agree_with_survival(case):
    X, y, family, expected = case
    model = refit(make_sample(X, y, family), np.arange(X.shape[1]), Job()).model
    np.testing.assert_allclose(model.coef, expected["unpenalised"], rtol=1e-6)
    target = Survival(y, ties=model.family.ties)
    log_hazard = log_baseline_hazards(target, model.linear_predictor(X), np.unique(y[y[:, 1] == 1, 0]))[-1]
    np.testing.assert_allclose(np.exp(log_hazard), expected["hazard"], rtol=1e-6)
    assert engine.select(X, y, "stepwise", family).selected.tolist() == sorted(expected["stepwise"])


@settings(max_examples=60)
@given(
    seed=st.integers(0, 2**32),
    shape=st.sampled_from([(15, 1), (60, 8), (40, 38), (30, 300)]),
    family=st.sampled_from(list(FAMILY.values())),
    alpha=st.sampled_from([1, 1, 0.3, 0]),
    distinct_times=st.sampled_from([2, 6, 1000]),
    noise=st.sampled_from([0, 1]),
    censored=st.sampled_from([0, 0.6]),
)
def test_every_lambda_is_optimal(seed, shape, family, alpha, distinct_times, noise, censored):
    random = np.random.default_rng(seed)
    X = random.normal(size=shape) + random.normal(size=(shape[0], 1))
    ranks = np.argsort(np.argsort(X[:, 0] + noise * random.gumbel(size=len(X))))
    y = np.column_stack([ranks * distinct_times // len(X), random.permutation(len(X)) >= censored * len(X)])
    X = X * 10 ** random.uniform(-9, 9, shape[1])
    cv = engine.cross_validate(X, y, family, alpha, threads=1)
    # Hazards that differ by more than exp(280) cannot be held; such points are marked, and never chosen.
    assert cv.converged[np.ptp(cv.coef @ X.T, axis=1) < 100].all()
    assert (
        kkt_violation(X, y, family, cv.lambdas, cv.intercept, cv.coef, alpha, 1 - alpha)[cv.converged].max()
        <= 1e-5
    )


@pytest.mark.parametrize(
    ("time", "event", "cause"),
    [
        ([-1, 2, 3, 4], [1, 1, 0, 1], "negative"),
        ([1, 2, 3, 4], [0] * 4, "No row"),
        ([1, 2, 3, 4], [0, 1, 2, 1], "nothing else"),
    ],
)
def test_impossible_outcomes_are_named(time, event, cause):
    with pytest.raises(Refusal, match=cause):
        engine.cross_validate(np.eye(4), np.column_stack([time, event]), "cox")


def directly(X, y, strata, entry, coef):
    """The gradient of the mean negative log partial likelihood, one risk set at a time, by Efron's rule."""
    eta, gradient = X @ coef, -y[:, 1] @ X
    for stratum, time in {*zip(strata[y[:, 1] == 1], y[y[:, 1] == 1, 0], strict=True)}:
        rows = np.flatnonzero((strata == stratum) & (entry < time) & (time <= y[:, 0]))
        hazards, tied = np.exp(eta[rows] - eta[rows].max()), (y[rows] == (time, 1)).all(axis=1)
        for gone in np.arange(tied.sum()) / tied.sum():
            gradient += np.average(X[rows], axis=0, weights=hazards * (1 - gone * tied))
    return gradient / len(y)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("count", "is_late", "wild"), [(1, True, 60), (4, True, 60), (40, False, 999)])
def test_one_subject_of_enormous_hazard_leaves_the_fit_exact(seed, count, is_late, wild):
    random = np.random.default_rng(seed)
    X, strata, entry = random.normal(size=(240, 3)), np.arange(240) % count, random.integers(0, 30, 240)
    entry *= is_late
    time = entry + np.ceil(20 * random.exponential(size=240) / np.exp(X @ [0.8, -0.5, 0]))
    # Past e^280, the wild subject's own stratum can have no later event.
    y = np.column_stack([time, (random.random(240) < 0.8) & (is_late | (strata > 0))])
    X[0, 0], entry[0], y[0] = wild, 25 * is_late, (25 * is_late + 0.5, 1)
    cv = engine.cross_validate(X, y, "cox", strata=strata, entry=entry if is_late else None)
    assert cv.converged.all() and cv.coef[-1, 0] > 0.5
    for coef, penalty in zip(cv.coef[::9], cv.lambdas[::9], strict=True):
        pull = -directly(X, y, strata, entry, coef) / X.std(axis=0)
        assert np.where(coef, np.abs(pull - penalty * np.sign(coef)), np.abs(pull) - penalty).max() < 2e-5
