"""A map of the samples, with the odd ones listed, and the allowance for their dilution."""

from msgspec.structs import replace

from engine.report.data.samples import SampleMap, sample_map
from gui.panes.omissions import Omissions
from gui.panes.pane import Shell
from gui.panes.preprocessing.checks import DrawnPage
from gui.plots.figure_view import FigureView
from gui.widgets.choices import Picker, Segments
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.layout import column, row
from gui.widgets.table_view import TableView
from gui.widgets.text import label, tooltip

DILUTIONS = {
    "none": "No correction",
    "quotient": "Divide by the median quotient",
    "column": "Divide by a column",
}
ADVICE = (
    "For urine, saliva and extracts, whose concentration varies. The median quotient suits many markers, of which "
    "most are unchanged; otherwise divide by a column such as creatinine."
)


class SamplesPage(DrawnPage):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._by_batch = self._wants_column = False
        self.colours = Segments(
            ("outcome", "By outcome", "Colours the samples by outcome."),
            ("batch", "By batch", "Colours them by batch."),
        )
        self.colours.picked.connect(self._colour)
        self.dilution = Picker(
            "Dilution", characters=22, choices=DILUTIONS.items(), on_pick=self._pick_dilution
        )
        self.dilution.setToolTip(tooltip(ADVICE))
        self.divisor = ColumnPicker("Column to divide by", kinds=("numeric",))
        self.divisor.picked.connect(self._divide)
        self.figure, self.odd, self.omissions = (
            FigureView(shell.links),
            TableView(shell.links),
            Omissions(shell.study),
        )
        self.odd.grid.selectionModel().selectionChanged.connect(self._name_selected)
        self._parts.addWidget(self.figure, 1)
        self._parts.addLayout(column(self.odd, self.omissions, grow=self.odd), 1)
        layout = column(row(self.colours, None, label("Dilution"), self.dilution, self.divisor))
        for part in (self._content, self.placeholder):
            layout.addWidget(part, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        preview, plan = self._study.preview, self._study.recipe.preprocessing
        if preview is None or (cohort := preview.cohort) is None or (learned := preview.preprocessor) is None:
            return
        by_column = plan.divide_by is not None or self._wants_column
        self.dilution.show_value("column" if by_column else "quotient" if plan.median_quotient else "none")
        self.divisor.setVisible(by_column)
        if by_column:
            self.divisor.show_column(cohort.dataset, plan.divide_by)
        self.colours.setVisible(cohort.batch is not None)
        self.colours.show_value("batch" if (by_batch := self._by_batch) else "outcome")
        self.omissions.refresh()
        self._draw((learned, by_batch), lambda job: sample_map(cohort, learned, by_batch), self._show)

    def _colour(self, by: str) -> None:
        self._by_batch = by == "batch"
        self.refresh()

    def _pick_dilution(self, way: str) -> None:
        self._wants_column = way == "column"
        self._divide(
            self._study.recipe.preprocessing.divide_by if self._wants_column else None, way == "quotient"
        )
        self.refresh()

    def _divide(self, name: str | None, by_quotient: bool = False) -> None:
        self._wants_column &= name is None
        self._study.change(
            preprocessing=replace(
                self._study.recipe.preprocessing, divide_by=name, median_quotient=by_quotient
            )
        )

    def _show(self, drawn: SampleMap) -> None:
        self.figure.set_figure(drawn.figure)
        self.odd.set_table(drawn.odd)

    def _name_selected(self) -> None:
        for position in self.odd.selected_positions()[:1]:
            self.omissions.sample.setText(
                str(self.odd.model.table.fields[0].cells[self.odd.model.order[position]])
            )
