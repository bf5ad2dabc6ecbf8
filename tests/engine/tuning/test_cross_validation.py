from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.errors import Refusal
from engine.runtime.job import Job
from engine.solver.path import PathSolver
from engine.solver.penalty import elastic_net
from engine.solver.sample import make_sample
from engine.solver.standardise import standardise
from engine.tuning.context import Context
from engine.tuning.cross_validation import Fixed, Search, tune
from engine.tuning.losses import held_out_loss
from engine.tuning.settings import Tuning
from tests.benchmarks.cases import Case

X, Y, _ = Case(150, 20, 0.3, 0.4).draw()


@pytest.mark.parametrize("event_rate", [0.4, None])
def test_threads_change_no_number(event_rate):
    X, y, family = Case(200, 40, 0.3, event_rate).draw()
    one, two = (engine.cross_validate(X, y, family, threads=threads) for threads in (1, 2))
    for name in ("lambdas", "coef", "intercept", "cv_mean", "cv_se"):
        np.testing.assert_array_equal(getattr(one, name), getattr(two, name))


def exact_losses(X, y, family, weights, folds, lambdas, alpha):
    """Each training set on its own, in double precision, and its held-out rows judged by numpy."""
    sample, total = make_sample(X, y, family, weights=weights), 0
    for fold in np.unique(folds):
        training, held_out = sample.take(folds != fold), sample.take(folds == fold)
        solver = PathSolver(standardise(training, precise=True), elastic_net(sample, alpha), lambdas, Job())
        total += held_out.size * held_out_loss("deviance", solver.advance().path(), training, held_out)
    return total / sample.size


@pytest.mark.parametrize("trouble", ["none", "twins", "one row", "wild value", "large mean"])
@pytest.mark.parametrize(("event_rate", "columns"), [(0.4, 12), (None, 12), (None, 90)])
def test_folds_solved_together_give_each_ones_own_loss(event_rate, columns, trouble):
    (X, y, family), random = Case(150, columns, 0.3, event_rate).draw(), np.random.default_rng(columns)
    X[:, 7] = {"twins": X[:, 0], "one row": np.arange(150) == 3, "large mean": X[:, 7] + 1e7}.get(
        trouble, X[:, 7]
    )
    X[5, 1] += 1e9 * (trouble == "wild value")
    folds, weights, lambdas = np.arange(150) % 4, random.integers(1, 4, 150), np.geomspace(0.3, 0.01, 12)
    for alpha in (1, 0.5):
        found = engine.cross_validate(X, y, family, alpha, folds, lambdas, weights=weights)
        wanted = exact_losses(X, y, family, weights, folds, lambdas, alpha)
        np.testing.assert_allclose(found.cv_mean, wanted, rtol=1e-3 if trouble == "wild value" else 5e-5)


@pytest.mark.parametrize("wild", [0, 300])
def test_a_hessian_lent_by_all_rows_leaves_each_fold_its_own_loss(wild):
    X, y, family = Case(2600, 60, 0.3, 0.3).draw()
    X[5, 20] += wild
    folds, lambdas, sample = np.arange(2600) % 4, np.geomspace(0.1, 0.001, 25), make_sample(X, y, family)
    assert len(
        PathSolver(standardise(sample), elastic_net(sample), lambdas, Job()).advance().steady_hessian()
    )
    found = engine.cross_validate(X, y, family, 1, folds, lambdas)
    np.testing.assert_allclose(found.cv_mean, exact_losses(X, y, family, None, folds, lambdas, 1), rtol=5e-5)


@pytest.mark.parametrize("quadratic", [None, 0.05 * (np.eye(12) + 0.5)])
def test_a_cox_fold_is_judged_by_the_deviance_that_it_adds(quadratic):
    X, y, family = Case(150, 12, 0.3, None).draw_times()
    sample, folds = make_sample(X, y, family, weights=1 + np.arange(150) % 3), np.arange(150) % 4
    penalty, lambdas, added = elastic_net(sample, quadratic=quadratic), np.geomspace(0.3, 0.01, 12), 0
    for training in (sample.take(folds != fold) for fold in range(4)):
        path = PathSolver(standardise(training, precise=True), penalty, lambdas, Job()).advance().path()
        for rows, sign in ((sample, 1), (training, -1)):
            added += (
                sign * rows.size * rows.family.deviance(rows.y, rows.weights, path.linear_predictors(rows))
            )
    found = tune(
        sample, Search(Fixed(penalty), lambdas=lambdas, folds=folds[None]), Context(Tuning(), 0, Job(1))
    )
    np.testing.assert_allclose(found.curve.cv_mean, added / sample.size, rtol=2e-5)


@pytest.mark.parametrize("event_rate", [0.4, None])
def test_watching_the_folds_changes_no_number(event_rate):
    sample = make_sample(*Case(200, 40, 0.3, event_rate).draw())
    alone, watched = (
        tune(sample, Search(Fixed(elastic_net(sample))), Context(Tuning(repeats=2), 0, job)).curve
        for job in (Job(1), Job(1, on_progress=lambda _: None))
    )
    np.testing.assert_array_equal(alone.cv_mean, watched.cv_mean)


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_held_out_rows_do_not_touch_their_folds_model(family):
    folds = np.arange(len(Y)) % 3

    def first_folds_path(X, y):
        sample, paths = make_sample(X, y, family), []

        def keep(path, training, held_out):
            paths.append(path)
            return np.zeros(2)

        search = Search(
            Fixed(elastic_net(sample)), lambdas=np.array([0.1, 0.01]), folds=folds[None], scorer=keep
        )
        tune(sample, search, Context(Tuning(), 0, Job(1)))
        return paths[0].dense()

    changed = first_folds_path(np.where(folds[:, None] == 0, 1e6 * X, X), np.where(folds == 0, 1 - Y, Y))
    assert changed.any()
    np.testing.assert_array_equal(first_folds_path(X, Y), changed)


def test_a_lambda_that_did_not_converge_is_never_chosen():
    cv = engine.cross_validate(X, Y)
    best = cv.index("min")
    assert abs(replace(cv, converged=np.arange(len(cv.lambdas)) != best).index("min") - best) == 1


def test_weights_count_rows():
    weights, folds = np.arange(len(Y)) % 3, np.arange(len(Y)) % 5
    weighted = engine.cross_validate(X, Y, folds=folds, weights=weights)
    repeated = engine.cross_validate(
        *(np.repeat(a, weights, axis=0) for a in (X, Y)), folds=folds.repeat(weights)
    )
    np.testing.assert_allclose(weighted.cv_mean[:40], repeated.cv_mean[:40], rtol=1e-3)


def test_rules_and_losses_choose_differently():
    sizes = {rule: len(engine.select(X, Y, rule=rule).selected) for rule in ("min", "1se", "bic")}
    assert sizes["1se"] < sizes["min"] and sizes["bic"] < sizes["min"]
    by_loss = {engine.select(X, Y, loss=loss).intercept for loss in ("deviance", "auc", "misclassification")}
    assert len(by_loss) > 1


def test_select_gives_the_model_at_lambda_min():
    cv, model = engine.cross_validate(X, Y, seed=3), engine.select(X, Y, seed=3)
    np.testing.assert_array_equal(model.coef, cv.coef[cv.lambdas == cv.lambda_min][0])
    np.testing.assert_allclose(model.predict(X), 1 / (1 + np.exp(-model.intercept - X @ model.coef)))


def test_the_elastic_net_takes_the_alpha_with_the_least_error():
    curves = [engine.cross_validate(X, Y, alpha=tenths / 10) for tenths in range(11)]
    best = min(curves, key=lambda cv: cv.cv_mean.min())
    np.testing.assert_allclose(
        engine.select(X, Y, "elastic-net").coef, best.coef[best.index("min")], atol=1e-7
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"y": np.zeros(150)}, "only one class"),
        ({"y": Y + 1}, "coded 0 and 1"),
        ({"y": Y[1:]}, "a row for each"),
        ({"X": np.where(X > 2, np.nan, X)}, "missing or infinite"),
        ({"X": np.full((150, 2), "high")}, "only numbers"),
        ({"family": "poisson"}, "no family"),
        ({"alpha": 2}, "from 0 to 1"),
        ({"folds": Y}, "only one value"),
        ({"folds": np.ones(150)}, "two different labels"),
        ({"lambdas": [-1]}, "negative"),
        ({"penalty_factor": [1, 2]}, "20 numbers"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_arguments_are_named(changes, cause):
    with pytest.raises(Refusal, match=cause):
        engine.cross_validate(**{"X": X, "y": Y, **changes})


def test_one_wild_value_leaves_the_cox_curve_exact():
    random, folds = np.random.default_rng(3), np.arange(200) % 10
    X = random.normal(size=(200, 10))
    time, end = random.exponential(size=200) / np.exp(X[:, :3] @ [1, -1, 1]), random.exponential(2, 200)
    y = np.column_stack([np.minimum(time, end), time < end])
    X[y[:, 0].argmin(), 0], y[y[:, 0].argmin(), 1] = 10_000, 1

    def log_likelihood(X, y, coef):
        order = np.argsort(-y[:, 0])
        eta = coef @ X[order].T
        return (eta - np.logaddexp.accumulate(eta, axis=1)) @ y[order, 1]

    cv, expected = engine.cross_validate(X, y, "cox", folds=folds), 0
    for kept in folds != np.arange(10)[:, None]:
        coef = engine.cross_validate(X[kept], y[kept], "cox", lambdas=cv.lambdas).coef
        expected += 2 * (log_likelihood(X[kept], y[kept], coef) - log_likelihood(X, y, coef)) / 200
    np.testing.assert_allclose(cv.cv_mean, expected, rtol=1e-5)


@pytest.mark.parametrize("row", [0, 1], ids=["case", "control"])
def test_one_wild_value_leaves_the_curve_of_matched_sets_finite(row):
    random, sets = np.random.default_rng(3), np.arange(450) // 3
    X = random.normal(size=(450, 6))
    y = (np.arange(450) % 3 == 0) * 1.0
    X[:, :2] += y[:, None]
    X[row, 0] = 999
    cv = engine.cross_validate(X, y, "matched", strata=sets)
    assert np.isfinite(cv.cv_mean).all() and cv.converged.all()
    assert cv.coef[cv.lambdas == cv.lambda_min][0, 1] > 0.5
