"""A figure of Kaplan–Meier curves, with their numbers at risk."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.report.figure import Figure
from engine.runtime.arrays import Indices


class AtRisk(NamedTuple):
    name: str
    colour: str
    counts: Indices


@dataclass(frozen=True, eq=False)
class SurvivalCurves(Figure):
    """The numbers at risk stand under the axis, as journals ask."""

    times: tuple[float, ...] = ()
    at_risk: tuple[AtRisk, ...] = ()
