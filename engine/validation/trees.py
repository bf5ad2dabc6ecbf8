"""Each method's panel in bagged trees (Guo et al. 2015), which assume nothing about the shape of an effect.

Each training set of the first repeat grows trees on the panel that it selected itself.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.tuning.folds import units_of
from engine.validation.measures import headline_score
from engine.validation.nested import OuterLoop, Prepared
from engine.validation.performance import Predictions
from engine.validation.record import HeldOut, TreeCheck

TREES = 25
MOST_MARKERS = 20
MOST_ROWS = 400
_DEEPEST = 6
_SMALLEST_LEAF = 3
_LARGEST_VALUE = 1e30


class _Bagged(NamedTuple):
    held_out: Floats
    out_of_bag: Floats
    """For the training rows; NaN for one that every tree drew."""


def check_with_trees(loop: OuterLoop, methods: Mapping[str, HeldOut], job: Job) -> dict[str, TreeCheck]:
    def grow(number: int) -> list[_Bagged]:
        task = job.quiet()
        prepared, context = loop.prepare(number, task), loop.context(number, task)
        return [_bag(prepared, each.panels[number], context.random(), task) for each in methods.values()]

    folds = []
    job.progress("growing", 0)
    for bagged in job.map(grow, range(loop.fold_count)):
        folds.append(bagged)
        job.progress(f"fold {len(folds)} of {loop.fold_count}", len(folds) / loop.fold_count)
    return {id: _scored(loop, [fold[place] for fold in folds]) for place, id in enumerate(methods)}


def _bag(prepared: Prepared, panel: Indices, random: np.random.Generator, job: Job) -> _Bagged:
    # Imported here, since it takes longer to load than most analyses take to fit.
    from sklearn.tree import DecisionTreeRegressor

    sample = prepared.training
    terms = np.flatnonzero(np.isin(prepared.columns, panel[:MOST_MARKERS]) | sample.forced)
    y, held_out = sample.y, np.zeros(len(prepared.held_out))
    if not len(terms):
        return _Bagged(held_out + y.mean(), np.full(len(y), y.mean()))
    values = sample.values(terms).T
    # The trees take single precision, and treat values closer than 1e-7 as the same.
    centre, scale = values.mean(axis=0), values.std(axis=0) + 1e-300
    X, new = (
        np.ascontiguousarray(((rows - centre) / scale).clip(-_LARGEST_VALUE, _LARGEST_VALUE), np.float32)
        for rows in (values, prepared.held_out[:, terms])
    )
    units, sums, votes = units_of(sample), np.zeros(len(y)), np.zeros(len(y))
    draws = max(2, round(units.total * min(1, MOST_ROWS / len(y))))
    seeds = np.random.RandomState(random.integers(2**32))
    for _ in range(TREES):
        job.check()
        counts = units.draw(draws, random)
        drawn = counts > 0
        # For an outcome of 0 and 1, least squares makes the same splits as Gini's index.
        tree = DecisionTreeRegressor(max_depth=_DEEPEST, min_samples_leaf=_SMALLEST_LEAF, random_state=seeds)
        tree.fit(X[drawn], y[drawn], counts[drawn].astype(float), check_input=False)
        held_out += tree.predict(new, check_input=False) / TREES
        sums += ~drawn * tree.predict(X, check_input=False)
        votes += ~drawn
    return _Bagged(held_out, sums / np.where(votes > 0, votes, np.nan))


def _scored(loop: OuterLoop, folds: list[_Bagged]) -> TreeCheck:
    cohort = loop.cohort
    y, masks = cohort.target.y, [loop.is_held_out(number) for number in range(len(folds))]
    held_out = np.concatenate([(y[mask], fold.held_out) for mask, fold in zip(masks, folds, strict=True)], 1)
    bagged = np.concatenate([(y[~mask], fold.out_of_bag) for mask, fold in zip(masks, folds, strict=True)], 1)
    pairs = held_out, bagged[:, ~np.isnan(bagged[1])]
    predicted = np.empty((1, len(y)))
    for mask, fold in zip(masks, folds, strict=True):
        predicted[0, mask] = loop.measures.tree_scores(fold.held_out, y[~mask])
    predictions = Predictions(cohort.target, predicted, folds=loop.folds[:1], batches=cohort.uneven_batches)
    return TreeCheck(headline_score(predictions), *(loop.measures.tree_error(*pair) for pair in pairs))
