"""The markers whose measurement error is known: each with a second measurement, or a typed variance."""

from PySide6.QtWidgets import QFrame

from engine.methods.method import LARGEST_SQUARE
from gui.look.theme import GAP
from gui.panes.error_fields import SECOND_ADVICE, VARIANCE_ADVICE, ErrorFields
from gui.state.study import Study
from gui.widgets.choices import Picker
from gui.widgets.layout import clear, column, grid, icon_button, row
from gui.widgets.notice import Notice
from gui.widgets.text import OneLine, label, tooltip

HEADINGS = (("Marker", ""), ("Measured again in", SECOND_ADVICE), ("or error variance", VARIANCE_ADVICE))


class Pairs(QFrame):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._study = study
        self._listed: list[str] = []
        """A marker keeps its row while nothing is entered for it."""
        self.rows: dict[str, ErrorFields] = {}
        self.add = Picker("Add a marker", "Add a marker…", 18, on_pick=self._add)
        self.problem = Notice("problem")
        self._grid = grid(3, 4, 3, across=GAP)
        title = label("Markers measured with error", "strong")
        self.setLayout(column(title, self._grid, self.problem, row(self.add, None), margins=12))
        study.dataset_changed.connect(self._listed.clear)

    def refresh(self) -> None:
        design, preview = self._study.recipe.design, self._study.preview
        self._listed[:] = dict.fromkeys([*self._listed, *design.gold, *design.error_variances])
        if self._listed != list(self.rows):
            self._make_rows(self._listed)
        for marker, fields in self.rows.items():
            fields.show_marker(marker)
        amounts = preview.preprocessor.markers if preview and preview.preprocessor else ()
        if len(amounts) > LARGEST_SQUARE:
            # The method declines so many, and listing them would stall the window.
            amounts = ()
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

    def _make_row(self, marker: str, line: int) -> ErrorFields:
        fields = ErrorFields(self._study, self.problem.say)
        fields.second.setAccessibleName(f"Second measurement of {marker}")
        fields.variance.setAccessibleName(f"Error variance of {marker}")
        remove = icon_button("close", f"Remove {marker}", lambda: self._remove(marker))
        for side, widget in enumerate((OneLine(marker), fields.second, fields.variance, remove)):
            self._grid.addWidget(widget, line, side)
            widget.show()
        return fields

    def _add(self, marker: str) -> None:
        self._listed.append(marker)
        self.refresh()
        self.rows[marker].second.setFocus()

    def _remove(self, marker: str) -> None:
        self.rows[marker].forget()
        self._listed.remove(marker)
        self.refresh()
        self.add.setFocus()
