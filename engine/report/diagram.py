"""A figure that carries its own scales, as text beside its lines."""

from dataclasses import dataclass
from typing import Literal

from engine.report.figure import Figure

Side = Literal["above", "below", "left", "right"]


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    side: Side = "above"
    """Where the text lies, as seen from its point."""


@dataclass(frozen=True, eq=False)
class Diagram(Figure):
    """Of its axes, only the names down the side are drawn."""

    labels: tuple[Label, ...] = ()
