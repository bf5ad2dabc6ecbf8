"""What nested validation leaves behind, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.validation.performance import Performance

AS_POINTS = " as points"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One method, with lambda chosen by one rule, in every outer fold."""

    eta: Floats
    """Each row's linear predictor from the model that never saw it, with a line for each repeat."""
    panels: tuple[Indices, ...]
    """For each training set, the selected columns' places among the cohort's predictors, strongest first."""
    performance: Performance
    aligned: Floats | None = None
    """`eta` on the final model's scale."""
    within: Floats | None = None
    """Where there are strata: that, without their baselines."""

    def selection_shares(self, predictors: int) -> Floats:
        return np.bincount(np.concatenate(self.panels), minlength=predictors) / len(self.panels)


@dataclass(frozen=True, eq=False)
class Validated:
    by_rule: Mapping[str, HeldOut] = field(default_factory=dict)
    """By the rule for lambda, or by the panel's size. With `AS_POINTS` after either, of its points score."""
    problem: str = ""
    """Why there is nothing."""


@dataclass(frozen=True)
class TreeCheck:
    """Errors are misclassification rates, or root mean squared errors."""

    score: float
    """The held-out AUC or R²."""
    held_out_error: float
    out_of_bag_error: float
    """Optimistic, since these rows helped to select the markers."""


@dataclass(frozen=True, eq=False)
class NestedValidation:
    folds: Indices
    """Each row's outer fold, with a line for each repeat. All methods share them."""
    methods: Mapping[str, Validated] = field(default_factory=dict)
    """By id, those that have finished."""
    covariates: Validated | None = None
    """The always-included columns alone, where there are any."""
    trees: Mapping[str, TreeCheck] | None = None
    """By method id; None until the check has finished."""

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1
