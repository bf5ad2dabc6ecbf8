"""What every design has: its settings, and a population from which data sets are drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from msgspec.structs import asdict

from engine.errors import Refusal
from engine.results import Results
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.options import Option
from engine.simulation.number_list import NumberList
from engine.solver.family import Family, family_named
from engine.solver.sample import Sample, make_sample
from engine.tuning.context import Context

NEW_SUBJECTS = 1000
"""On how many new subjects a model is tested, where the design does not say."""

PREDICTORS = Option(
    "predictors",
    "Markers",
    "How many are measured, true and false together.",
    100,
    low=2,
    high=20_000,
    whole=True,
)

_MOST_DRAWS = 200


@dataclass(frozen=True, eq=False)
class Draw:
    """One data set."""

    training: Sample
    new: tuple[Floats, Floats] | None = None
    """X and y of subjects that no method sees."""
    coef: Floats | None = None
    """What the estimates should be, where that is defined."""


@dataclass(frozen=True, eq=False)
class Population:
    draw: Callable[[int, np.random.Generator], Draw]
    """A data set of this many subjects."""
    predictors: int
    markers: Sequence[str] = ()
    """Their names; none where each data set has other markers."""
    signals: Mask | None = None
    """Which markers are truly related to the outcome, where that is known."""
    tracked: Indices | None = None
    """The markers whose errors are reported one by one."""
    has_gold: bool = False
    most_subjects: int | None = None
    cautions: tuple[str, ...] = ()

    @property
    def known_signals(self) -> Mask:
        return np.zeros(self.predictors, bool) if self.signals is None else self.signals


class SimulationDesign(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"
):
    TITLE: ClassVar[str]
    PAPER: ClassVar[str | None] = None
    """The paper whose recipes “as published” follows."""
    SETTINGS: ClassVar[tuple[Option | NumberList, ...]] = ()
    HEADLINES: ClassVar[tuple[str, ...]]
    """The statistics that are plotted, such as "median_auc"."""
    SIZE_LABEL: ClassVar[str] = "Subjects"
    NEEDS_DATA: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for setting in self.SETTINGS:
            setting.checked(getattr(self, setting.name))

    @classmethod
    def having(cls, **values: Any) -> Self:
        """Settings that are left out take their defaults."""
        for setting in cls.SETTINGS:
            value: Any = values.get(setting.name, setting.default)
            values[setting.name] = setting.checked(value)
        return cls(**values)

    def edited(self, changes: Mapping[str, Any]) -> Self:
        return self.having(**{**asdict(self), **changes})

    def population(self, data: Results | None, context: Context) -> Population:
        """`data` is the user's file, prepared as for an analysis, where the design needs it."""
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def first_of(signals: int, predictors: int) -> Mask:
    return np.arange(predictors) < signals


def with_each_class(
    draw: Callable[[], tuple[Any, Floats]], family: Family | None = None
) -> tuple[Any, Floats]:
    """Draws again until the outcome, which comes second, could be cross-validated."""
    family = family or family_named("binomial")
    for _ in range(_MOST_DRAWS):
        drawn, y = draw()
        classes, wanted = family.classes(y), slice(not family.needs_non_events, None)
        if np.ptp(y) and (
            classes is None
            or np.bincount(classes, minlength=max(2, family.intercepts + 1))[wanted].min() >= 2
        ):
            return drawn, y
    raise Refusal(
        "Hardly any data set of this size has every outcome; use more subjects or a commoner event."
    )


def binary_draw(
    subjects: Callable[[int, np.random.Generator], tuple[Floats, Floats]],
    size: int,
    random: np.random.Generator,
) -> Draw:
    """`subjects` gives X and a binary y for so many of them."""
    training, new = (with_each_class(partial(subjects, n, random)) for n in (size, NEW_SUBJECTS))
    return Draw(make_sample(*training, "binomial"), new)
