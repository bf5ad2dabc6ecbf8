"""Araveeporn 2021: more predictors than subjects, all of them true, and an outcome without chance."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.results import Results
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.design import PREDICTORS, Population, SimulationDesign, binary_draw, numbered
from engine.tuning.context import Context

ACCURACIES = ("mean_training_accuracy", "mean_test_accuracy", "mean_selected", "median_auc")


class FewSubjects(SimulationDesign, frozen=True, kw_only=True, tag="few-subjects"):
    predictors: int
    variance: float

    TITLE = "More markers than subjects"
    PAPER = "araveeporn2021"
    HEADLINES = ACCURACIES
    SETTINGS = (
        replace(PREDICTORS, advice="All have the same effect.", default=20),
        Option(
            "variance",
            "Variance of the markers",
            "It only changes their unit, which matters only to the published adaptive methods.",
            1.0,
            low=0.01,
            high=1000,
        ),
    )

    def population(self, data: Results | None, context: Context) -> Population:
        names, signals = numbered("X", self.predictors), np.ones(self.predictors, bool)
        return Population(partial(binary_draw, self._subjects), self.predictors, names, signals)

    def describe(self) -> str:
        return (
            f"{self.predictors:,} independent markers of variance {self.variance:g}, all with the same effect. "
            "A subject has the event when their sum is above 0."
        )

    def _subjects(self, size: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        X = np.sqrt(self.variance) * random.standard_normal((size, self.predictors))
        return X, (X.sum(axis=1) >= 0).astype(float)
