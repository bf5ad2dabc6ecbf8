"""The log of what is done to each marker, under the warnings about the data."""

from PySide6.QtWidgets import QStackedWidget

from engine.report.section import Paragraph, Section
from gui.panes.pane import Pane, Shell
from gui.widgets.layout import column
from gui.widgets.notice import Placeholder
from gui.widgets.section_view import SectionView


class PreprocessingPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Preprocessing")
        self._study = shell.study
        self.view = SectionView(shell.links)
        self.placeholder = Placeholder()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self.view)
        self.setLayout(column(self.header(), self._stack, gap=0, grow=self._stack))
        self.follow(self._study.preview_changed)

    def refresh(self) -> None:
        preview = self._study.preview
        self.subtitle.setText(preview.summary if preview else "")
        if preview is not None and preview.marker_log is not None:
            warnings = (Paragraph(warning, caution=True) for warning in preview.warnings)
            self.view.set_section(Section("Preprocessing", (*warnings, preview.marker_log)))
            self._stack.setCurrentWidget(self.view)
            return
        if preview is None or self._study.previewer.is_busy:
            self.placeholder.say("Checking the data")
        elif preview.problem:
            self.placeholder.say("The data cannot be prepared yet", preview.problem)
        else:
            self.placeholder.say(
                "Pick the outcome first", "It is in the Dataset step, and decides which rows are used."
            )
        self._stack.setCurrentWidget(self.placeholder)
