"""Cox regression, and Fine and Gray's (1999) for an event that another can rule out."""

from dataclasses import replace
from typing import get_args

import numpy as np
from scipy.special import ndtri

from engine.cohort.design import Ties
from engine.errors import Refusal
from engine.outcomes.kaplan_meier import (
    CENSORED,
    COMPETING,
    ENTRY,
    EVENT,
    each_stratum,
    has_entry,
    kaplan_meier,
    laid_out,
)
from engine.outcomes.partial_likelihood import PartialLikelihood
from engine.outcomes.survival.target import Survival
from engine.runtime.arrays import Floats, Indices
from engine.solver.family import Family
from engine.solver.sample import Sample


class Cox(PartialLikelihood):
    deviance_label = "Partial-likelihood deviance"
    rows_stand_alone = needs_non_events = False

    def __init__(self, ties: Ties, competes: bool = False) -> None:
        self.ties, self._competes = ties, competes
        self.ratio_label = "Subhazard ratio" if competes else "Hazard ratio"
        self.name = self.target(np.empty((0, 2))).family_name

    @classmethod
    def variants(cls) -> list[Family]:
        return [cls(ties, competes) for competes in (False, True) for ties in get_args(Ties)]

    def target(self, y: Floats) -> Survival:
        return Survival(y, ties=self.ties, rivals=(str(COMPETING),) if self._competes else ())

    def laid_out(self, y: Floats, strata: Indices | None, entry: Floats | None) -> Floats:
        if y.shape[1:] != (2,):
            raise Refusal(
                "For a time to an event, y must have two columns: the time, and the event as 0 or 1."
            )
        if entry is not None and self._competes:
            raise Refusal(
                "Fine and Gray's model cannot take late entry; use the family cox for cause-specific hazards."
            )
        if entry is not None and (entry >= y[:, 0]).any():
            raise Refusal("Each time of entry must come before the row's time.")
        return laid_out(y, strata, entry)

    def checked(self, y: Floats) -> Floats:
        if (y[:, 0] < 0).any():
            raise Refusal("A time to an event cannot be negative.")
        if not ((y[:, 1] == CENSORED) | (y[:, 1] == EVENT) | ((y[:, 1] == COMPETING) & self._competes)).all():
            raise Refusal(
                "The event column must be 1 for an event and 0 for a censored row, and nothing else; "
                "the family fine-gray also takes 2, for a competing event."
            )
        if not (y[:, 1] == EVENT).any():
            raise Refusal("No row has an event, so there is nothing to predict.")
        return y

    def latent(self, y: Floats) -> tuple[Floats, Floats]:
        """Normal scores from the Kaplan–Meier curve, so that only the order of the times counts, as in Cox's model."""
        bounds = np.empty(len(y))
        for rows in each_stratum(y):
            own = y[rows]
            curve, time, event = kaplan_meier(own), own[:, 0], own[:, 1] == EVENT
            survival = curve.at(np.where(own[:, 1] == COMPETING, np.inf, time))[0]
            share = np.where(event, (survival + curve.just_before(time)) / 2, survival)
            share = share / np.maximum(curve.at(own[:, ENTRY])[0], 1e-300) if has_entry(y) else share
            bounds[rows] = ndtri((share * len(own) + 0.5) / (len(own) + 1))
        return bounds, (y[:, 1] == EVENT) - 1.0

    def for_sampler(self, sample: Sample) -> Sample:
        if self.strata(sample.y) is None:
            return sample
        columns = sample.columns.copy()
        for rows in (sample.rows[each] for each in each_stratum(sample.y)):
            columns[:, rows] -= columns[:, rows].mean(axis=1, keepdims=True)
        return replace(sample, columns=columns)


PART = Cox
