"""The markers whose measurement error is known: each with a second measurement, or a typed variance."""

from PySide6.QtWidgets import QFrame, QGridLayout

from gui.study import Study
from gui.theme import GAP, TIGHT
from gui.widgets.choices import Picker
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.layout import clear, column, icon_button, row
from gui.widgets.notice import Notice
from gui.widgets.number_edit import NumberEdit
from gui.widgets.text import OneLine, label, tooltip

HEADINGS = (
    ("Marker", ""),
    ("Measured again in", "The column with a gold standard or a replicate of the marker, for some rows."),
    ("or error variance", "If it is known, on the scale analysed: in log2 units for a logged marker."),
)


class Pairs(QFrame):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._study = study
        self._added: list[str] = []
        """They keep their rows while nothing is entered for them."""
        self.rows: dict[str, tuple[ColumnPicker, NumberEdit]] = {}
        self.add = Picker("Add a marker", "Add a marker…", 18)
        self.add.picked.connect(self._add)
        self.problem = Notice("problem")
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(GAP)
        self._grid.setVerticalSpacing(TIGHT)
        for side, share in enumerate((3, 4, 3)):
            self._grid.setColumnStretch(side, share)
        title = label("Markers measured with error", "strong")
        self.setLayout(column(title, self._grid, self.problem, row(self.add, None), margins=12))
        study.dataset_changed.connect(self._added.clear)

    def refresh(self) -> None:
        dataset, design, preview = self._study.dataset, self._study.recipe.design, self._study.preview
        assert dataset is not None
        markers = list(dict.fromkeys([*self._added, *design.gold, *design.error_variances]))
        if set(markers) != set(self.rows):
            self._make_rows(markers)
        for marker, (second, variance) in self.rows.items():
            second.show_column(dataset, design.gold.get(marker))
            variance.show_value(design.error_variances.get(marker))
        amounts = preview.preprocessor.markers if preview and preview.preprocessor else ()
        self.add.offer([(name, name) for name in amounts if name not in self.rows])
        self.add.show_value(None)
        self.add.setEnabled(bool(amounts))

    def _make_rows(self, markers: list[str]) -> None:
        clear(self._grid)
        for side, (text, advice) in enumerate(HEADINGS if markers else ()):
            heading = label(text, "small")
            heading.setToolTip(tooltip(advice))
            self._grid.addWidget(heading, 0, side)
        self.rows = {marker: self._make_row(marker, line) for line, marker in enumerate(markers, 1)}

    def _make_row(self, marker: str, line: int) -> tuple[ColumnPicker, NumberEdit]:
        second = ColumnPicker(f"Second measurement of {marker}", "No other column", "numeric", 8)
        second.picked.connect(lambda name: self._enter(marker, name, self._variance(marker)))
        variance = NumberEdit(f"Error variance of {marker}", "Not known", self.problem.say)
        variance.entered.connect(lambda number: self._enter(marker, second.column, number))
        remove = icon_button("close", f"Remove {marker}")
        remove.clicked.connect(lambda: self._remove(marker))
        for side, widget in enumerate((OneLine(marker), second, variance, remove)):
            self._grid.addWidget(widget, line, side)
            widget.show()
        return second, variance

    def _variance(self, marker: str) -> float | None:
        return self._study.recipe.design.error_variances.get(marker)

    def _add(self, marker: str) -> None:
        self._added[:] = [*self.rows, marker]
        self.refresh()
        self.rows[marker][0].setFocus()

    def _remove(self, marker: str) -> None:
        self._added[:] = [each for each in self.rows if each != marker]
        self._store(marker, None, None)
        self.add.setFocus()

    def _enter(self, marker: str, second: str | None, variance: float | None) -> None:
        self._added[:] = self.rows
        if second == marker:
            self.problem.say("Pick the other column, which holds the second measurement.")
            self.refresh()
        elif variance is not None and variance <= 0:
            self.problem.say("An error variance is above 0; leave it empty if it is not known.")
        else:
            self._store(marker, second, variance)

    def _store(self, marker: str, second: str | None, variance: float | None) -> None:
        design = self._study.recipe.design
        gold, variances = design.gold | {marker: second}, design.error_variances | {marker: variance}
        self.problem.say("")
        self._study.change_design(
            gold={name: each for name, each in gold.items() if each is not None},
            error_variances={name: each for name, each in variances.items() if each is not None},
        )
        self.refresh()
