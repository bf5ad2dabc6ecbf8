"""Controls for picking one of several values. `picked` is only sent when the user does it."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QListView,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
)

from gui.widgets.layout import button, clear, column, row
from gui.widgets.text import without_shortcut


class Picker(QComboBox):
    picked = Signal(object)

    def __init__(
        self,
        name: str,
        prompt: str = "",
        characters: int = 16,
        *,
        choices: Iterable[tuple[Any, str]] = (),
        on_pick: Callable[..., object] | None = None,
    ) -> None:
        super().__init__(placeholderText=prompt, maxVisibleItems=16, minimumContentsLength=characters)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # Measuring every item would stall on a file with 20,000 columns.
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setView(QListView(uniformItemSizes=True))
        self.setItemDelegate(QStyledItemDelegate(self))
        self._choices: list[tuple[Any, str]] = []
        self._labels = QStringListModel(self)
        self.setModel(self._labels)
        self.activated.connect(lambda index: self.picked.emit(self._choices[index][0]))
        self.offer(choices)
        if on_pick is not None:
            self.picked.connect(on_pick)

    def offer(self, choices: Iterable[tuple[Any, str]]) -> None:
        """Each value with its label."""
        if (choices := list(choices)) != self._choices:
            self._choices = choices
            self._labels.setStringList([text for _, text in choices])

    @property
    def value(self) -> Any:
        return self._choices[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(next((i for i, (each, _) in enumerate(self._choices) if each == value), -1))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long choice in the middle of a letter."""
        if self.currentIndex() < 0:
            super().paintEvent(event)
            return
        painter, option, box = QStylePainter(self), QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideMiddle, room
        )
        painter.drawComplexControl(box, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling the page must not change a setting that passes under the pointer.
        event.ignore()


class Segments(QFrame):
    """A few joined buttons, of which at most one is down."""

    picked = Signal(object)

    def __init__(self, *choices: tuple[str, str, str]) -> None:
        """Each choice is a value, its label and its advice."""
        super().__init__()
        self.setProperty("kind", "segments")
        self.buttons: dict[str, QPushButton] = {}
        self._lines: list[list[str]] = []
        self._column = column(gap=0, margins=2)
        self.setLayout(self._column)
        self.offer(*choices)

    def offer(self, *choices: tuple[str, str, str]) -> None:
        if [value for value, _, _ in choices] != list(self.buttons):
            clear(self._column)
            self.buttons = {value: self._add_segment(value, text, advice) for value, text, advice in choices}
            self._arrange([list(self.buttons)])

    def wrap(self, room: int) -> None:
        """Onto as many lines as it takes for every label to be read."""
        lines: list[list[str]] = []
        left = 0
        for value, segment in self.buttons.items():
            if (width := segment.sizeHint().width()) > left:
                lines.append([])
                left = room - 4
            lines[-1].append(value)
            left -= width
        if lines != self._lines:
            self._arrange(lines)

    def _arrange(self, lines: list[list[str]]) -> None:
        self._lines = lines
        while (item := self._column.takeAt(0)) is not None:
            if (old := item.layout()) is not None:
                while old.takeAt(0) is not None:
                    pass
                old.deleteLater()
        for line in lines:
            spare = [None] if len(lines) > 1 else []
            self._column.addLayout(row(*(self.buttons[value] for value in line), *spare, gap=0))

    def show_value(self, value: str | None) -> None:
        for each, segment in self.buttons.items():
            segment.setChecked(each == value)

    def _add_segment(self, value: str, text: str, advice: str) -> QPushButton:
        segment = button(without_shortcut(text), lambda: self._pick(value), "segment", advice)
        segment.setCheckable(True)
        return segment

    def _pick(self, value: str) -> None:
        self.show_value(value)
        self.picked.emit(value)
