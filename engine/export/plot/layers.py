"""Each kind of layer as a matplotlib artist."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba

from engine.export.plot.labels import LABEL_SIZE, TICK_SIZE, shortened
from engine.report.blocks.figure import Band, Bars, Cells, Guide, Layer, Line, Points
from engine.report.blocks.palette import DIVERGING, SEQUENTIAL, hex_colour

_DASHES = (0, (4, 2.5))
# More shapes than this make a PDF or SVG slow to open, so they go in as pixels.
_MOST_VECTOR_SHAPES = 5000


def draw_layer(axes: Axes, layer: Layer) -> Artist:
    if isinstance(layer, Cells):
        return _draw_cells(axes, layer)
    colour = hex_colour(layer.colour)
    match layer:
        case Line():
            dashes = _DASHES if layer.dashed else "-"
            return axes.plot(layer.x, layer.y, color=colour, lw=0.7 if layer.thin else 1.5, ls=dashes)[0]
        case Band():
            return axes.fill_between(layer.x, layer.low, layer.high, color=colour, alpha=0.18, lw=0)
        case Points():
            return _draw_points(axes, layer, colour)
        case Bars():
            return _draw_bars(axes, layer, colour)
        case Guide():
            across = axes.axvline if layer.vertical else axes.axhline
            return across(layer.value, color=colour, lw=1, ls=_DASHES if layer.dashed else "-")


def _draw_points(axes: Axes, points: Points, colour: str) -> Artist:
    count = max(len(points.x), points.like)
    return axes.plot(
        points.x,
        points.y,
        ls="",
        marker="o",
        markersize=5 if count <= 40 else 3.2 if count <= 1000 else 2,
        markerfacecolor="white" if points.hollow else colour,
        markeredgecolor=colour,
        markeredgewidth=0.9 if points.hollow else 0,
        alpha=1 if count <= 200 else 0.55,
        rasterized=count > _MOST_VECTOR_SHAPES,
    )[0]


def _draw_bars(axes: Axes, bars: Bars, colour: str) -> Artist:
    half = np.asarray(bars.width) / 2
    near, far, start, end = np.broadcast_arrays(
        bars.positions - half, bars.positions + half, bars.start, bars.end
    )
    corners = np.array([[near, start], [near, end], [far, end], [far, start]], float).transpose(2, 0, 1)
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    rectangles = PolyCollection(
        list(corners[..., ::-1] if bars.horizontal else corners),
        facecolors=[to_rgba(colour, 0.45 if bars.translucent else 1)],
        linewidths=0,
        rasterized=len(corners) > _MOST_VECTOR_SHAPES,
    )
    if np.ndim(bars.start) == 0:
        # Bars stand on the axis, with no margin under them.
        edges = rectangles.sticky_edges
        (edges.x if bars.horizontal else edges.y).append(float(bars.start))
    return axes.add_collection(rectangles)


def _draw_cells(axes: Axes, cells: Cells) -> Artist:
    image = axes.imshow(
        cells.values,
        cmap=LinearSegmentedColormap.from_list("", DIVERGING if cells.diverging else SEQUENTIAL),
        vmin=cells.low,
        vmax=cells.high,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    bar = axes.figure.colorbar(image, ax=axes, aspect=30, pad=0.03)
    bar.set_label(shortened(cells.label, LABEL_SIZE, 180), size=LABEL_SIZE)
    bar.ax.tick_params(labelsize=TICK_SIZE)
    bar.outline.set_visible(False)
    return image
