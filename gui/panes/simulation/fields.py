"""The two kinds of setting that an option form has no field for: lists of numbers, and planted effects."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.runtime.options import Option
from engine.simulation.number_list import NumberList
from gui.look.theme import TIGHT, WIDE
from gui.widgets.choices import Picker
from gui.widgets.layout import clear, column, icon_button, row
from gui.widgets.option_form import OptionForm
from gui.widgets.text import label, tooltip


class NumberListField(QWidget):
    def __init__(self, setting: NumberList, numbers: Iterable[float]) -> None:
        super().__init__()
        self._setting = setting
        self.line = QLineEdit(setting.describe(numbers))
        self.line.setAccessibleName(setting.label)
        self.line.setCursorPosition(0)
        self.line.setMinimumWidth(170)
        self.setToolTip(tooltip(setting.advice))
        name = label(setting.label, wrap=True)
        self.setLayout(row(name, self.line, gap=WIDE, grow=name))

    def numbers(self) -> tuple[float, ...]:
        return self._setting.parsed(self.line.text())


class PlantedEffects(QWidget):
    changed = Signal()

    def __init__(self, markers: Sequence[str], effect: Option, effects: Mapping[str, float]) -> None:
        super().__init__()
        self._effect = effect
        self.effects = dict(effects)
        self.forms: dict[str, OptionForm] = {}
        self.remove_buttons: dict[str, QWidget] = {}
        self._markers = markers
        self.marker = Picker("Marker to plant an effect on", "Add a marker…", 10, on_pick=self._add)
        self._rows = column(gap=TIGHT)
        heading = label(f"Planted effects ({effect.label[0].lower()}{effect.label[1:]})", "strong", wrap=True)
        advice = label("Not estimated from your data: enter those that you expect.", "small", wrap=True)
        self.setLayout(column(heading, advice, self._rows, self.marker, gap=TIGHT))
        self._show_rows()

    def _show_rows(self) -> None:
        clear(self._rows)
        self.forms, self.remove_buttons = {}, {}
        self.marker.offer([(marker, marker) for marker in self._markers if marker not in self.effects])
        self.marker.show_value(None)
        effect = self._effect
        for marker, value in self.effects.items():
            # Long names such as IL_6_receptor can then wrap.
            name = marker.replace("_", "_\u200b")
            form = OptionForm([Option(marker, name, effect.advice, value, low=effect.low, high=effect.high)])
            form.show_values({})
            form.changed.connect(self._set)
            remove = icon_button("close", f"Remove the effect of {marker}", partial(self._remove, marker))
            self.forms[marker], self.remove_buttons[marker] = form, remove
            self._rows.addLayout(row(form, remove, gap=TIGHT, grow=form))

    def _set(self, marker: str, value: float) -> None:
        self.effects[marker] = value
        self.changed.emit()

    def _add(self, marker: str) -> None:
        self._set(marker, float(self._effect.default or 0))
        self._show_rows()

    def _remove(self, marker: str) -> None:
        del self.effects[marker]
        self.marker.setFocus()
        self._show_rows()
        self.changed.emit()
