"""The outcome, what the file leaves open, and each column's role."""

from functools import partial

from engine.data.dataset import Question
from engine.report.variables import dataset_summary
from gui.panes.dataset.outcome import OutcomeForm
from gui.panes.dataset.variables import VariableList
from gui.panes.pane import Pane, Shell
from gui.theme import MARGIN, TIGHT, WIDE
from gui.widgets.layout import button, clear, column, frame, row, scrolling
from gui.widgets.notice import Notice
from gui.widgets.text import label, without_shortcut

QUESTIONS_AT_ONCE = 2
FEWEST_ROWS_IN_VIEW = 6


class DatasetPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Dataset")
        self._study = study = shell.study
        self.outcome = OutcomeForm(study)
        self.problem = Notice("problem")
        self._questions = column(gap=TIGHT)
        self._asked: tuple[Question, ...] = ()
        self._notes = label(kind="small", wrap=True)
        self.variables = VariableList(shell)
        self.variables.grid.setMinimumHeight(self.variables.height_for(FEWEST_ROWS_IN_VIEW))
        parts = self.outcome, self.problem, self._questions, self.variables, self._notes
        page = column(*parts, None, gap=12, margins=(MARGIN, TIGHT, MARGIN, WIDE))
        page.setStretchFactor(self.variables, 1000)
        self.setLayout(column(self.header(), scrolling(frame(page))))
        self.setFocusProxy(self.outcome.column)
        self.follow(study.dataset_changed, study.recipe_changed, study.preview_changed)

    def refresh(self) -> None:
        dataset, preview = self._study.dataset, self._study.preview
        assert dataset is not None
        self.subtitle.setText(f"{dataset.name}: {dataset_summary(dataset)}")
        self.outcome.refresh()
        self.problem.say(preview.problem if preview and preview.cohort is None else "")
        self._ask(dataset.questions[:QUESTIONS_AT_ONCE])
        notes = (*dataset.notes, *(preview.cohort.notes if preview and preview.cohort else ()))
        self._notes.setText(" ".join(notes))
        self._notes.setVisible(bool(notes))
        table = preview.variables if preview else None
        self.variables.setVisible(table is not None)
        if table is not None:
            self.variables.set_table(table)

    def _ask(self, questions: tuple[Question, ...]) -> None:
        if questions == self._asked:
            return
        self._asked = questions
        clear(self._questions)
        for question in questions:
            answers = [
                button(without_shortcut(answer.label), partial(self._study.reread, answer.reading))
                for answer in question.answers
            ]
            asked = column(label(question.text, wrap=True), row(*answers, None), margins=12)
            self._questions.addWidget(frame(asked, "caution"))
