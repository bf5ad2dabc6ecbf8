"""The lasso on resamples of the subjects."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices
from engine.solver.penalty import Penalty, elastic_net
from engine.solver.sample import Sample
from engine.tuning.context import Context
from engine.tuning.cross_validation import Fixed, Search, tune
from engine.tuning.curve import CrossValidation
from engine.tuning.folds import units_of

_LAMBDAS_PAST_MINIMUM = 10
_MOST_DRAWS = 1000


class Picked(NamedTuple):
    variables: Indices
    coef: Floats


def quickly_tuned(sample: Sample, penalty: Penalty, context: Context) -> CrossValidation:
    """Cross-validation that stops well past its minimum, since the small lambdas cost the most."""
    # With few rows the grid is short to begin with, and ridge's starts far above the minimum.
    is_long = sample.size >= sample.variables and penalty.l1.any()
    root = sample.size**0.5
    # With few variables for the rows, the error never rises by enough to stop on.
    can_rise = sample.variables > 0.6 * root
    # The best lambda falls with the root of the rows, and a continuous outcome says more in each.
    first = min(1 / 30, 1.1 / root) / (3 if sample.family.is_least_squares else 1)
    for depth in (first, first / 3, first / 12) if is_long and can_rise else ():
        curve = tune(sample, Search(Fixed(penalty), depth=depth), context).curve
        if curve.lambdas[-1] > 1.2 * depth * curve.lambdas[0] or _is_past_minimum(curve, context):
            return curve
    return tune(sample, Search(Fixed(penalty)), context).curve


def _is_past_minimum(curve: CrossValidation, context: Context) -> bool:
    best = max(curve.index("min"), curve.index(context.tuning.rule))
    has_risen = curve.cv_mean[-1] > curve.cv_mean[best] + curve.cv_se[best] / 4
    return bool(has_risen and best + _LAMBDAS_PAST_MINIMUM < len(curve.lambdas))


def bootstrap(sample: Sample, random: np.random.Generator, by_row: bool = False) -> Sample:
    """Subjects drawn with replacement. A subject's copies are one weight, and so stay in one fold.

    With `by_row` they are separate rows, which cross-validation can then hold out from one another.
    """
    units = units_of(sample)
    for _ in range(_MOST_DRAWS):
        counts = units.draw(units.total, random)
        drawn = sample.take(counts > 0, (counts * sample.weights)[counts > 0])
        if units_of(drawn).in_smaller_class < 2 or not drawn.is_informative:
            continue
        if by_row:
            return replace(sample.take(np.repeat(np.arange(len(counts)), counts)), all_subjects=None)
        return drawn
    raise Refusal("Bootstrap samples need at least 2 different subjects in each class of the outcome.")


def bootstrap_lassos(sample: Sample, samples: int, context: Context, by_row: bool) -> Iterator[Picked]:
    """The tuned lasso on each of so many bootstrap samples, with progress."""
    penalty = elastic_net(sample)

    def fit(number: int) -> Picked:
        task = context.task(number, 0)
        curve = quickly_tuned(bootstrap(sample, context.task(number, 1).random(), by_row), penalty, task)
        path, index = curve.path, curve.index(context.tuning.rule)
        return Picked(path.variables[path.sizes[index] > 0], path.values[index, path.sizes[index] > 0])

    for done, selection in enumerate(context.job.map(fit, range(samples)), 1):
        context.job.progress(f"resample {done} of {samples}", done / samples)
        yield selection
