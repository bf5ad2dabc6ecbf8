"""Picks one of a dataset's columns."""

from engine.data.dataset import Dataset, Kind
from gui.widgets.choices import Picker


class ColumnPicker(Picker):
    def __init__(self, name: str, none: str = "", kinds: tuple[Kind, ...] = (), characters: int = 16) -> None:
        """`none` labels a first choice that stands for no column."""
        super().__init__(name, "Pick a column…", characters)
        self._first: list[tuple[str | None, str]] = [(None, none)] if none else []
        self._kinds = kinds
        self._dataset: Dataset | None = None

    @property
    def column(self) -> str | None:
        return self.currentText() if self.currentIndex() >= len(self._first) else None

    def show_column(self, dataset: Dataset, name: str | None) -> None:
        if dataset is not self._dataset:
            self._dataset = dataset
            kept = (each.name for each in dataset.columns if each.kind in self._kinds or not self._kinds)
            self.offer([*self._first, *((name, name) for name in kept)])
        elif name == self.column and self.currentIndex() >= 0:
            return
        self.show_value(name)
