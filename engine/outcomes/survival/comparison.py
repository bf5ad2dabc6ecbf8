"""Table 1 of a time to event, and the rule for ties in each term's own Cox regression."""

from dataclasses import replace

import numpy as np

from engine.cohort.design import Ties
from engine.comparison.characteristics import Characteristic, Units, count_levels, summarise_amount
from engine.data.dataset import Dataset
from engine.outcomes.risk_set_regression import RiskSetComparison
from engine.outcomes.survival.target import Survival
from engine.runtime.arrays import Indices


class SurvivalComparison(RiskSetComparison):
    target: Survival

    @property
    def ties(self) -> Ties:
        return self.target.ties

    def groups(self) -> tuple[tuple[str, ...], Indices]:
        return (
            self.target.groups
            if self.target.others
            else (("Overall",), np.zeros(len(self.target.y), np.intp))
        )

    def characteristics(self, dataset: Dataset, units: Units) -> list[Characteristic]:
        target = self.target
        found = [
            summarise_amount(dataset.column(name), units, True)
            for name in (target.time, target.entry)
            if name
        ]
        found += [count_levels(dataset.column(target.strata), units)] if target.strata else []
        return [replace(each, test="", p=np.nan) for each in found]


PART = SurvivalComparison
