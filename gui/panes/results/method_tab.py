"""One method's live plots and coefficients, with the choice of its lambda or size."""

from PySide6.QtCore import QSignalBlocker

from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Section
from engine.report.sections import Tab, Working
from engine.results import MethodResult, Results
from gui.panes.pane import Shell
from gui.panes.results.page import ResultsPage, state_of
from gui.panes.section_view import SectionView
from gui.state.run import ModelChoice
from gui.widgets.choices import Segments
from gui.widgets.layout import frame, row
from gui.widgets.option_form import NumberBox
from gui.widgets.text import OneLine, label, show_text

RULES = (
    ("min", "Minimum", "The penalty with the least cross-validated error. It tends to keep more markers."),
    ("1se", "1-SE", "The strongest penalty within one standard error of the least error. It keeps fewer."),
)
CHOICE_NOTES = {"bic": "Chosen by BIC", "hand-picked": "Hand-picked"}


class MethodTab(ResultsPage):
    def __init__(self, shell: Shell, tab: Tab) -> None:
        super().__init__(shell, tab)
        self._is_running = self._can_choose = False
        self.rule = Segments(*RULES)
        self.rule.picked.connect(self._choose)
        self.choice_note = label(kind="badge")
        self._hint = OneLine("or drag the line in a plot", "small")
        self._lambda_controls = frame(
            row(label("Penalty (λ)", "muted"), self.rule, self.choice_note, self._hint)
        )
        self._controls.insertWidget(1, self._lambda_controls)
        self.size_box = NumberBox("Markers in the panel", 1, 1, decimals=0)
        self.size_box.valueChanged.connect(self._choose)
        self._size_hint = OneLine("or click in the plot", "small")
        self._size_controls = frame(
            row(label(self.size_box.accessibleName(), "muted"), self.size_box, self._size_hint)
        )
        self._size_controls.hide()
        self._controls.insertWidget(1, self._size_controls)

    def _show(self, results: Results, result: MethodResult) -> None:
        self._is_running = result.state == "running" and self._study.runner.is_busy
        # In place while the curve is drawn, so that the plots hold still when it is finished.
        has_curve = result.fit.curve is not None
        self._lambda_controls.setVisible(has_curve and (self._is_running or result.state == "done"))
        self._lambda_controls.setEnabled(result.choice is not None)
        self.rule.show_value(result.choice)
        show_text(self.choice_note, CHOICE_NOTES.get(result.choice or "", ""))
        self._size_controls.setVisible(bool(sizes := len(result.fit.sizes)))
        with QSignalBlocker(self.size_box):
            self.size_box.setMaximum(max(sizes, 1))
        self.size_box.show_value(result.index + 1)
        self._can_choose = bool(sizes) or result.choice is not None
        if self._is_running or result.state == "done":
            self._build(results, *state_of(result), results.confidence, sizes and results.validation)
        else:
            self._explain_unfinished(result)

    def _show_parts(self, sections: tuple[Section, ...]) -> None:
        is_bare = self._is_running and not any(isinstance(block, Figure) for block in sections[0].blocks)
        super()._show_parts(() if is_bare else sections)

    def _show_part(self, section: Section) -> None:
        super()._show_part(section)
        for hint in (self._hint, self._size_hint):
            hint.setVisible(isinstance(section, Working))

    def _make_view(self, section: Section) -> SectionView:
        view = SectionView(self._shell.links, compact=isinstance(section, Working), editable=True)
        view.guide_moved.connect(self._choose)
        return view

    def _choose(self, choice: ModelChoice) -> None:
        if self._can_choose:
            self._study.choose(self.method_id, choice)
