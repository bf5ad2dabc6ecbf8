"""One method's live plots and coefficients, with the choice of its lambda."""

from engine.report.section import Section
from engine.report.sections import method_section
from engine.report.table import Table
from engine.results import MethodResult, Results
from gui.panes.pane import Shell
from gui.panes.results.page import ResultsPage, state_of
from gui.study import Lambda
from gui.theme import GAP, MARGIN
from gui.widgets.choices import Segments
from gui.widgets.layout import column, frame, row
from gui.widgets.section_view import SectionView
from gui.widgets.text import OneLine, label

RULES = (
    ("min", "Minimum", "The penalty with the least cross-validated error. It tends to keep more markers."),
    ("1se", "1-SE", "The strongest penalty within one standard error of the least error. It keeps fewer."),
)
CHOICE_NOTES = {"bic": "Chosen by BIC", "hand-picked": "Hand-picked"}


class MethodTab(ResultsPage):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._is_running = False
        self.rule = Segments(*RULES)
        self.rule.picked.connect(self._choose_lambda)
        self.choice_note = label(kind="badge")
        self.view = SectionView(shell.links, compact=True)
        self.view.guide_moved.connect(self._choose_lambda)
        self._stack.addWidget(self.view)
        hint = OneLine("or drag the line in a plot", "small")
        parts = label("Penalty (λ)", "muted"), self.rule, self.choice_note, hint, None
        self._controls = frame(row(*parts, margins=(MARGIN, GAP, MARGIN, 0)))
        self.setLayout(column(self._controls, self._stack, gap=0, grow=self._stack))

    def _show(self, results: Results, result: MethodResult) -> None:
        self._is_running = result.state == "running" and not self._study.is_stopped
        # In place while the curve is drawn, so that the plots hold still when it is finished.
        self._controls.setVisible(result.choice is not None or (self._is_running and bool(result.fit.curve)))
        self._controls.setEnabled(result.choice is not None)
        self.rule.show_value(result.choice)
        self.choice_note.setText(CHOICE_NOTES.get(result.choice or "", ""))
        self.choice_note.setVisible(bool(self.choice_note.text()))
        if self._is_running or result.state == "done":
            self._build(state_of(result), lambda: method_section(results, result.method.id))
        else:
            self._explain_unfinished(result)

    def _show_built(self, section: Section) -> None:
        if self._is_running and all(isinstance(each, Table) and not each.rows for each in section.blocks):
            self.placeholder.say(section.title, "The plots appear here as the analysis runs.")
            self._stack.setCurrentWidget(self.placeholder)
        else:
            self.view.set_section(section)
            self._stack.setCurrentWidget(self.view)

    def _choose_lambda(self, choice: Lambda) -> None:
        if self.rule.isEnabled():
            self._study.choose_lambda(self.method_id, choice)
