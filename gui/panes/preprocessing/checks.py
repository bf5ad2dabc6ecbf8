"""Looks at the prepared data as a whole: by batch, by correlation, and for what is amiss."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QHeaderView

from engine.report.blocks.figure import Figure
from engine.report.data.batches import batch_figures
from engine.report.data.correlation import correlation_figure
from engine.runtime.job import Job
from gui.look.theme import MARGIN
from gui.panes.pane import Shell
from gui.plots.figure_view import USUAL_HEIGHT, FigureView
from gui.widgets.choices import Picker
from gui.widgets.layout import clear, column, frame, row
from gui.widgets.notice import Notice, Placeholder
from gui.widgets.table_view import TableView
from gui.widgets.tabs import Page
from gui.widgets.text import label, tooltip
from gui.worker import Task, Worker


class DrawnPage(Page):
    """Its content is computed on a worker, and hidden until it describes the present choices."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._worker = Worker(self)
        self._drawn: object = None
        self.placeholder = Placeholder()
        self._parts = row(gap=MARGIN)
        self._content = frame(self._parts)

    def _draw(self, wanted: object, work: Callable[[Job], Any], show: Callable[[Any], None]) -> None:
        def finish(answer: Any) -> None:
            show(answer)
            self.placeholder.hide()
            self._content.show()

        if wanted != self._drawn:
            self._drawn = wanted
            self._say("Drawing…")
            self._worker.start(Task("Drawing", work, finish, partial(self._say, "This cannot be drawn")))

    def _say(self, title: str, detail: str = "") -> None:
        self._content.hide()
        self.placeholder.say(title, detail)
        self.placeholder.show()


class BatchesPage(DrawnPage):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._name: str | None = None
        self._markers: tuple[str, ...] = ()
        self.marker = Picker("Marker to show by batch", characters=28)
        self.marker.setToolTip(tooltip("Pick one marker to see its box plots by batch."))
        self.marker.picked.connect(self._pick)
        self._choice = frame(row(label("Show"), self.marker, None))
        self.figures = [FigureView(shell.links) for _ in range(2)]
        for view in self.figures:
            self._parts.addWidget(view, 1)
        layout = column(self._choice)
        for part in (self._content, self.placeholder):
            layout.addWidget(part, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        preview = self._study.preview
        if preview is None or (cohort := preview.cohort) is None or (learned := preview.preprocessor) is None:
            return
        self._choice.setVisible(cohort.batch is not None)
        if cohort.batch is None:
            self._drawn = None
            self._worker.cancel()
            advice = "If several plates were used, give their column the role Batch in the Dataset step."
            self._say("No column is the batch", advice)
            return
        if learned.markers != self._markers or not self.marker.count():
            self._markers = learned.markers
            self._name = self._name if self._name in self._markers else None
            self.marker.offer([(None, "All corrected markers"), *((name, name) for name in self._markers)])
            self.marker.show_value(self._name)
        name = self._name
        self._draw((learned, name), lambda job: batch_figures(cohort, learned, name), self._show)

    def _pick(self, name: str | None) -> None:
        self._name = name
        self.refresh()

    def _show(self, figures: tuple[Figure, ...]) -> None:
        for view, figure in zip(self.figures, figures, strict=True):
            view.set_figure(figure)


class CorrelationPage(DrawnPage):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.figure, self.pairs = FigureView(shell.links), TableView(shell.links)
        self._parts.addWidget(self.figure, 5)
        self._parts.addWidget(self.pairs, 4)
        self.setLayout(column(self._content, self.placeholder))

    def refresh(self) -> None:
        preview = self._study.preview
        if preview is not None and preview.cohort is not None and preview.preprocessor is not None:
            work = partial(correlation_figure, preview.cohort, preview.preprocessor)
            self._draw(preview.preprocessor, work, self._show)

    def _show(self, figure: Figure) -> None:
        self.figure.set_figure(figure)
        # The whole map matters more than every name, and the pointer reads out any cell.
        self.figure.canvas.setMinimumHeight(USUAL_HEIGHT)
        self.pairs.setVisible(figure.numbers is not None)
        if figure.numbers is not None:
            self.pairs.set_table(figure.numbers)
            header = self.pairs.grid.horizontalHeader()
            header.setStretchLastSection(False)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setSectionResizeMode(header.count() - 1, QHeaderView.ResizeMode.ResizeToContents)


class WarningsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._warnings: tuple[str, ...] | None = None
        self._list = column()
        self.setLayout(self._list)

    def refresh(self) -> None:
        warnings = self._study.preview.warnings if self._study.preview else ()
        if warnings == self._warnings:
            return
        self._warnings = warnings
        clear(self._list)
        for warning in warnings:
            self._list.addWidget(notice := Notice("caution"))
            notice.say(warning)
        if warnings:
            self._list.addStretch(1)
        else:
            self._list.addWidget(nothing := Placeholder())
            nothing.say(
                "No warnings",
                "Lariat looked for too few events, a batch that goes with the outcome, and predictors that "
                "give the outcome away.",
            )
