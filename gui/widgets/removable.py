"""Choices that have been made, each on a card with a button that takes it back."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from gui.look.theme import TIGHT
from gui.widgets.layout import clear, column, frame, icon_button, row
from gui.widgets.text import OneLine


class RemovableList(QWidget):
    def __init__(self, noun: str, remove: Callable[[int], None]) -> None:
        super().__init__()
        self._noun, self._remove = noun, remove
        self._texts: Sequence[str] = []
        self.setLayout(cards := column(gap=TIGHT))
        self._cards = cards

    def show_texts(self, texts: list[str]) -> None:
        self.setVisible(bool(texts))
        if texts == self._texts:
            return
        self._texts = texts
        clear(self._cards)
        for place, text in enumerate(texts):
            remove = icon_button("close", f"Remove the {self._noun}: {text}", partial(self._remove, place))
            self._cards.addWidget(
                frame(row(OneLine(text), remove, margins=(12, TIGHT, TIGHT, TIGHT), grow=(1, 0)), "card")
            )
