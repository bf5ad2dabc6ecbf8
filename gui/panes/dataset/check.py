"""The study check: every open question with its evidence, and what has been decided."""

from functools import partial

from engine.check.decisions import Answered, answers_given, reopened
from engine.text.wording import counted
from gui.look.theme import GAP, TIGHT, WIDE
from gui.panes.dataset.questions import answers, asking, replies
from gui.panes.dataset.rereading import source_to_reread
from gui.panes.pane import Shell
from gui.widgets.layout import button, clear, column, row
from gui.widgets.tabs import Page
from gui.widgets.text import label

MOST_QUESTIONS = 20


class CheckPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._shown: object = None
        self.verdict = label(kind="strong", wrap=True)
        self.accept = button("Accept the suggestions", self._study.accept_suggestions, "primary")
        self._open, self._decided = column(), column(gap=TIGHT)
        heading = row(self.verdict, self.accept, gap=WIDE, grow=self.verdict)
        self.setLayout(column(heading, self._open, self._decided, None, gap=12))

    def refresh(self) -> None:
        dataset, preview = self._study.dataset, self._study.preview
        assert dataset is not None
        if preview is self._shown:
            return
        self._shown = preview
        findings, about_cells = (preview.findings if preview else ()), dataset.questions
        is_suggested = any(answer.is_suggested for each in about_cells for answer in each.answers)
        self.accept.setVisible(bool(findings) or is_suggested)
        self.verdict.setText(self._verdict(len(findings) + len(about_cells)))
        clear(self._open)
        for question in about_cells[:MOST_QUESTIONS]:
            self._open.addWidget(asking(question.text, answers(self._study, question)))
        for finding in findings[:MOST_QUESTIONS]:
            self._open.addWidget(asking(finding.evidence, replies(self._study, finding), finding.title))
        self._list_decisions(preview.cohort.unasked if preview and preview.cohort else ())

    def _verdict(self, questions: int) -> str:
        preview = self._study.preview
        if questions:
            return f"{counted(questions, 'question')} to answer. Your answers go into the methods text."
        if preview is None or preview.outcome is None:
            return "Pick the outcome, and the study is checked for anything that could give a wrong result."
        if preview.cohort:
            return "Nothing is left to ask."
        return "The check goes on once the problem above is settled."

    def _list_decisions(self, unasked: tuple[str, ...]) -> None:
        clear(self._decided)
        if given := answers_given(self._study.recipe):
            self._decided.addWidget(label("Your answers", "strong"))
        for each in given:
            text = label(each.sentence, wrap=True)
            again = button("Ask again", partial(self._reopen, each), "link")
            again.setAccessibleDescription(each.sentence)
            self._decided.addLayout(row(text, again, grow=text))
        if unasked:
            self._decided.addSpacing(GAP if given else 0)
            self._decided.addWidget(label("Decided without asking", "strong"))
            self._decided.addWidget(label("\n".join(unasked), wrap=True))

    def _reopen(self, answered: Answered) -> None:
        study = self._study
        if study.previewer.is_busy or study.reader.is_busy:
            return
        recipe = reopened(study.recipe, answered.topic, answered.columns)
        choices = {"design": recipe.design, "preprocessing": recipe.preprocessing}
        if recipe.reading == study.recipe.reading:
            study.change(**choices)
        elif source_to_reread(study) is not None:
            study.reread(recipe.reading, None, **choices)
