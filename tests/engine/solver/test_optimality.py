import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import engine
from engine.errors import Cancelled
from engine.runtime.job import Job
from engine.solver.path import PathSolver, automatic_ending, automatic_lambdas
from engine.solver.penalty import elastic_net
from engine.solver.row_space import is_wide_ridge
from engine.solver.sample import make_sample
from engine.solver.standardise import standardise
from tests.oracle.optimality import kkt_violation

SHAPES = [(12, 1), (200, 1), (30, 3), (60, 20), (300, 40), (40, 38), (15, 400), (40, 1200)]
TROUBLES = ["separation", "duplicates", "near duplicates", "constant", "scales", "indicators", "outlier"]


def awkward_data(random, shape, family, correlation, troubles):
    n, p = shape
    X = np.sqrt(correlation) * random.normal(size=(n, 1)) + np.sqrt(1 - correlation) * random.normal(
        size=shape
    )
    if "indicators" in troubles:
        X[:, ::2] = X[:, ::2] > random.uniform(0, 1.5, X[:, ::2].shape[1])
    signal = X[:, :3] @ random.normal(size=min(p, 3))
    if family == "gaussian":
        y = signal + random.normal(size=n) * (1e-3 if "separation" in troubles else 1)
    else:
        noise = 0 if "separation" in troubles else random.logistic(size=n)
        y = (np.argsort(np.argsort(signal + noise)) >= max(n // 2, int(n * random.uniform(0.5, 0.85)))) * 1.0
    if p > 2 and "duplicates" in troubles:
        X[:, -1], X[:, 1] = X[:, 0], 1 - 3 * X[:, 0]
    if p > 2 and "near duplicates" in troubles:
        X[:, 2] = X[:, 0] + 10 ** random.uniform(-7, -2) * random.normal(size=n)
    if "outlier" in troubles:
        X[0, 0] = 1e4
    if "constant" in troubles:
        X[:, p // 2] = 0.1
    if "scales" in troubles:
        X *= 10 ** random.uniform(-9, 9, p)
        y = y * 10 ** random.uniform(-9, 9) if family == "gaussian" else y
    return X, y


cases = given(
    seed=st.integers(0, 2**32),
    shape=st.sampled_from(SHAPES),
    family=st.sampled_from(["binomial", "gaussian"]),
    correlation=st.sampled_from([0, 0.5, 0.95]),
    alpha=st.sampled_from([1, 1, 0.5, 0.05, 0]),
    troubles=st.sets(st.sampled_from(TROUBLES)),
)


@settings(max_examples=200)
@cases
def test_every_lambda_is_optimal_and_the_reported_model_precisely(
    seed, shape, family, correlation, alpha, troubles
):
    X, y = awkward_data(np.random.default_rng(seed), shape, family, correlation, troubles)
    cv = engine.cross_validate(X, y, family, alpha, threads=1)
    violation = kkt_violation(X, y, family, cv.lambdas, cv.intercept, cv.coef, alpha, 1 - alpha)
    assert cv.converged.all()
    assert violation.max() <= 1e-5
    assert violation[[cv.index("min"), cv.index("1se")]].max() <= 1e-8
    assert alpha == 0 or not cv.coef[0].any()


@settings(max_examples=150)
@cases
def test_weights_forced_variables_and_a_quadratic_penalty(seed, shape, family, correlation, alpha, troubles):
    random = np.random.default_rng(seed)
    X, y = awkward_data(random, (shape[0], min(shape[1], 150)), family, correlation, troubles)
    n, p = X.shape
    weights = random.integers(1, 4, n).astype(float)
    sample = make_sample(X, y, family, weights=weights, forced=[p - 1] * (p > 3))
    l1_weights = np.where(random.random(p) < 0.1, np.inf, 10 ** random.uniform(-2, 2, p))
    root = random.normal(size=(p, 3)) * (np.ptp(X, axis=0) > 0)[:, None]
    quadratic = root @ root.T * 10 ** random.uniform(-4, 0) if seed % 2 else None
    penalty = elastic_net(sample, alpha, l1_weights=l1_weights, quadratic=quadratic)
    data, job = standardise(sample), Job()
    lambdas = automatic_lambdas(data, penalty, job)
    path = PathSolver(data, penalty, lambdas, job, ending=automatic_ending(data)).advance().path()
    violation = kkt_violation(
        X,
        y,
        family,
        path.lambdas,
        path.intercept,
        path.dense(),
        penalty.l1,
        penalty.ridge,
        quadratic,
        weights,
    )
    assert path.converged.all()
    assert violation.max() <= 1e-5
    assert not path.dense()[:, np.isinf(penalty.l1)].any()


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
@pytest.mark.parametrize("shape", [(200, 20), (30, 300)])
@pytest.mark.parametrize("lambdas", [[1e-4], [1e9, 0.05, 0.05, 0.049, 1e-3], [0.1, 0]])
def test_any_lambdas_will_do(family, shape, lambdas):
    X, y = awkward_data(np.random.default_rng(1), shape, family, 0.5, ())
    cv = engine.cross_validate(X, y, family, lambdas=lambdas)
    assert kkt_violation(X, y, family, cv.lambdas, cv.intercept, cv.coef).max() <= 1e-5


def test_one_predictor_is_soft_thresholded():
    random = np.random.default_rng(0)
    x, y = random.normal(3, 2, 50), random.normal(size=50)
    y += x
    cv = engine.cross_validate(x[:, None], y, "gaussian")
    covariance = np.mean((x - x.mean()) / x.std() * y)
    np.testing.assert_allclose(cv.coef[:, 0] * x.std(), np.maximum(covariance - cv.lambdas, 0), atol=1e-5)


@pytest.mark.parametrize("columns", [0, 2])
def test_seven_events_in_ten_rows_at_a_huge_lambda(columns):
    X = np.random.default_rng(0).normal(size=(10, columns))
    cv = engine.cross_validate(X, [1] * 7 + [0] * 3, lambdas=[1e6])
    assert cv.intercept[0] == pytest.approx(0.8473, abs=5e-5)
    assert expit(cv.intercept[0]) == pytest.approx(0.7)


def test_a_path_solved_in_pieces_is_the_same_path():
    X, y = awkward_data(np.random.default_rng(2), (100, 30), "binomial", 0.5, ())
    sample, job = make_sample(X, y, "binomial"), Job()
    data, penalty = standardise(sample), elastic_net(sample)
    lambdas = automatic_lambdas(data, penalty, job)
    pieces = PathSolver(data, penalty, lambdas, job).advance(7).advance(8).advance()
    whole = PathSolver(data, penalty, lambdas, job).advance()
    np.testing.assert_array_equal(pieces.path().dense(), whole.path().dense())


def test_the_kernel_stops_when_cancelled():
    X, y = awkward_data(np.random.default_rng(2), (100, 30), "binomial", 0.5, ())
    sample, job = make_sample(X, y, "binomial"), Job()
    solver = PathSolver(standardise(sample), elastic_net(sample), np.geomspace(0.1, 0.001, 20), job).advance(
        3
    )
    job.cancel()
    with pytest.raises(Cancelled):
        solver.advance()
    assert solver.solved == 3


@pytest.mark.parametrize("family", ["binomial", "gaussian", "cox"])
@pytest.mark.parametrize("seed", range(4))
def test_wide_ridge_is_optimal_with_uneven_and_unpenalised_terms(family, seed):
    random = np.random.default_rng(seed)
    troubles = {"constant", "duplicates", "scales"}
    X, y = awkward_data(random, (60, 900), family, [0, 0.5, 0.95, 0.2][seed], troubles)
    X[-1] = X[-2]
    weights, factor = random.integers(1, 4, len(y)) * 1.0, random.uniform(0.2, 5, X.shape[1])
    factor[[7, 300]] = 0
    if family == "cox":
        y, weights = np.column_stack([random.integers(1, 30, len(y)), y]), None
    sample = make_sample(X, y, family, weights=weights)
    data, penalty = standardise(sample), elastic_net(sample, 0.0, factor=factor)
    assert is_wide_ridge(len(data.rows), penalty, data)
    lambdas = automatic_lambdas(data, penalty, Job())
    path = PathSolver(data, penalty, lambdas, Job()).advance().path()
    violation = kkt_violation(X, y, family, lambdas, path.intercept, path.dense(), 0, factor, weights=weights)
    assert path.converged.all() and violation.max() < 1e-5
