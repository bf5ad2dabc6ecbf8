"""One method's final model, together with the preprocessing that its inputs go through."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.cohort.target import Link
from engine.data.dataset import Dataset
from engine.data.formulas import sources
from engine.errors import Refusal
from engine.preprocess.categories import places_among
from engine.preprocess.preprocessor import Preprocessor
from engine.results import MethodResult, Results
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.model import Model
from engine.validation.measures import measures_for


@dataclass(frozen=True, eq=False)
class Predictor:
    results: Results
    result: MethodResult
    model: Model
    """Its intercept is moved to any target prevalence. A Cox model's is its baseline at the horizon."""
    horizon: float
    update: "Update | None" = None
    """Where the model is another's, recalibrated."""

    @property
    def link(self) -> Link:
        return self.results.target.link

    @cached_property
    def cutoff(self) -> float | None:
        """The linear predictor from which a result is positive. At any prevalence or horizon, the same people are."""
        if (update := self.update) is not None:
            return None if update.of.cutoff is None else update.intercept + update.slope * update.of.cutoff
        cutoff = self.results.cutoff(self.result.method.id)
        return None if cutoff is None else cutoff + self._shift

    @property
    def threshold(self) -> float | None:
        """The cutoff as a risk."""
        return None if self.cutoff is None else float(self.link.mean(np.array(self.cutoff)))

    @cached_property
    def group_limits(self) -> Floats:
        """For a time to event: the linear predictors at which the groups of higher risk begin."""
        if (update := self.update) is not None:
            return update.intercept + update.slope * update.of.group_limits
        assert self.result.model is not None
        return self.results.group_limits(self.result.model) + self._shift

    @cached_property
    def _shift(self) -> float:
        assert self.result.model is not None
        return float(
            np.mean(self.model.baseline[-1] - self.results.at_horizon(self.result.model).baseline[-1])
        )

    @cached_property
    def needed(self) -> tuple[str, ...]:
        """The columns on which a prediction depends, in the training file's order."""
        terms = self.results.terms
        used = dict.fromkeys(terms[i].column for i in self.model.for_measured_values().selected)
        return (*used, *filter(None, [self.strata]))

    @property
    def strata(self) -> str | None:
        """The column by which the baseline differs."""
        target = self.results.target
        return target.compared_within[0] if target.compared_within and target.baseline_levels else None

    @cached_property
    def helpers(self) -> tuple[str, ...]:
        """The other columns that are used where a file has them: to estimate a gap, or a sample's dilution."""
        learned, needed = self.results.preprocessor, set(self.needed)
        names = [
            name
            for index in np.flatnonzero(learned.imputed).tolist()
            if learned.markers[index] in needed
            for name in learned.helpers(index)
        ]
        return tuple(
            name
            for name in dict.fromkeys([*names, *(learned.dilution.columns if learned.dilution else ())])
            if name not in needed
        )

    def sources(self, at_hand: Collection[str]) -> list[str]:
        """What a file must hold: the needed columns, or those of the formula for one that is not at hand."""
        formulas, dilution = self.results.cohort.dataset.reading.formulas, self.results.preprocessor.dilution
        divisor = dilution.columns if dilution and not dilution.by_quotient else ()
        return sources(
            dict.fromkeys((*self.needed, *divisor)), [each for each in formulas if each.name not in at_hand]
        )

    @property
    def gold_columns(self) -> tuple[str, ...]:
        """Second measurements, which a corrected model uses where there are any."""
        gold = self.results.preprocessor.gold
        return () if gold is None or self.model.calibration is None else gold.columns

    @property
    def batch_column(self) -> str | None:
        """None unless the correction changes something that the model uses."""
        preprocessor, needed = self.results.preprocessor, set(self.needed)
        if preprocessor.combat is None:
            return None
        corrected = (preprocessor.markers[index] for index in np.flatnonzero(preprocessor.combat.adjusted))
        return None if needed.isdisjoint(corrected) else preprocessor.combat.column

    def strata_of(self, dataset: Dataset) -> Indices | int:
        """-1 stands for all together."""
        levels = self.results.target.baseline_levels
        return (
            places_among(dataset.column(self.strata), np.arange(dataset.rows), levels) if self.strata else 0
        )

    def linear_predictor(self, dataset: Dataset, job: Job | None = None, align: bool = False) -> Floats:
        """For every row of a dataset whose columns have their training names. `align` is for its new batches."""
        preprocessor, model, rows = self.results.preprocessor, self.model, np.arange(dataset.rows)
        preprocessor = preprocessor.aligned_to(dataset, job) if align else preprocessor
        strata = self.strata_of(dataset)
        if model.calibration is not None:
            X = preprocessor.apply(dataset, rows, set(self.needed), job)
            return model.linear_predictor(X, preprocessor.apply_gold(dataset, rows), strata)
        # Without this, scoring ten markers would take the memory of all the candidates.
        wanted = {*self.needed, *(column.name for column in dataset.columns)}
        kept = np.array([term.column in wanted for term in preprocessor.terms])
        X = _narrowed(preprocessor, wanted).apply(dataset, rows, set(self.needed), job)
        return replace(model, coef=model.coef[kept]).linear_predictor(X, strata=strata)


class Update(NamedTuple):
    of: Predictor
    intercept: float
    slope: float
    cohort: str
    """In which they were estimated."""
    fitted: Floats
    """The new linear predictor of that cohort's rows."""


def predictor_for(results: Results, method_id: str | None = None, horizon: float | None = None) -> Predictor:
    """With no method named, the first that has finished; with no horizon, that of the analysis."""
    horizon = results.horizon if horizon is None else measures_for(results.target).choose_horizon(horizon)
    for result, model in results.finished:
        if method_id in (None, result.method.id):
            moved = results.at_horizon(model, horizon).shifted(results.log_odds_shift)
            return Predictor(results, result, moved, horizon)
    finished = ", ".join(result.method.id for result, _ in results.finished)
    if not finished:
        raise Refusal("No method has finished, so there is no model yet; run the analysis first.")
    raise Refusal(f"The results hold no model from “{method_id}”; choose from {finished}.")


def _narrowed(preprocessor: Preprocessor, columns: Collection[str]) -> Preprocessor:
    """As if every other predictor had been dropped."""
    kept = np.array([term.column in columns for term in preprocessor.terms])
    places = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
    return replace(
        preprocessor,
        terms=tuple(term for term in preprocessor.terms if term.column in columns),
        marker_terms=places[preprocessor.marker_terms],
        categories=tuple(replace(c, kept=c.kept and c.name in columns) for c in preprocessor.categories),
        category_terms=places[preprocessor.category_terms],
        gold=None,
    )
