"""A form made from the engine's descriptions of options."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from engine.runtime.options import Option, Share, Value
from engine.text.numbers import to_digits
from gui.look.theme import GAP
from gui.widgets.choices import Picker
from gui.widgets.layout import grid, row
from gui.widgets.text import label, tooltip, without_shortcut

OnValue = Callable[[Value], None]
PERCENT = 100


class _SwitchField(QCheckBox):
    def __init__(self, option: Option, report: OnValue) -> None:
        super().__init__()
        self.setAccessibleName(option.label)
        self.clicked.connect(lambda: report(self.isChecked()))

    def show_value(self, value: Value) -> None:
        self.setChecked(bool(value))


class NumberBox(QDoubleSpinBox):
    def __init__(self, name: str, low: float, high: float, decimals: int) -> None:
        super().__init__(decimals=decimals)
        locale = self.locale()
        locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
        self.setLocale(locale)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setRange(low, high)
        self.setMinimumWidth(90)
        self.lineEdit().setTextMargins(GAP - 2, 0, 0, 0)

    def show_value(self, value: float) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "f", QLocale.FloatingPointPrecisionOption.FloatingPointShortest)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _NumberField(QWidget):
    """A number in its range, with a tick box where the engine can choose it."""

    def __init__(self, option: Option, report: OnValue) -> None:
        super().__init__()
        self._option, self._report = option, report
        is_share = isinstance(option, Share)
        self._scale = scale = PERCENT if is_share else 1
        self.box = NumberBox(option.label, scale * option.low, scale * option.high, 0 if option.whole else 6)
        self.box.setSuffix("%" * is_share)
        self.box.setSingleStep(1 if option.whole or is_share else 0.05 if option.high <= 1 else 0.5)
        self.box.setValue(scale * (option.start or min((option.low + option.high) / 2, option.low + 1)))
        self.box.valueChanged.connect(self._changed)
        self.automatic = QCheckBox(without_shortcut(option.automatic))
        self.automatic.setAccessibleName(f"{option.label}: {option.automatic}")
        self.automatic.clicked.connect(self._changed)
        self.setLayout(row(self.automatic, self.box, grow=self.box))
        self.automatic.setVisible(bool(option.automatic))

    def show_value(self, value: Value) -> None:
        self.automatic.setChecked(value is None)
        self.box.setVisible(value is not None)
        if value is not None:
            self.box.show_value(to_digits(self._scale * float(value), 12))

    def _changed(self) -> None:
        # Rounded, since 99.9 / 100 is just over 0.999.
        value = to_digits(self.box.value() / self._scale, 12)
        self._report(self._option.checked(None if self.automatic.isChecked() else value))


class OptionForm(QWidget):
    changed = Signal(str, object)
    """An option's name and its new value."""

    def __init__(self, options: Sequence[Option], *, stacks_choices: bool = False) -> None:
        """A stacked choice lies under its label, for long choices in a narrow place."""
        super().__init__()
        self._options = options
        self.fields = {option.name: self._field(option) for option in options}
        cells = grid(1, down=GAP)
        self.setLayout(cells)
        self._labels = {option.name: label(option.label, wrap=True) for option in options}
        for option in options:
            line, title, field = cells.rowCount(), self._labels[option.name], self.fields[option.name]
            for widget in (title, field):
                widget.setToolTip(tooltip(option.advice))
            if stacks_choices and option.choices:
                cells.addWidget(title, line, 0, 1, 2)
                cells.addWidget(field, line + 1, 0, 1, 2)
            else:
                cells.addWidget(title, line, 0)
                cells.addWidget(field, line, 1)

    def show_option(self, name: str, is_shown: bool) -> None:
        for widget in (self._labels[name], self.fields[name]):
            widget.setVisible(is_shown)

    def show_values(self, values: Mapping[str, Value]) -> None:
        """Options that are left out show their defaults."""
        for option in self._options:
            self.fields[option.name].show_value(values.get(option.name, option.default))

    def _field(self, option: Option) -> _SwitchField | Picker | _NumberField:
        def report(value: Value) -> None:
            self.changed.emit(option.name, value)

        if option.choices:
            picker = Picker(option.label, characters=8, choices=option.choices, on_pick=report)
            picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
            return picker
        return (
            _SwitchField(option, report) if isinstance(option.default, bool) else _NumberField(option, report)
        )
