"""What a method returns: its model, and the evidence for it."""

from dataclasses import dataclass, replace
from typing import TypeVar, cast

import numpy as np

from engine.methods.evidence import Evidence, TuningGrid
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.tuning.context import Context
from engine.tuning.cross_validation import Search, Tuned, tune
from engine.tuning.curve import CrossValidation
from engine.tuning.settings import Rule

Shown = TypeVar("Shown")


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model | None = None
    """None while the method is still running."""
    curve: CrossValidation | None = None
    """Where the model is one point of a path, and the user may choose another."""
    evidence: tuple[Evidence, ...] = ()
    notes: tuple[str, ...] = ()
    is_shrunk: bool = True
    """False where the coefficients come from an unpenalised fit of the selected markers."""
    sizes: tuple[Model, ...] = ()
    """Where the user may choose how many markers to have: the model of one, of two, and so on."""

    def model_for(self, choice: str) -> Model | None:
        """Under a rule for lambda, or of at most so many markers."""
        if self.sizes:
            return self.sizes[: int(choice)][-1]
        return (
            self.model if self.curve is None else self.curve.path.model(self.curve.index(cast(Rule, choice)))
        )

    def shown(self, kind: type[Shown]) -> Shown | None:
        return next((each for each in self.evidence if isinstance(each, kind)), None)

    def noting(self, *notes: str) -> "Fit":
        return replace(self, notes=(*self.notes, *notes))


def tuned_fit(sample: Sample, search: Search, context: Context, parameters: tuple[str, ...] = ()) -> Fit:
    """Cross-validate, and take the model that the tuning rule chooses. `parameters` name a setting's parts."""
    rule = context.tuning.rule

    def as_fit(tuned: Tuned, model: Model | None = None) -> Fit:
        if len(search.settings) == 1 or not all(curve.has_errors for curve in tuned.curves):
            return Fit(model, tuned.curve)
        grid = TuningGrid(
            parameters,
            np.reshape(search.settings, (len(search.settings), -1)).astype(float),
            np.array([curve.score(rule) for curve in tuned.curves]),
            np.array([len(curve.path.model(curve.index(rule)).selected) for curve in tuned.curves]),
            tuned.best,
            "BIC" if rule == "bic" else tuned.curve.loss_label,
        )
        best = zip(parameters, grid.settings[grid.best], strict=True)
        chosen = ", ".join(f"{name[0].lower()}{name[1:]} = {value:g}" for name, value in best)
        return Fit(model, tuned.curve, (grid,), (f"Tuning chose {chosen}.",))

    tuned = tune(sample, search, context.showing(as_fit))
    return as_fit(tuned, tuned.curve.path.model(tuned.curve.index(rule)))
