"""Guo et al. 2015: binary and continuous predictors, and an outcome that they determine without chance."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.errors import Refusal
from engine.results import Results
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.design import PREDICTORS, Population, SimulationDesign, binary_draw, numbered
from engine.tuning.context import Context

_FIRST_INDEPENDENT = 10
# Each of these binary predictors, the one that it follows, and how often they agree.
_COPIES = ((1, 0, 0.8), (2, 1, 0.7), (3, 2, 0.6), (7, 6, 0.9), (8, 6, 0.8), (9, 6, 0.7))
_CONTINUOUS_MEANS = np.array([0, 0, 0, -3, -3])
_CONTINUOUS_CORRELATION = 0.8


def _binary(count: int, size: int, random: np.random.Generator) -> Floats:
    chance = random.random((count, size))
    cat = chance < 0.5
    cat[0] = chance[0] < 0.7
    for index, parent, agreement in _COPIES:
        cat[index] = cat[parent] == (chance[index] < agreement)
    for index, agreement in ((4, 0.95), (5, 0.75)):
        cat[index] = (cat[0] == cat[1]) == (chance[index] < agreement)
    return cat.astype(float)


def _continuous(count: int, size: int, random: np.random.Generator) -> Floats:
    cnt, group, rho = random.standard_normal((count, size)), len(_CONTINUOUS_MEANS), _CONTINUOUS_CORRELATION
    cnt[:group] *= np.sqrt(1 - rho)
    cnt[:group] += np.sqrt(rho) * random.standard_normal(size) + _CONTINUOUS_MEANS[:, None]
    return cnt


class MixedPredictors(SimulationDesign, frozen=True, kw_only=True, tag="survey"):
    predictors: int
    signals: int
    correlated_effect: float
    independent_effect: float
    intercept: float

    TITLE = "Binary and continuous predictors"
    PAPER = "guo2015"
    HEADLINES = ("mean_tpr", "mean_fpr", "mean_selection_auc", "median_auc")
    SETTINGS = (
        replace(PREDICTORS, advice="Half are binary, and half continuous.", low=30),
        Option(
            "signals",
            "True markers",
            "A quarter each are binary or continuous, and correlated or independent.",
            8,
            choices=tuple((count, str(count)) for count in (4, 8, 12, 16, 20)),
        ),
        Option(
            "correlated_effect",
            "Effect if correlated",
            "The size of a continuous true marker's coefficient. A binary one's is twice as large.",
            2.0,
            low=0.01,
            high=10,
        ),
        Option(
            "independent_effect",
            "Effect if independent",
            "The outcome has no random part, so a marker is hard to find when it is weak beside the others.",
            2.0,
            low=0.01,
            high=10,
        ),
        Option("intercept", "Intercept", "Raise it for more events.", 2.0, low=-20, high=20),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.predictors % 2:
            raise Refusal("Half of these markers are binary, so their number must be even.")

    @property
    def coef(self) -> Floats:
        """The signs keep the event rate away from 0 and 1 in every preset."""
        each, continuous = self.signals // 4, np.zeros(self.predictors // 2)
        continuous[:each] = -self.correlated_effect
        continuous[_FIRST_INDEPENDENT:][:each] = self.independent_effect * (-1.0) ** np.arange(each)
        # A binary predictor's standard deviation is about a half.
        return np.concatenate([2 * continuous, continuous])

    def population(self, data: Results | None, context: Context) -> Population:
        names = numbered("cat", self.predictors // 2) + numbered("cnt", self.predictors // 2)
        return Population(partial(binary_draw, self._subjects), self.predictors, names, self.coef != 0)

    def describe(self) -> str:
        return (
            f"{self.predictors:,} markers, half of them binary, of which {self.signals} are true. A subject has the "
            "event when its probability is above a half. The sizes of the effects are Lariat's choice, so compare "
            "the order of the methods with the paper, not the numbers."
        )

    def _subjects(self, size: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        half = self.predictors // 2
        X = np.vstack([_binary(half, size, random), _continuous(half, size, random)]).T
        return X, (self.intercept + X @ self.coef > 0).astype(float)
