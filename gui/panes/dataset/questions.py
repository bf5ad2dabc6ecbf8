"""What stands between the data and a run, each with its way out, and what was decided that may be wrong."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.check.finding import Finding
from engine.data.dataset import Dataset, Question
from engine.preprocess.leftovers import without_columns
from engine.text.wording import quoted
from gui.look.theme import GAP, TIGHT
from gui.panes.dataset.rereading import reread
from gui.state.preview import Preview
from gui.state.study import Study
from gui.widgets.form import named_button
from gui.widgets.layout import button, clear, column, frame, row
from gui.widgets.notice import Notice, Offer
from gui.widgets.text import OneLine, label, without_shortcut

OFFERS_IN_SIGHT = 2
MOST_BUTTONS = 4
CHECK = "Study check"


def answers(study: Study, question: Question) -> list[Offer]:
    return [
        (_marked(each.label, each.is_suggested), partial(reread, study, each.reading))
        for each in question.answers
    ]


def replies(study: Study, finding: Finding) -> list[Offer]:
    return [
        (_marked(r.label, r is finding.replies[0]), partial(study.answer, finding, r))
        for r in finding.replies
    ]


def _marked(text: str, is_suggested: bool) -> str:
    return f"{text} (suggested)" if is_suggested else text


def asking(text: str, choices: Sequence[Offer], title: str = "") -> QWidget:
    """A question above its answers, or beside them if they are short."""
    question = label(text, wrap=True)
    buttons = answer_buttons(f"{title} {text}".strip(), choices)
    margins = (12, GAP, GAP, GAP)
    if len(choices) <= 2 and not title:
        return frame(row(question, *buttons, margins=margins, grow=question), "caution")
    heading = [label(title, "strong", wrap=True)] if title else []
    return frame(column(*heading, question, row(*buttons, None), gap=TIGHT + 2, margins=margins), "caution")


def answer_buttons(question: str, choices: Sequence[Offer], kind: str = "") -> list[QWidget]:
    buttons: list[QWidget] = []
    if len(choices) > (1 if kind == "link" else MOST_BUTTONS):
        buttons.append(more := button("Change", kind="menu"))
        more.setMenu(menu := QMenu(more))
        for text, act in choices:
            menu.addAction(without_shortcut(text), act)
    else:
        buttons += [named_button(text, act, kind, 52) for text, act in choices]
    for each in buttons:
        each.setAccessibleDescription(question)
    return buttons


class Questions(QWidget):
    """One question at a time, so that the first sight stays short. The Study check tab has them all."""

    def __init__(self, study: Study, open_tab: Callable[[str], None]) -> None:
        super().__init__()
        self._study, self._open_tab = study, open_tab
        self.problem = Notice("problem")
        self._asked = column(gap=TIGHT)
        self._shown: object = None
        self.setLayout(column(self.problem, self._asked, gap=TIGHT))

    def refresh(self, are_all_in_view: bool) -> None:
        dataset, preview = self._study.dataset, self._study.preview or Preview()
        assert dataset is not None
        blocking = next((q for q in dataset.questions if preview.problem in (q.text, *q.refusals)), None)
        is_asked = preview.absent or preview.findings or blocking is not None
        self.problem.say("" if is_asked or preview.cohort is not None else preview.problem)
        if (state := (dataset, preview.absent, preview.findings, blocking, are_all_in_view)) != self._shown:
            self._shown = state
            clear(self._asked)
            for widget in self._widgets(*state):
                self._asked.addWidget(widget)
                widget.show()
        self.setVisible(bool(self._asked.count() or self.problem.text))

    def _widgets(
        self,
        dataset: Dataset,
        absent: tuple[str, ...],
        findings: tuple[Finding, ...],
        blocking: Question | None,
        are_all_in_view: bool,
    ) -> list[QWidget]:
        if absent:
            text = f"Some of your settings are for columns that the data no longer has: {quoted(absent)}."
            return [asking(text, [("Forget those settings", partial(self._forget, absent))])]
        if are_all_in_view:
            return []
        if findings:
            text = _first_of(len(findings), findings[0].title)
            return [asking(text, [("Open the study check", partial(self._open_tab, CHECK))])]
        if dataset.questions:
            question = blocking or dataset.questions[0]
            text = _first_of(len(dataset.questions), question.text)
            return [asking(text, answers(self._study, question))]
        lines: list[QWidget] = []
        # What changes a column's numbers comes first.
        for offer in sorted(dataset.offers, key=lambda each: not each.columns)[:OFFERS_IN_SIGHT]:
            choices = answers(self._study, offer)
            choices = choices if len(choices) == 1 else [("Change", partial(self._open_tab, "Notes"))]
            parts = OneLine(offer.text, "muted"), *answer_buttons(offer.text, choices, "link")
            lines.append(frame(row(*parts, None)))
        return lines

    def _forget(self, absent: tuple[str, ...]) -> None:
        design, plan = without_columns(self._study.recipe.design, self._study.recipe.preprocessing, absent)
        self._study.change(design=design, preprocessing=plan)


def _first_of(questions: int, text: str) -> str:
    return f"{text} ({questions - 1:,} more to answer.)" if questions > 1 else text
