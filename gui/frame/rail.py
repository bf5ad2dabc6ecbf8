"""The list of steps down the left, each with a summary, and the Run button."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QWidget

from gui.look.theme import GAP, TIGHT, WIDE, colours
from gui.widgets.layout import button, column, picture, row
from gui.widgets.text import OneLine, label
from gui.widgets.tile import Tile

Mark = Literal["waiting", "ready", "attention"]


@dataclass(frozen=True)
class StepStatus:
    summary: str
    mark: Mark = "waiting"


class _Badge(QWidget):
    """The step's sign, or an exclamation mark, so that colour is never the only signal."""

    def __init__(self, sign: str) -> None:
        super().__init__()
        self._sign = sign
        self.mark: Mark = "waiting"
        self.setFixedSize(24, 24)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        fill, edge, ink = {
            "waiting": (theme.panel, theme.outline, theme.muted),
            "ready": (theme.accent, theme.accent, theme.page),
            "attention": (theme.caution, theme.caution, theme.page),
        }[self.mark]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(fill))
            painter.setPen(QColor(edge))
            painter.drawEllipse(QRectF(self.rect()).adjusted(1, 1, -1, -1))
            font = painter.font()
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor(ink))
            text = "!" if self.mark == "attention" else self._sign
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)


class StepButton(Tile):
    def __init__(self, sign: str, title: str) -> None:
        badge, summary = _Badge(sign), OneLine(kind="small")
        texts = column(label(title, "strong"), summary, gap=0)
        super().__init__(title, row(badge, texts, gap=10, margins=GAP, grow=texts), "step")
        self._badge, self._summary = badge, summary
        self.status = StepStatus("")
        self.setCheckable(True)

    def show_status(self, status: StepStatus) -> None:
        if status == self.status:
            return
        self.status = status
        self._summary.setText(status.summary)
        self._badge.mark = status.mark
        self._badge.update()
        self.setAccessibleDescription(
            ("Needs attention. " if status.mark == "attention" else "") + status.summary
        )


class Rail(QFrame):
    step_picked = Signal(int)

    def __init__(self, titles: Sequence[str], numbered: int, above: QWidget) -> None:
        """The first `numbered` are the steps of every analysis. The others stand apart, under their initials."""
        super().__init__()
        self.setProperty("kind", "rail")
        self.setFixedWidth(max(216, 14 * self.fontMetrics().height()))
        self.steps = [
            StepButton(str(place + 1) if place < numbered else title[0], title)
            for place, title in enumerate(titles)
        ]
        group = QButtonGroup(self)
        for index, step in enumerate(self.steps):
            group.addButton(step, index)
        group.idClicked.connect(self.step_picked)
        self.run_button = button("Run", kind="primary")
        brand = row(
            picture("lariat", 24), label("Lariat", "heading"), None, gap=10, margins=(GAP, GAP, GAP, WIDE)
        )
        tools = column(*self.steps[numbered:], gap=TIGHT, margins=(0, WIDE, 0, 0))
        self.setLayout(
            column(brand, above, *self.steps[:numbered], tools, None, self.run_button, gap=TIGHT, margins=12)
        )
