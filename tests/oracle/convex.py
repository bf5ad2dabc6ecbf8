"""Writes convex.json: the penalties that glmnet lacks, solved by cvxpy from their definitions.

python -m tests.oracle.convex
"""

import json
from itertools import combinations
from pathlib import Path

import numpy as np

LAMBDA_PLACES = (10, 30)


def study(family):
    """Correlated markers, the first two measured with error and again exactly on some rows."""
    random = np.random.default_rng(5)
    true = (random.normal(size=(120, 8)) + random.normal(size=(120, 1))) * [1, -2, 3, 1, -1, 5, 1, 0.1]
    signal = true[:, :3] @ [1, 0.4, 0.2] + random.normal(size=120)
    X, gold = true.copy(), np.full(true.shape, np.nan)
    X[:, :2] += (random.normal(size=(120, 2)) + random.normal(size=(120, 1))) * [0.35, 0.6]
    gold[:40, 0], gold[20:70, 1] = true[:40, 0], true[20:70, 1]
    return X, signal if family == "gaussian" else (signal > 0) * 1.0, gold


def standardised(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def minimiser(objective, p):
    import cvxpy as cp

    b = cp.Variable(p)
    cp.Problem(cp.Minimize(objective(cp, b))).solve(
        cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11, tol_feas=1e-11
    )
    return b.value


def loss(cp, b, Z, y, family):
    eta = cp.Variable() + Z @ b
    if family == "gaussian":
        return cp.sum_squares(y - eta) / (2 * len(y))
    return cp.sum(cp.logistic(eta) - cp.multiply(y, eta)) / len(y)


def lambdas(Z, y, weights=1.0):
    return np.max(np.abs(Z.T @ y) / len(y) / weights) * 1e-4 ** (np.array(LAMBDA_PLACES) / 99)


def fusion(family, gamma, strength):
    X, y, _ = study(family)
    Z, r = standardised(X), np.corrcoef(X.T)

    def objective(cp, b, lam):
        pairs = sum(
            abs(r[i, j]) ** gamma / (1 - abs(r[i, j])) * cp.square(b[i] - np.sign(r[i, j]) * b[j])
            for i, j in combinations(range(8), 2)
        )
        return loss(cp, b, Z, y, family) + lam * cp.norm1(b) + strength * pairs / 8

    coef = [
        minimiser(lambda cp, b, lam=lam: objective(cp, b, lam), 8) / X.std(axis=0) for lam in lambdas(Z, y)
    ]
    return {
        "family": family,
        "options": {"gamma": gamma, "strength": strength},
        "coef": np.array(coef).tolist(),
    }


def adaptive_elastic_net(first_lambda):
    X, y, _ = study("binomial")
    Z = standardised(X)

    def solve(lam, weights):
        def objective(cp, b):
            return loss(cp, b, Z, y, "binomial") + lam * (weights @ cp.abs(b) / 2 + cp.sum_squares(b) / 4)

        return minimiser(objective, 8)

    weights = (np.abs(solve(first_lambda, np.ones(8))) + 1 / len(y)) ** -1.0
    coef = [solve(lam, weights) / X.std(axis=0) for lam in lambdas(Z, y, weights / 2)]
    return {"first_lambda": first_lambda, "coef": np.array(coef).tolist()}


def corrected(covariance):
    W, y, gold = study("gaussian")
    difference, lacking = np.ma.masked_invalid(W - gold)[:, :2], np.isnan(gold[:, :2]) * 1.0
    centred = difference - difference.mean(axis=0)
    both = (~centred.mask).T * 1.0 @ ~centred.mask
    S = np.zeros((8, 8))
    S[:2, :2] = centred.filled(0).T @ centred.filled(0) / (both - 1) * (lacking.T @ lacking) / len(y)
    S = S if covariance == "full" else np.diag(S.diagonal())
    W[:, :2] -= difference.mean(axis=0).data
    substituted = np.where(np.isnan(gold), W, gold)
    Z, scale = standardised(substituted), substituted.std(axis=0)
    G, c = Z.T @ Z / len(y) - S / np.outer(scale, scale), Z.T @ y / len(y)
    coef = [
        minimiser(lambda cp, b, lam=lam: cp.quad_form(b, G) / 2 - c @ b + lam * cp.norm1(b), 8) / scale
        for lam in lambdas(Z, y)
    ]
    return {"options": {"covariance": covariance}, "coef": np.array(coef).tolist()}


GROUPS = [0, 1, 2, 3, 3, 3, 4, 4, 5, 5, 5, 5]
GROUP_LAMBDAS = (0.06, 0.02, 0.003)


def study_with_factors(family):
    """Three markers and three factors. A time to an event has no ties."""
    random = np.random.default_rng(6)
    factors = [random.integers(levels, size=(90, 1)) == np.arange(1, levels) for levels in (4, 3, 5)]
    X = np.hstack([random.normal(size=(90, 3)) * [1, 5, 0.1], *factors])
    signal = X[:, 0] + 1.5 * X[:, 3] - X[:, 5] + 0.5 * X[:, 7] + random.normal(size=90)
    outcomes = {"gaussian": signal, "binomial": (signal > 0) * 1.0}
    return X, outcomes.get(family, np.column_stack([np.exp(-signal), random.random(90) < 0.7]))


def grouped(family, alpha):
    X, y = study_with_factors(family)
    Z, groups = standardised(X), [np.flatnonzero(np.equal(GROUPS, each)) for each in set(GROUPS)]

    def objective(cp, b, lam):
        norms = sum(len(each) ** 0.5 * cp.norm2(b[each]) for each in groups)
        penalty = lam * (alpha * norms + (1 - alpha) * cp.sum_squares(b) / 2)
        if family != "cox":
            return loss(cp, b, Z, y, family) + penalty
        events = np.flatnonzero(y[:, 1])
        return sum(cp.log_sum_exp(Z[y[:, 0] >= y[i, 0]] @ b) - Z[i] @ b for i in events) / len(y) + penalty

    coef = [
        minimiser(lambda cp, b, lam=lam: objective(cp, b, lam), 12) / X.std(axis=0) for lam in GROUP_LAMBDAS
    ]
    return {"family": family, "alpha": alpha, "coef": np.array(coef).tolist()}


def study_with_competing_events():
    X, y = study_with_factors("cox")
    y[::3, 1] = 2
    return X[:, :6], y


def fine_gray():
    X, y = study_with_competing_events()
    Z, (time, status) = standardised(X), y.T
    followed = np.array(
        [np.prod([1 - 1 / np.sum(time >= each) for each in time[(status == 0) & (time < t)]]) for t in time]
    )

    def objective(cp, b, lam):
        total = 0
        for i in np.flatnonzero(status == 1):
            weights = np.where(time >= time[i], 1, (status == 2) * followed[i] / followed)
            total += cp.log_sum_exp(Z[weights > 0] @ b + np.log(weights[weights > 0])) - Z[i] @ b
        return total / len(y) + lam * cp.norm1(b)

    return [
        (minimiser(lambda cp, b, lam=lam: objective(cp, b, lam), 6) / X.std(axis=0)).tolist()
        for lam in GROUP_LAMBDAS
    ]


def later_kinds():
    """On the data of kinds.json: grades, matched sets, and strata with late entry under Breslow's rule."""
    data = json.loads(Path(__file__).with_name("kinds.json").read_text("utf-8"))
    X, grade, sets, case, stratum, entry, time, status = (
        np.array(data[name]) for name in ("x", "grade", "sets", "case", "stratum", "entry", "time", "status")
    )
    Z = standardised(X)

    def ordinal(cp, b):
        cuts, total = cp.Variable(3), 0
        for level in range(4):
            eta = Z[grade == level] @ b
            total += cp.sum(cp.logistic(-eta - cuts[level - 1])) if level else 0
            total += cp.sum(cp.logistic(eta + cuts[level])) if level < 3 else 0
            if 0 < level < 3:
                total -= np.sum(grade == level) * cp.log(1 - cp.exp(cuts[level] - cuts[level - 1]))
        return total

    def matched(cp, b):
        return sum(cp.log_sum_exp(Z[sets == sets[i]] @ b) - Z[i] @ b for i in np.flatnonzero(case))

    def stratified(cp, b):
        at_risk = (stratum == stratum[:, None]) & (entry < time[:, None]) & (time >= time[:, None])
        return sum(cp.log_sum_exp(Z[at_risk[i]] @ b) - Z[i] @ b for i in np.flatnonzero(status == 1))

    def solved(loss, lam):
        return (minimiser(lambda cp, b: loss(cp, b) / len(Z) + lam * cp.norm1(b), 6) / X.std(axis=0)).tolist()

    return {
        loss.__name__: [solved(loss, lam) for lam in GROUP_LAMBDAS] for loss in (ordinal, matched, stratified)
    }


if __name__ == "__main__":
    import cvxpy

    found = {
        "versions": {"cvxpy": cvxpy.__version__, "numpy": np.__version__},
        "fusion": [
            fusion(family, *setting) for family in ("binomial", "gaussian") for setting in ((1, 0.1), (5, 10))
        ],
        "adaptive_elastic_net": adaptive_elastic_net(0.02),
        "corrected": [corrected("diagonal"), corrected("full")],
        "fine_gray": fine_gray(),
        "kinds": later_kinds(),
        "grouped": [
            grouped(*case) for case in (("gaussian", 1), ("binomial", 1), ("binomial", 0.5), ("cox", 1))
        ],
    }
    Path(__file__).with_suffix(".json").write_text(json.dumps(found))
