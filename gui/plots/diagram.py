"""Paints the text that a diagram sets among its lines."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.report.diagram import Label
from gui.look.theme import GAP, TIGHT, colours

SMALLER = 0.88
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


def paint_label(painter: QPainter, label: Label, point: QPointF, diagram_width: float) -> None:
    painter.save()
    if label.side == "boxed":
        _paint_box(painter, label.text, point, WIDEST_BOX * diagram_width)
    else:
        font = painter.font()
        font.setPointSizeF(SMALLER * font.pointSizeF())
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
