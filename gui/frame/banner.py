"""A message above a pane, with buttons for the ways out."""

from typing import Literal, cast

from PySide6.QtWidgets import QBoxLayout

from gui.widgets.form import named_button
from gui.widgets.layout import clear, row
from gui.widgets.notice import Notice, Offer


class Banner(Notice):
    def __init__(self, kind: Literal["problem", "caution"], *, closable: bool = False) -> None:
        super().__init__(kind, closable=closable)
        self._buttons = row()
        cast(QBoxLayout, self.layout()).insertLayout(1, self._buttons)

    def say(self, text: str, *offers: Offer) -> None:
        clear(self._buttons)
        for title, act in offers:
            self._buttons.addWidget(named_button(title, act))
        super().say(text)
