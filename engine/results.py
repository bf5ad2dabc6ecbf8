"""Everything that a run found. Partial results, while it goes on, have the same shape."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from engine.arrays import Floats, Indices
from engine.cohort.cohort import Cohort
from engine.comparison.describe import Descriptives
from engine.errors import Refusal
from engine.flags import without_flags
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.preprocess.preprocessor import Preprocessor, Term
from engine.recipe import Recipe
from engine.software import Versions
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.tuning.settings import Rule
from engine.validation.horizon import at_horizon
from engine.validation.performance import Predictions
from engine.validation.preparation import fitted_values
from engine.validation.record import HeldOut, NestedValidation
from engine.validation.thresholds import Confusion, choose_cutoff, confusion, log_odds_shift

State = Literal["waiting", "running", "done", "failed"]
Choice = Rule | Literal["hand-picked"]

_NO_FIT = Fit()
_LOWEST_THRESHOLD = 1e-6


@dataclass(frozen=True, eq=False)
class MethodResult:
    method: Method
    options: Options
    state: State = "waiting"
    fit: Fit = _NO_FIT
    problem: str = ""
    choice: Choice | None = None
    """How lambda was chosen; None where there is no lambda to choose."""
    index: int = 0
    """The chosen lambda's place on the path."""

    @property
    def model(self) -> Model | None:
        if self.choice is None or self.fit.curve is None:
            return self.fit.model
        return self.fit.curve.path.model(self.index)

    @property
    def why_failed(self) -> str:
        """For the window and the exports."""
        return without_flags(self.problem)

    def with_lambda(self, wanted: Rule | float) -> "MethodResult":
        curve = self.fit.curve
        if curve is None or self.state != "done":
            return self
        if isinstance(wanted, str):
            return replace(self, choice=wanted, index=curve.index(wanted))
        distance = np.abs(np.log(curve.lambdas / max(wanted, 1e-300)))
        index = int(np.where(curve.converged, distance, np.inf).argmin())
        return replace(self, choice="hand-picked", index=index)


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

    @property
    def descriptives(self) -> Descriptives:
        assert self.described is not None
        return self.described

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.preprocessor.terms

    @property
    def finished(self) -> list[tuple[MethodResult, Model]]:
        return [(result, model) for result in self.methods.values() if (model := result.model) is not None]

    @property
    def candidates(self) -> int:
        """How many columns could be selected; a category counts once."""
        return len({term.column for term in self.terms if not term.forced})

    def markers(self, model: Model) -> Indices:
        """The terms that a model selected, strongest first. Always-included ones are not selected."""
        selected = model.selected[~self.sample.forced[model.selected]]
        return selected[np.argsort(-np.abs(model.coef[selected] * self.spread[selected]), kind="stable")]

    def held_out(self, method_id: str) -> HeldOut | None:
        """The validation of a method under its present rule for lambda. A hand-picked lambda has none."""
        validated = self.validation.methods.get(method_id) if self.validation else None
        rule = self.methods[method_id].choice or self.recipe.tuning.rule
        return validated.by_rule.get(rule) if validated else None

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
        return (
            without_flags(self.validation.methods[method_id].problem)
            or "The run did not use this rule for λ."
        )

    @property
    def covariates_held_out(self) -> HeldOut | None:
        """The validation of the always-included columns alone."""
        validated = self.validation.covariates if self.validation else None
        return validated.by_rule.get(self.recipe.tuning.rule) if validated else None

    def predictions(self, held_out: HeldOut) -> Predictions:
        assert self.validation is not None
        cohort, folds = self.cohort, self.validation.folds
        return Predictions(cohort.y, held_out.eta, cohort.subjects, folds, self.horizon, self.uneven_batches)

    def apparent(self, model: Model) -> Predictions:
        """Predictions for the very rows that the model was fitted to."""
        eta = fitted_values(at_horizon(model, self.sample, self.horizon), self.sample)
        return Predictions(
            self.cohort.y, eta[None], self.cohort.subjects, None, self.horizon, self.uneven_batches
        )

    @property
    def uneven_batches(self) -> Indices | None:
        """Each row's batch, where the analysis compared rows within their batches."""
        return None if self.sample.case_mix is None else self.cohort.uneven_batches

    @property
    def prevalence(self) -> float:
        """Of a binary outcome: that for which risks and predictive values hold."""
        return self.recipe.validation.prevalence or float(self.cohort.y.mean())

    @property
    def log_odds_shift(self) -> float:
        """Added to a model's linear predictor, it gives risks at the target prevalence; 0 without one."""
        is_binary = self.cohort.family == "binomial"
        return log_odds_shift(self.cohort.y, self.recipe.validation.prevalence) if is_binary else 0.0

    def threshold(self, model: Model) -> float:
        """The risk from which a result is positive, at the target prevalence if there is one."""
        if self.moved_threshold is not None:
            return self.moved_threshold
        cutoff = choose_cutoff(self.cohort.y, fitted_values(model, self.sample), self.recipe.validation)
        return float(expit(cutoff + self.log_odds_shift))

    def confusion(self, held_out: HeldOut) -> Confusion:
        """At each training set's own threshold, unless one was set by hand."""
        assert self.validation is not None
        cutoffs = np.take_along_axis(held_out.cutoffs, self.validation.folds, axis=1)
        if self.moved_threshold is not None:
            cutoffs = logit(self.moved_threshold) - self.log_odds_shift
        return confusion(self.predictions(held_out), cutoffs, self.recipe.validation.prevalence)

    def with_threshold(self, risk: float | None) -> "Results":
        """None goes back to the recipe's rule. A line dragged past 0 or 1 stops just inside."""
        if risk is None:
            return replace(self, moved_threshold=None)
        if np.isnan(risk):
            raise Refusal("The threshold must be a risk between 0 and 1.")
        return replace(self, moved_threshold=min(max(float(risk), _LOWEST_THRESHOLD), 1 - _LOWEST_THRESHOLD))

    def with_method(self, result: MethodResult) -> "Results":
        return replace(self, methods={**self.methods, result.method.id: result})

    def with_lambda(self, method_id: str, wanted: Rule | float) -> "Results":
        """A number goes to the nearest lambda that was fitted, and counts as hand-picked."""
        return self.with_method(self.methods[method_id].with_lambda(wanted))
