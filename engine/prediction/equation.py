"""A model in the file's own units, one input at a time, for a subject who is not corrected for batch.

The written equation, the nomogram and the calculator are all made from this. What a cell becomes is asked
of the preprocessing steps themselves, so that it cannot differ from a scored file.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.prediction.predictor import Predictor
from engine.preprocess.bending import beyond_knot
from engine.preprocess.step import TermRule, through
from engine.results import Results
from engine.runtime.arrays import Floats
from engine.solver.model import Model
from engine.text.numbers import rounded, to_digits

QUANTILES, _ANY_OTHER = 50, "Any other"


class Estimator(NamedTuple):
    """Of a missing term. The arrays have the term itself first, and then its helpers."""

    helpers: list[str]
    centre: Floats
    scale: Floats
    correlations: Floats


@dataclass(eq=False, kw_only=True)
class Amount(TermRule):
    """A numeric input."""

    coefficient: float
    bend: float
    """What the slope gains above the knot."""
    _results: Results
    _marker: int

    def terms(self, amounts: ArrayLike) -> Floats:
        """What the coefficient multiplies. NaN stands for a missing amount."""
        return through(self._results.preprocessor.steps, amounts, self._marker)

    @property
    def is_divided(self) -> bool:
        """Then all amounts here are those after the division for dilution."""
        return self._results.preprocessor.is_divided(self._marker)

    @property
    def is_log2(self) -> bool:
        return self._results.preprocessor.profile.already_log2.item(self._marker)

    def divided(self, amounts: Floats, factors: Floats) -> Floats:
        return amounts - np.log2(factors) if self.is_log2 else amounts / factors

    def estimator(self, among: Collection[str]) -> Estimator | None:
        """From those of its helpers that are among these."""
        learned = self._results.preprocessor
        if (imputer := learned.imputer) is None or (line := imputer.line_of(self._marker)) is None:
            return None
        names = [self.name, *learned.helpers(self._marker)]
        kept = [place for place, name in enumerate(names) if name in among]
        parts = (
            imputer.centre[line, kept],
            imputer.scale[line, kept],
            imputer.correlations[line][np.ix_(kept, kept)],
        )
        return Estimator([names[place] for place in kept[1:]], *parts) if len(kept) > 1 else None

    def parts(self, amounts: ArrayLike) -> Floats:
        """Of the linear predictor."""
        terms = self.terms(amounts)
        beyond = beyond_knot(terms - (self.knot or 0), self.reach, np.isnan(amounts))
        return self.coefficient * terms + self.bend * beyond

    @property
    def levels(self) -> dict[str, float]:
        """The parts of the linear predictor that a split marker can give; empty for any other."""
        if self.cut is None:
            return {}
        opposite, cut = "<" if self.comparison == "≥" else "≤", rounded(self.cut)
        return {f"{opposite} {cut}": 0.0, f"{self.comparison} {cut}": self.coefficient}

    @property
    def part_if_missing(self) -> float:
        return float(self.parts([math.nan])[0])

    def for_limits(self, limits: Floats, are_lower: bool) -> Floats:
        """For cells that state these limits: the study's middle value on that side, or else the marker's own."""
        sign, own = (1, self.if_below) if are_lower else (-1, self.if_above)
        outermost_first = self.typical[::sign]
        count = (sign * outermost_first < sign * limits[:, None]).sum(axis=1)
        return np.where(count > 0, outermost_first[(count - 1) // 2], own)

    @cached_property
    def typical(self) -> Floats:
        """Evenly spaced quantiles of the study's values, with the stand-ins of the cells beyond a limit."""
        cohort, learned, marker = self._results.cohort, self._results.preprocessor, np.array([self._marker])
        values = learned.values_after(learned.steps[:1], cohort.dataset, cohort.rows, marker)[0]
        shares = (np.arange(QUANTILES) + 0.5) / QUANTILES
        found = np.quantile(values[~np.isnan(values)], shares, method="nearest")
        # Rounded, so that an export does not give away a subject's own value.
        blurred = [to_digits(each, 3) for each in found]
        return np.where(np.isin(found, (self.if_below, self.if_above)), found, blurred)


@dataclass(frozen=True)
class Factor:
    """A categorical input."""

    name: str
    levels: dict[str, float]
    """Each one's coefficient, the reference first."""
    if_missing: str
    """Also what an unseen level counts as."""

    @property
    def part_if_missing(self) -> float:
        return self.levels[self.if_missing]


Input = Amount | Factor


@dataclass(frozen=True, eq=False)
class Equation:
    predictor: Predictor
    intercept: float
    inputs: tuple[Input, ...]
    """In the training file's order."""
    name: str = ""
    later: "tuple[Equation, ...]" = ()
    """Where the model has several linear predictors: this one's name, and the others."""

    @property
    def lines(self) -> "tuple[Equation, ...]":
        return (self, *self.later)

    @property
    def distinct_lines(self) -> "tuple[Equation, ...]":
        """Less those that differ only in their intercepts."""
        return self.lines if self.predictor.model.family.width > 1 else (self,)


def equation_of(predictor: Predictor) -> Equation:
    model, names = predictor.model.for_measured_values(), predictor.link.lines
    if not names:
        return _equation(predictor, model)
    first, *later = (
        replace(_equation(predictor, model.line(at)), name=name) for at, name in enumerate(names, -len(names))
    )
    return replace(first, later=tuple(later))


def _equation(predictor: Predictor, model: Model) -> Equation:
    learned = predictor.results.preprocessor
    needed, inputs = set(predictor.needed), dict[str, Input]()
    for category, first in zip(learned.categories, learned.category_terms, strict=True):
        compared = {level: model.coef.item(at) for at, level in enumerate(category.compared, first)}
        inputs[category.name] = Factor(category.name, {category.reference: 0.0, **compared}, category.fill)
    for index, name in enumerate(learned.markers):
        if name in needed:
            rule, place = learned.rule(index), learned.marker_terms[index]
            coefficient, bend = (
                model.coef.item(place),
                0.0 if rule.knot is None else model.coef.item(place + 1),
            )
            inputs[name] = Amount(
                **vars(rule), coefficient=coefficient, bend=bend, _results=predictor.results, _marker=index
            )
    if predictor.strata:
        own = zip(
            predictor.results.target.baseline_levels,
            (model.baseline - model.intercept).tolist(),
            strict=False,
        )
        inputs[predictor.strata] = Factor(predictor.strata, {_ANY_OTHER: 0.0, **dict(own)}, _ANY_OTHER)
    return Equation(predictor, model.intercept, tuple(inputs[name] for name in predictor.needed))
