"""An axis's range and ticks. A position is a value on a plain axis, and its logarithm on a log axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.report.blocks.figure import Axis, Band, Bars, Cells, Figure, Guide, Layer, Line, Points
from engine.runtime.arrays import Floats
from engine.text.numbers import format_cell

AxisTick = tuple[float, str]

PADDING = 0.04
MOST_TICKS = 9
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def positions(axis: Axis, values: ArrayLike) -> Floats:
    """NaN for a value that the axis cannot show."""
    with np.errstate(all="ignore"):
        placed = np.log10(np.asarray(values, float)) if axis.log else np.asarray(values, float)
    return np.where(np.isfinite(placed), placed, np.nan)


@dataclass(frozen=True)
class AxisScale:
    axis: Axis
    low: float
    high: float

    def place(self, values: ArrayLike) -> Floats:
        return positions(self.axis, values)

    def value(self, position: float) -> float:
        return 10**position if self.axis.log else position

    def share(self, position: Floats | float) -> Floats:
        """How far along the axis a position is, from 0 at the left or bottom to 1."""
        share = (np.asarray(position) - self.low) / (self.high - self.low)
        return 1 - share if self.axis.reversed else share

    def position_at(self, share: float) -> float:
        return self.low + (1 - share if self.axis.reversed else share) * (self.high - self.low)

    def describe(self, value: float) -> str:
        if self.axis.names:
            return self.axis.names[min(max(round(value), 0), len(self.axis.names) - 1)]
        return format_cell(value, "count" if float(value).is_integer() and abs(value) < 1e7 else "number")

    def ticks(self, most: int) -> list[AxisTick]:
        most = max(most, 2)
        if self.axis.names:
            stride = math.ceil(len(self.axis.names) / most)
            ticks = [(float(i), self.axis.names[i]) for i in range(0, len(self.axis.names), stride)]
        elif self.axis.log:
            ticks = _log_ticks(self.low, self.high, min(most, MOST_TICKS))
        else:
            ticks = _round_ticks(self.low, self.high, min(most, MOST_TICKS))
        slack = 1e-9 * (self.high - self.low)
        return [tick for tick in ticks if self.low - slack <= tick[0] <= self.high + slack]


def _round_ticks(low: float, high: float, most: int) -> list[AxisTick]:
    rough = (high - low) / most
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    places = max(0, -math.floor(math.log10(step) + 1e-9))
    values = [
        step * count for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
    if len(values) < min(most, 3):
        return _round_ticks(low, high, most + 1)
    style = f",.{places}f" if 1e-4 <= max(abs(low), abs(high)) < 1e7 else "g"
    return [(value, format(value, style).replace("-", "−")) for value in values]


def _log_ticks(low: float, high: float, most: int) -> list[AxisTick]:
    if high - low < 0.8:
        return [(math.log10(value), text) for value, text in _round_ticks(10**low, 10**high, most)]
    powers = range(math.floor(low), math.ceil(high) + 1)
    for leads in ((1, 2, 5), (1, 3), (1,)):
        marks = [
            (lead, power) for power in powers for lead in leads if low <= power + math.log10(lead) <= high
        ]
        if len(marks) <= max(most, 3):
            break
    marks = marks[:: math.ceil(len(marks) / max(most, 3))]
    is_plain = all(-5 <= power <= 5 for _, power in marks)
    return [(power + math.log10(lead), _power_text(lead, power, is_plain)) for lead, power in marks]


def _power_text(lead: int, power: int, is_plain: bool) -> str:
    if is_plain:
        return f"{lead * 10.0**power:,.{max(0, -power)}f}"
    return ("" if lead == 1 else f"{lead}×") + "10" + str(power).translate(_SUPERSCRIPTS)


def bar_edges(bars: Bars) -> tuple[Floats, Floats, Floats, Floats]:
    """Each bar's two x values, then its two y values."""
    centres = np.asarray(bars.positions, float)
    across = centres - bars.width / 2, centres + bars.width / 2
    along = np.zeros(len(centres)) + bars.start, np.asarray(bars.end, float)
    return (*along, *across) if bars.horizontal else (*across, *along)


def _extent(layer: Layer) -> Iterator[tuple[ArrayLike, ArrayLike]]:
    match layer:
        case Line() | Points():
            yield layer.x, layer.y
        case Band():
            yield from ((layer.x, layer.low), (layer.x, layer.high))
        case Bars():
            x0, x1, y0, y1 = bar_edges(layer)
            yield from ((x0, y0), (x1, y1))
        case Cells():
            yield [-0.5, layer.values.shape[1] - 0.5], [-0.5, layer.values.shape[0] - 0.5]
        case Guide():
            yield ([layer.value], []) if layer.vertical else ([], [layer.value])


def fit_scales(figure: Figure) -> tuple[AxisScale, AxisScale]:
    extents = [pair for layer in figure.layers for pair in _extent(layer)]
    padding = 0 if any(isinstance(layer, Cells) for layer in figure.layers) else PADDING
    horizontal = {layer.horizontal for layer in figure.layers if isinstance(layer, Bars)}
    return (
        _fit(figure.x, [x for x, _ in extents], padding, has_bars=True in horizontal),
        _fit(figure.y, [y for _, y in extents], padding, has_bars=False in horizontal),
    )


def _fit(axis: Axis, values: list[ArrayLike], padding: float, *, has_bars: bool) -> AxisScale:
    if axis.limits is not None:
        values, padding = [axis.limits], 0
    elif axis.names:
        return AxisScale(axis, -0.5, len(axis.names) - 0.5)
    placed = positions(axis, np.concatenate([[], *values]))
    placed = placed[~np.isnan(placed)]
    low, high = (float(placed.min()), float(placed.max())) if len(placed) else (0.0, 1.0)
    is_point = high - low <= 1e-12 * max(abs(low), abs(high))
    margin = max(0.5, abs(low) / 10) if is_point else padding * (high - low)
    stands_on_axis = has_bars and low == 0 and not axis.log
    return AxisScale(axis, low if stands_on_axis else low - margin, high + margin)
