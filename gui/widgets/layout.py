"""Rows, columns and the standard controls, on one spacing scale."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.look.theme import GAP, icon
from gui.widgets.text import tooltip

Box = TypeVar("Box", bound=QBoxLayout)
LayoutPart = QWidget | QLayout | None
"""None is empty space that stretches."""
Margins = int | tuple[int, int, int, int]


def row(*parts: LayoutPart, gap: int = GAP, margins: Margins = 0, grow: LayoutPart = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margins, grow)


def column(*parts: LayoutPart, gap: int = GAP, margins: Margins = 0, grow: LayoutPart = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margins, grow)


def _filled(box: Box, parts: tuple[LayoutPart, ...], gap: int, margins: Margins, grow: LayoutPart) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


def frame(layout: QLayout, kind: str = "") -> QFrame:
    widget = QFrame()
    widget.setProperty("kind", kind)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
            inner.deleteLater()


def set_kind(widget: QWidget, kind: str) -> None:
    widget.setProperty("kind", kind)
    widget.style().polish(widget)
    widget.update()


def button(text: str, on_click: Callable[[], object] | None = None, kind: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("kind", kind)
    # The focus ring is for people on the keyboard; after a click it is only noise.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click is not None:
        widget.clicked.connect(lambda: on_click())
    return widget


def icon_button(icon_name: str, name: str, menu: QMenu | None = None) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(icon_name))
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    if menu is not None:
        widget.setMenu(menu)
        widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget
