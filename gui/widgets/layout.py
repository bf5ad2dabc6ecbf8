"""Rows, columns and the standard controls, on one spacing scale."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.look.theme import GAP, TIGHT, WIDE, icon
from gui.widgets.text import tooltip

Act = Callable[[], object]
Box = TypeVar("Box", bound=QBoxLayout)
LayoutPart = QWidget | QLayout | None
"""None is empty space that stretches."""
Margins = int | tuple[int, int, int, int]


Growth = LayoutPart | tuple[int, ...]
"""The one part that takes the spare room, or each part's share of it."""


def row(*parts: LayoutPart, gap: int = GAP, margins: Margins = 0, grow: Growth = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margins, grow)


def column(*parts: LayoutPart, gap: int = GAP, margins: Margins = 0, grow: Growth = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margins, grow)


def _filled(box: Box, parts: tuple[LayoutPart, ...], gap: int, margins: Margins, grow: Growth) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    shares = grow if isinstance(grow, tuple) else [int(part is None or part is grow) for part in parts]
    for part, share in zip(parts, shares, strict=True):
        if part is None:
            box.addStretch(share)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        else:
            box.addWidget(part, share)
    return box


def grid(*shares: int, across: int = WIDE, down: int = TIGHT) -> QGridLayout:
    """With each column's share of the width, and the gaps between cells."""
    layout = QGridLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(across)
    layout.setVerticalSpacing(down)
    for place, share in enumerate(shares):
        layout.setColumnStretch(place, share)
    return layout


def stacked(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack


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


def picture(icon_name: str, size: int) -> QLabel:
    return QLabel(pixmap=icon(icon_name).pixmap(size))


def button(text: str, on_click: Act | None = None, kind: str = "", advice: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setToolTip(tooltip(advice))
    widget.setProperty("kind", kind)
    # The focus ring is for people on the keyboard; after a click it is only noise.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click is not None:
        widget.clicked.connect(lambda: on_click())
    return widget


def icon_button(icon_name: str, name: str, on_click: Act | QMenu) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(icon_name))
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    if isinstance(on_click, QMenu):
        widget.setMenu(on_click)
        widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        widget.clicked.connect(lambda: on_click())
    return widget


def order_focus(root: QWidget) -> None:
    """Makes the Tab key follow the page as it is laid out. Qt's own order is that in which widgets were made."""
    for earlier, later in pairwise(_stops(root)):
        QWidget.setTabOrder(earlier, later)


def _stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _stops(item.widget() or item.layout())
    elif isinstance(part, QScrollArea):
        yield from _stops(part.widget())
    elif part is not None and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    elif part is not None:
        yield from _stops(part.layout())
