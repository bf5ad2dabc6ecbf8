"""The plot itself: its layers, its axes, the read-out under the pointer and the guide that can be dragged."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent, QWheelEvent

from engine.report.blocks.figure import Axis, Figure, Guide, Line, Points
from gui.look.theme import colours, figure_colour
from gui.plots.axes import Axes
from gui.plots.layers import LayerItems
from gui.plots.readout import Readout, paint_readout, read_at
from gui.widgets.links import Links

GRIP_REACH = 8
KEY_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}


class Canvas(pg.GraphicsView):
    guide_moved = Signal(float)

    def __init__(self, links: Links) -> None:
        self.axes: Axes | None = None
        super().__init__(background=None)
        self.figure = Figure("", "", Axis(""), Axis(""), ())
        self.readout: Readout | None = None
        self._links = links
        self._is_dragging = False
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self.scene().addItem(self._box)
        self._items = LayerItems(self._box)
        self.setAntialiasing(True)
        self.setAcceptDrops(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        links.marker_changed.connect(self._draw)

    @property
    def guide(self) -> Guide | None:
        """The one that can be dragged."""
        return next((each for each in self.figure.layers if isinstance(each, Guide) and each.draggable), None)

    def set_figure(self, figure: Figure) -> None:
        self.figure, self.readout = figure, None
        self.setAccessibleName(figure.title)
        self.setAccessibleDescription(figure.caption)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if self.guide else Qt.FocusPolicy.NoFocus)
        self._draw()

    def grip(self) -> QPointF | None:
        """Where the guide's handle is, in pixels."""
        guide, axes = self.guide, self.axes
        if guide is None or axes is None:
            return None
        if guide.vertical:
            return QPointF(float(axes.pixel_x(axes.x.place(guide.value))), axes.area.top())
        return QPointF(axes.area.right(), float(axes.pixel_y(axes.y.place(guide.value))))

    def _draw(self) -> None:
        axes = self._lay_out()
        self._items.draw(self.figure.layers, axes.x, axes.y, self._links.marker_among(self.figure.markers))
        self.viewport().update()

    def _lay_out(self) -> Axes:
        axes = self.axes = Axes(self.figure, self.size(), self.font())
        self._box.setGeometry(axes.area)
        self._box.invertX(axes.x.axis.reversed)
        self._box.invertY(axes.y.axis.reversed)
        self._box.setRange(xRange=(axes.x.low, axes.x.high), yRange=(axes.y.low, axes.y.high), padding=0)
        return axes

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.axes is not None:
            self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and self.axes is not None:
            self._draw()

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        painter.fillRect(exposed, QColor(colours().page))

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if self.axes is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.axes.paint(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.guide and (grip := self.grip()) is not None:
            colour = figure_colour(self.guide.colour)
            painter.setPen(QPen(colour, 2))
            painter.setBrush(colour if self.hasFocus() else QColor(colours().page))
            painter.drawEllipse(grip, 5, 5)
        if not self.figure.layers:
            painter.setPen(QColor(colours().muted))
            flags = int(Qt.AlignmentFlag.AlignCenter) | Qt.TextFlag.TextWordWrap
            painter.fillRect(self.rect(), QColor(colours().panel))
            painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self.figure.when_empty)
        if self.readout is not None:
            paint_readout(painter, self.readout, QRectF(self.rect()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.axes is None:
            return
        self._is_dragging = self._is_on_guide(event.position())
        if self.guide and self.guide.follows_clicks and self.axes.area.contains(event.position()):
            self._is_dragging = True
            self.mouseMoveEvent(event)
        if not self._is_dragging:
            readout = read_at(event.position(), self.figure, self.axes)
            self._links.select_marker(readout.marker if readout else "")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        guide, pointer = self.guide, event.position()
        if self.axes is None:
            return
        if self._is_dragging and guide:
            self.guide_moved.emit(self.axes.values_at(pointer)[0 if guide.vertical else 1])
        elif guide and self._is_on_guide(pointer):
            self.viewport().setCursor(
                Qt.CursorShape.SplitHCursor if guide.vertical else Qt.CursorShape.SplitVCursor
            )
            self.readout = Readout(self.grip() or pointer, ("Drag this line, or use the arrow keys",))
        else:
            self.viewport().unsetCursor()
            self.readout = read_at(pointer, self.figure, self.axes)
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_dragging = False

    def leaveEvent(self, event: QEvent) -> None:
        self.readout = None
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move the guide from one drawn point to the next."""
        guide, steps = self.guide, KEY_STEPS.get(Qt.Key(event.key()))
        kind = Points if guide and guide.follows_clicks else Line
        lines = [layer for layer in self.figure.layers if isinstance(layer, kind)]
        if guide is None or steps is None or not lines:
            event.ignore()
            return
        stops = np.unique(np.concatenate([line.x if guide.vertical else line.y for line in lines]))
        stops = stops[np.isfinite(stops)]
        axis = self.figure.x if guide.vertical else self.figure.y
        index = np.argmin(np.abs(stops - guide.value)) + (-steps if axis.reversed else steps)
        self.guide_moved.emit(float(stops[np.clip(index, 0, len(stops) - 1)]))

    def _is_on_guide(self, pointer: QPointF) -> bool:
        guide, grip = self.guide, self.grip()
        if guide is None or grip is None:
            return False
        return abs(pointer.x() - grip.x() if guide.vertical else pointer.y() - grip.y()) <= GRIP_REACH
