"""What each way of filling gaps costs, in fresh subjects' AUC and in a specified model's intervals.

python -m tests.studies.gaps [STUDIES [SEED]]
"""

import sys
from typing import get_args

import numpy as np
from scipy.special import expit

from engine.analysis import prepare
from engine.cohort.design import Design, Outcome
from engine.methods.catalogue import METHODS
from engine.methods.evidence import WaldTests
from engine.outcomes.binary.target import Binary
from engine.preprocess.plan import Gaps, Plan
from engine.recipe import Recipe
from engine.runtime.job import Job
from engine.tuning.context import Context
from engine.validation.measures import headline_score
from engine.validation.performance import Predictions
from tests.engine.cohort.tables import numbers, table

PEOPLE, FRESH, MARKERS, BLOCK, SHARE = 300, 4000, 30, 5, 0.2
EFFECTS = {0: 1.0, 5: -0.8, 10: 0.8}


def draw(random, people, correlation):
    """The whole table, and one with gaps that are likelier where age, which is always known, is high."""
    shared = random.normal(size=(MARKERS // BLOCK, people)).repeat(BLOCK, axis=0)
    X = correlation**0.5 * shared + (1 - correlation) ** 0.5 * random.normal(size=shared.shape)
    age = 0.5 * shared[0] + 0.75**0.5 * random.normal(size=people)
    y = random.random(people) < expit(sum(effect * X[at] for at, effect in EFFECTS.items()))
    gappy = np.where(random.random(X.shape) < 2 * SHARE * expit(1.5 * age), np.nan, X)
    return [
        table(
            *(numbers(f"m{at}", line) for at, line in enumerate(each)),
            numbers("age", age),
            numbers("y", y * 1.0),
        )
        for each in (X, gappy)
    ]


def fitted(dataset, way, method, **design):
    recipe = Recipe(design=Design(outcome=Outcome(column="y"), **design), preprocessing=Plan(missing=way))
    results, chosen = prepare(dataset, recipe, Job(1)), METHODS[method]
    return results, chosen.run(results.sample, chosen.with_defaults({}), Context(recipe.tuning, 0, Job(1)))


def fresh_auc(dataset, fresh, way):
    results, fit = fitted(dataset, way, "lasso")
    eta = fit.model.linear_predictor(results.preprocessor.apply(fresh, np.arange(fresh.rows)))
    return headline_score(Predictions(Binary(fresh.column("y").values), eta[None]))


def losses(seed, studies, correlation, ways=("median", "markers")):
    """The mean AUC with no gaps, and what each way loses of it."""
    fresh, found = draw(np.random.default_rng([seed, 0, 0]), FRESH, correlation), []
    for number in range(studies):
        whole, gappy = draw(np.random.default_rng([seed, number + 1]), PEOPLE, correlation)
        found.append(
            [fresh_auc(whole, fresh[0], "median"), *(fresh_auc(gappy, fresh[1], way) for way in ways)]
        )
    best, *others = np.mean(found, axis=0)
    return best, dict(zip(ways, best - np.array(others), strict=True))


def coverage(seed, studies, correlation, way):
    """Of the true effects, and of the zeros of a neighbour of each."""
    places, found = [at + step for at in EFFECTS for step in (0, 1)], []
    truth = np.array([EFFECTS.get(at, 0) for at in places])
    for number in range(studies):
        dataset = draw(np.random.default_rng([seed, number + 1]), PEOPLE, correlation)[1]
        _, fit = fitted(dataset, way, "fixed-model", only=tuple(f"m{at}" for at in places))
        low, high = fit.shown(WaldTests).intervals.reshape(2, -1)
        found.append((low <= truth) & (truth <= high))
    return np.mean(found)


def main(studies=100, seed=1):
    studies, seed = int(studies), int(seed)
    for correlation in (0, 0.5, 0.7, 0.85):
        best, lost = losses(seed, studies, correlation)
        print(
            f"correlation {correlation}: AUC {best:.3f}; lost",
            *(f"{way} {each:.4f}" for way, each in lost.items()),
            end="; covered ",
        )
        print(
            *(f"{way} {coverage(seed, studies, correlation, way):.1%}" for way in get_args(Gaps)), flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
