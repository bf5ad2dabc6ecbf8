"""A nomogram as a drawing, and as a table of points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.prediction.equation import Amount, Equation
from engine.prediction.nomogram import MOST_POINTS, Nomogram, Scale, nomogram_of
from engine.report.blocks.figure import Axis, Diagram, Figure, Label, Layer, Line, Points, Side, empty_figure
from engine.report.blocks.table import Field, Table
from engine.report.model.equation import (
    conditions_of_use,
    prediction_formula,
    prediction_name,
    what_is_predicted,
)
from engine.text.numbers import even_values, in_full, round_step, rounded, significant, to_digits
from engine.text.wording import listed
from engine.validation.preparation import fitted_values

_MOST_SCALES = 45
_TITLE = "Nomogram"
_TICK = 0.14
# Widths are in points of the nomogram.
_LETTER = 1.55
_GAP = 2.0
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.95, 0.001, 0.999, 0.2, 0.8, 0.4, 0.6, 0.02, 1e-4)


class _Tick(NamedTuple):
    at: float
    text: str


class _Row(NamedTuple):
    name: str
    ends: tuple[float, float]
    ticks: Sequence[_Tick]
    """Of two whose texts would overlap, the earlier stays."""
    marker: str = ""
    are_levels: bool = False
    """Then no tick may be left out."""


def nomogram_figure(equation: Equation) -> Figure:
    count = len(equation.inputs)
    if len(equation.distinct_lines) > 1:
        reason = (
            "Each class has its own sum of effects, which one scale of points cannot hold. Use the "
            "workbook's calculator."
        )
        return empty_figure("nomogram", _TITLE, reason)
    if not 0 < count <= _MOST_SCALES:
        crowded = (
            f"With {count:,} inputs a nomogram cannot be read; it is drawn for up to {_MOST_SCALES}. "
            "Use the workbook's calculator, or a method that selects fewer markers."
        )
        reason = crowded if count else "The model holds no marker, so there is nothing to draw."
        return empty_figure("nomogram", _TITLE, reason)
    nomogram = nomogram_of(equation)
    drawn = [part for scale in nomogram.scales for part in _straight_parts(scale)]
    most, prediction = _totals(equation, nomogram)
    rows = [
        _Row("Points", (0, MOST_POINTS), [_Tick(at, f"{at}") for at in range(0, MOST_POINTS + 1, 10)]),
        *(
            _scale_row(
                nomogram,
                scale,
                name.replace(scale.input.name, equation.predictor.results.with_unit(scale.input.name), 1),
            )
            for name, scale in drawn
        ),
        _Row("Total points", (0, MOST_POINTS), _even_ticks(*most, lambda total: _along(total, most))),
        *prediction,
    ]
    placed = [label for place, row in enumerate(rows) for label in _labels(row, place)]
    layers: list[Layer] = [_line(row, place, placed) for place, row in enumerate(rows)]
    layers.append(_missing_values(nomogram, rows))
    reaches = [end for label in placed for end in _reach(label)]
    cumulative = ["Each scale is for its category or any higher."] * bool(
        equation.predictor.model.family.cut_points
    )
    caption = (
        "Read each marker's points from the top scale, add them, and read the prediction under that total. "
        "Markers run over the study's range; the lowest scales cover the totals "
        "that occurred in it."
    )
    return Diagram(
        "nomogram",
        _TITLE,
        Axis("", limits=(min(-2, *reaches), max(MOST_POINTS + 2, *reaches))),
        Axis("", reversed=True, names=tuple(row.name for row in rows)),
        tuple(layers),
        " ".join(
            [
                caption,
                what_is_predicted(equation.predictor),
                *["A curved marker has two scales: use only the one that holds its value."]
                * (len(drawn) > count),
                *cumulative,
                *_beyond_common_limits(equation),
                *conditions_of_use(equation.predictor),
            ]
        ),
        _points_table(equation, nomogram),
        labels=tuple(placed),
    )


def _missing_values(nomogram: Nomogram, rows: Sequence[_Row]) -> Points:
    """One dot for each marker. A curved one's goes on the nearer of its two scales."""
    dots = []
    for scale in nomogram.scales:
        at = float(nomogram.points(scale, scale.input.part_if_missing))
        gaps = {
            place: max(row.ends[0] - at, at - row.ends[1])
            for place, row in enumerate(rows)
            if row.marker == scale.input.name
        }
        dots.append((at, min(gaps, key=gaps.__getitem__)))
    x, y = np.array(dots).T
    return Points(
        x, y, "accent", "Where a missing value stands", [each.input.name for each in nomogram.scales]
    )


def _totals(equation: Equation, nomogram: Nomogram) -> tuple[tuple[float, float], list[_Row]]:
    """The ends of the scale of total points, and the scales of predictions under it."""
    predictor, link = equation.predictor, equation.predictor.link
    fitted = fitted_values(predictor.model, predictor.results.sample)
    totals = nomogram.total_for(fitted.reshape(len(fitted), -1)[:, 0])
    step = round_step(float(np.ptp(totals)) or 1.0)
    ends = step * math.floor(max(totals.min(), 0) / step + 1e-9), step * math.ceil(totals.max() / step - 1e-9)

    def along(linear_predictor: float) -> float:
        return _along(float(nomogram.total_for(np.array(linear_predictor))), ends)

    def risk_ticks(risks: Sequence[float], shift: float = 0.0) -> list[_Tick]:
        ticks = (
            _Tick(along(link.linear(risk) - shift), f"{100 * risk:g}%") for risk in risks if 0 < risk < 1
        )
        inside = [tick for tick in ticks if -1e-9 <= tick.at <= MOST_POINTS + 1e-9]
        if len(inside) >= 3 or risks is not _RISKS:
            return inside
        span = link.mean((nomogram.base + shift + nomogram.per_point * np.array(ends))[:, None])[:, -1]
        return risk_ticks(even_values(*span), shift)

    if equation.later:
        shifts = {line.name: line.intercept - equation.intercept for line in equation.lines}
        return ends, [
            _Row(f"Probability of {name}", (0, MOST_POINTS), risk_ticks(_RISKS, shift))
            for name, shift in shifts.items()
        ]
    low, high = link.mean(nomogram.base + nomogram.per_point * np.array(ends))
    if link.is_probability:
        ticks = risk_ticks(_RISKS)
    else:
        ticks = _even_ticks(low, high, lambda value: along(link.linear(value)))
        if low > 0 and link.formula != "LP" and high > 8 * low:
            ticks = [
                _Tick(along(link.linear(value)), in_full(to_digits(value, 10)))
                for value in _round_multiples(low, high)
            ]
        ticks = [tick for tick in ticks if -1e-9 <= tick.at <= MOST_POINTS + 1e-9]
    return ends, [_Row(prediction_name(predictor), (0, MOST_POINTS), ticks)]


def _along(total: float, ends: tuple[float, float]) -> float:
    return MOST_POINTS * (total - ends[0]) / (ends[1] - ends[0])


def _straight_parts(scale: Scale) -> list[tuple[str, Scale]]:
    """A curved effect may turn back on itself, and so has a line for each side of its bend."""
    if not (isinstance(each := scale.input, Amount) and each.bend):
        return [(each.name, scale)]
    sides = {"up to": (each.span[0], each.bends_at), "from": (each.bends_at, each.span[1])}
    return [
        (f"{each.name} {side} {rounded(each.bends_at)}", replace(scale, input=replace(each, span=span)))
        for side, span in sides.items()
    ]


def _scale_row(nomogram: Nomogram, scale: Scale, name: str) -> _Row:
    each = scale.input
    ticks = [_Tick(at, text) for text, at in _marked_values(nomogram, scale)]
    if each.levels:
        alike: dict[float, list[str]] = {}
        for tick in ticks:
            alike.setdefault(tick.at, []).append(tick.text)
        # The levels that the model left out all stand with the reference.
        ticks = [
            _Tick(at, "Any other" if len(texts) > 2 else ", ".join(texts)) for at, texts in alike.items()
        ]
    ends = (0.0, scale.length)
    if isinstance(each, Amount) and each.bend:
        ends = tuple(sorted(nomogram.points(scale, each.parts(each.span))))
    return _Row(name, ends, ticks, each.name, bool(each.levels))


def _marked_values(nomogram: Nomogram, scale: Scale) -> list[tuple[str, float]]:
    """Texts and their points, the two ends first."""
    each, parts = scale.input, scale.input.levels
    if isinstance(each, Amount) and not parts:
        amounts = _amounts(each)
        parts = {
            in_full(to_digits(x, 10)): part for x, part in zip(amounts, each.parts(amounts), strict=True)
        }
    return list(zip(parts, nomogram.points(scale, list(parts.values())).tolist(), strict=True))


def _amounts(each: Amount) -> list[float]:
    """The range's ends, rounded inwards, and then round values between them, the roundest first."""
    (low, high), floor = each.span, each.floor
    low = floor if floor is not None and low <= 0 else low
    if floor is not None and high > 8 * low:
        inner = _round_multiples(low, high)
    else:
        even = even_values(low, high)
        step = even[1] - even[0] if len(even) > 1 else 1.0
        inner = sorted(even, key=lambda value: round(value / step) % 2)
    fine = round_step(high - low) / 10
    fines = [fine if floor is None else min(fine, round_step(end) / 10) for end in (low, high)]
    ends = [fines[0] * math.ceil(low / fines[0] - 1e-9), fines[1] * math.floor(high / fines[1] + 1e-9)]
    # A zero stands where its stand-in does.
    ends[0] = ends[0] if low == each.span[0] else 0.0
    inner = [value for value in inner if low < value <= high and (value.is_integer() or not each.is_whole)]
    return list(dict.fromkeys(to_digits(value, 10) for value in (*ends, *inner)))


def _round_multiples(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    return [float(f"{multiple}e{power}") for multiple in (1, 5, 2) for power in powers]


def _even_ticks(low: float, high: float, along: Callable[[float], float]) -> list[_Tick]:
    return [_Tick(along(value), in_full(value)) for value in even_values(low, high)]


def _labels(row: _Row, place: int) -> list[Label]:
    """As many as fit. The ends of a marker's scale stand beside it, so even the shortest shows its direction."""
    labels: list[Label] = []
    ticks = sorted(row.ticks) if row.are_levels else list(row.ticks)
    if row.marker and len(ticks) > 1:
        ends = [ticks[0], ticks[-1]] if row.are_levels else sorted(ticks[:2])
        ticks = [tick for tick in ticks if tick not in ends]
        left, right = ends
        labels = [Label(left.at, place, left.text, "left"), Label(right.at, place, right.text, "right")]
    sides: tuple[Side, ...] = ("above", "below") if row.are_levels else ("above",)
    for tick in ticks:
        for side in sides:
            label = Label(tick.at, place + (_TICK if side == "below" else -_TICK), tick.text, side)
            # The texts at the ends are level with the line, and need only their upward ticks kept clear.
            others = [
                _reach(o) if o.side == side else (o.x, o.x)
                for o in labels
                if o.side == side or (side == "above" and o.side != "below")
            ]
            start, end = _reach(label)
            if all(end + _GAP < low or high + _GAP < start for low, high in others):
                labels.append(label)
                break
    return labels


def _reach(label: Label) -> tuple[float, float]:
    width = _LETTER * min(len(label.text), 30)
    before = {"left": width + 1, "right": 0}.get(label.side, width / 2)
    return label.x - before, label.x - before + width + 1 * (label.side in ("left", "right"))


def _line(row: _Row, place: int, labels: Sequence[Label]) -> Line:
    own = [label for label in labels if round(label.y) == place]
    x = [*row.ends, *(at for label in own for at in (math.nan, label.x, label.x))]
    tips = [place + (_TICK if label.side == "below" else -_TICK) for label in own]
    y = [place, place, *(at for tip in tips for at in (math.nan, place, tip))]
    return Line(np.array(x, float), np.array(y, float), "ink", marker=row.marker, thin=True)


def _points_table(equation: Equation, nomogram: Nomogram) -> Table:
    rows = []
    for scale in nomogram.scales:
        each, sides = scale.input, (_marked_values(nomogram, part) for _, part in _straight_parts(scale))
        values = [pair for side in sides for pair in sorted(side, key=lambda pair: pair[1])]
        if isinstance(each, Amount):
            beyond = nomogram.points(scale, each.parts([each.if_below, each.if_above]))
            values += zip(("Below limit", "Above limit"), beyond.tolist(), strict=True)
        values.append(("Missing", float(nomogram.points(scale, each.part_if_missing))))
        rows += [(each.name, *value) for value in values]
    markers, texts, points = zip(*rows, strict=True)
    return Table(
        "Nomogram points",
        (Field("Marker", markers), Field("Value", texts), Field("Points", np.round(points, 10), "number")),
        f"{prediction_formula(equation.predictor)}, where "
        f"LP{equation.name and f' for {equation.name}'} = {in_full(to_digits(nomogram.base, 12))} + "
        f"{significant(nomogram.per_point, 12)} × total points. "
        "Between two values, points change evenly with the marker, or with its log where the equation takes one, "
        "as far as the equation's “At least” and “At most”.",
        markers,
    )


def _beyond_common_limits(equation: Equation) -> list[str]:
    """A measured value there is drawn like any other, but the model takes its stand-in."""
    parts = [
        f"{each.name} {side} {rounded(limit)} as {rounded(stand_in)}"
        for each in equation.inputs
        if isinstance(each, Amount) and each.cut is None
        for side, limit, stand_in in zip(
            ("under", "over"), each.common_limits, (each.if_below, each.if_above), strict=True
        )
        if not np.isnan(limit)
    ]
    return [f"Read {listed(parts, len(parts))}."] * bool(parts)
