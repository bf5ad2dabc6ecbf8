"""Cross-validation of lambda, and of any other setting of the penalty, on the same folds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.model import Path
from engine.solver.path import End, PathSolver, automatic_ending, automatic_lambdas
from engine.solver.penalty import Penalty
from engine.solver.polish import polish
from engine.solver.products import NO_PRODUCTS, Products, can_condense, products_of
from engine.solver.row_space import is_wide_ridge
from engine.solver.sample import Sample
from engine.solver.standardise import Standardised, condensed, standardise
from engine.solver.state import Ending
from engine.tuning.context import Context
from engine.tuning.curve import CrossValidation, mean_and_error
from engine.tuning.folds import assign_folds
from engine.tuning.losses import AddedDeviance, held_out_loss, loss_label
from engine.tuning.settings import Loss, Rule

PenaltyMaker = Callable[[Standardised, Job], Callable[[Any], Penalty]]
"""Learns what it needs from a training set, and then gives the penalty for any setting."""

Scorer = Callable[[Path, Sample, Sample], Floats]
"""A path's loss at each lambda, from the path, its training set and the held-out rows."""

FoldLosses = tuple[float, list[tuple[Floats, Mask]]]
"""The held-out rows' weight, and for each setting their loss and whether each lambda converged."""

_MOST_CELLS_AT_ONCE = 1_000_000
_LAMBDAS_PER_UPDATE = 4
_FEWEST_CELLS_FOR_THREADS = 10_000


@dataclass(frozen=True, eq=False)
class Search:
    """What is cross-validated. Only `penalties` is needed."""

    penalties: PenaltyMaker
    settings: Sequence[Any] = (None,)
    """On a tie the earliest wins."""
    lambdas: Floats | None = None
    folds: Indices | None = None
    end: End = "plateau"
    depth: float = 0.0
    """Automatic lambdas below this share of the largest are left out."""
    scorer: Scorer | None = None


@dataclass(frozen=True, eq=False)
class Tuned:
    curves: tuple[CrossValidation, ...]
    """One for each setting, as far as they have got."""
    best: int

    @property
    def curve(self) -> CrossValidation:
        return self.curves[self.best]


@dataclass(frozen=True)
class Fixed:
    """The `PenaltyMaker` of a penalty that is the same for every training set."""

    penalty: Penalty

    def __call__(self, data: Standardised, job: Job) -> Callable[[Any], Penalty]:
        return lambda setting: self.penalty


class _Batch(NamedTuple):
    """Some folds of one repeat."""

    folds: Indices
    labels: Indices
    products: Products


def tune(sample: Sample, search: Search, context: Context) -> Tuned:
    """Fit every setting's path on all rows, then on each training set. Publishes a Tuned as it goes."""
    job, tuning = context.job.sized_for(sample.cells, _FEWEST_CELLS_FOR_THREADS), context.tuning
    labels = search.folds
    if labels is None:
        labels = assign_folds(sample, tuning.folds, tuning.repeats, context.random())
    tally = _Tally(sample, context, folds=int(labels.max()) + 1)
    fits = tally.folds * len(labels)
    first_share = 1 / (1 + fits / job.threads)

    validator = _Validator(sample, search, tuning.loss, labels, job)
    penalty_at = validator.fit_all_rows(tally, job.part(0, first_share))
    for done, (size, outcomes) in enumerate(
        chain.from_iterable(job.map(validator.losses, validator.batches())), 1
    ):
        tally.add_fold(size, outcomes)
        job.progress(f"fold {done} of {fits}", first_share + (1 - first_share) * done / fits)
        job.publish(tally.tuned)

    tuned = tally.tuned()
    if context.polish == "none":
        return tuned
    curves = list(tuned.curves)
    curves[tuned.best] = _polished(tuned.curve, sample, penalty_at(search.settings[tuned.best]), context)
    return Tuned(tuple(curves), tuned.best)


class _Validator:
    """Fits all rows, and then judges each fold by the paths without it."""

    def __init__(self, sample: Sample, search: Search, loss: Loss, labels: Indices, job: Job) -> None:
        if not sample.family.rows_stand_alone:
            # Each training set is then all but sorted already.
            order = np.arange(len(sample.rows))[sample.family.order(sample.y)]
            sample, labels = sample.take(order), labels[:, order]
        self._sample, self._search, self._labels, self._job = sample, search, labels, job
        self._folds, self._score = int(labels.max()) + 1, search.scorer or partial(held_out_loss, loss)
        self._added = None if search.scorer or sample.family.rows_stand_alone else AddedDeviance(sample)
        self._is_looped = _suits_fold_loop(sample, search, loss, self._folds)
        self._is_condensed = self._is_looped and can_condense(sample)
        self._first_products = self._products(labels[0])

    def fit_all_rows(self, tally: "_Tally", job: Job) -> Callable[[Any], Penalty]:
        """Returns their penalty for each setting."""
        sample = self._sample
        data = condensed(sample, self._first_products) if self._is_condensed else standardise(sample)
        self._penalty_at = self._search.penalties(data, self._job)
        first = _fit_all_rows(data, self._penalty_at, self._search, tally, job)
        self._lambdas = [path.lambdas for path in tally.paths]
        if self._is_looped:
            # Their rows are no longer needed.
            self._hessian, self._layout = first.steady_hessian(), data.room_for(0)
        return self._penalty_at

    def batches(self) -> Iterator[_Batch]:
        together = self._is_looped and not self._job.is_watched and self._sample.cells <= _MOST_CELLS_AT_ONCE
        step = -(-self._folds // self._job.threads) if together else 1
        for number, repeat in enumerate(self._labels):
            products = self._products(repeat) if number else self._first_products
            for start in range(0, self._folds, step):
                yield _Batch(
                    np.arange(start, min(start + step, self._folds)), np.ascontiguousarray(repeat), products
                )

    def losses(self, batch: _Batch) -> list[FoldLosses]:
        if not self._is_looped:
            return [self._alone(batch.labels == fold) for fold in batch.folds]
        room = self._layout.room_for(len(batch.labels) - np.bincount(batch.labels).min())
        solver = PathSolver(room, self._penalty_at(None), self._lambdas[0], self._job.quiet())
        losses = solver.held_out_losses(*batch, self._hessian)
        sizes, converged = np.bincount(batch.labels, self._sample.weights), np.ones(losses.shape[1], bool)
        return [
            (sizes[fold], [(loss, converged)])
            if np.isfinite(loss).all()
            else self._alone(batch.labels == fold)
            for fold, loss in zip(batch.folds, losses, strict=True)
        ]

    def _products(self, labels: Indices) -> Products:
        return products_of(self._sample, self._job, labels) if self._is_condensed else NO_PRODUCTS

    def _alone(self, is_held_out: Mask) -> FoldLosses:
        training, held_out = self._sample.take(~is_held_out), self._sample.take(is_held_out)
        data, task, outcomes = standardise(training), self._job.quiet(), []
        penalty_at = self._search.penalties(data, task)
        for setting, lambdas in zip(self._search.settings, self._lambdas, strict=True):
            path = (solver := PathSolver(data, penalty_at(setting), lambdas, task).advance()).path()
            if self._added:
                losses = self._added.of(held_out, path, solver.deviances())
                outcomes.append((losses, path.converged & np.isfinite(losses)))
            else:
                outcomes.append((self._score(path, training, held_out), path.converged))
        return held_out.size, outcomes


def _suits_fold_loop(sample: Sample, search: Search, loss: Loss, folds: int) -> bool:
    if not (isinstance(search.penalties, Fixed) and sample.family.is_plain and loss == "deviance"):
        return False
    # The cross-products of very many folds would take far more room than the data.
    is_bulky = can_condense(sample) and folds * sample.variables**2 > max(
        5 * sample.cells, _MOST_CELLS_AT_ONCE
    )
    return not (search.scorer or is_bulky or is_wide_ridge(len(sample.rows), search.penalties.penalty))


class _Tally:
    def __init__(self, sample: Sample, context: Context, folds: int) -> None:
        self.folds = folds
        self.paths: list[Path] = []
        self._sample, self._rule = sample, context.tuning.rule
        self._label = loss_label(context.tuning.loss, sample)
        self._sizes: list[float] = []
        self._outcomes: list[list[tuple[Floats, Mask]]] = []
        self._bic: list[Floats | None] = []

    def add_path(self, path: Path) -> None:
        self.paths.append(path)
        # Near a perfect fit BIC falls without bound, whatever the truth.
        self._bic.append(bic(path, self._sample, self._sample.size / 2) if self._rule == "bic" else None)

    def add_fold(self, size: float, outcomes: list[tuple[Floats, Mask]]) -> None:
        self._sizes.append(size)
        self._outcomes.append(outcomes)

    def curve(self, path: Path, outcomes: Sequence[tuple[Floats, Mask]] = ()) -> CrossValidation:
        losses = np.reshape([losses for losses, _ in outcomes], (len(outcomes), len(path.lambdas)))
        mean, error = mean_and_error(losses, np.array(self._sizes), self.folds)
        converged = np.all([path.converged, *(converged for _, converged in outcomes)], axis=0)
        return CrossValidation(path, mean, error, converged, self._label, self.folds)

    def tuned(self) -> Tuned:
        curves = tuple(
            replace(self.curve(path, [fold[setting] for fold in self._outcomes]), bic=self._bic[setting])
            for setting, path in enumerate(self.paths)
        )
        scores = np.array([curve.score(self._rule) for curve in curves])
        # Settings that tie to within the solver's accuracy must not be told apart by its rounding.
        return Tuned(curves, int(np.argmax(scores <= scores.min() + 1e-6 * abs(scores.min()))))


def _fit_all_rows(
    data: Standardised, penalty_at: Callable[[Any], Penalty], search: Search, tally: _Tally, job: Job
) -> PathSolver:
    """Returns the first setting's solver."""

    def solver(setting: Any) -> PathSolver:
        penalty, lambdas, ending = penalty_at(setting), search.lambdas, Ending()
        if lambdas is None:
            lambdas, ending = automatic_lambdas(data, penalty, job), automatic_ending(data, search.end)
            lambdas = lambdas[lambdas >= search.depth * lambdas[0]]
        return PathSolver(data, penalty, lambdas, job, ending=ending)

    settings = len(search.settings)
    first = solver(search.settings[0])
    while job.is_watched and not first.is_finished:
        first.advance(first.solved + _LAMBDAS_PER_UPDATE)
        job.progress("fitting all rows", first.solved / 100 / settings)
        job.publish(lambda: Tuned((tally.curve(first.path()),), 0))
    tally.add_path(first.advance().path())
    for path in job.map(lambda setting: solver(setting).advance().path(), search.settings[1:]):
        tally.add_path(path)
        job.progress("fitting all rows", len(tally.paths) / settings)
    job.publish(tally.tuned, always=True)
    return first


def bic(path: Path, sample: Sample, most_terms: float = np.inf) -> Floats:
    """Subjects count, not rows. Models of more than `most_terms` are ruled out."""
    deviance = sample.family.deviance(sample.y, sample.weights, path.linear_predictors(sample))
    terms, size = np.count_nonzero(path.sizes, axis=1) * sample.family.width, sample.subject_count
    criterion = sample.family.fit_criterion(deviance, size) + np.log(size) * terms
    return np.where(terms <= max(most_terms, terms[0]), criterion, np.inf)


def _polished(curve: CrossValidation, sample: Sample, penalty: Penalty, context: Context) -> CrossValidation:
    rules: set[Rule] = {"min", "1se", context.tuning.rule}
    chosen = sorted({curve.index(rule) for rule in rules})
    indices = range(len(curve.lambdas)) if context.polish == "all" else chosen
    return replace(curve, path=polish(sample, penalty, curve.path, indices, context.job))
