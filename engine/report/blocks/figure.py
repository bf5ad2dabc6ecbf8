"""One description of a figure. pyqtgraph draws it on screen, and matplotlib for export.

Coordinates are in the data's own units, also on a log axis. All text is plain text. A colour is a key of
`engine.report.blocks.palette`. A layer with a `label` appears in the legend. `marker` and `markers` name the
biomarker that an element stands for: hovering names it, and selecting it highlights it everywhere.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from engine.report.blocks.table import Table
from engine.runtime.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Line:
    x: Floats
    y: Floats
    """NaN breaks the line, so many faint lines can be one layer."""
    colour: str = "accent"
    label: str = ""
    marker: str = ""
    dashed: bool = False
    thin: bool = False


@dataclass(frozen=True, eq=False)
class Band:
    x: Floats
    low: Floats
    high: Floats
    colour: str = "accent"
    label: str = ""


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats
    y: Floats
    colour: str = "accent"
    label: str = ""
    markers: Sequence[str] = ()
    hollow: bool = False
    like: int = 0
    """For dots that are spread out by group: sized as so many would be, so that the groups look alike."""


@dataclass(frozen=True, eq=False)
class Bars:
    """Rectangles from `start` to `end`, centred on `positions`: histograms, bar charts and boxes."""

    positions: Floats
    end: Floats
    start: Floats | float = 0.0
    width: Floats | float = 0.8
    horizontal: bool = False
    colour: str = "accent"
    label: str = ""
    markers: Sequence[str] = ()
    translucent: bool = False


@dataclass(frozen=True, eq=False)
class Cells:
    """A heat map. Cell [row, column] is centred on x = column, y = row; NaN is left blank."""

    values: Floats
    low: float
    high: float
    label: str
    """The colour bar's title."""
    diverging: bool = False


@dataclass(frozen=True)
class Guide:
    """A straight line across the whole plot."""

    value: float
    vertical: bool = True
    colour: str = "muted"
    label: str = ""
    dashed: bool = True
    draggable: bool = False
    follows_clicks: bool = False
    """Whether a click anywhere in the plot moves it there."""


Layer = Line | Band | Points | Bars | Cells | Guide


@dataclass(frozen=True)
class Axis:
    label: str
    log: bool = False
    reversed: bool = False
    limits: tuple[float, float] | None = None
    """Low, high. None fits the layers."""
    names: tuple[str, ...] = ()
    """Tick labels at 0, 1, 2 and so on, for an axis of categories."""


@dataclass(frozen=True, eq=False)
class Figure:
    key: str
    """Stays the same while a figure is redrawn with newer numbers."""
    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    caption: str = ""
    numbers: Table | None = None
    """What is drawn, for the workbook. Never one row per subject."""
    when_empty: str = ""
    """Shown in the plot's place where there are no layers."""
    printed: bool = True
    """False for one that a paper would leave out."""
    size: tuple[float | None, float | None] = (None, None)
    """Of an image of it, in millimetres. None leaves the width or the height to the layout."""
    styled_as: str = ""
    """Its identity before those changes."""

    @cached_property
    def markers(self) -> set[str]:
        lines = {each.marker for each in self.layers if isinstance(each, Line)}
        return lines.union(*(each.markers for each in self.layers if isinstance(each, Points | Bars)))

    @property
    def identity(self) -> str:
        """By which the user's changes to it are kept. A number in its title, such as a horizon, makes it another."""
        return self.styled_as or " | ".join(
            (self.key, self.x.label, self.y.label, *re.findall(r"\d[\d,.]*", self.title))
        )


def empty_figure(key: str, title: str, reason: str) -> Figure:
    return Figure(key, title, Axis(""), Axis(""), (), when_empty=reason)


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
    """Lines with text set among them, such as a nomogram. Of its axes, only the names down the side are drawn."""

    labels: tuple[Label, ...] = ()


class AtRisk(NamedTuple):
    name: str
    colour: str
    counts: Indices


@dataclass(frozen=True, eq=False)
class SurvivalCurves(Figure):
    """Kaplan–Meier curves. Their numbers at risk stand under the axis, as journals ask."""

    times: tuple[float, ...] = ()
    at_risk: tuple[AtRisk, ...] = ()
