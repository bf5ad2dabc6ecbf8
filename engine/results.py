"""Everything that a run found. Partial results, while it goes on, have the same shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import structs

from engine.cohort.cohort import Cohort
from engine.cohort.target import Target
from engine.comparison.describe import Descriptives
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.methods.evidence import Confidence, WaldTests
from engine.methods.fit import Fit
from engine.methods.intervals import allowing_for_selection
from engine.methods.method import Method, Options
from engine.methods.points import MOST_INPUTS, PointsScore, points_score
from engine.preprocess.preprocessor import Preprocessor, Term
from engine.presentation import Presentation
from engine.recipe import Recipe, ThresholdRule
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.runtime.software import Versions
from engine.solver.model import Model
from engine.solver.sample import Sample, TermGroups
from engine.tuning.settings import Rule
from engine.validation.alone import Alone, each_alone
from engine.validation.measures import gain, measures_for
from engine.validation.performance import Estimate, Predictions
from engine.validation.preparation import fitted_values
from engine.validation.record import HeldOut, NestedValidation
from engine.validation.thresholds import (
    Confusion,
    choose_cutoff,
    confusion,
    cutoff_at_prevalence,
    cutoff_without_evidence,
    log_odds_shift,
)

Stage = Literal["waiting", "running", "done", "failed"]
LambdaChoice = Rule | Literal["hand-picked"]

_NO_FIT = Fit()
_LOWEST_THRESHOLD = 1e-6


@dataclass(frozen=True, eq=False)
class MethodResult:
    method: Method
    options: Options
    state: Stage = "waiting"
    fit: Fit = _NO_FIT
    problem: str = ""
    choice: LambdaChoice | None = None
    """How lambda was chosen; None where there is no lambda to choose."""
    index: int = 0
    """The chosen lambda's place on the path, or the chosen size's."""

    @property
    def model(self) -> Model | None:
        if self.fit.sizes:
            return self.fit.sizes[self.index]
        if self.choice is None or self.fit.curve is None:
            return self.fit.model
        return self.fit.curve.path.model(self.index)

    @property
    def is_resized(self) -> bool:
        """Whether its size was picked after the results were seen."""
        return bool(self.fit.sizes) and self.index + 1 != min(self.options["size"], len(self.fit.sizes))

    def with_choice(self, wanted: Rule | float) -> "MethodResult":
        """A number is a lambda or a size, whichever the method has. A rule gives the size that was asked for."""
        if self.fit.sizes:
            size = self.options["size"] if isinstance(wanted, str) else wanted
            return replace(self, index=round(min(max(size, 1), len(self.fit.sizes))) - 1)
        curve = self.fit.curve
        if curve is None or self.state != "done":
            return self
        if isinstance(wanted, str):
            return replace(self, choice=wanted, index=curve.index(wanted))
        distance = np.abs(np.log(curve.lambdas / max(wanted, 1e-300)))
        index = int(np.where(curve.converged, distance, np.inf).argmin())
        return replace(self, choice="hand-picked", index=index)


@dataclass(frozen=True, eq=False)
class OtherCohort:
    """A second file with outcomes, on which the models are tested."""

    dataset: Dataset
    """Its columns under the study's names."""
    settled: tuple[str, ...]
    """Those that are known to be in the study's units."""
    new_batches: bool | None
    align: bool
    conversions: tuple[str, ...]
    """What was done to bring it to those units, in sentences."""


@dataclass(frozen=True, eq=False)
class Results:
    recipe: Recipe
    cohort: Cohort
    preprocessor: Preprocessor
    sample: Sample
    """The prepared matrix and the outcome."""
    spread: Floats
    """Each term's standard deviation."""
    methods: Mapping[str, MethodResult]
    """By id, the primary method first."""
    software: Versions
    """Names and versions of what computed these. A name repeats where a later version went on with them."""
    horizon: float = np.nan
    """For a time to event: risks are of an event by this time."""
    described: Descriptives | None = None
    """None until just after the first method has finished."""
    validation: NestedValidation | None = None
    """None until it starts."""
    moved_threshold: float | None = None
    """The risk from which a result is positive, where it was set by hand."""
    confidence: Confidence | None = None
    """None until the Bayesian panel, or else every method, has finished."""
    external: OtherCohort | None = None

    @property
    def unlabelled(self) -> "Results":
        """A view of results under their labels answers this and the next otherwise."""
        return self

    def unit(self, column: str) -> str:
        return ""

    def with_unit(self, column: str) -> str:
        return f"{column} ({unit})" if (unit := self.unit(column)) else column

    def presented(self, presentation: Presentation) -> "Results":
        if presentation == self.recipe.presentation:
            return self
        return replace(self, recipe=structs.replace(self.recipe, presentation=presentation))

    @property
    def descriptives(self) -> Descriptives:
        assert self.described is not None
        return self.described

    @property
    def target(self) -> Target:
        return self.cohort.target

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.preprocessor.terms

    @property
    def finished(self) -> list[tuple[MethodResult, Model]]:
        return [(result, model) for result in self.methods.values() if (model := result.model) is not None]

    @property
    def primary_id(self) -> str:
        """Of the first method that has finished."""
        return self.finished[0][0].method.id

    @property
    def always_included(self) -> list[str]:
        return list(dict.fromkeys(term.column for term in self.terms if term.forced))

    @property
    def candidates(self) -> int:
        """How many columns could be selected; a category counts once."""
        return len(self.sample.candidates)

    def markers(self, model: Model) -> Indices:
        """The terms that a model selected, by column and the strongest first. Always-included ones are not selected."""
        selected = model.selected[~self.sample.forced[model.selected]]
        columns, strength = (
            TermGroups.of(self.sample.groups[selected]),
            (model.sizes * self.spread)[selected],
        )
        return selected[
            np.argsort(-columns.spread(np.maximum.reduceat(strength, columns.starts)), kind="stable")
        ]

    def marker_columns(self, model: Model) -> list[str]:
        """The same as columns, so that a category counts once."""
        return list(dict.fromkeys(self.columns(self.markers(model))))

    def names(self, terms: Indices) -> list[str]:
        return [self.terms[index].name for index in terms.tolist()]

    def columns(self, terms: Indices) -> list[str]:
        return [self.terms[index].column for index in terms.tolist()]

    def intervals(self, result: MethodResult) -> Floats | None:
        """The low and the high ends. NaN where a model that is not a panel has shrunk its markers."""
        if tests := result.fit.shown(WaldTests):
            return tests.intervals
        has_interval = self.sample.forced | result.method.gives_panel
        if self.confidence is None or result.model is None or not has_interval.any():
            return None
        intervals = allowing_for_selection(self.sample, result.model, self.confidence, Job(1))
        intervals[:, ~has_interval] = np.nan
        return intervals

    def points(self, result: MethodResult) -> PointsScore | None:
        model = result.model
        if model is None or not result.method.gives_panel or model.family.width > 1:
            return None
        is_short = 0 < len(set(self.columns(model.selected))) <= MOST_INPUTS
        return points_score(model, self.sample, self.preprocessor) if is_short else None

    def alone(self, names: Sequence[str]) -> list[Alone]:
        return list(each_alone(names, self.cohort, self.preprocessor, self.recipe.validation, self.horizon))

    @cached_property
    def comparators(self) -> list[Alone]:
        return self.alone(self.cohort.design.comparators)

    def are_amounts(self, terms: Indices) -> Mask:
        """The others are indicators."""
        return np.array([self.terms[index].per in ("unit", "doubling") for index in terms.tolist()], bool)

    def choice_of(self, result: MethodResult) -> str:
        """Its key in `Validated.by_rule`."""
        return str(result.index + 1) if result.fit.sizes else result.choice or self.recipe.tuning.rule

    def held_out(self, method_id: str, ending: str = "") -> HeldOut | None:
        """The validation of a method under its present rule for lambda, or size. A hand-picked lambda has none."""
        validated = self.validation.methods.get(method_id) if self.validation else None
        return validated.by_rule.get(self.choice_of(self.methods[method_id]) + ending) if validated else None

    def why_not_validated(self, method_id: str) -> str:
        """Empty where it is validated."""
        if self.held_out(method_id) is not None:
            return ""
        if not self.recipe.validation.enabled:
            return "Validation is switched off."
        if self.methods[method_id].state == "failed":
            return "It gave no result."
        if self.methods[method_id].choice == "hand-picked":
            return "λ was picked by hand; choose the minimum or the 1-SE λ for validated figures."
        if self.validation is None or method_id not in self.validation.methods:
            return "The validation has not finished."
        return self.validation.methods[method_id].problem or "The run did not use this rule for λ."

    @property
    def covariates_held_out(self) -> HeldOut | None:
        """The validation of the always-included columns alone."""
        validated = self.validation.covariates if self.validation else None
        return validated.by_rule.get(self.recipe.tuning.rule) if validated else None

    def predictions(self, held_out: HeldOut) -> Predictions:
        assert self.validation is not None
        subjects, folds, batches = self.cohort.subjects, self.validation.folds, self.uneven_batches
        return Predictions(
            self.target,
            held_out.eta,
            subjects,
            folds,
            self.horizon,
            batches,
            held_out.aligned,
            held_out.within,
        )

    def at_horizon(self, model: Model, horizon: float | None = None) -> Model:
        horizon = self.horizon if horizon is None else horizon
        return measures_for(self.target).at_horizon(model, self.sample, horizon)

    def apparent(self, model: Model) -> Predictions:
        """Predictions for the very rows that the model was fitted to."""
        eta = fitted_values(self.at_horizon(model), self.sample)[None]
        return Predictions(self.target, eta, self.cohort.subjects, None, self.horizon, self.uneven_batches)

    @property
    def uneven_batches(self) -> Indices | None:
        """Each row's batch, where the analysis compared rows within their batches."""
        return None if self.sample.case_mix is None else self.cohort.uneven_batches

    @property
    def target_prevalence(self) -> float | None:
        return self.recipe.validation.prevalence if "prevalence" in self.target.settings else None

    @property
    def log_odds_shift(self) -> float:
        """Added to a model's linear predictor, it gives risks at the target prevalence; 0 without one."""
        return log_odds_shift(self.target.y, self.target_prevalence)

    def threshold_rule(self, method_id: str) -> ThresholdRule:
        """Only held-out predictions can tell where a sensitivity or specificity is reached."""
        return "prevalence" if self.held_out(method_id) is None else self.recipe.validation.threshold

    def cutoff(self, method_id: str) -> float | None:
        """The linear predictor from which a result is positive. None where the model gives no risks that differ."""
        model, held_out = self.methods[method_id].model, self.held_out(method_id)
        if model is None or "threshold" not in self.target.settings or not len(model.selected):
            return None
        if self.moved_threshold is not None:
            return float(self.target.link.linear(self.moved_threshold)) - self.log_odds_shift
        if held_out is None:
            return cutoff_at_prevalence(self.apparent(model))
        if (predictions := self.predictions(held_out)).is_flat:
            return cutoff_without_evidence(self.apparent(model), self.recipe.validation)
        return choose_cutoff(predictions, self.recipe.validation)

    def threshold(self, method_id: str) -> float | None:
        """The cutoff as a risk, at the target prevalence if there is one."""
        if (cutoff := self.cutoff(method_id)) is None:
            return None
        return self.moved_threshold or float(self.target.link.mean(np.array(cutoff + self.log_odds_shift)))

    def confusion(self, method_id: str) -> Confusion | None:
        """Of the held-out predictions, at the final model's threshold."""
        held_out, cutoff = self.held_out(method_id), self.cutoff(method_id)
        if held_out is None or cutoff is None or (predictions := self.predictions(held_out)).is_flat:
            return None
        return confusion(predictions, cutoff, self.target_prevalence)

    def group_limits(self, model: Model) -> Floats:
        return measures_for(self.target).group_limits(self.apparent(model).eta[0])

    def gain(self, held_out: HeldOut, over: HeldOut) -> Estimate:
        first, second = ((each.performance.score, self.predictions(each)) for each in (held_out, over))
        return gain(first, second, held_out.performance.chance)

    def with_threshold(self, risk: float | None) -> "Results":
        """None goes back to the recipe's rule. A line dragged past 0 or 1 stops just inside."""
        if risk is None:
            return replace(self, moved_threshold=None)
        if np.isnan(risk):
            raise Refusal("The threshold must be a risk between 0 and 1.")
        return replace(self, moved_threshold=min(max(float(risk), _LOWEST_THRESHOLD), 1 - _LOWEST_THRESHOLD))

    def with_method(self, result: MethodResult) -> "Results":
        return replace(self, methods={**self.methods, result.method.id: result})

    def with_choice(self, method_id: str, wanted: Rule | float) -> "Results":
        """A number goes to the nearest lambda or size that was fitted, and counts as hand-picked."""
        return self.with_method(self.methods[method_id].with_choice(wanted))
