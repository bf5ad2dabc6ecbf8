"""The whole recipe, preprocessing and tuning included, repeated in each outer training set."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from engine.cohort.blocks import evenly_spaced
from engine.cohort.cohort import Cohort
from engine.errors import Refusal
from engine.methods.fit import Fit
from engine.methods.points import points_score
from engine.methods.refit import refit
from engine.methods.within_batches import within_batches
from engine.preprocess.pipeline import learn
from engine.preprocess.preprocessor import Preprocessor
from engine.recipe import Recipe, validation_repeats
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.tuning.context import Context
from engine.tuning.folds import assign_folds, units_of
from engine.validation.measures import Measures, assess, measures_for
from engine.validation.performance import Predictions
from engine.validation.preparation import fitted_values, held_out_matrix, training_sample
from engine.validation.record import AS_POINTS, HeldOut, Validated

Fitter = Callable[[Sample, Context], Fit]

# Beyond the number of any resample, so that validation shares no random numbers with the fits.
_STREAM = 2**31
_QUANTILES, _DECIMALS, _FEW_DISTINCT = 2000, 10, 0.8


class Prepared(NamedTuple):
    training: Sample
    held_out: Floats
    """Rows by terms. Gold-standard values are not among them, as they would not be for a new subject."""
    columns: Indices
    """Each term's column, by its place among the cohort's predictors."""
    preprocessor: Preprocessor
    baselines: Indices | int
    """The held-out rows'."""


class FittedScale(NamedTuple):
    """Of a model's linear predictor in its own rows."""

    centre: Floats
    spread: float
    """Within the strata, since only that part shrinks with λ."""
    quantiles: Floats
    levels: Floats
    """How far each stratum's mean lies from the centre. The last is for a row in none that the model knows."""

    @classmethod
    def of(cls, fitted: Floats, strata: Indices | int = 0) -> "FittedScale":
        quantiles = np.sort(fitted, axis=0)[evenly_spaced(len(fitted), _QUANTILES)].round(_DECIMALS)
        centre, within, levels = fitted.mean(axis=0), fitted, np.zeros(1)
        if isinstance(strata, np.ndarray) and np.ptp(strata):
            levels = np.append(np.bincount(strata, fitted - centre) / np.maximum(np.bincount(strata), 1), 0.0)
            within = fitted - levels[strata]
        varies = np.ptp(within, axis=0).max() > 10.0**-_DECIMALS
        return cls(centre, float(within.var(axis=0).sum() ** 0.5) if varies else 0.0, quantiles, levels)


class FoldResult(NamedTuple):
    panel: Indices
    eta: Floats
    scale: FittedScale


class Trial(NamedTuple):
    fitter: Fitter
    finals: Mapping[str, FittedScale]
    """The final model's scale under each choice: a rule for lambda or a size, perhaps `AS_POINTS`."""


@dataclass(frozen=True, eq=False)
class OuterLoop:
    cohort: Cohort
    recipe: Recipe
    folds: Indices
    horizon: float = np.nan

    @cached_property
    def measures(self) -> Measures:
        return measures_for(self.cohort.target)

    @cached_property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    @property
    def total(self) -> int:
        return len(self.folds) * self.fold_count

    def is_held_out(self, number: int) -> Mask:
        """Training sets are numbered through the repeats."""
        repeat, fold = divmod(number, self.fold_count)
        return self.folds[repeat] == fold

    def context(self, number: int, job: Job) -> Context:
        return Context(self.recipe.tuning, self.recipe.seed, job, polish="none", stream=(_STREAM, number))

    def prepare(self, number: int, job: Job) -> Prepared:
        cohort, is_held_out = self.cohort, self.is_held_out(number)
        training = np.flatnonzero(~is_held_out)
        preprocessor = learn(cohort, self.recipe.preprocessing, training, job)
        places = {column.name: place for place, column in enumerate(cohort.predictors)}
        sample = training_sample(cohort, preprocessor, training, job)
        columns = np.array([places[term.column] for term in preprocessor.terms], np.intp)
        held_out = held_out_matrix(cohort, preprocessor, is_held_out, sample, job)
        return Prepared(sample, held_out, columns, preprocessor, cohort.target.take(is_held_out).baselines)

    def fit_fold(self, trials: Sequence[Trial], number: int, job: Job) -> list[list[FoldResult] | str]:
        """For each trial, one result for each choice, or why it failed."""
        prepared, outcomes = None, list[list[FoldResult] | str]()
        for trial in trials:
            try:
                prepared = prepared or self.prepare(number, job)
                fit = trial.fitter(prepared.training, self.context(number, job))
                outcomes.append([self._tested(fit, choice, prepared) for choice in trial.finals])
            except (Refusal, np.linalg.LinAlgError) as failure:
                outcomes.append(f"It failed in training set {number + 1} of {self.total}: {failure}")
        return outcomes

    def validate(self, trials: Sequence[Trial], job: Job) -> list[Validated]:
        """Each training set is prepared once for them all."""
        by_fold = list[list[list[FoldResult] | str]]()
        job.progress(f"fold 1 of {self.total}", 0)
        for outcomes in job.map(lambda number: self.fit_fold(trials, number, job.quiet()), range(self.total)):
            by_fold.append(outcomes)
            if all(isinstance(each, str) for each in outcomes):
                break
            job.progress(
                f"fold {min(len(by_fold) + 1, self.total)} of {self.total}", len(by_fold) / self.total
            )
        return [self._judged(trial, [fold[at] for fold in by_fold], job) for at, trial in enumerate(trials)]

    def _judged(self, trial: Trial, outcomes: Sequence[list[FoldResult] | str], job: Job) -> Validated:
        """One failed fold voids the rest, which alone would be the easier ones."""
        if problem := next((each for each in outcomes if isinstance(each, str)), ""):
            return Validated(problem=problem)
        by_rule = zip(trial.finals.items(), zip(*outcomes, strict=True), strict=True)
        try:
            return Validated({rule: self._gathered(folds, final, job) for (rule, final), folds in by_rule})
        except Refusal as refusal:
            return Validated(problem=str(refusal))

    def scale(self, model: Model, training: Sample) -> FittedScale:
        fitted = fitted_values(self.measures.at_horizon(model, training, self.horizon), training)
        return FittedScale.of(fitted, training.target.take(training.rows).baselines)

    def _tested(self, fit: Fit, choice: str, prepared: Prepared) -> FoldResult:
        training, held_out, model = (
            prepared.training,
            prepared.held_out,
            fit.model_for(choice.removesuffix(AS_POINTS)),
        )
        assert model is not None
        selected = model.selected[~training.forced[model.selected]]
        strength = model.sizes[selected] * training.values(selected).std(axis=1)
        columns = prepared.columns[selected[np.argsort(-strength, kind="stable")]]
        panel = np.array(list(dict.fromkeys(columns.tolist())), np.intp)
        if choice.endswith(AS_POINTS):
            score = points_score(model, training, prepared.preprocessor)
            model, training, held_out = score.model, score.sample_of(training), score.totals(held_out)
        eta = self.measures.at_horizon(model, training, self.horizon).linear_predictor(
            held_out, strata=prepared.baselines
        )
        return FoldResult(panel, eta, self.scale(model, training))

    def _gathered(self, outcomes: Sequence[FoldResult], final: FittedScale, job: Job) -> HeldOut:
        job.check()
        cohort, (eta, aligned, within) = (
            self.cohort,
            np.empty((3, *self.folds.shape, *outcomes[0].eta.shape[1:])),
        )
        for number, outcome in enumerate(outcomes):
            place = number // self.fold_count, self.is_held_out(number)
            strata = cohort.target.take(place[1]).baselines
            eta[place], aligned[place] = outcome.eta, align(outcome.eta, outcome.scale, final, strata)
            within[place] = _within_strata(outcome.eta, outcome.scale, final, strata).round(_DECIMALS)
        scores = aligned, within if len(final.levels) > 1 else None
        predictions = Predictions(
            cohort.target, eta, cohort.subjects, self.folds, self.horizon, cohort.uneven_batches, *scores
        )
        performance = assess(predictions, self.recipe.validation)
        return HeldOut(eta, tuple(outcome.panel for outcome in outcomes), performance, *scores)


def align(eta: Floats, own: FittedScale, final: FittedScale, strata: Indices | int = 0) -> Floats:
    """Training sets choose different λ, so their predictions can only be ranked together on a common scale.

    Each moves by what its own training rows showed. The final model gives the unit, which changes no rank.
    """
    has_ties = eta.ndim == 1 and len(np.unique(final.quantiles)) < _FEW_DISTINCT * len(final.quantiles)
    if final.spread and own.spread and has_ties:
        # The final model cannot part the subjects that it ties, so each takes its value at the same percentile.
        places = sum(own.quantiles.searchsorted(eta.round(_DECIMALS), side) for side in ("left", "right"))
        return final.quantiles.take(places * len(final.quantiles) // (2 * len(own.quantiles)), mode="clip")
    return final.centre + own.levels.take(strata, mode="clip") + _within_strata(eta, own, final, strata)


def _within_strata(eta: Floats, own: FittedScale, final: FittedScale, strata: Indices | int) -> Floats:
    stretch = (final.spread or own.spread) / own.spread if own.spread else 0.0
    return stretch * (eta - own.centre - own.levels.take(strata, mode="clip"))


def outer_folds(sample: Sample, recipe: Recipe) -> Indices:
    random = np.random.default_rng(np.random.SeedSequence(recipe.seed, spawn_key=(_STREAM,)))
    most = max(2, units_of(sample).total // measures_for(sample.target).fewest_in_fold)
    return assign_folds(
        sample, min(recipe.validation.folds, most), validation_repeats(recipe, sample.target), random
    )


def with_stated_scales(recipe: Recipe, preprocessor: Preprocessor) -> Recipe:
    """A typed error variance is for the scale that the user saw, so no training set may choose another."""
    plan = recipe.preprocessing
    for name in recipe.design.error_variances:
        is_logged = preprocessor.logarithm.logged[preprocessor.markers.index(name)]
        plan = plan.overriding([name], log=bool(is_logged))
    return replace(recipe, preprocessing=plan)


def covariates_alone(sample: Sample, context: Context) -> Fit:
    return within_batches(lambda rows, its: refit(rows, np.array([], np.intp), its.job), sample, context)
