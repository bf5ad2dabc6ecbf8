"""Every choice in a simulation study. With the user's data, where the design needs them, it fixes every number."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from engine.errors import Refusal
from engine.methods.choice import MethodChoice
from engine.runtime.files import load_json, save_json
from engine.runtime.options import Option, Value
from engine.simulation.arms import arm_named
from engine.simulation.designs.araveeporn2021 import FewSubjects
from engine.simulation.designs.guo2015 import MixedPredictors
from engine.simulation.designs.like_my_data import LikeMyData
from engine.simulation.designs.real_data import RandomSubsets, ValidationSubsets
from engine.simulation.designs.vasquez2016 import SerumPanel
from engine.simulation.designs.vasquez2019 import NoisyAssay
from engine.simulation.number_list import NumberList
from engine.tuning.settings import Tuning

AnyDesign = (
    SerumPanel | MixedPredictors | NoisyAssay | FewSubjects | LikeMyData | RandomSubsets | ValidationSubsets
)

SIZES = NumberList(
    "subjects",
    "Subjects",
    "Give several, such as 100, 200, 400, to see how many subjects it takes.",
    (),
    10,
    100_000,
    whole=True,
    fewest=1,
    most=12,
)
REPLICATES = Option(
    "replicates",
    "Replicates",
    "How many data sets are drawn. Four times as many halve the Monte Carlo error; finished ones are kept.",
    100,
    low=1,
    high=100_000,
    whole=True,
)
AS_PUBLISHED = Option(
    "as_published",
    "Run methods as published",
    "Follows the paper's recipes, to reproduce its tables. Off, the methods run as in your own analysis.",
    False,
)
SEED = Option("seed", "Random seed", "The same seed gives the same data sets.", 0, high=2**31 - 1, whole=True)


class SimulationStudy(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    design: AnyDesign
    sizes: tuple[int, ...]
    methods: tuple[MethodChoice, ...]
    """Each id names one of `arms.ARMS`."""
    replicates: int = 100
    as_published: bool = False
    tuning: Tuning = Tuning()
    seed: int = 0

    def __post_init__(self) -> None:
        SIZES.checked(self.sizes)
        for option in (REPLICATES, SEED):
            option.checked(getattr(self, option.name))
        if list(self.sizes) != sorted(set(self.sizes)):
            raise Refusal("List each sample size once, from the smallest up.")
        if len({choice.id for choice in self.methods}) < len(self.methods):
            raise Refusal("A method is listed twice; list each once.")
        if self.as_published and self.design.PAPER is None:
            raise Refusal(f"“{self.design.TITLE}” comes from no paper, so it cannot be run as published.")
        for choice in self.methods:
            self.options(choice)

    def edited(self, **changes: Any) -> "SimulationStudy":
        if "sizes" in changes:
            changes["sizes"] = tuple(sorted(set(changes["sizes"])))
        return SimulationStudy(**{**asdict(self), **changes})

    def comparing(self, *ids: str) -> "SimulationStudy":
        """Methods that it had already keep their options."""
        kept = {choice.id: choice for choice in self.methods}
        return self.edited(methods=tuple(kept.get(id, MethodChoice(id)) for id in dict.fromkeys(ids)))

    def options(self, choice: MethodChoice) -> dict[str, Value]:
        arm, paper = arm_named(choice.id), self.design.PAPER if self.as_published else None
        return arm.method.with_defaults({"as_published": paper, **choice.options, **arm.options})


def save_study(study: SimulationStudy, path: Path) -> None:
    save_json(study, path)


def load_study(path: Path) -> SimulationStudy:
    return load_json(path, SimulationStudy, "design")
