"""True effects of which some are given, and the rest are drawn anew for each data set."""

import numpy as np

from engine.errors import Refusal
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.design import PREDICTORS, SimulationDesign
from engine.simulation.number_list import NumberList
from engine.text.wording import counted

_RANGE = "Further effects are drawn evenly between these two values."


class RandomEffects(SimulationDesign, frozen=True, kw_only=True):
    predictors: int
    effects: tuple[float, ...]
    random_effects: int
    smallest_effect: float
    largest_effect: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if (signals := self.signals) > self.predictors:
            raise Refusal(
                f"There are {signals} true effects but only {self.predictors} markers; allow more markers."
            )
        if self.random_effects and self.smallest_effect > self.largest_effect:
            raise Refusal("The smallest further effect is above the largest; swap them.")

    @property
    def signals(self) -> int:
        return len(self.effects) + self.random_effects

    def draw_coef(self, random: np.random.Generator) -> Floats:
        drawn = random.uniform(self.smallest_effect, self.largest_effect, self.random_effects)
        return np.concatenate([self.effects, drawn, np.zeros(self.predictors - self.signals)])

    def describe_effects(self) -> str:
        given = ", ".join(f"{effect:g}" for effect in self.effects)
        drawn = f"{self.random_effects} drawn from {self.smallest_effect:g} to {self.largest_effect:g}"
        parts = " and ".join(filter(None, [given, drawn if self.random_effects else ""]))
        markers = f"{counted(self.predictors, 'marker')}, {self.signals or 'none'} of them true"
        return f"{markers} (coefficients {parts})" if parts else markers


def effect_settings(effects: tuple[float, ...], unit: str) -> tuple[Option | NumberList, ...]:
    return (
        PREDICTORS,
        NumberList("effects", "True effects", f"One for each true marker: {unit}.", effects, -10, 10),
        Option(
            "random_effects",
            "Further true effects",
            "How many more true markers there are, with effects drawn anew for each data set.",
            0,
            high=1000,
            whole=True,
        ),
        Option("smallest_effect", "Smallest of those", _RANGE, 0.1, low=0.001, high=10),
        Option("largest_effect", "Largest of those", _RANGE, 1.0, low=0.001, high=10),
    )
