"""A few columns, picked one by one, each with a way to remove it and perhaps a number of its own."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.data.dataset import Dataset
from gui.look.theme import GAP, TIGHT
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.layout import clear, column, grid, icon_button
from gui.widgets.option_form import NumberBox
from gui.widgets.text import OneLine

_LARGEST_NUMBER = 1e9


class ColumnList(QWidget):
    changed = Signal(object)
    """Each column with its number, which is 1 unless it was changed."""

    def __init__(self, name: str, prompt: str, number: str = "") -> None:
        """`number` says what the numbers are, if there are any."""
        super().__init__()
        self.setAccessibleName(name)
        self._number, self._chosen = number, dict[str, float]()
        self.boxes: dict[str, NumberBox] = {}
        self.add = ColumnPicker(name, kinds=("numeric", "categorical"))
        self.add.setPlaceholderText(prompt)
        self.add.picked.connect(
            lambda picked: self.changed.emit(self._chosen | {picked: self._chosen.get(picked, 1.0)})
        )
        self._grid = grid(1, down=0, across=GAP)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, 0)
        self.setLayout(column(self._grid, self.add, gap=TIGHT))

    def show_columns(self, dataset: Dataset, chosen: Mapping[str, float]) -> None:
        if list(chosen) != list(self._chosen):
            clear(self._grid)
            self.boxes = {}
            for line, name in enumerate(chosen):
                self._make_row(line, name)
        self._chosen = dict(chosen)
        for name, box in self.boxes.items():
            box.show_value(chosen[name])
        self.add.show_column(dataset, None)

    def _make_row(self, line: int, name: str) -> None:
        widgets: list[QWidget] = [
            OneLine(name),
            icon_button("close", f"Remove {name}", lambda: self._remove(name)),
        ]
        if self._number:
            self.boxes[name] = box = NumberBox(f"{self._number} of {name}", 0, _LARGEST_NUMBER, 2)
            box.setMaximumWidth(120)
            box.valueChanged.connect(lambda value: self.changed.emit(self._chosen | {name: value}))
            widgets.insert(1, box)
        for side, widget in enumerate(widgets):
            self._grid.addWidget(widget, line, side)
            widget.show()

    def _remove(self, name: str) -> None:
        self.add.setFocus()
        self.changed.emit({each: number for each, number in self._chosen.items() if each != name})
