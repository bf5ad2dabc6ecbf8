import numpy as np
import pytest

from engine.methods.catalogue import METHODS
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from engine.tuning.context import Context
from engine.tuning.settings import Tuning


@pytest.fixture
def fit():
    """Runs a method as the window does, and gives its whole Fit."""

    def run(method, X, y, family="binomial", *, sample=None, job=None, **options):
        chosen, context = METHODS[method], Context(Tuning(), 0, job or Job(1), polish="all")
        return chosen.run(make_sample(X, y, family, **sample or {}), chosen.with_defaults(options), context)

    return run


@pytest.fixture
def oracle_folds(monkeypatch):
    """The folds that the R scripts use, in place of random ones."""

    def by_rank(sample, folds, repeats, random):
        return (np.argsort(np.argsort(sample.y, kind="stable")) % 5)[None]

    monkeypatch.setattr("engine.tuning.cross_validation.assign_folds", by_rank)
