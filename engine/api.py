"""The engine for Python programs. These functions run the same code as the window."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import Refusal
from engine.methods.bayesian_panel import confidence_in
from engine.methods.catalogue import method_named
from engine.methods.evidence import Confidence, WaldTests
from engine.methods.fit import Fit
from engine.methods.intervals import allowing_for_selection
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.runtime.options import Option
from engine.solver.model import Model
from engine.solver.penalty import elastic_net, glmnet_factor
from engine.solver.sample import Sample, label_codes, make_sample, numeric_array
from engine.tuning.context import Context, single_threaded_blas
from engine.tuning.cross_validation import Fixed, Search, tune
from engine.tuning.curve import CrossValidation
from engine.tuning.settings import TUNING_OPTIONS, Tuning


@dataclass(frozen=True, eq=False, kw_only=True)
class SelectedModel(Model):
    """With how sure the data are of each column. Unless the method found that, it is worked out on first use."""

    _source: tuple[Sample, Fit, Context] = field(repr=False)

    @cached_property
    def _evidence(self) -> Confidence:
        sample, fit, context = self._source
        with single_threaded_blas():
            return fit.shown(Confidence) or confidence_in(sample, context)

    @property
    def confidence(self) -> Floats:
        return self._evidence.probabilities

    @property
    def confirmed(self) -> Indices:
        return self._source[0].whole(self._evidence.confirmed)

    @property
    def interchangeable(self) -> tuple[Indices, ...]:
        return self._evidence.interchangeable

    @cached_property
    def intervals(self) -> Floats:
        """A row of a low and a high end for each column; NaN for one that is not in the model."""
        sample, fit, context = self._source
        if tests := fit.shown(WaldTests):
            return np.moveaxis(tests.intervals, 0, -1)
        return np.moveaxis(allowing_for_selection(sample, self, self._evidence, context.job), 0, -1)


def cross_validate(
    X: ArrayLike,
    y: ArrayLike,
    family: str = "binomial",
    alpha: float = 1.0,
    folds: ArrayLike | None = None,
    lambdas: ArrayLike | None = None,
    penalty_factor: ArrayLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
    subjects: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    entry: ArrayLike | None = None,
) -> CrossValidation:
    """The elastic-net path and its cross-validated deviance, with glmnet's conventions.

    `folds` gives each row's fold label. `lambdas` are sorted from the largest down. `penalty_factor` is
    rescaled to sum to the number of columns; 0 leaves a column unpenalised, and infinity keeps it out.
    Neighbouring columns with one label in `groups`, such as a category's indicators, enter and leave together.
    Rows are compared only within their `strata`, which for the family "matched" are the sets. `entry` is the time
    from which each row was at risk.
    """
    Option("alpha", "", "", 1.0).checked(alpha)
    sample = make_sample(
        X, y, family, weights=weights, subjects=subjects, groups=groups, strata=strata, entry=entry
    )
    factor = None if penalty_factor is None else _rescaled(penalty_factor, sample.variables)
    search = Search(
        Fixed(elastic_net(sample, alpha, factor=factor)),
        lambdas=None if lambdas is None else _decreasing(lambdas),
        folds=None if folds is None else _fold_labels(folds, sample),
    )
    with single_threaded_blas():
        return tune(sample, search, _context(Tuning(), seed, threads)).curve


def select(
    X: ArrayLike,
    y: ArrayLike,
    method: str = "lasso",
    family: str = "binomial",
    seed: int = 0,
    threads: int | None = None,
    *,
    forced: ArrayLike = (),
    subjects: ArrayLike | None = None,
    gold: ArrayLike | None = None,
    error_variances: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    entry: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    **options: Any,
) -> SelectedModel:
    """Select columns of X by one method.

    `forced` holds the indices of always-included columns, and `subjects` a label for each row. `options` are
    the method's own, and `rule`, `loss`, `folds` and `repeats` for its tuning. For the corrected lasso, `gold`
    is shaped like X and NaN where nothing was measured again; or `error_variances` has a number per column.
    `groups`, `strata` and `entry` are as for `cross_validate`, and `costs` has a number per column for the best panel.
    """
    chosen = method_named(method)
    tuning: dict[str, Any] = {
        option.name: option.checked(options.pop(option.name, option.default)) for option in TUNING_OPTIONS
    }
    settings = chosen.with_defaults(options)
    sample = make_sample(
        X,
        y,
        family,
        forced=forced,
        subjects=subjects,
        gold=gold,
        error_variances=error_variances,
        groups=groups,
        costs=costs,
        strata=strata,
        entry=entry,
    )
    context = _context(Tuning(**tuning), seed, threads)
    with single_threaded_blas():
        fit = chosen.run(sample, settings, context)
    assert fit.model is not None
    return SelectedModel(**vars(fit.model), _source=(sample, fit, context))


def _context(tuning: Tuning, seed: int, threads: int | None) -> Context:
    if not isinstance(seed, Integral) or seed < 0:
        raise Refusal("The seed must be a whole number, 0 or more.")
    return Context(tuning, seed, Job(threads))


def _rescaled(penalty_factor: ArrayLike, variables: int) -> Floats:
    factor = np.asarray(penalty_factor, np.float64)
    if factor.shape != (variables,) or not (factor >= 0).all():
        raise Refusal(f"penalty_factor must be {variables} numbers, none of them negative.")
    return glmnet_factor(factor)


def _decreasing(lambdas: ArrayLike) -> Floats:
    values = numeric_array(lambdas, "lambdas").ravel()
    if not len(values) or values.min() < 0:
        raise Refusal("lambdas must be one or more numbers, none of them negative.")
    return -np.sort(-values)


def _fold_labels(folds: ArrayLike, sample: Sample) -> Indices:
    given = label_codes(folds, len(sample.target.y), "folds")[sample.rows]
    labels = np.unique(given, return_inverse=True)[1][None]
    if labels.max() == 0:
        raise Refusal("folds must hold at least two different labels.")
    # Every training set holds the first fold or the second.
    y, is_informative = sample.y, sample.family.is_informative
    if is_informative(y[labels[0] == 0]) and is_informative(y[labels[0] == 1]):
        return labels
    if not all(is_informative(y[labels[0] != fold]) for fold in range(labels.max() + 1)):
        raise Refusal("Without one of these folds the outcome has only one value; spread it over the folds.")
    return labels
