"""What a method returns: its model, and the evidence for it."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Indices
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.tuning.context import Context
from engine.tuning.cross_validation import Search, Tuned, tune
from engine.tuning.curve import CrossValidation


@dataclass(frozen=True, eq=False)
class TuningGrid:
    """The best cross-validated error at each setting of the penalty's other parameters."""

    parameters: tuple[str, ...]
    settings: Floats
    """One row per setting, one column per parameter."""
    errors: Floats
    selected: Indices
    best: int
    error_label: str


Evidence = TuningGrid


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model | None = None
    """None while the method is still running."""
    curve: CrossValidation | None = None
    """Where the model is one point of a path, and the user may choose another."""
    evidence: tuple[Evidence, ...] = ()
    notes: tuple[str, ...] = ()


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
        return Fit(model, tuned.curve, (grid,))

    tuned = tune(sample, search, context.showing(as_fit))
    return as_fit(tuned, tuned.curve.path.model(tuned.curve.index(rule)))
