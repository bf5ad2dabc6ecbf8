"""A model in the file's own units, one input at a time, for a subject who is not corrected for batch.

The written equation, the nomogram and the calculator are all made from this. What a cell becomes is asked
of the preprocessing steps themselves, so that it cannot differ from a scored file.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.cohort.blocks import ColumnBlock, read_blocks
from engine.cohort.cohort import Cohort
from engine.prediction.predictor import Predictor
from engine.preprocess.categories import Category
from engine.preprocess.preprocessor import Preprocessor
from engine.runtime.arrays import Floats

QUANTILES = 50


@dataclass(frozen=True, eq=False)
class Amount:
    """A numeric input. Every amount here is in the file's units."""

    name: str
    coefficient: float
    _preprocessor: Preprocessor
    _marker: int
    _cohort: Cohort

    def terms(self, amounts: ArrayLike) -> Floats:
        """What the coefficient multiplies. NaN stands for a missing amount."""
        steps, marker = self._preprocessor, np.array([self._marker])
        values = np.array(amounts, np.float64, ndmin=2)
        block = ColumnBlock(slice(0, 1), values, *np.zeros((2, *values.shape), bool))
        values = steps.logarithm.apply(steps.limits.apply(block, marker), marker)
        return steps.finished(values, marker)[0]

    def stand_ins(self, limits: Floats, are_lower: bool) -> Floats:
        """For cells that state these limits: the study's middle value on that side, or else the marker's own."""
        sign, own = (1, self.if_below) if are_lower else (-1, self.if_above)
        outermost_first = self.typical[::sign]
        count = (sign * outermost_first < sign * limits[:, None]).sum(axis=1)
        return np.where(count > 0, outermost_first[(count - 1) // 2], own)

    @cached_property
    def typical(self) -> Floats:
        """Evenly spaced quantiles of the study's values, with the stand-ins of the cells beyond a limit."""
        steps, cohort = self._preprocessor, self._cohort
        block = next(read_blocks([cohort.dataset.column(self.name)], cohort.rows))
        values = steps.limits.apply(block, np.array([self._marker]))[0]
        shares = (np.arange(QUANTILES) + 0.5) / QUANTILES
        found = np.quantile(values[~np.isnan(values)], shares, method="nearest")
        # Rounded, so that an export does not give away a subject's own value.
        return np.where(
            np.isin(found, (self.if_below, self.if_above)), found, [float(f"{each:.3g}") for each in found]
        )

    @property
    def common_limits(self) -> tuple[float, float]:
        """A value beyond one counts as beyond the limit. NaN where there is none."""
        return self._preprocessor.limits.common_to(self._marker)

    @property
    def fences(self) -> tuple[float, float] | None:
        """A value outside these is moved to them."""
        fences = self._preprocessor.fences
        if fences is None or math.isinf(fences.high[self._marker]):
            return None
        return self._unlogged(fences.low[self._marker]), self._unlogged(fences.high[self._marker])

    @property
    def had_extremes(self) -> bool:
        fences = self._preprocessor.fences
        return fences is not None and bool(fences.moved[self._marker])

    @property
    def is_logged(self) -> bool:
        return bool(self._preprocessor.logarithm.logged[self._marker])

    @property
    def floor(self) -> float | None:
        """What zero or less becomes before the log."""
        return float(self._preprocessor.logarithm.floor[self._marker]) if self.is_logged else None

    @property
    def cut(self) -> float | None:
        """Where the marker is split into 0 and 1, if it is."""
        cut = self._unlogged(self._preprocessor.splitting.cut[self._marker])
        # Rounding undoes the error of the log and its inverse, so a measured value can equal the cut.
        return None if math.isnan(cut) else float(f"{cut:.13g}")

    @property
    def comparison(self) -> str:
        """How a value must stand to the cut to count as 1."""
        return "≥" if self.cut is not None and self.terms([self.cut])[0] else ">"

    @property
    def if_missing(self) -> float:
        return self._unlogged(self._preprocessor.filling.value[self._marker])

    @property
    def if_below(self) -> float:
        return float(self._preprocessor.limits.below[self._marker])

    @property
    def if_above(self) -> float:
        return float(self._preprocessor.limits.above[self._marker])

    @property
    def span(self) -> tuple[float, float]:
        """The least and the greatest of the training rows, but for isolated extremes."""
        profile, (low, high) = self._preprocessor.profile, self.fences or (-math.inf, math.inf)
        least = float(profile.smallest[self._marker])
        is_floored = least == 0 and self.floor is not None and self.floor >= low
        return least if is_floored else max(least, low), min(float(profile.largest[self._marker]), high)

    @property
    def occurred(self) -> tuple[bool, bool, bool]:
        """Whether a training row was below a limit, above one, and zero or less."""
        profile, marker = self._preprocessor.profile, self._marker
        return (
            bool(profile.below_limit[marker]),
            bool(profile.above_limit[marker]),
            bool(profile.smallest[marker] <= 0),
        )

    @property
    def is_whole(self) -> bool:
        return bool(self._preprocessor.profile.whole[self._marker])

    def _unlogged(self, value: float) -> float:
        return float(2**value if self.is_logged else value)


@dataclass(frozen=True)
class Factor:
    """A categorical input."""

    name: str
    coefficients: dict[str, float]
    """For every level, the reference first."""
    if_missing: str
    """Also what an unseen level counts as."""


Input = Amount | Factor


@dataclass(frozen=True, eq=False)
class Equation:
    predictor: Predictor
    intercept: float
    inputs: tuple[Input, ...]
    """In the training file's order."""


def equation_of(predictor: Predictor) -> Equation:
    preprocessor, model = predictor.results.preprocessor, predictor.model.for_measured_values()
    markers = {name: index for index, name in enumerate(preprocessor.markers)}
    categories = {
        category.name: (category, first)
        for category, first in zip(preprocessor.categories, preprocessor.category_terms, strict=True)
    }

    def input_named(name: str) -> Input:
        if name in categories:
            category, first = categories[name]
            return _factor(category, model.coef[first : first + len(category.compared)])
        coefficient = float(model.coef[preprocessor.marker_terms[markers[name]]])
        return Amount(name, coefficient, preprocessor, markers[name], predictor.results.cohort)

    return Equation(predictor, model.intercept, tuple(map(input_named, predictor.needed)))


def _factor(category: Category, coefficients: Floats) -> Factor:
    compared = dict(zip(category.compared, coefficients.tolist(), strict=True))
    return Factor(category.name, {category.reference: 0.0, **compared}, category.fill)
