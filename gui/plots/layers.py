"""Keeps one pyqtgraph item for each layer of a figure, and reuses them from one update to the next."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPen

from engine.report.blocks.figure import Band, Bars, Cells, Guide, Layer, Line, Points
from engine.runtime.arrays import Floats, Indices
from gui.look.theme import colours, figure_colour
from gui.plots.axes import ramp
from gui.plots.scale import AxisScale, bar_edges

BAND_OPACITY = 0.18
TRANSLUCENT = 0.45
FADED = 0.3
CROWD = 300
MOST_POINTS = 3000
GRID = 160


def stroke(layer: Line | Guide, pixel_ratio: float, opacity: float = 1.0) -> QPen:
    """A pen that ignores the plot's scale also ignores the screen's, so it needs `pixel_ratio`."""
    is_thin = layer.thin if isinstance(layer, Line) else not layer.draggable
    width = 1 if is_thin else 2
    # Faint lines come by the hundred, and Qt draws a one-pixel pen about fifteen times as fast.
    is_hairline = isinstance(layer, Line) and layer.thin and layer.colour == "faint" and not layer.dashed
    pen = QPen(figure_colour(layer.colour, opacity), 1 if is_hairline else width * pixel_ratio)
    pen.setCosmetic(True)
    if layer.dashed:
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setDashPattern([5 / width, 3 / width])
    return pen


def is_crowd(points: Points) -> bool:
    return max(len(points.x), points.like) > CROWD


def _pile_up(points: Points) -> bool:
    return is_crowd(points) and points.colour != "faint" and not points.like


def is_hollow(points: Points) -> bool:
    """A crowd of rings would hide how dense it is, and the lines drawn over it."""
    return points.hollow and not is_crowd(points)


def fill(layer: Band | Bars | Points, opacity: float = 1.0) -> QColor:
    if isinstance(layer, Points) and is_hollow(layer):
        return QColor(colours().page)
    if isinstance(layer, Band):
        opacity *= BAND_OPACITY
    elif layer.translucent if isinstance(layer, Bars) else _pile_up(layer):
        opacity *= TRANSLUCENT
    return figure_colour(layer.colour, opacity)


def part_for(marker: str, layer: Layer) -> Layer | None:
    """What a layer draws for one marker."""
    if isinstance(layer, Line):
        return dataclasses.replace(layer, thin=False) if layer.marker == marker else None
    if not isinstance(layer, Points | Bars) or marker not in layer.markers:
        return None
    own = np.array([each == marker for each in layer.markers])
    if isinstance(layer, Points):
        return dataclasses.replace(layer, x=layer.x[own], y=layer.y[own])
    return dataclasses.replace(layer, end=np.where(own, layer.end, np.nan))


def _joined(layers: tuple[Layer, ...]) -> Iterator[Layer]:
    """Neighbouring lines that look alike become one, as each item costs a call into Python to paint."""

    def look(layer: Layer) -> object:
        return (
            (layer.colour, layer.dashed, layer.thin, bool(layer.marker)) if isinstance(layer, Line) else layer
        )

    for _, run in groupby(layers, look):
        first, *others = run
        if isinstance(first, Line) and others:
            lines = [first, *cast(list[Line], others)]
            x = np.concatenate([part for line in lines for part in (line.x, [np.nan])])
            y = np.concatenate([part for line in lines for part in (line.y, [np.nan])])
            first = dataclasses.replace(first, x=x, y=y)
        yield first


def distinct(across: Floats, up: Floats) -> Indices:
    """Which points to draw, given their shares of each axis. In a crowd, one of those that overlap will do."""
    known = np.flatnonzero(~np.isnan(across + up))
    if len(known) <= MOST_POINTS:
        return known
    column, row = (np.floor(share[known].clip(-1, 2) * GRID).astype(np.intp) for share in (across, up))
    return known[np.unique(column * 4 * GRID + row, return_index=True)[1]]


class LayerItems:
    def __init__(self, box: pg.ViewBox) -> None:
        self._box = box
        self._items: dict[type, list[Any]] = defaultdict(list)
        self._used: dict[type, int] = defaultdict(int)

    def draw(self, layers: tuple[Layer, ...], x: AxisScale, y: AxisScale, marker: str) -> None:
        """Where the figure shows `marker`, the other markers fade."""
        chosen = [part for layer in layers if marker and (part := part_for(marker, layer)) is not None]
        layers = tuple(_joined(layers))
        self._used.clear()
        for depth, layer in enumerate((*layers, *chosen)):
            is_marked = bool(getattr(layer, "marker", "")) or len(getattr(layer, "markers", ())) > 0
            opacity = FADED if chosen and is_marked and depth < len(layers) else 1.0
            self._draw_layer(layer, x, y, opacity).setZValue(depth)
        for kind, items in self._items.items():
            for index, item in enumerate(items):
                item.setVisible(index < self._used[kind])

    def _item(self, layer: Layer, make: Any) -> Any:
        kind = type(layer)
        if self._used[kind] == len(self._items[kind]):
            self._items[kind].append(make())
            self._box.addItem(self._items[kind][-1], ignoreBounds=True)
        self._used[kind] += 1
        return self._items[kind][self._used[kind] - 1]

    def _draw_layer(self, layer: Layer, x: AxisScale, y: AxisScale, opacity: float) -> Any:
        ratio = self._box.getViewWidget().devicePixelRatioF()
        match layer:
            case Line():
                item = self._item(layer, pg.PlotCurveItem)
                pen = stroke(layer, ratio, opacity)
                item.setData(x.place(layer.x), y.place(layer.y), pen=pen, connect="finite", antialias=True)
            case Band():
                item = self._item(layer, pg.QtWidgets.QGraphicsPathItem)
                across, low, high = x.place(layer.x), y.place(layer.low), y.place(layer.high)
                known = ~np.isnan(across + low + high)
                outline = np.r_[across[known], across[known][::-1]], np.r_[low[known], high[known][::-1]]
                item.setPath(pg.arrayToQPath(*outline))
                item.setPen(QPen(Qt.PenStyle.NoPen))
                item.setBrush(fill(layer))
            case Points():
                item = self._item(layer, pg.ScatterPlotItem)
                across, up = x.place(layer.x), y.place(layer.y)
                known = distinct(x.share(across), y.share(up))
                edge = (
                    pg.mkPen(figure_colour(layer.colour, opacity), width=1.5 * ratio)
                    if is_hollow(layer)
                    else None
                )
                size = 4 if is_crowd(layer) else 7
                item.setData(across[known], up[known], size=size, pen=edge, brush=fill(layer, opacity))
            case Bars():
                item = self._item(layer, lambda: pg.BarGraphItem(x0=[0], x1=[0], y0=[0], y1=[0]))
                edges = np.array(bar_edges(layer))
                x0, x1, y0, y1 = edges[:, ~np.isnan(edges).any(axis=0)]
                # On a log axis a bar that starts at zero rises from the plot's edge.
                x0, x1 = (np.nan_to_num(x.place(edge), nan=x.low) for edge in (x0, x1))
                y0, y1 = (np.nan_to_num(y.place(edge), nan=y.low) for edge in (y0, y1))
                item.setOpts(x0=x0, x1=x1, y0=y0, y1=y1, pen=pg.mkPen(None), brush=fill(layer, opacity))
            case Cells():
                item = self._item(layer, lambda: pg.ImageItem(axisOrder="row-major"))
                shades = pg.ColorMap(None, list(ramp(layer))).getLookupTable(nPts=256)
                item.setImage(layer.values, levels=(layer.low, layer.high), lut=shades)
                item.setRect(QRectF(-0.5, -0.5, layer.values.shape[1], layer.values.shape[0]))
            case Guide():
                item = self._item(layer, pg.InfiniteLine)
                item.setAngle(90 if layer.vertical else 0)
                scale = x if layer.vertical else y
                item.setValue(float(np.nan_to_num(scale.place(layer.value), nan=scale.low)))
                item.setPen(stroke(layer, ratio))
        return item
