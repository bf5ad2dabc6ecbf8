"""A row for each marker, above the selected one's decisions and its values before and after."""

from typing import Any

from engine.preprocess.decisions import decision_for
from engine.report.blocks.figure import Figure
from engine.report.data.preprocessing import marker_figures
from gui.look.theme import GAP, MARGIN, TIGHT, WIDE
from gui.panes.pane import Shell
from gui.panes.preprocessing.overrides import OverrideForm
from gui.plots.figure_view import FigureView
from gui.widgets.layout import column, row
from gui.widgets.marker_table import MarkerTable
from gui.widgets.tabs import Page
from gui.widgets.text import label
from gui.worker import Builder

FORM_CHARACTERS = 38


class MarkersPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._name = ""
        self._drawn: tuple[Any, ...] = ()
        self.table = MarkerTable(shell.links, sentences=2)
        self.table.selection_changed.connect(self._show_selected)
        self.form = OverrideForm(shell.study)
        self.form.setFixedWidth(FORM_CHARACTERS * self.fontMetrics().horizontalAdvance("0"))
        self.figures = [FigureView(shell.links, compact=True) for _ in range(2)]
        self.steps = label(kind="small", wrap=True)
        self._builder = Builder(self)
        self._builder.built.connect(self._show_figures)
        self._builder.failed.connect(self.form.problem.say)
        plots = row(gap=WIDE)
        for view in self.figures:
            plots.addWidget(view, 1)
        evidence = column(plots, self.steps, gap=TIGHT, grow=plots)
        detail = row(self.form, evidence, gap=MARGIN, grow=evidence)
        layout = column(self.table, detail, gap=GAP)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.setLayout(layout)

    def refresh(self) -> None:
        preview = self._study.preview
        if preview is None or preview.marker_log is None:
            return
        if preview.marker_log is self.table.model.table:
            self._show_selected()
        else:
            # A new table announces its selection, which may be every marker, so once is enough.
            self.table.set_table(preview.marker_log)

    def _show_selected(self) -> None:
        """With none selected: the marker that was last shown, or the first."""
        preview = self._study.preview
        if preview is None or (log := preview.marker_log) is None or log is not self.table.model.table:
            return
        cohort, preprocessor = preview.cohort, preview.preprocessor
        assert cohort is not None and preprocessor is not None
        names = self.table.selected_markers() or [self._name if self._name in log.markers else log.markers[0]]
        self._name = name = names[0]
        self.form.show_markers(preprocessor, names)
        if (wanted := (preprocessor, name)) != self._drawn:
            self._drawn = wanted
            decision = decision_for(preprocessor, name)
            steps = decision.steps or (("used as read", decision.why_as_read),)
            self.steps.setText(f"{name}: {'; '.join(f'{done} ({why})' for done, why in steps)}.")
            self._builder.request(lambda: marker_figures(cohort, preprocessor, name))

    def _show_figures(self, figures: tuple[Figure, Figure]) -> None:
        for view, figure in zip(self.figures, figures, strict=True):
            view.set_figure(figure)
            # Neither has a key, and the table needs the room that is kept for one.
            view.legend.hide()
