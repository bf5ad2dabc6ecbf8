"""A category enters or leaves whole."""

import numpy as np
import pytest

import engine
from engine.errors import Refusal
from engine.methods.catalogue import METHODS
from tests.engine.methods.test_every_method import QUICK
from tests.oracle.answers import answers
from tests.oracle.convex import GROUP_LAMBDAS, GROUPS, study_with_factors


@pytest.mark.parametrize("case", answers("convex")["grouped"], ids=lambda case: case["family"])
def test_the_group_penalty_matches_a_convex_solver(case):
    X, y = study_with_factors(case["family"])
    cv = engine.cross_validate(X, y, case["family"], case["alpha"], lambdas=GROUP_LAMBDAS, groups=GROUPS)
    np.testing.assert_allclose(cv.coef * X.std(axis=0), case["coef"] * X.std(axis=0), atol=3e-4)
    assert cv.coef[0, 8:].any() == (case["alpha"] < 1) and cv.coef[-1].all()


@pytest.mark.parametrize(
    ("rows", "factors", "alpha"),
    [(200, 6, 1), (40, 60, 1), (40, 200, 0.03)],
    ids=["tall", "wide", "by descent"],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_grouped_path_is_optimal(rows, factors, alpha, seed):
    random = np.random.default_rng(seed)
    sizes = np.append([1, 1, 1], random.integers(2, 6, factors))
    X = (
        np.hstack([random.integers(size + 1, size=(rows, 1)) == np.arange(1, size + 1) for size in sizes])
        * 1.0
    )
    y, groups = X[:, 0] + X[:, 3] - X[:, 4] + random.normal(size=rows), np.arange(len(sizes)).repeat(sizes)
    cv, scale = (
        engine.cross_validate(X, y, "gaussian", alpha, groups=groups, threads=1),
        np.where(X.std(axis=0), X.std(axis=0), 1),
    )
    assert cv.converged.all() and not cv.coef[0].any() and cv.coef[1].any()
    assert (np.count_nonzero(cv.coef[-1]) > 4 * rows) == (alpha < 1)
    for lam, coef, intercept in zip(cv.lambdas, cv.coef, cv.intercept, strict=True):
        gradient, bound = (
            ((X - X.mean(axis=0)) / scale).T @ (intercept + X @ coef - y) / rows,
            lam * alpha * sizes**0.5,
        )
        gradient += lam * (1 - alpha) * coef * scale / y.std()
        norms = np.bincount(groups, (coef * scale) ** 2) ** 0.5
        assert (np.bincount(groups, gradient**2) ** 0.5 < bound + 5e-5).all()
        inside = norms[groups] > 0
        assert (
            np.abs(gradient + bound[groups] * coef * scale / (norms[groups] + 1e-300))[inside].max(initial=0)
            < 5e-5
        )


@pytest.mark.parametrize("method", [id for id in METHODS if id != "corrected-lasso"])
def test_no_method_splits_a_category(method):
    X, y = study_with_factors("gaussian")
    model = engine.select(X, y, method, "gaussian", groups=GROUPS, threads=1, **QUICK.get(method, {}))
    shares = np.bincount(GROUPS, model.coef != 0) / np.bincount(GROUPS)
    assert set(shares) <= {0, 1} and shares[0] == 1
    assert shares[3] == 1 or method in ("stability-selection", "bootstrap-ranking")


@pytest.mark.parametrize("family", ["gaussian", "binomial", "cox"])
def test_stepwise_moves_a_factor_as_r_does(family):
    R = answers("panels")
    model = engine.select(R["x"], R["y"][family], "stepwise", family, groups=R["groups"])
    assert sorted({R["groups"][at] for at in model.selected}) == sorted(R["fits"][family]["stepwise"])


@pytest.mark.parametrize(
    "arguments", [{"groups": [0, 1, 0, *range(3, 12)]}, {"groups": GROUPS, "forced": [3]}]
)
def test_a_group_that_is_scattered_or_half_forced_is_refused(arguments):
    with pytest.raises(Refusal, match="neighbours"):
        engine.select(*study_with_factors("binomial"), **arguments)
