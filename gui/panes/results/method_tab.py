"""One method's live plots and coefficients, with the choice of its lambda."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.report.section import Section
from engine.report.sections import method_section
from engine.report.table import Table
from engine.results import Results
from gui.panes.pane import Shell
from gui.panes.results.builder import Builder
from gui.study import Lambda
from gui.theme import MARGIN, WIDE
from gui.widgets.choices import Picker, Segments
from gui.widgets.layout import column, row
from gui.widgets.notice import Placeholder
from gui.widgets.section_view import SectionView
from gui.widgets.text import OneLine, label

RULES = (
    ("min", "Minimum", "The penalty with the least cross-validated error. It tends to keep more markers."),
    ("1se", "1-SE", "The strongest penalty within one standard error of the least error. It keeps fewer."),
)
STATE_NOTES = {"waiting": " (waiting)", "running": " (running)", "failed": " (failed)", "done": ""}
CHOICE_NOTES = {"bic": "Chosen by BIC", "hand-picked": "Hand-picked"}


class MethodTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._wanted = ""
        self._is_running = False
        self.method_id = ""
        self.builder = Builder(self)
        self.builder.built.connect(self._show_section)
        self.picker = Picker("Method shown", characters=24)
        self.picker.picked.connect(self._pick_method)
        self._rule_label = label("Penalty (λ)", "muted")
        self.rule = Segments(*RULES)
        self.rule.picked.connect(self._choose_lambda)
        self.choice_note = label(kind="badge")
        self._hint = OneLine("or drag the line in a plot", "small")
        self.view = SectionView(shell.links, compact=True)
        self.view.guide_moved.connect(self._choose_lambda)
        self.placeholder = Placeholder()
        self.builder.failed.connect(lambda problem: self._say("This could not be drawn", problem))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self.view)
        choice = row(self._rule_label, self.rule, self.choice_note, self._hint)
        controls = row(self.picker, choice, None, gap=WIDE, margins=(MARGIN, 12, MARGIN, 0))
        self.setLayout(column(controls, self._stack, gap=0, grow=self._stack))

    def show_results(self, results: Results) -> None:
        method_id = self._wanted if self._wanted in results.methods else next(iter(results.methods))
        if method_id != self.method_id:
            self.forget()
            self.method_id = method_id
        is_stopped, shown = self._study.is_stopped, results.methods[method_id]
        notes = STATE_NOTES | (dict.fromkeys(("waiting", "running"), " (stopped)") if is_stopped else {})
        self.picker.offer(
            [(key, each.method.name + notes[each.state]) for key, each in results.methods.items()]
        )
        self.picker.show_value(method_id)
        self._is_running = shown.state == "running"
        has_choice = shown.state == "done" and shown.choice is not None
        for widget in (self._rule_label, self.rule, self._hint):
            widget.setVisible(has_choice)
        self.rule.show_value(shown.choice)
        self.choice_note.setText(CHOICE_NOTES.get(shown.choice or "", ""))
        self.choice_note.setVisible(has_choice and bool(self.choice_note.text()))
        if shown.state == "failed":
            self._say(f"{shown.method.name} could not finish", shown.problem)
        elif shown.state != "done" and is_stopped:
            self._say(f"{shown.method.name} was stopped", "Run again to see its result.")
        elif shown.state == "waiting":
            self._say(f"{shown.method.name} is waiting its turn")
        else:
            self.builder.request(lambda: method_section(results, method_id))

    def forget(self) -> None:
        """What is on screen is no longer current."""
        self.method_id = ""
        self._say("")

    def _say(self, title: str, detail: str = "") -> None:
        self.builder.discard()
        self.placeholder.say(title, detail)
        self._stack.setCurrentWidget(self.placeholder)

    def _show_section(self, section: Section) -> None:
        if self._is_running and all(isinstance(each, Table) and not each.rows for each in section.blocks):
            self.placeholder.say(section.title, "The plots appear here as the analysis runs.")
            self._stack.setCurrentWidget(self.placeholder)
        else:
            self.view.set_section(section)
            self._stack.setCurrentWidget(self.view)

    def _pick_method(self, method_id: str) -> None:
        self._wanted = method_id
        if self._study.results is not None:
            self.show_results(self._study.results)

    def _choose_lambda(self, choice: Lambda) -> None:
        if self.rule.isVisible():
            self._study.choose_lambda(self.method_id, choice)
