"""A field for a number that may be left empty."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QWidget

from engine.data.cells import typed_number
from engine.errors import Refusal
from engine.text.numbers import in_full


class NumberEdit(QLineEdit):
    entered = Signal(object)
    """The user typed a number, or emptied the field (None), and then pressed Enter or left it."""

    def __init__(self, name: str, when_empty: str, complain: Callable[[str], None]) -> None:
        """`complain` shows why the text is no number, and gets "" once it is one."""
        super().__init__(placeholderText=when_empty)
        self.setAccessibleName(name)
        self._complain, self.has_complained = complain, False
        self.editingFinished.connect(self._finish)

    def value(self) -> float | None:
        return typed_number(self.text()) if self.text().strip() else None

    def show_value(self, value: float | None) -> None:
        """An update that arrives while the user types leaves the typing alone."""
        if not (self.isModified() and self.hasFocus()):
            self.setText("" if value is None else in_full(value))

    def _finish(self) -> None:
        if not self.isModified():
            return
        try:
            value = self.value()
        except Refusal as refusal:
            self.has_complained = True
            self._complain(str(refusal))
            return
        self.setModified(False)
        if self.has_complained:
            self.has_complained = False
            self._complain("")
        self.entered.emit(value)


def enter_what_is_typed(window: QWidget) -> None:
    """A shortcut, or a button that takes no focus, leaves a field unfinished."""
    if isinstance(field := window.focusWidget(), QLineEdit | QAbstractSpinBox):
        field.clearFocus()
        field.setFocus()
