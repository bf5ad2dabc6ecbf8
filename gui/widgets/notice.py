"""Messages that stand in the page: a problem beside its cause, or what to do in an empty pane."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from gui.look.theme import GAP, MARGIN, WIDE
from gui.widgets.form import named_button
from gui.widgets.layout import Act, button, clear, column, icon_button, row
from gui.widgets.text import label

Offer = tuple[str, Act]


class Notice(QFrame):
    """Takes no room while it has nothing to say."""

    def __init__(self, kind: Literal["problem", "caution"], *, closable: bool = False) -> None:
        super().__init__()
        self.setProperty("kind", kind)
        self._label = label(wrap=True, selectable=True)
        self._buttons = row()
        layout = row(self._label, self._buttons, margins=(12, GAP, GAP, GAP), grow=self._label)
        if closable:
            layout.addWidget(icon_button("close", "Dismiss this message", lambda: self.say("")))
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, *offers: Offer) -> None:
        """`offers` are the ways out."""
        clear(self._buttons)
        for title, act in offers:
            self._buttons.addWidget(named_button(title, act))
        is_news = text not in ("", self.text)
        self._label.setText(text)
        self.setVisible(bool(text))
        if is_news and self.isVisible():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))


class Placeholder(QWidget):
    """Fills a pane that has nothing to show yet, and offers the next step."""

    def __init__(self, title: str = "", detail: str = "") -> None:
        super().__init__()
        self.title, self.detail = label(title, "heading"), label(detail, "muted", wrap=True)
        for text in (self.title, self.detail):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons = row(margins=(0, WIDE - GAP, 0, 0))
        self._offered: list[str] = []
        middle = column(None, self.title, self.detail, row(None, self._buttons, None), None)
        self.setLayout(row(None, middle, None, margins=MARGIN, grow=(1, 3, 1)))

    def say(self, title: str, detail: str = "", *offers: Offer) -> None:
        self.title.setText(title)
        self.detail.setText(detail)
        if self._offered != [text for text, _ in offers]:
            self._offered = [text for text, _ in offers]
            clear(self._buttons)
            for position, (text, act) in enumerate(offers):
                self._buttons.addWidget(button(text, act, "" if position else "primary"))
