"""The validation, with the risk threshold that can be dragged, typed or put back."""

from engine.report.blocks.figure import Figure, Guide
from engine.report.blocks.section import Section
from engine.report.sections import Tab
from engine.results import MethodResult, Results
from engine.text.numbers import to_digits
from gui.look.theme import MARGIN, TIGHT
from gui.panes.pane import Shell
from gui.panes.results.page import ResultsPage
from gui.panes.section_view import SectionView
from gui.widgets.layout import button, frame, row
from gui.widgets.option_form import PERCENT, NumberBox
from gui.widgets.text import label, tooltip


class ValidationTab(ResultsPage):
    def __init__(self, shell: Shell, tab: Tab) -> None:
        super().__init__(shell, tab)
        self.threshold = NumberBox("Positive from a risk of", 0.001, 99.999, decimals=3)
        self.threshold.setSuffix("%")
        self.threshold.setKeyboardTracking(False)
        self.threshold.setToolTip(tooltip("Type a threshold, or drag the line in the plot."))
        self.threshold.valueChanged.connect(self._move_threshold)
        self.reset = button("Reset", lambda: self._study.move_threshold(None), "link")
        self.reset.setToolTip(tooltip("Go back to the threshold that the Method step asks for."))
        name = label(self.threshold.accessibleName(), "muted")
        self._threshold_controls = frame(
            row(name, self.threshold, self.reset, None, margins=(MARGIN, TIGHT, MARGIN, 0))
        )
        self._threshold_controls.hide()
        # On a line of its own, since the parts may fill theirs.
        self._page.insertWidget(1, self._threshold_controls)

    def _show(self, results: Results, result: MethodResult) -> None:
        self.reset.setVisible(results.moved_threshold is not None)
        super()._show(results, result)

    def _show_part(self, section: Section) -> None:
        super()._show_part(section)
        layers = (layer for block in section.blocks if isinstance(block, Figure) for layer in block.layers)
        guide = next((layer for layer in layers if isinstance(layer, Guide) and layer.draggable), None)
        self._threshold_controls.setVisible(guide is not None)
        if guide is not None:
            self.threshold.show_value(to_digits(guide.value, 3))

    def _make_view(self, section: Section) -> SectionView:
        view = super()._make_view(section)
        view.guide_moved.connect(self._move_threshold)
        return view

    def _move_threshold(self, percent: float) -> None:
        self._study.move_threshold(percent / PERCENT)
