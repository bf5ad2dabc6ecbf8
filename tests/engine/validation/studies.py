"""Small simulated studies, validated quickly."""

import numpy as np
from scipy.special import expit

from engine.analysis import run_analysis
from engine.methods.choice import MethodChoice
from engine.recipe import Recipe, Validation
from engine.runtime.job import Job
from tests.engine.cohort.tables import design, numbers, table


def study(rows=120, effect=1.5, binary=True, seed=0, markers=6):
    """The outcome depends on the first two markers."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(markers, rows))
    signal = effect * (X[0] - X[1])
    y = random.random(rows) < expit(signal - 0.5) if binary else signal + random.normal(size=rows)
    return table(numbers("y", y * 1.0), *(numbers(f"m{index}", values) for index, values in enumerate(X)))


def recipe(*methods, roles=None, gold=None, **settings):
    chosen = tuple(MethodChoice(each) if isinstance(each, str) else each for each in methods or ["lasso"])
    validation = Validation(**{"folds": 5, "repeats": 2, "trees": False} | settings)
    return Recipe(design=design(roles=roles or {}, gold=gold or {}), methods=chosen, validation=validation)


def validated(dataset, *methods, **settings):
    return run_analysis(dataset, recipe(*methods, **settings), Job(1))
