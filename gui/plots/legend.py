"""A figure's key, under the plot where it covers no data."""

from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.report.blocks.figure import Band, Bars, Cells, Figure, Guide, Line, Points
from gui.look.theme import TIGHT, colours, figure_colour
from gui.plots.layers import fill, stroke
from gui.widgets.text import tooltip

LegendLayer = Line | Band | Points | Bars | Guide

SWATCH = 16
BETWEEN = 12


class Legend(QWidget):
    def __init__(self, rows: int, *, is_steady: bool) -> None:
        """A steady legend always takes all its rows, so that a live plot does not jump."""
        super().__init__()
        self._rows, self._is_steady = rows, is_steady
        self.entries: dict[str, LegendLayer] = {}
        policy = QSizePolicy(
            QSizePolicy.Policy.Ignored,
            QSizePolicy.Policy.Fixed if is_steady else QSizePolicy.Policy.Preferred,
        )
        policy.setHeightForWidth(not is_steady)
        self.setSizePolicy(policy)

    def set_figure(self, figure: Figure) -> None:
        labelled = [layer for layer in figure.layers if layer.label and not isinstance(layer, Cells)]
        # Hovering names a marker, but only the key explains the other lines, so they come first.
        labelled.sort(key=lambda layer: bool(getattr(layer, "marker", "")))
        self.entries = {layer.label: layer for layer in labelled if not isinstance(layer, Cells)}
        self.setToolTip(tooltip("\n".join(self.entries)))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.heightForWidth(self.width()))

    def heightForWidth(self, width: int) -> int:
        if self._is_steady:
            return self._rows * self.fontMetrics().height()
        return max((int(box.bottom()) for box, _, _ in self._placed(width)), default=0)

    def _placed(self, width: int) -> Iterator[tuple[QRectF, str, LegendLayer | None]]:
        metrics, line = self.fontMetrics(), self.fontMetrics().height()
        room = int(width * (0.7 if self._is_steady else 1)) - SWATCH - TIGHT
        x = row = 0
        for index, (name, entry) in enumerate(self.entries.items()):
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
            length = SWATCH + TIGHT + metrics.horizontalAdvance(text)
            if x and x + length > width and row + 1 < self._rows:
                x, row = 0, row + 1
            left_out = len(self.entries) - index
            more = f"and {left_out} more"
            more_length = metrics.horizontalAdvance(more)
            reserved = BETWEEN + more_length if left_out > 1 else 0
            if row + 1 == self._rows and x + length + reserved > width:
                yield QRectF(x, row * line, more_length + 2, line), more, None
                return
            yield QRectF(x, row * line, length + 2, line), text, entry
            x += length + BETWEEN

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for box, text, entry in self._placed(self.width()):
                if entry is not None:
                    _paint_swatch(painter, entry, QPointF(box.left() + SWATCH / 2, box.center().y()))
                painter.setPen(QColor(colours().muted))
                indent = 0 if entry is None else SWATCH + TIGHT
                painter.drawText(box.adjusted(indent, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


def _paint_swatch(painter: QPainter, entry: LegendLayer, centre: QPointF) -> None:
    if isinstance(entry, Line | Guide):
        is_upright = isinstance(entry, Guide) and entry.vertical
        half = QPointF(0, 6) if is_upright else QPointF(SWATCH / 2 - 1, 0)
        painter.setPen(stroke(entry, painter.device().devicePixelRatioF()))
        painter.drawLine(centre - half, centre + half)
    elif isinstance(entry, Points):
        painter.setPen(figure_colour(entry.colour))
        painter.setBrush(fill(entry))
        painter.drawEllipse(centre, 3, 3)
    else:
        painter.fillRect(QRectF(centre.x() - 7, centre.y() - 5, 14, 10), fill(entry))
