"""A figure of lines with text set among them, such as a nomogram or a flow chart."""

from dataclasses import dataclass
from typing import Literal

from engine.report.figure import Figure

Side = Literal["above", "below", "left", "right", "boxed"]


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    side: Side = "above"
    """Where the text lies, as seen from its point. A boxed text is centred on it, and hides the lines behind."""


@dataclass(frozen=True, eq=False)
class Diagram(Figure):
    """Of its axes, only the names down the side are drawn."""

    labels: tuple[Label, ...] = ()
