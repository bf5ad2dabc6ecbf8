"""The two ways to give one marker's measurement error: a second measurement, or a typed variance."""

from collections.abc import Callable

from gui.state.study import Study
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.number_edit import NumberEdit

SECOND_ADVICE = "The column with a gold standard or a replicate of the marker, for some rows."
VARIANCE_ADVICE = "If it is known, on the scale analysed: in log2 units for a logged marker."


def choose_for_column(study: Study, name: str, **entries: str | float | None) -> None:
    """Sets a column's entry in some of the design's dictionaries; None removes it."""
    changes = {}
    for field, entry in entries.items():
        merged = getattr(study.recipe.design, field) | {name: entry}
        changes[field] = {key: each for key, each in merged.items() if each is not None}
    study.change_design(**changes)


class ErrorFields:
    """The owner lays out `second` and `variance`. What is entered in them goes into the design."""

    def __init__(self, study: Study, complain: Callable[[str], None]) -> None:
        self._study, self._complain, self._marker = study, complain, ""
        self.second = ColumnPicker("Measured again in", "No other column", ("numeric",), 8)
        self.second.picked.connect(self._pick_second)
        self.variance = NumberEdit("Error variance", "Not known", complain)
        self.variance.entered.connect(self._enter_variance)

    def show_marker(self, marker: str) -> None:
        dataset, design = self._study.dataset, self._study.recipe.design
        assert dataset is not None
        self._marker = marker
        self.second.show_column(dataset, design.gold.get(marker))
        self.variance.show_value(design.error_variances.get(marker))

    def forget(self) -> None:
        self._store(gold=None, error_variances=None)

    def _pick_second(self, name: str | None) -> None:
        if name == self._marker:
            self._complain("Pick the other column, which holds the second measurement.")
            self.show_marker(self._marker)
        else:
            self._store(gold=name)

    def _enter_variance(self, variance: float | None) -> None:
        if variance is not None and variance <= 0:
            self._complain("An error variance is above 0; leave it empty if it is not known.")
        else:
            self._store(error_variances=variance)

    def _store(self, **entries: str | float | None) -> None:
        self._complain("")
        choose_for_column(self._study, self._marker, **entries)
