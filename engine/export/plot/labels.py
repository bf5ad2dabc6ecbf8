"""AxisNames and numbers along an axis, made to fit. Lengths are in points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from engine.export.typesetting import printable, text_width, wrap
from engine.text.numbers import with_commas

LABEL_SIZE = 10
TICK_SIZE = 9
LINE_SPACING = 1.25
_SMALLEST_SIZE = 6
_WIDEST_NAME = 170
_WIDEST_TURNED_NAME = 140
_MOST_LOG_TICKS = 8


@dataclass(frozen=True)
class AxisNames:
    """The labels of an axis of categories."""

    positions: range
    texts: list[str]
    size: float
    rotation: int = 0

    @property
    def width(self) -> float:
        return max(text_width(text, self.size) for text in self.texts)

    @property
    def line_height(self) -> float:
        return LINE_SPACING * self.size * max(text.count("\n") + 1 for text in self.texts)

    @property
    def height(self) -> float:
        return self.width * math.sin(math.radians(self.rotation)) if self.rotation else self.line_height


def shortened(text: str, size: float, room: float, lines: int = 2) -> str:
    """Wrapped. Past `lines` the middle is left out, because long names often differ only at the end."""
    text = shown = printable(text)
    kept = min(len(text), int(lines * room / size * 4)) // 2
    while len(wrapped := wrap(shown, size, room, also_after="_-/")) > lines and kept > 1:
        kept -= 1
        shown = f"{text[:kept]}…{text[-kept:]}"
    return "\n".join(wrapped)


def stacked_names(
    names: Sequence[str], length: float, room: float = _WIDEST_NAME, turn: int = 0
) -> AxisNames:
    """One above the other: smaller as they crowd, and only every few once they would be illegible."""
    pitch = length / len(names)
    size = min(TICK_SIZE, max(_SMALLEST_SIZE, pitch / LINE_SPACING))
    positions = range(0, len(names), max(1, math.ceil(_SMALLEST_SIZE * 1.1 / pitch)))
    lines = 2 if pitch >= (2 * LINE_SPACING * size + 3) * (1.5 if turn else 1) else 1
    return AxisNames(positions, [shortened(names[at], size, room, lines) for at in positions], size, turn)


def names_in_a_row(names: Sequence[str], length: float) -> AxisNames:
    """Level where every word fits, else slanted, else upright."""
    room = length / len(names) - 4
    if room > TICK_SIZE and all(_fits_level(name, room) for name in names):
        return AxisNames(
            range(len(names)), [shortened(name, TICK_SIZE, room, 3) for name in names], TICK_SIZE
        )
    if room > 2 * TICK_SIZE:
        return stacked_names(names, length * math.sqrt(0.5), _WIDEST_TURNED_NAME * math.sqrt(2), 45)
    return stacked_names(names, length, _WIDEST_TURNED_NAME, 90)


def log_ticks(low: float, high: float) -> tuple[list[float], list[str]]:
    """Round values in plain decimals. Powers of ten, as mathtext, only where decimals would be long."""
    powers = range(math.floor(math.log10(low)), min(308, math.ceil(math.log10(high))) + 1)
    stride = 1
    for multiples in ((1, 2, 5), (1, 3), (1,)):
        ticks = _within([multiple * 10.0**power for power in powers for multiple in multiples], low, high)
        if len(ticks) <= _MOST_LOG_TICKS:
            break
    while len(ticks) > _MOST_LOG_TICKS:
        stride += 1
        ticks = _within([10.0**power for power in powers if power % stride == 0], low, high)
    if len(ticks) < 4 and high / low < 10:
        ticks = _within(list(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)), low, high)
    if all(0.99e-4 < tick < 1.01e6 for tick in ticks):
        return ticks, [with_commas(tick) for tick in ticks]
    if len(whole_powers := _within([10.0**power for power in powers], low, high)) >= 3 and stride == 1:
        ticks = whole_powers
    return ticks, [_power_of_ten(tick) for tick in ticks]


def _fits_level(name: str, room: float) -> bool:
    words_fit = all(text_width(word, TICK_SIZE) <= room for word in name.split())
    return words_fit and len(wrap(name, TICK_SIZE, room)) <= 3


def _within(ticks: list[float], low: float, high: float) -> list[float]:
    return [tick for tick in ticks if low * (1 - 1e-9) <= tick <= high * (1 + 1e-9)]


def _power_of_ten(tick: float) -> str:
    digits, power = np.format_float_scientific(tick, 8, trim="-").split("e")
    digits = digits.removesuffix(".")
    factor = "" if digits == "1" else f"{digits}{{×}}"
    return f"$\\mathdefault{{{factor}10^{{{int(power)}}}}}$"
