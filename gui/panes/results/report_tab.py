"""What the report describes and tests, beside its Table 1. None of these choices needs a new run."""

from collections.abc import Iterable

from PySide6.QtWidgets import QCheckBox, QVBoxLayout

from engine.presentation import FIGURE_WIDTHS
from engine.report.data.people import clinical_columns
from engine.report.labelled import labelled, names_of
from engine.report.sections import Tab
from engine.report.validation.subgroups import subgroup_columns
from engine.results import MethodResult, Results
from gui.look.theme import GAP, MARGIN, TIGHT
from gui.panes.pane import Shell
from gui.panes.results.page import ResultsPage
from gui.widgets.choices import Picker
from gui.widgets.column_list import ColumnList
from gui.widgets.layout import LayoutPart, button, column, frame, row, scrolling
from gui.widgets.text import OneLine, label, tooltip
from gui.worker import Builder

_RECALIBRATE = "The equation, the calculator and scored files then give risks that fit the test cohort."


class ReportTab(ResultsPage):
    def __init__(self, shell: Shell, tab: Tab) -> None:
        super().__init__(shell, tab)
        study, self._headings = self._study, dict[str, str]()
        self.described, self.subgroups = (
            ColumnList("Columns of Table 1", "Add a column…"),
            ColumnList("Subgroups", "Add a column…"),
        )
        self.described.changed.connect(lambda chosen: study.present(described=self._in_the_file(chosen)))
        self.subgroups.changed.connect(lambda chosen: study.present(subgroups=self._in_the_file(chosen)))
        self.figure_width = Picker(
            "Width of the figures", on_pick=lambda width: study.present(figure_width=width)
        )
        self._external, self.remove = OneLine(), button("Remove", self._remove, "link")
        self.recalibrate = QCheckBox("Recalibrate")
        self.recalibrate.setToolTip(tooltip(_RECALIBRATE))
        self.recalibrate.clicked.connect(lambda ticked: study.present(recalibrate=ticked))
        self._lister = Builder(self)
        self._lister.built.connect(self._list_columns)
        external = row(
            self._external, self.remove, button("Choose…", shell.score.trigger, "link"), grow=self._external
        )
        choices = column(gap=TIGHT, margins=(MARGIN, 0, GAP, GAP))
        parts: dict[str, LayoutPart] = {
            "External cohort": column(external, self.recalibrate),
            "Figures": self.figure_width,
            "Performance by subgroup": self.subgroups,
            "Table 1": self.described,
        }
        for title, part in parts.items():
            choices.addLayout(column(label(title, "strong"), part, gap=TIGHT, margins=(0, GAP, 0, GAP)))
        choices.addStretch(1)
        layout = self.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.removeWidget(self._stack)
        layout.addLayout(row(scrolling(frame(choices)), self._stack, gap=0, grow=(1, 2)), 1)

    def _show(self, results: Results, result: MethodResult) -> None:
        chosen, external = results.recipe.presentation, results.external
        widths = (
            {chosen.figure_width: f"{chosen.figure_width} mm"}
            if chosen.figure_width not in FIGURE_WIDTHS
            else {}
        )
        self.figure_width.offer((FIGURE_WIDTHS | widths).items())
        self.figure_width.show_value(chosen.figure_width)
        self._external.setText(external.dataset.name if external else "None")
        self.remove.setVisible(external is not None)
        self.recalibrate.setVisible(external is not None or results.cohort.held is not None)
        self.recalibrate.setText(f"Recalibrate to {'it' if external else 'the hold-out set'}")
        self.recalibrate.setChecked(chosen.recalibrate)
        self._lister.request(
            lambda: (labelled(results), clinical_columns(results), subgroup_columns(results))
        )
        self._build(results, results.cohort)

    def _remove(self) -> None:
        """Or the model would be recalibrated to the hold-out set instead."""
        self._study.present(recalibrate=False)
        self._study.attach(None)

    def _list_columns(self, found: tuple[Results, list[str], list[str]]) -> None:
        names = names_of(found[0])
        self._headings = {naming.label: name for name, naming in names.changed.items()}
        for view, chosen in zip((self.described, self.subgroups), found[1:], strict=True):
            view.show_columns(found[0].cohort.dataset, dict.fromkeys(map(names.of, chosen), 1.0))

    def _in_the_file(self, labels: Iterable[str]) -> tuple[str, ...]:
        return tuple(self._headings.get(each, each) for each in labels)
