import numpy as np
import pytest

import engine
from engine.errors import Cancelled, Refusal
from engine.methods.catalogue import METHODS
from engine.methods.papers import PAPERS
from engine.runtime.job import Job
from engine.solver.penalty import elastic_net
from engine.solver.sample import make_sample
from engine.tuning.context import Context
from engine.tuning.cross_validation import Fixed, Search, tune
from engine.tuning.folds import assign_folds
from engine.tuning.resampling import bootstrap, quickly_tuned
from engine.tuning.settings import Tuning
from tests.benchmarks.cases import Case

QUICK = {"bolasso": {"samples": 12}, "bootstrap-ranking": {"samples": 10, "rounds": 2}}
every_method = pytest.mark.parametrize("method", METHODS)
every_family = pytest.mark.parametrize("family", ["binomial", "gaussian", "cox"])


def study(family, rows=150, columns=12, effects=(1.5, -1.5, 1)):
    X, y, _ = Case(rows, columns, 0.3, 0.4 if family == "binomial" else None, effects[:columns]).draw()
    random, gold = np.random.default_rng(1), np.full(X.shape, np.nan)
    if family == "cox":
        y = np.column_stack([np.exp(-y), random.random(rows) < 0.7])
    gold[:30, 0] = X[:30, 0]
    X[:, 0] += random.normal(0, 0.3, rows)
    return X, y, gold


def select(method, X, y, gold, family, **options):
    return engine.select(
        X, y, method, family, gold=gold, **{"threads": 1, **QUICK.get(method, {}), **options}
    )


@every_method
@every_family
def test_finds_strong_signals_whatever_the_units_order_or_threads(method, family):
    X, y, gold = study(family)
    model = select(method, X, y, gold, family)
    assert model.coef[0] > 0 >= model.coef[1]
    np.testing.assert_array_equal(select(method, X, y, gold, family, threads=2).coef, model.coef)
    random = np.random.default_rng(2)
    order, units, shift = random.permutation(12), 10 ** random.uniform(-6, 6, 12), random.normal(0, 50, 12)
    moved = select(
        method,
        ((X + shift) * units)[:, order],
        y * (1e3 if family == "gaussian" else 1),
        ((gold + shift) * units)[:, order],
        family,
    )
    assert sorted(order[moved.selected]) == model.selected.tolist()


@every_method
@every_family
def test_keeps_an_always_included_covariate_unpenalised(method, family):
    X, y, gold = study(family)
    assert {10, 11} <= set(select(method, X, y, gold, family, forced=[10, 11]).selected)


@every_method
@every_family
@pytest.mark.parametrize("shape", [(40, 1), (40, 2), (30, 60)])
def test_runs_on_awkward_shapes(method, family, shape):
    X, y, gold = study(family, *shape)
    if shape[1] > 2:
        X[:, 5], X[:, 6] = 7, X[:, 1]
        if method == "fixed-model":
            with pytest.raises(Refusal, match="60 terms cannot be estimated from 30"):
                select(method, X, y, gold, family)
            X, gold = X[:, :10], gold[:, :10]
    assert np.isfinite(select(method, X, y, gold, family).predict(X)).all()


@every_method
def test_runs_when_every_predictor_is_always_included(method):
    X, y, gold = study("binomial", 60, 2)
    assert select(method, X, y, gold, "binomial", forced=[0, 1]).selected.tolist() == [0, 1]


@every_method
def test_follows_any_paper_and_says_so(method, fit):
    X, y, gold = study("binomial")
    for paper in PAPERS:
        found = fit(method, X, y, sample={"gold": gold}, as_published=paper, **QUICK.get(method, {}))
        assert found.model.coef[0] > 0
        assert any(PAPERS[paper].short in note for note in found.notes) == (
            paper in METHODS[method].published
        )


@pytest.mark.parametrize("method", [id for id in METHODS if id not in ("best-panel", "fixed-model")])
def test_shows_its_working_and_can_be_cancelled(method, fit):
    X, y, gold = study("binomial")
    seen = []
    job = Job(1, on_partial=lambda partial: (seen.append(partial), job.cancel()))
    with pytest.raises(Cancelled):
        fit(method, X, y, sample={"gold": gold}, job=job, **QUICK.get(method, {}))
    assert seen[0].model is None and (seen[0].curve or seen[0].evidence)


@pytest.mark.parametrize("method", ["bolasso", "bootstrap-ranking", "stability-selection"])
def test_pure_noise_usually_selects_nothing(method):
    studies = [Case(150, 20, 0.2, 0.4, (0,)).draw(seed) for seed in range(8)]
    options = {"bolasso": {"samples": 20}, "bootstrap-ranking": {"samples": 12, "rounds": 2}}.get(method, {})
    sizes = [len(engine.select(X, y, method, **options).selected) for X, y, _ in studies]
    assert np.median(sizes) <= (1 if method == "stability-selection" else 0)


def test_a_bootstrap_sample_keeps_subjects_and_their_copies_together():
    subjects, random = np.arange(60) // 3, np.random.default_rng(0)
    sample = make_sample(np.zeros((60, 1)), subjects < 3, "binomial", subjects=subjects)
    for _ in range(50):
        drawn = bootstrap(sample, random)
        (folds,) = assign_folds(drawn, 10, 1, random)
        assert drawn.size == 60 and len(set(drawn.subjects[drawn.y == 1])) >= 2
        assert len(set(zip(drawn.subjects, folds, drawn.weights, strict=True))) == len(drawn.rows) / 3


@pytest.mark.parametrize("case", [Case(300, 40, 0.2, 0.4), Case(200, 30, 0.8, 0.3), Case(200, 20, 0.5, None)])
def test_stopping_past_the_minimum_chooses_the_same_lambda(case):
    for seed in range(15):
        sample, context = make_sample(*case.draw(seed)), Context(Tuning(), seed, Job(1), polish="none")
        whole = tune(sample, Search(Fixed(elastic_net(sample))), context).curve
        quick = quickly_tuned(sample, elastic_net(sample), context)
        assert quick.lambda_min == whole.lambda_min
        np.testing.assert_allclose(quick.cv_mean, whole.cv_mean[: len(quick.lambdas)], rtol=1e-3)
        np.testing.assert_allclose(quick.cv_se[:30], whole.cv_se[:30], rtol=1e-3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"method": "magic"}, "no method"),
        ({"method": "bolasso", "sample": 5}, "no option “sample”"),
        ({"method": "bolasso", "samples": 2.5}, "whole number"),
        ({"method": "bolasso", "as_published": "someone1999"}, "must be one of"),
        ({"method": "corrected-lasso"}, "needs to know a marker's error"),
        ({"method": "weighted-fusion", "X": np.eye(20, 1001)}, "1,000 predictors"),
        ({"family": "gaussian", "loss": "auc"}, "binary outcome"),
    ],
)
def test_what_cannot_run_says_why(arguments, cause):
    with pytest.raises(Refusal, match=cause):
        engine.select(**{"X": np.eye(20), "y": np.arange(20) % 2, **arguments})
