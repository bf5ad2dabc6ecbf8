"""The Bayesian panel, the best panel and the specified model, on arrays."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import special, stats

import engine
from engine.errors import Refusal
from engine.methods.evidence import WaldTests
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from engine.solver.sampler import Sampler, is_thinned
from tests.oracle.answers import answers, numeric_data
from tests.studies.planted import EXTRAS, Planted

R = answers("panels")
every_family = pytest.mark.parametrize("family", ["binomial", "gaussian", "cox"])
SLAB = stats.invgamma(2, scale=0.25)


def inclusion(markers, log_evidence):
    """By enumeration, under a Beta(1, p) prior on the share that belong."""
    models = np.array(list(product([False, True], repeat=markers)))
    sizes = models.sum(axis=1)
    logs = special.betaln(1 + sizes, 2 * markers - sizes) + np.array(list(map(log_evidence, models)))
    return special.softmax(logs) @ models


def test_confidence_matches_enumeration_with_a_covariate_twins_and_a_factor():
    random, rows = np.random.default_rng(2), 45
    X = random.normal(size=(rows, 6))
    X[:, 2], X[:, 3] = X[:, 1] + 0.2 * X[:, 2], X[:, 3] + X[:, 0]
    X = np.column_stack([X, random.integers(3, size=(rows, 1)) == [1, 2]])
    y = X @ [1, 0.5, 0, 0, 0.3, 0, 0.8, 0] + random.normal(size=rows)
    known, Z = np.linalg.qr(np.column_stack([np.ones(rows), X[:, 0]]))[0], stats.zscore(X)
    blocks = [*Z[:, 1:6].T[..., None], np.linalg.qr(Z[:, 6:])[0] * (rows / 2) ** 0.5]
    left, slabs = y - known @ known.T @ y, SLAB.ppf((np.arange(300) + 0.5) / 300)

    def log_evidence(model):
        A = np.hstack(
            [np.empty((rows, 0)), *(block for block, is_in in zip(blocks, model, strict=True) if is_in)]
        )
        A -= known @ known.T @ A
        covariances = np.eye(rows) + slabs[:, None, None] * (A @ A.T)
        squares = np.linalg.solve(covariances, left) @ left
        return special.logsumexp(-np.linalg.slogdet(covariances)[1] / 2 - (rows - 2) / 2 * np.log(squares))

    model = engine.select(
        X, y, "bayesian-panel", "gaussian", forced=[0], groups=[0, 1, 2, 3, 4, 5, 6, 6], sweeps=200_000
    )
    exact = inclusion(6, log_evidence)
    assert ((exact > 0.1) & (exact < 0.9)).sum() >= 4
    np.testing.assert_allclose(model.confidence, [1, *exact, exact[-1]], atol=0.01)


def test_confidence_for_a_binary_outcome_matches_integration():
    random = np.random.default_rng(4)
    X = stats.zscore(random.normal(size=(24, 3)) + 0.7 * random.normal(size=(24, 1)))
    y = (0.9 * X[:, 0] + random.normal(size=24) > 0.3) * 1.0
    steps = np.linspace(-3.6, 3.6, 29)

    def log_evidence(model):
        """On a grid that widens outwards. With the slab's variance integrated out, the prior is Student's."""
        grid = np.array(list(product(steps, repeat=model.sum() + 1)))
        intercept, beta = 0.5 * np.sinh(grid[:, :1]), 0.5 * np.sinh(grid[:, 1:])
        logs = np.log(0.5 * np.cosh(grid) * (steps[1] - steps[0])).sum(axis=1) - intercept[:, 0] ** 2 / 200
        logs += stats.multivariate_t(shape=np.eye(model.sum()) / 8, df=4).logpdf(beta) if model.any() else 0
        return special.logsumexp(
            logs + special.log_ndtr((2 * y - 1) * (intercept + beta @ X[:, model].T)).sum(axis=1)
        )

    confidence = engine.select(X, y, "bayesian-panel", sweeps=200_000).confidence
    np.testing.assert_allclose(confidence, inclusion(3, log_evidence), atol=0.01)


def test_markers_that_are_seldom_visited_keep_their_exact_confidence():
    """Orthogonal markers, of which most are too unpromising to be visited in every sweep."""
    rows, markers = 400, 150
    Q = np.linalg.qr(
        np.column_stack([np.ones(rows), np.random.default_rng(0).normal(size=(rows, markers + 1))])
    )[0]
    scores = np.append([6, 3.8, 3.2, 2.5], np.zeros(markers - 4))
    y, X = Q[:, 1:] @ np.append(scores, 20), Q[:, 1:-1] * rows**0.5
    slabs, sizes = SLAB.ppf((np.arange(300) + 0.5) / 300)[:, None], np.arange(12)
    models, logs = np.array(list(product([0, 1], repeat=4))), []
    for model in models:
        k, kept = model.sum() + sizes, slabs * rows / (1 + slabs * rows)
        prior = special.betaln(1 + k, 2 * markers - k) + np.log(special.comb(markers - 4, sizes))
        logs.append(
            special.logsumexp(
                prior
                + k / 2 * np.log(1 - kept)
                - (rows - 1) / 2 * np.log(y @ y - kept * (model @ scores[:4] ** 2))
            )
        )
    confidence = engine.select(X, y, "bayesian-panel", "gaussian", sweeps=100_000).confidence
    np.testing.assert_allclose(confidence[:4], special.softmax(logs) @ models, atol=0.01)


@every_family
@pytest.mark.parametrize("design", EXTRAS, ids=lambda design: design.name)
def test_confirmed_markers_are_true_and_noise_gives_no_panel(family, design):
    random, false, found, panels = np.random.default_rng(3), 0, 0, 0
    for _ in range(3):
        study, noise = design.draw(random, family), design.draw(random, family, is_noise=True)
        model, empty = (
            engine.select(each.X, each.y, "bayesian-panel", family, sweeps=600, **each.arguments)
            for each in (study, noise)
        )
        confirmed = set(study.groups[model.confirmed])
        false, found = false + len(confirmed - study.true_markers), found + len(confirmed)
        panels += len(empty.selected) > len(noise.forced)
    assert found >= 6 and false <= 2 and panels <= 1


def test_twins_share_their_confidence_and_are_named_as_a_set():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 20))
    X[:, 7] = X[:, 3]
    model = engine.select(X, X[:, 3] + X[:, 0] + random.normal(size=300), "bayesian-panel", "gaussian")
    assert [set(each) for each in model.interchangeable] == [{3, 7}]
    assert model.confirmed.tolist() == [0] and {3, 7} & set(model.selected)
    np.testing.assert_allclose(model.confidence[3], model.confidence[7], atol=0.04)


def test_every_method_has_the_same_confidence():
    study = Planted("small", 150, 3, 2, 20).draw(np.random.default_rng(0))
    lasso, panel = (engine.select(study.X, study.y, method) for method in ("lasso", "bayesian-panel"))
    np.testing.assert_array_equal(lasso.confidence, panel.confidence)


def test_a_false_marker_forced_into_a_panel_has_an_interval_that_reaches_zero():
    random = np.random.default_rng(1)
    X = random.normal(size=(200, 300))
    model = engine.select(X, X[:, 0] + random.normal(size=200), "best-panel", "gaussian", size=3)
    (low, high), (true, *false) = model.intervals.T, model.selected
    assert true == 0 and 0.7 < low[0] < 1 < high[0] < 1.3
    assert all(low[at] <= min(0, model.coef[at]) and max(0, model.coef[at]) <= high[at] for at in false)
    assert np.isnan(low).sum() == 297


@every_family
def test_the_specified_model_matches_r(family, fit):
    found, expected = fit("fixed-model", R["x"], R["y"][family], family), R["fits"][family]
    tests = found.shown(WaldTests)
    np.testing.assert_allclose(found.model.coef, expected["coef"], rtol=1e-6)
    np.testing.assert_allclose(tests.intervals.T, expected["intervals"], rtol=1e-6)
    np.testing.assert_allclose(tests.p, expected["p"], rtol=1e-5)


@every_family
def test_repeated_subjects_get_rs_sandwich_with_a_small_sample_correction(family):
    model = engine.select(R["x"], R["y"][family], "fixed-model", family, subjects=R["subject"])
    freedom = 50 - 8 - (family != "cox")
    reach = np.multiply(R["fits"][family]["sandwich"], (50 / freedom) ** 0.5 * stats.t.ppf(0.975, freedom))
    np.testing.assert_allclose(model.intervals[:, 1] - model.coef, reach, rtol=1e-6)


def test_the_best_pair_is_the_best_of_all_pairs():
    X, y, _ = numeric_data("efron")

    def error(pair):
        return np.linalg.lstsq(np.column_stack([np.ones(len(y)), X[:, pair]]), y)[1][0]

    assert tuple(engine.select(X, y, "best-panel", "gaussian", size=2).selected) == min(
        combinations(range(10), 2), key=error
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 2]),
        ({"costs": [50, 1, 1, 1e-6]}, [1, 2]),
        ({"costs": [9, 20, 2, 20], "budget": 10}, [0]),
        ({"costs": [50, 50, 1, 1], "size": 1}, [0]),
    ],
    ids=[
        "no costs",
        "a cheap twin, and no cheap noise",
        "one dear marker is worth the budget",
        "a much better marker is worth its cost",
    ],
)
def test_costs_steer_the_search(options, expected):
    random = np.random.default_rng(0)
    X = random.normal(size=(500, 4))
    X[:, 1] = X[:, 0] + 0.4 * X[:, 1]
    y = X[:, 0] + 0.6 * X[:, 2] + random.normal(size=500)
    assert (
        engine.select(X, y, "best-panel", "gaussian", **{"size": 2} | options).selected.tolist() == expected
    )


def test_a_budget_that_buys_nothing_is_refused():
    X, y, family = numeric_data("efron")
    with pytest.raises(Refusal, match="buys no marker, since the cheapest costs 1"):
        engine.select(X, y, "best-panel", family, budget=0.5)


def _curved_covariate(random):
    age, X = random.normal(size=300), random.normal(size=(300, 20))
    X[:, 0] += 0.7 * age**2
    return np.column_stack([X, age]), age + 0.7 * age**2 + 1.5 * random.normal(size=300), {"forced": [20]}


def _drifting_subjects(random):
    subjects, time = np.repeat(np.arange(30), 8), np.tile(np.linspace(-1.5, 1.5, 8), 30)[:, None]
    level, slope = random.normal(size=(2, 30, 21))[:, subjects]
    values = level + slope * time + 0.5 * random.normal(size=(240, 21))
    return values[:, 1:], values[:, 0], {"subjects": subjects}


def _erratic_subgroup(random):
    is_erratic = random.random((200, 1)) < 0.1
    X = np.hstack([is_erratic * (random.random((200, 10)) < 0.8), random.normal(size=(200, 10))])
    return X, random.normal(size=200) * (1 + 2 * is_erratic[:, 0]), {}


@pytest.mark.parametrize("draw", [_curved_covariate, _drifting_subjects, _erratic_subgroup])
def test_what_a_plain_model_would_misread_confirms_no_marker(draw):
    studies = (draw(np.random.default_rng(seed)) for seed in range(20))
    models = (engine.select(X, y, "bayesian-panel", "gaussian", sweeps=500, **more) for X, y, more in studies)
    assert sum(len(model.confirmed) > 0 for model in models) <= 2


def test_a_level_that_two_subjects_carry_is_seldom_significant():
    subjects, significant = np.repeat(np.arange(60), 2), 0
    for random in map(np.random.default_rng, range(100)):
        X = np.column_stack([subjects < 2, random.normal(size=120)])
        low, high = engine.select(
            X, random.normal(size=120), "fixed-model", "gaussian", subjects=subjects
        ).intervals[0]
        significant += not low < 0 < high
    assert significant <= 7


def test_a_covariates_interval_allows_for_a_weak_marker_that_resembles_it():
    covered = 0
    for random in map(np.random.default_rng, range(40)):
        X = random.normal(size=(150, 31))
        X[:, 0] = 0.6 * X[:, 0] + 0.8 * X[:, 30]
        y = 0.7 * X[:, 0] + 0.3 * X[:, 30] + 1.8 * random.normal(size=150)
        low, high = engine.select(X, y, "bayesian-panel", "gaussian", forced=[30], sweeps=500).intervals[30]
        covered += low < 0.3 < high
    assert covered >= 36


@every_family
def test_the_order_of_the_columns_changes_no_confidence(family):
    study = Planted("small", 100, 3, 1.5, 20).draw(np.random.default_rng(0), family)
    first, second = (
        engine.select(X, study.y, "bayesian-panel", family, sweeps=1000) for X in (study.X, study.X[:, ::-1])
    )
    np.testing.assert_allclose(first.confidence, second.confidence[::-1], atol=1e-6)


@pytest.mark.parametrize("family", ["binomial", "cox", "multinomial", "ordinal"])
def test_strong_markers_of_a_very_rare_outcome_are_found_whatever_the_seed(family):
    random, rows = np.random.default_rng(4), 20_000
    X = random.normal(size=(rows, 20))
    time = random.exponential(size=rows) / np.exp(1.2 * (X[:, 0] - X[:, 1]) - 7.8)
    event, coin = time < 1, random.integers(2, size=rows)
    y = {
        "binomial": event * 1,
        "cox": np.column_stack([np.minimum(time, 1), event]),
        "multinomial": np.where(event, 2, coin),
        "ordinal": event * (1 + coin),
    }[family]
    assert 20 < event.sum() < 45
    for seed in range(3):
        found = engine.select(X, y, "bayesian-panel", family, seed=seed)
        assert found.confidence[:2].min() > 0.9 and found.confidence[2:].mean() < 0.1


@pytest.mark.parametrize(
    ("family", "counts", "thins"),
    [
        ("binomial", (1000, 20), False),
        ("binomial", (1001, 20), True),
        ("ordinal", (600, 5, 600), False),
        ("ordinal", (1200, 10, 10), True),
        ("multinomial", (1000, 100, 15), False),
        ("multinomial", (600, 600, 10), True),
    ],
)
def test_rows_are_said_to_be_left_out_only_where_the_sampler_leaves_some_out(family, counts, thins):
    random, y = np.random.default_rng(0), np.repeat(np.arange(len(counts)), counts)
    sample = make_sample(random.normal(size=(len(y), 3)), y, family)
    every_row = len(y) + (sum(counts[1:]) if family == "multinomial" else 0)
    assert is_thinned(sample) == thins == (len(Sampler(sample, random, Job())._data.sides) < every_row)
