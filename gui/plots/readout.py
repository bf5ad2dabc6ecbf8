"""Finds what the pointer is on, and says it."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.report.blocks.figure import Bars, Cells, Diagram, Figure, Line, Points
from engine.text.numbers import format_cell
from gui.look.theme import GAP, TIGHT, colours
from gui.plots.axes import Axes
from gui.plots.scale import bar_edges

REACH = 14


@dataclass(frozen=True)
class Readout:
    point: QPointF
    lines: tuple[str, ...]
    marker: str = ""
    distance: float = 0.0


def read_at(pointer: QPointF, figure: Figure, axes: Axes) -> Readout | None:
    if not axes.area.contains(pointer):
        return None
    found = []
    for layer in reversed(figure.layers):
        if isinstance(layer, Line | Points):
            found.append(_nearest_point(pointer, layer, axes))
        elif isinstance(layer, Bars):
            found.append(_bar_under(pointer, layer, axes))
        elif isinstance(layer, Cells):
            found.append(_cell_under(pointer, layer, axes))
    nearest = min(filter(None, found), key=lambda readout: readout.distance, default=None)
    if nearest is not None and isinstance(figure, Diagram):
        # Its coordinates mean nothing.
        return replace(nearest, point=pointer, lines=(nearest.marker,)) if nearest.marker else None
    return nearest


def _lines(axes: Axes, name: str, x: float, y: float) -> tuple[str, ...]:
    values = [
        scale.describe(value) if scale.axis.names else f"{scale.axis.label}: {scale.describe(value)}"
        for scale, value in ((axes.y, y), (axes.x, x))
    ]
    return tuple(dict.fromkeys(filter(None, (name, *values))))


def _nearest_point(pointer: QPointF, layer: Line | Points, axes: Axes) -> Readout | None:
    x, y = axes.pixel_x(axes.x.place(layer.x)), axes.pixel_y(axes.y.place(layer.y))
    away = pointer.x() - x + 1j * (pointer.y() - y)
    distances = np.abs(away)
    if isinstance(layer, Line) and len(x) > 1:
        # Between far-apart points a line is still under the pointer; the nearer end is then read.
        steps = away[:-1] - away[1:]
        with np.errstate(all="ignore"):
            along = np.clip((away[:-1] / steps).real, 0, 1)
        gaps = np.abs(away[:-1] - along * steps)
        np.fmin.at(distances, np.arange(len(steps)) + (along > 0.5), gaps)
    if not (distances <= REACH).any():
        return None
    index = int(np.nanargmin(distances))
    marker = layer.marker if isinstance(layer, Line) else layer.markers[index] if len(layer.markers) else ""
    lines = _lines(axes, marker or layer.label, layer.x[index], layer.y[index])
    # Where things overlap, the one with a name wins.
    return Readout(QPointF(x[index], y[index]), lines, marker, distances[index] - (3 if marker else 0))


def _bar_under(pointer: QPointF, bars: Bars, axes: Axes) -> Readout | None:
    x, y = axes.values_at(pointer)
    x0, x1, y0, y1 = bar_edges(bars)
    under = np.flatnonzero(((x - x0) * (x - x1) <= 0) & ((y - y0) * (y - y1) <= 0))
    if not len(under):
        return None
    index = int(under[0])
    marker = bars.markers[index] if len(bars.markers) else ""
    place, end = bars.positions[index], bars.end[index]
    lines = _lines(axes, marker or bars.label, *((end, place) if bars.horizontal else (place, end)))
    return Readout(pointer, lines, marker, REACH)


def _cell_under(pointer: QPointF, cells: Cells, axes: Axes) -> Readout | None:
    column, row = (round(value) for value in axes.values_at(pointer))
    rows, columns = cells.values.shape
    if not (0 <= row < rows and 0 <= column < columns) or np.isnan(cells.values[row, column]):
        return None
    value = f"{cells.label}: {format_cell(cells.values[row, column])}"
    return Readout(pointer, (*_lines(axes, "", column, row), value), distance=REACH)


def paint_readout(painter: QPainter, readout: Readout, within: QRectF) -> None:
    metrics, point = painter.fontMetrics(), readout.point
    room = int(within.width()) - 3 * GAP
    text = "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, room) for line in readout.lines)
    box = QRectF(metrics.boundingRect(0, 0, 0, 0, 0, text)).adjusted(-GAP, -TIGHT, GAP, TIGHT)
    box.moveBottomLeft(point + QPointF(GAP, -GAP))
    if box.top() < within.top():
        box.moveTop(point.y() + 2 * GAP)
    box.moveRight(min(box.right(), within.right() - 1))
    painter.setBrush(QColor(colours().page))
    painter.setPen(QColor(colours().outline))
    painter.drawRoundedRect(box, 5, 5)
    painter.setPen(QColor(colours().ink))
    painter.drawEllipse(point, 3, 3)
    painter.drawText(box.adjusted(GAP, TIGHT, 0, 0), 0, text)
