"""An equation as points: each input earns some, and their total gives the prediction."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.prediction.equation import Amount, Equation, Input
from engine.runtime.arrays import Floats

MOST_POINTS = 100


@dataclass(frozen=True, eq=False)
class Scale:
    input: Input
    least: float
    """The input's smallest part of the linear predictor in the training range, which earns no points."""
    length: float
    """In points."""


@dataclass(frozen=True, eq=False)
class Nomogram:
    scales: tuple[Scale, ...]
    """The longest first."""
    base: float
    per_point: float
    """The linear predictor is `base + per_point * total points`."""

    def points(self, scale: Scale, parts: ArrayLike) -> Floats:
        """From the input's parts of the linear predictor."""
        return (np.asarray(parts, np.float64) - scale.least) / self.per_point

    def total_for(self, linear_predictor: Floats) -> Floats:
        return (linear_predictor - self.base) / self.per_point


def nomogram_of(equation: Equation) -> Nomogram:
    ends = [_ends(each) for each in equation.inputs]
    per_point = max((most - least for least, most in ends), default=0) / MOST_POINTS or 1.0
    pairs = zip(equation.inputs, ends, strict=True)
    scales = [Scale(each, least, (most - least) / per_point) for each, (least, most) in pairs]
    base = equation.intercept + sum(scale.least for scale in scales)
    return Nomogram(tuple(sorted(scales, key=lambda scale: -scale.length)), base, per_point)


def _ends(each: Input) -> tuple[float, float]:
    parts = list(each.levels.values())
    if isinstance(each, Amount) and not parts:
        parts = each.parts([*each.span, *([each.bends_at] if each.bend else [])]).tolist()
    return min(parts), max(parts)
