"""Lays out and paints the axes and colour bar. pyqtgraph's read titles as HTML and cannot slant names."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QLinearGradient, QPainter, QPen

from engine.report.blocks.figure import Axis, Cells, Diagram, Figure, Label, SurvivalCurves
from engine.report.blocks.palette import DARK_DIVERGING, DARK_SEQUENTIAL, DIVERGING, SEQUENTIAL
from engine.runtime.arrays import Floats
from engine.text.numbers import with_commas
from gui.look.theme import GAP, TIGHT, colours, figure_colour, is_dark
from gui.plots.scale import AxisScale, fit_scales
from gui.widgets.text import on_two_lines

TICK = 4
BAR_WIDTH = 10
SLANT = 0.71
SLANTED_LINES = 8
LONG_LIST = 20
LABEL_SCALE = 0.88
LETTERS_IN_LABEL = 30
WIDEST_BOX = 0.37
"""As a share of the diagram's width."""
_ALIGN = Qt.AlignmentFlag
_PLACES = {
    "above": (QPointF(0, 0), _ALIGN.AlignHCenter | _ALIGN.AlignBottom),
    "below": (QPointF(0, 0), _ALIGN.AlignHCenter | _ALIGN.AlignTop),
    "left": (QPointF(-TIGHT - 2, 0), _ALIGN.AlignRight | _ALIGN.AlignVCenter),
    "right": (QPointF(TIGHT + 2, 0), _ALIGN.AlignLeft | _ALIGN.AlignVCenter),
}


def ramp(cells: Cells) -> tuple[str, ...]:
    if is_dark():
        return DARK_DIVERGING if cells.diverging else DARK_SEQUENTIAL
    return DIVERGING if cells.diverging else SEQUENTIAL


def _title_lines(title: str, metrics: QFontMetrics, room: float) -> list[str]:
    if metrics.horizontalAdvance(title) > room:
        return on_two_lines(title)
    return [title] if title else []


class Axes:
    """Where everything goes, in pixels, for one figure at one size."""

    def __init__(self, figure: Figure, size: QSize, font: QFont) -> None:
        self.x, self.y = fit_scales(figure)
        self._font, self._metrics, self._size = font, QFontMetrics(font), size
        self._line = line = self._metrics.height()
        self._cells = next((layer for layer in figure.layers if isinstance(layer, Cells)), None)
        self._labels = figure.labels if isinstance(figure, Diagram) else None

        longest = sorted(figure.x.names, key=len)[-3:]
        names_width = self._widest(longest)
        pitch = size.width() * 0.7 / max(len(figure.x.names), 1) - GAP
        self._is_wrapped = pitch > 0 and names_width > pitch
        halves = [half for name in figure.x.names for half in on_two_lines(name)] if self._is_wrapped else []
        self._is_slanted = names_width > pitch and not 0 < self._widest(halves) <= pitch + GAP
        slant_height = min(names_width * SLANT + line / 2, size.height() * 0.3, SLANTED_LINES * line)
        self._x_room = slant_height if self._is_slanted else 2 * line if self._is_wrapped else line
        # A long list is read from the top, and its foot is out of view.
        is_long = figure.y.reversed and len(figure.y.names) > LONG_LIST and self._labels is None
        self._ticks_on_top = is_long and not self._is_slanted
        below = TICK + 2 + self._x_room + (line + 2 if figure.x.label else 0)
        self._at_risk = figure.at_risk if isinstance(figure, SurvivalCurves) else ()
        self._foot = (len(self._at_risk) + 1.3) * line if self._at_risk else 0
        below += self._foot
        top = GAP + (self._x_room if self._ticks_on_top else 0)
        height = max(size.height() - top - (below if self._labels is None else 0), 1)

        self._y_ticks = self.y.ticks(int(height / (line * (0.9 if figure.y.names else 1.6))))
        # A floor on the width keeps the plot still while live ticks change.
        self._y_room = min(max(self._widest(text for _, text in self._y_ticks), 2 * line), size.width() * 0.4)
        self._y_title = _title_lines(figure.y.label, self._metrics, height + 2 * GAP)
        left = len(self._y_title) * line + self._y_room + TICK + 2 * TIGHT
        if self._at_risk:
            names = self._widest(each.name for each in self._at_risk)
            counts = self._widest(f"{each.counts[0]:,}" for each in self._at_risk)
            left = max(left, names + counts / 2 + 2 * GAP)
        right = 2 * GAP
        if self._cells is not None:
            self._bar = AxisScale(
                Axis(self._cells.label), self._cells.low, max(self._cells.high, self._cells.low + 1e-9)
            )
            self._bar_ticks = self._bar.ticks(int(height / (3 * line)))
            right = GAP + BAR_WIDTH + 2 * TIGHT + self._widest(text for _, text in self._bar_ticks) + line
        self.area = QRectF(round(left), top, max(round(size.width() - left - right), 1), round(height))
        spacing = (1.3 * line if self._is_slanted else 1) if figure.x.names else 3.5 * line
        self._x_ticks = self.x.ticks(int(self.area.width() / spacing))
        if isinstance(figure, SurvivalCurves):
            self._x_ticks = [(time, with_commas(time)) for time in figure.times]

    def pixel_x(self, position: Floats | float) -> Floats:
        return self.area.left() + self.x.share(position) * self.area.width()

    def pixel_y(self, position: Floats | float) -> Floats:
        return self.area.bottom() - self.y.share(position) * self.area.height()

    def values_at(self, point: QPointF) -> tuple[float, float]:
        across = np.clip((point.x() - self.area.left()) / self.area.width(), 0, 1)
        up = np.clip((self.area.bottom() - point.y()) / self.area.height(), 0, 1)
        return self.x.value(self.x.position_at(float(across))), self.y.value(self.y.position_at(float(up)))

    def paint(self, painter: QPainter) -> None:
        area, line = self.area, self._line
        painter.setFont(self._font)
        if self._labels is not None:
            self._paint_diagram(painter, self._labels)
            return
        painter.setPen(QPen(QColor(colours().muted), 1))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        painter.drawLine(area.bottomLeft(), area.topLeft())
        for position, text in self._y_ticks:
            y = float(self.pixel_y(position))
            painter.drawLine(QPointF(area.left() - TICK, y), QPointF(area.left(), y))
            self._write(
                painter, text, QPointF(area.left() - TICK - TIGHT, y), self._y_room, _ALIGN.AlignRight
            )
        for position, text in self._x_ticks:
            x, y = float(self.pixel_x(position)), area.bottom() + TICK
            painter.drawLine(QPointF(x, area.bottom()), QPointF(x, y))
            if self._is_slanted:
                room = min(self._x_room - line / 2, x) / SLANT
                self._write(painter, text, QPointF(x, y + TIGHT), room, _ALIGN.AlignRight, angle=-45)
            else:
                self._write_level(painter, text, x, y + 2)
                if self._ticks_on_top:
                    self._write_level(painter, text, x, TIGHT)
        if self._cells is not None:
            self._paint_colour_bar(painter, self._cells)
        painter.setPen(QColor(colours().ink))
        below = QPointF(area.center().x(), self._size.height() - self._foot - line / 2)
        self._write(painter, self.x.axis.label, below, area.width() + 4 * GAP)
        for index, text in enumerate(self._y_title):
            self._write_upright(painter, text, (index + 0.5) * line)
        if self._at_risk:
            self._paint_at_risk(painter)

    def _paint_at_risk(self, painter: QPainter) -> None:
        y, room = self._size.height() - (len(self._at_risk) + 0.5) * self._line, self.area.left()
        self._write(painter, "At risk", QPointF(TIGHT, y), room, _ALIGN.AlignLeft)
        for group in self._at_risk:
            y += self._line
            painter.setPen(figure_colour(group.colour))
            self._write(painter, group.name, QPointF(TIGHT, y), room, _ALIGN.AlignLeft)
            painter.setPen(QColor(colours().ink))
            for (time, _), count in zip(self._x_ticks, group.counts, strict=True):
                self._write_level(painter, f"{count:,}", float(self.pixel_x(time)), y - self._line / 2)

    def _paint_diagram(self, painter: QPainter, labels: tuple[Label, ...]) -> None:
        painter.setPen(QColor(colours().ink))
        for position, text in self._y_ticks:
            self._write(
                painter, text, QPointF(0, float(self.pixel_y(position))), self._y_room, _ALIGN.AlignLeft
            )
        for label in labels:
            point = QPointF(float(self.pixel_x(label.x)), float(self.pixel_y(label.y)))
            _paint_label(painter, label, point, self.area.width())

    def _paint_colour_bar(self, painter: QPainter, cells: Cells) -> None:
        bar = QRectF(self.area.right() + GAP, self.area.top(), BAR_WIDTH, self.area.height())
        gradient, stops = QLinearGradient(bar.bottomLeft(), bar.topLeft()), ramp(cells)
        for index, colour in enumerate(stops):
            gradient.setColorAt(index / (len(stops) - 1), QColor(colour))
        painter.fillRect(bar, gradient)
        for position, text in self._bar_ticks:
            y = bar.bottom() - float(self._bar.share(position)) * bar.height()
            self._write(painter, text, QPointF(bar.right() + TIGHT, y), self._size.width(), _ALIGN.AlignLeft)
        self._write_upright(painter, cells.label, self._size.width() - self._line / 2)

    def _write_level(self, painter: QPainter, text: str, x: float, top: float) -> None:
        for index, part in enumerate(on_two_lines(text) if self._is_wrapped else [text]):
            across = min(x, self._size.width() - self._metrics.horizontalAdvance(part) / 2)
            self._write(painter, part, QPointF(across, top + (index + 0.5) * self._line), self.area.width())

    def _write_upright(self, painter: QPainter, text: str, x: float) -> None:
        length = min(self._metrics.horizontalAdvance(text), self._size.height())
        y = max(self.area.center().y(), length / 2)
        self._write(painter, text, QPointF(x, y), self._size.height(), angle=-90)

    def _write(
        self,
        painter: QPainter,
        text: str,
        anchor: QPointF,
        room: float,
        align: Qt.AlignmentFlag = _ALIGN.AlignHCenter,
        angle: float = 0,
    ) -> None:
        shown = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room) + 2)
        painter.save()
        painter.translate(anchor)
        painter.rotate(angle)
        painter.drawText(QRectF(), int(align | _ALIGN.AlignVCenter) | Qt.TextFlag.TextDontClip, shown)
        painter.restore()

    def _widest(self, texts: Iterable[str]) -> int:
        return max(map(self._metrics.horizontalAdvance, texts), default=0)


def _paint_label(painter: QPainter, label: Label, point: QPointF, diagram_width: float) -> None:
    """The text that a diagram sets among its lines."""
    painter.save()
    if label.side == "boxed":
        _paint_box(painter, label.text, point, WIDEST_BOX * diagram_width)
    else:
        font = painter.font()
        font.setPointSizeF(LABEL_SCALE * font.pointSizeF())
        painter.setFont(font)
        metrics, (offset, align) = painter.fontMetrics(), _PLACES[label.side]
        room = LETTERS_IN_LABEL * metrics.horizontalAdvance("0")
        painter.setPen(QColor(colours().muted))
        painter.translate(point + offset)
        shown = metrics.elidedText(label.text, Qt.TextElideMode.ElideMiddle, room)
        if label.side in ("left", "right"):
            # A scale can run a little past its last tick, and would strike the text through.
            covered = painter.boundingRect(QRectF(), int(align), shown)
            painter.fillRect(covered.adjusted(-2, 0, 2, 0), QColor(colours().page))
        painter.drawText(QRectF(), int(align) | Qt.TextFlag.TextDontClip, shown)
    painter.restore()


def _paint_box(painter: QPainter, text: str, centre: QPointF, widest: float) -> None:
    flags = int(_ALIGN.AlignCenter) | Qt.TextFlag.TextWordWrap
    inner = painter.boundingRect(QRectF(0, 0, widest - 3 * GAP, 0), flags, text).adjusted(-1, 0, 1, 0)
    inner.moveCenter(centre)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(colours().outline))
    painter.setBrush(QColor(colours().panel))
    painter.drawRoundedRect(inner.adjusted(-1.5 * GAP, -GAP, 1.5 * GAP, GAP), 6, 6)
    painter.setPen(QColor(colours().ink))
    painter.drawText(inner, flags, text)
