"""Histograms, box plots and bar charts of one variable in groups of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.cohort.blocks import evenly_spaced
from engine.cohort.levels import Levels
from engine.report.blocks import palette
from engine.report.blocks.figure import Axis, Bars, Figure, Layer, Line, Points
from engine.report.blocks.table import Field, Table
from engine.runtime.arrays import Floats, Indices

MOST_BINS = 40
MOST_OUTLIERS_DRAWN = 200
MOST_BARS = 20
BOX_WIDTH = 0.5
_NO_VALUES = "There are no values to draw."


@dataclass(frozen=True, eq=False)
class RowGroup:
    label: str
    members: Indices
    """Positions in the values that are drawn."""


def histogram(key: str, title: str, axis: Axis, values: Floats, groups: Sequence[RowGroup]) -> Figure:
    samples = _samples(values, groups)
    pooled = np.concatenate(samples)
    y = Axis("Rows" if len(groups) == 1 else "Percent of the group")
    if not len(pooled):
        return Figure(key, title, axis, y, (), when_empty=_NO_VALUES)
    edges = _edges(pooled, axis.log)
    counts = [np.histogram(sample, edges)[0].astype(np.float64) for sample in samples]
    layers = tuple(
        Bars(
            (edges[:-1] + edges[1:]) / 2,
            count if len(groups) == 1 else 100 * count / max(1, count.sum()),
            width=np.diff(edges),
            colour=palette.series(index),
            label=group.label if len(groups) > 1 else "",
            translucent=len(groups) > 1,
        )
        for index, (group, count) in enumerate(zip(groups, counts, strict=True))
    )
    tallies = (Field(group.label, count, "count") for group, count in zip(groups, counts, strict=True))
    numbers = Table(title, (Field("From", edges[:-1], "number"), Field("To", edges[1:], "number"), *tallies))
    return Figure(key, title, axis, y, layers, numbers=numbers)


def box_plot(
    key: str, title: str, x_label: str, axis: Axis, values: Floats, groups: Sequence[RowGroup]
) -> Figure:
    samples = _samples(values, groups)
    quartiles = np.full((len(groups), 3), np.nan)
    layers: list[Layer] = []
    for position, sample in enumerate(samples):
        if len(sample):
            quartiles[position] = np.quantile(sample, [0.25, 0.5, 0.75])
            layers += _box(position, sample, quartiles[position], axis.log)
    labels = tuple(group.label for group in groups)
    fields = (
        Field(x_label or "Group", labels),
        Field("Values", [len(sample) for sample in samples], "count"),
        Field("Lower quartile", quartiles[:, 0], "number"),
        Field("Median", quartiles[:, 1], "number"),
        Field("Upper quartile", quartiles[:, 2], "number"),
    )
    x = Axis(x_label, limits=(-0.6, len(groups) - 0.4), names=labels)
    return Figure(key, title, x, axis, tuple(layers), "", Table(title, fields), _NO_VALUES)


def bar_chart(key: str, title: str, x_label: str, levels: Levels, groups: Sequence[RowGroup]) -> Figure:
    """Of the most frequent levels, and the missing cells."""
    shown = np.sort(np.argsort(-levels.counts, kind="stable")[:MOST_BARS])
    names = [levels.labels[index] for index in shown]
    if (levels.codes < 0).any():
        shown, names = np.append(shown, -1), [*names, "(missing)"]
    width, layers, fields = 0.8 / len(groups), [], [Field(x_label, names)]
    for index, group in enumerate(groups):
        count = np.bincount(levels.codes[group.members] + 1, minlength=len(levels.labels) + 1)[shown + 1]
        height = count.astype(np.float64) if len(groups) == 1 else 100 * count / max(1, len(group.members))
        positions = np.arange(len(shown)) - 0.4 + width * (index + 0.5)
        label = group.label if len(groups) > 1 else ""
        layers.append(Bars(positions, height, width=width, colour=palette.series(index), label=label))
        fields.append(Field(group.label, count, "count"))
    hidden = len(levels.labels) > MOST_BARS
    caption = f"The {MOST_BARS} most frequent of {len(levels.labels):,} values." if hidden else ""
    x, y = Axis(x_label, names=tuple(names)), Axis("Rows" if len(groups) == 1 else "Percent of the group")
    return Figure(key, title, x, y, tuple(layers), caption, Table(title, tuple(fields)))


def _samples(values: Floats, groups: Sequence[RowGroup]) -> list[Floats]:
    return [sample[~np.isnan(sample)] for sample in (values[group.members] for group in groups)]


def _edges(values: Floats, log: bool) -> Floats:
    low, high = values.min(), values.max()
    bins = int(np.clip(np.sqrt(len(values)), 5, MOST_BINS))
    if low == high:
        return np.array([-0.5, 0.5]) * (abs(low) or 1) + low
    if log:
        return np.geomspace(low, high, bins + 1)
    if (values == np.floor(values)).all():
        # Bins of uneven numbers of whole values would look like a comb.
        step = np.ceil((high - low + 1) / max(bins, 12))
        return low - 0.5 + step * np.arange(np.ceil((high - low + 1) / step) + 1)
    return np.linspace(low, high, bins + 1)


def _box(position: int, sample: Floats, quartiles: Floats, log: bool) -> list[Layer]:
    """Whiskers reach the last values within 1.5 box lengths, as the box is drawn."""
    lower, median, upper = quartiles
    if log:
        inside = (sample >= lower * (lower / upper) ** 1.5) & (sample <= upper * (upper / lower) ** 1.5)
    else:
        inside = (sample >= lower - 1.5 * (upper - lower)) & (sample <= upper + 1.5 * (upper - lower))
    least, greatest = sample[inside].min(initial=lower), sample[inside].max(initial=upper)
    outliers = np.unique(sample[~inside])
    outliers = outliers[evenly_spaced(len(outliers), MOST_OUTLIERS_DRAWN)]
    colour, at = palette.series(position), float(position)
    return [
        Bars(np.array([at]), np.array([upper]), lower, BOX_WIDTH, colour=colour, translucent=True),
        Line(np.full(5, at), np.array([least, lower, np.nan, upper, greatest]), colour),
        Line(at + np.array([-0.5, 0.5]) * BOX_WIDTH, np.full(2, median), "ink"),
        Points(np.full(len(outliers), at), outliers, colour, hollow=True),
    ]
