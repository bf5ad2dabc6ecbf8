"""A figure's key, under the plot where it covers no data."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.report.figure import Band, Bars, Cells, Figure, Guide, Line, Points
from gui.plots.layers import fill, stroke
from gui.theme import TIGHT, colours, figure_colour
from gui.widgets.text import tooltip

Entry = Line | Band | Points | Bars | Guide

SWATCH = 16
BETWEEN = 12


class Legend(QWidget):
    def __init__(self, rows: int, *, is_steady: bool) -> None:
        """A steady legend always takes all its rows, so that a live plot does not jump."""
        super().__init__()
        self._rows, self._is_steady = rows, is_steady
        self.entries: dict[str, Entry] = {}
        self._placed: list[tuple[QRectF, str, Entry | None]] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_figure(self, figure: Figure) -> None:
        labelled = [layer for layer in figure.layers if layer.label and not isinstance(layer, Cells)]
        # Hovering names a marker, but only the key explains the other lines, so they come first.
        labelled.sort(key=lambda layer: bool(getattr(layer, "marker", "")))
        self.entries = {layer.label: layer for layer in labelled if not isinstance(layer, Cells)}
        self._place()

    def sizeHint(self) -> QSize:
        steady = self._rows * self.fontMetrics().height() if self._is_steady else 0
        return QSize(0, max(steady, int(self._placed[-1][0].bottom()) if self._placed else 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        metrics, line, before = self.fontMetrics(), self.fontMetrics().height(), self.sizeHint()
        self._placed, x, row = [], 0, 0
        self.setToolTip(tooltip("\n".join(self.entries)))
        for index, (name, entry) in enumerate(self.entries.items()):
            room = self.width() * (0.7 if self._is_steady else 1) - SWATCH - TIGHT
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(room))
            width = SWATCH + TIGHT + metrics.horizontalAdvance(text)
            if x and x + width > self.width() and row + 1 < self._rows:
                x, row = 0, row + 1
            left_out = len(self.entries) - index
            more = f"and {left_out} more"
            more_width = metrics.horizontalAdvance(more)
            if row + 1 == self._rows and x + width + (left_out > 1) * (BETWEEN + more_width) > self.width():
                self._placed.append((QRectF(x, row * line, more_width + 2, line), more, None))
                break
            self._placed.append((QRectF(x, row * line, width + 2, line), text, entry))
            x += width + BETWEEN
        if self.sizeHint() != before:
            self.updateGeometry()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for box, text, entry in self._placed:
                if entry is not None:
                    _paint_swatch(painter, entry, QPointF(box.left() + SWATCH / 2, box.center().y()))
                painter.setPen(QColor(colours().muted))
                indent = 0 if entry is None else SWATCH + TIGHT
                painter.drawText(box.adjusted(indent, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


def _paint_swatch(painter: QPainter, entry: Entry, centre: QPointF) -> None:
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
