"""A figure's size, axes, title and legend. Lengths are in points."""

import math
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.figure import Figure as DrawnFigure
from matplotlib.ticker import NullFormatter

from engine.export.plot.labels import (
    LABEL_SIZE,
    LINE_SPACING,
    TICK_SIZE,
    AxisNames,
    log_ticks,
    names_in_a_row,
    shortened,
    stacked_names,
)
from engine.export.plot.layers import draw_layer
from engine.export.typesetting import text_width
from engine.report.blocks.figure import Axis, Cells, Diagram, Figure, SurvivalCurves
from engine.report.blocks.palette import hex_colour
from engine.text.numbers import with_commas

# 160 mm: the text of an A4 page, and about two columns of a journal.
WIDTH = 453.6
_PLOT_HEIGHT = 215
_LOWEST_PLOT = 90
_TALLEST_PAGE = 610
_NAME_PITCH = 14
_TITLE_SIZE = 11
_LEGEND_KEY_WIDTH = 42
_MOST_LEGEND_ROWS = 10
_DIAGRAM_SIZE = 7
_DIAGRAM_PITCH = 27
_WIDEST_DIAGRAM_LABEL = 130
_WIDEST_BOX = 160
_AT_RISK_DROP, _AT_RISK_PITCH, _AT_RISK_GAP = 44, 12, 18
_BOX = {"boxstyle": "square,pad=0.5", "facecolor": "white", "edgecolor": hex_colour("ink"), "linewidth": 0.7}
_LABEL_PLACES = {
    "above": ((0, 1), "center", "baseline"),
    "below": ((0, -1), "center", "top"),
    "left": ((-4, 0), "right", "center"),
    "right": ((4, 0), "left", "center"),
}


@dataclass(frozen=True)
class _LegendEntries:
    handles: list[Any]
    texts: list[str]
    columns: int

    @property
    def height(self) -> float:
        lines = sum(text.count("\n") for text in self.texts) + math.ceil(len(self.texts) / self.columns)
        return 10 + 1.6 * TICK_SIZE * lines


def lay_out(figure: Figure, titled: bool) -> DrawnFigure:
    """The page grows with its names and its legend, so that they never squeeze or cover the data."""
    full = _width(figure)
    page = DrawnFigure(figsize=(full / 72, 1.2), layout="constrained")
    height = 0.0
    if titled and figure.title:
        title = shortened(figure.title, _TITLE_SIZE, full - 20, 3)
        page.suptitle(title, size=_TITLE_SIZE)
        height += 8 + LINE_SPACING * _TITLE_SIZE * (title.count("\n") + 1)
    if not figure.layers:
        message = shortened(figure.when_empty, LABEL_SIZE, full - 40, 3)
        page.text(0.5, 0.4, message, ha="center", va="center", size=LABEL_SIZE, color=hex_colour("muted"))
        return page

    axes = page.add_subplot(xscale="log" if figure.x.log else None, yscale="log" if figure.y.log else None)
    legend = _draw_layers(axes, figure)
    if isinstance(figure, Diagram):
        _draw_labels(axes, figure)
    if legend.texts:
        page.legend(
            legend.handles,  # matplotlib draws a tuple of artists as one key
            legend.texts,
            loc="outside lower center",
            ncols=legend.columns,
            fontsize=TICK_SIZE,
            frameon=False,
            columnspacing=1.5,
        )
        height += legend.height
    height += _label_axes(axes, figure, _TALLEST_PAGE - height)
    if isinstance(figure, SurvivalCurves):
        height += _draw_at_risk(axes, figure)
    page.set_figheight(figure.size[1] / 25.4 if figure.size[1] else height / 72)
    return page


def _width(figure: Figure) -> float:
    return figure.size[0] * 72 / 25.4 if figure.size[0] else WIDTH


def _draw_layers(axes: Axes, figure: Figure) -> _LegendEntries:
    """Layers with one label, such as a line and its band, share an entry of the legend."""
    entries: dict[str, tuple[Artist, ...]] = {}
    full = _width(figure)
    for order, layer in enumerate(figure.layers):
        artist = draw_layer(axes, layer)
        # Later layers lie on top, whatever their kind.
        artist.set_zorder(1 + order / (order + 1))
        if layer.label and not isinstance(layer, Cells):
            entries[layer.label] = (*entries.get(layer.label, ()), artist)
    handles = list(entries.values())
    texts = [shortened(label, TICK_SIZE, full - 2 * _LEGEND_KEY_WIDTH) for label in entries]
    columns = _legend_columns(texts, full)
    room = columns * _MOST_LEGEND_ROWS
    if len(texts) > room:
        handles[room - 1 :] = [(axes.plot([], [], ls="")[0],)]
        texts[room - 1 :] = [f"and {len(texts) - room + 1:,} more"]
    return _LegendEntries(handles, texts, columns)


def _draw_labels(axes: Axes, diagram: Diagram) -> None:
    axes.spines[:].set_visible(False)
    axes.xaxis.set_visible(False)
    for label in diagram.labels:
        if label.side == "boxed":
            text = shortened(label.text, TICK_SIZE, _WIDEST_BOX, 3 + len(label.text.splitlines()))
            axes.text(label.x, label.y, text, ha="center", va="center", size=TICK_SIZE, bbox=_BOX)
            continue
        offset, across, up = _LABEL_PLACES[label.side]
        text = shortened(label.text, _DIAGRAM_SIZE, _WIDEST_DIAGRAM_LABEL, 1)
        drawn = axes.annotate(
            text, (label.x, label.y), offset, textcoords="offset points", ha=across, va=up, size=_DIAGRAM_SIZE
        )
        drawn.set_in_layout(False)


def _legend_columns(texts: list[str], full: float) -> int:
    widths = [text_width(text, TICK_SIZE) + _LEGEND_KEY_WIDTH for text in texts]
    if sum(widths) <= full:
        return len(texts)
    most = min(5, max(1, int(full / max(widths))))
    return math.ceil(len(texts) / math.ceil(len(texts) / most))


def _label_axes(axes: Axes, figure: Figure, most_height: float) -> float:
    """Returns the height that the plot and its labels need."""
    full = _width(figure)
    height = min(float(_PLOT_HEIGHT), 0.75 * full)
    is_map = any(isinstance(layer, Cells) for layer in figure.layers)
    width = full - 55 - (65 if is_map else 0)
    if figure.y.names:
        uncrowded = stacked_names(figure.y.names[:200], math.inf)
        lowest = _PLOT_HEIGHT if is_map else _LOWEST_PLOT
        pitch = _DIAGRAM_PITCH if isinstance(figure, Diagram) else _NAME_PITCH
        height = max(lowest, len(figure.y.names) * max(pitch, uncrowded.line_height + 4))
        width -= uncrowded.width - 25
        if figure.x.names == figure.y.names:
            height = min(height, width)
    x_names = names_in_a_row(figure.x.names, width) if figure.x.names else None
    x_label = shortened(figure.x.label, LABEL_SIZE, width)
    below = 30 + (x_names.height if x_names else TICK_SIZE) + LINE_SPACING * LABEL_SIZE * x_label.count("\n")
    height = min(height, most_height - below)
    y_names = stacked_names(figure.y.names, height) if figure.y.names else None

    axes.set_xlabel(x_label, size=LABEL_SIZE)
    axes.set_ylabel(shortened(figure.y.label, LABEL_SIZE, height, 3), size=LABEL_SIZE)
    axes.tick_params(labelsize=TICK_SIZE)
    axes.autoscale_view()
    axes.set_xlim(_mark_axis(axes.xaxis, figure.x, x_names))
    axes.set_ylim(_mark_axis(axes.yaxis, figure.y, y_names))
    return height + below


def _mark_axis(drawn: DrawnAxis, axis: Axis, names: AxisNames | None) -> tuple[float, float]:
    """Sets the ticks, and returns the ends of the axis."""
    low, high = sorted(drawn.get_view_interval())
    if names:
        low, high = -0.5, len(axis.names) - 0.5
    if axis.limits and axis.limits[0] < axis.limits[1]:
        low, high = axis.limits
    if names:
        slant: dict[str, Any] = {"ha": "right", "rotation_mode": "anchor"} if names.rotation == 45 else {}
        # Where names are left out, a mark shows whose each one is.
        drawn.set_tick_params(length=0 if names.positions.step == 1 else 2)
        drawn.set_ticks(names.positions, names.texts, size=names.size, rotation=names.rotation, **slant)
    elif axis.log:
        drawn.set_ticks(*log_ticks(low, high), parse_math=True)
        drawn.set_minor_formatter(NullFormatter())
    return (high, low) if axis.reversed else (low, high)


def _draw_at_risk(axes: Axes, curves: SurvivalCurves) -> float:
    """The numbers at risk, under the time axis. Returns the height that they take."""

    def write(text: str, time: float, line: int, across: float = 0, **look: Any) -> None:
        axes.annotate(
            text,
            (time, 0),
            (across, -_AT_RISK_DROP - _AT_RISK_PITCH * line),
            xycoords=axes.get_xaxis_transform(),
            textcoords="offset points",
            size=TICK_SIZE,
            annotation_clip=False,
            **look,
        )

    axes.set_xticks(curves.times, [with_commas(time) for time in curves.times])
    start = min(axes.get_xlim())
    write("At risk", start, 0, -_AT_RISK_GAP, ha="right", weight="bold")
    for line, group in enumerate(curves.at_risk, 1):
        write(group.name, start, line, -_AT_RISK_GAP, ha="right", color=hex_colour(group.colour))
        for time, count in zip(curves.times, group.counts, strict=True):
            write(f"{count:,}", time, line, ha="center")
    return _AT_RISK_PITCH * (len(curves.at_risk) + 1.5)
