"""Everything that a run found. Partial results, while it goes on, have the same shape."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Floats, Indices
from engine.cohort.cohort import Cohort
from engine.comparison.describe import Descriptives
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.preprocess.preprocessor import Preprocessor, Term
from engine.recipe import Recipe
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.tuning.settings import Rule

State = Literal["waiting", "running", "done", "failed"]
Choice = Rule | Literal["hand-picked"]

_NO_FIT = Fit()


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
    described: Descriptives | None = None
    """None until just after the first method has finished."""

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

    def with_method(self, result: MethodResult) -> "Results":
        return replace(self, methods={**self.methods, result.method.id: result})

    def with_lambda(self, method_id: str, wanted: Rule | float) -> "Results":
        """A number goes to the nearest lambda that was fitted, and counts as hand-picked."""
        return self.with_method(self.methods[method_id].with_lambda(wanted))
