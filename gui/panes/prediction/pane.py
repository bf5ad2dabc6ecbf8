"""Predictions for new subjects, and the model's test against their outcomes where the file has them."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from engine.data.reading import Join
from engine.report.blocks.section import Paragraph, Section
from engine.report.model.scores import labelled_warnings
from engine.text.wording import counted
from gui.files.file_dialogs import DATA_FILES, ask_to_open
from gui.files.importer import Importer
from gui.look.theme import GAP, MARGIN, TIGHT, WIDE
from gui.panes.pane import Pane, Shell
from gui.panes.prediction.columns import ColumnsPage
from gui.panes.section_view import SectionView
from gui.state.attempt import Attempt
from gui.widgets.choices import Picker
from gui.widgets.explanations import explaining_link, of_predictions
from gui.widgets.layout import button, column, frame, row, stacked
from gui.widgets.notice import Notice, Placeholder
from gui.widgets.tabs import STRIP_MARGINS, TabBar
from gui.widgets.text import label, tooltip

COLUMNS = "Columns"
BATCHES = (
    ("new", "Batches are new runs", "They are scored as measured, whatever their names."),
    ("same", "Batches are the study's own", "One with a name from your study gets that batch's correction."),
    (
        "align",
        "Align new batches",
        "Only if each has your study's mix of outcomes, or real differences are lost.",
    ),
)


class PredictionPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Prediction")
        self._shell, self._study, self._scorer = shell, shell.study, (scorer := shell.scorer)
        self._shown: Attempt | None = None
        self._sections: dict[str, Section] = {}
        self.open_button = button("Score a new file…", shell.score.trigger)
        self.export_button = button("Export predictions…", shell.export_scores.trigger)
        self.method = Picker("Model", characters=22, on_pick=lambda method: scorer.change(method=method))
        self.batches = Picker("This file's batches", characters=20)
        self.batches.offer([(choice, text) for choice, text, _ in BATCHES])
        self.batches.setToolTip(tooltip("\n".join(f"{text}: {advice}" for _, text, advice in BATCHES)))
        self.batches.picked.connect(lambda choice: scorer.change(batches=choice))
        self.ask_again = button("Ask about units again", lambda: scorer.change(factors={}), "link")
        self.import_button = button("Import options…", self._import_again, "link")
        advice = "Where the outcomes or other columns are in a second file, matched by ID."
        self.join_button = button("Join a file…", self._ask_to_join, "link", advice)
        self.unjoin_button = button("Remove the joined file", scorer.remove_join, "link")
        self.problem = Notice("problem")
        self.tabs = TabBar("Parts of the predictions")
        self.tabs.currentChanged.connect(self._show_tab)
        self.columns, self.section = ColumnsPage(scorer), SectionView(shell.links)
        self.placeholder, self._waiting = Placeholder(), Placeholder()
        self._pages = stacked(self._waiting, self.columns, self.section)
        choices = row(
            label("Model"),
            self.method,
            self.batches,
            None,
            self.ask_again,
            self.join_button,
            self.unjoin_button,
            self.import_button,
            gap=WIDE,
        )
        top = column(choices, self.problem, margins=(MARGIN, GAP, MARGIN, 0))
        strip = frame(row(self.tabs, None, margins=STRIP_MARGINS), "row")
        self._content = frame(column(top, strip, self._pages, gap=TIGHT, grow=self._pages))
        self._stack = stacked(self.placeholder, self._content)
        self.explain = explaining_link(shell.links, self.explanation)
        header = self.header(self.explain, self.open_button, self.export_button)
        self.setLayout(column(header, self._stack, gap=TIGHT, grow=self._stack))
        self.follow(scorer.changed, self._study.results_changed)

    def explanation(self) -> str:
        return (
            of_predictions(self.tabs.tabText(self.tabs.currentIndex())) if self._content.isVisible() else ""
        )

    def refresh(self) -> None:
        self._scorer.catch_up()
        request, attempt, results = self._scorer.request, self._scorer.attempt, self._study.results
        scores = self._scorer.scores
        self.open_button.setEnabled(self._study.can_export)
        self.export_button.setEnabled(scores is not None)
        rows = f": {counted(scores.dataset.rows, 'row')} scored" if scores else ""
        join = request.reading.join if request else None
        joined = f", joined to {Path(join.path).name}" if join and join.path else ""
        self.subtitle.setText(request.path.name + joined + rows if request else "")
        self.join_button.setVisible(join is None)
        self.unjoin_button.setVisible(join is not None)
        if request is None or results is None or not self._study.can_export:
            self._explain_absence()
            return
        self._stack.setCurrentWidget(self._content)
        self.explain.show()
        self.method.offer([(result.method.id, result.method.name) for result, _ in results.finished])
        self.batches.show_value(request.batches)
        self.ask_again.setVisible(bool(request.factors))
        if attempt is None:
            self._wait()
        elif attempt is not self._shown:
            self._show_attempt(attempt)

    def _explain_absence(self) -> None:
        study, shell = self._study, self._shell
        self._shown = None
        self._stack.setCurrentWidget(self.placeholder)
        self.explain.hide()
        if study.runner.is_busy:
            self.placeholder.say("The analysis is running", "New subjects can be scored once it has ended.")
        elif study.is_out_of_date:
            detail = "A setting has changed since the last run."
            self.placeholder.say("The model is out of date", detail, ("Run again", shell.run.trigger))
        elif study.results is None:
            detail = "Run the analysis, and its model can then score new subjects."
            self.placeholder.say("No model yet", detail, ("Run", shell.run.trigger))
        else:
            self.placeholder.say(
                "Use the model on new subjects",
                "Their file needs only the selected markers. If it also has the outcome, the model is tested "
                "on it, and that external validation joins the results and the report.",
                ("Choose their file…", shell.score.trigger),
            )

    def _wait(self) -> None:
        """The columns stay in view while one is being matched, and with them the focus."""
        self._shown, self._sections = None, {}
        if not self._scorer.worker.is_busy:
            self._waiting.say("Scoring was cancelled", "", ("Score again", self._scorer.score))
        elif self._pages.currentWidget() is self.columns:
            return
        else:
            self._waiting.say("Scoring…")
        self.problem.say("")
        self._pages.setCurrentWidget(self._waiting)

    def _show_attempt(self, attempt: Attempt) -> None:
        self._shown, predictor = attempt, attempt.predictor
        self.method.show_value(predictor and predictor.result.method.id)
        self.batches.setVisible(bool(predictor and predictor.batch_column))
        offers = ((text, partial(self._scorer.change, **changes)) for text, changes in attempt.answers)
        self.problem.say(attempt.problem, *offers)
        self._sections = {section.title: section for section in _with_warnings_first(attempt)}
        if attempt.matching is not None:
            self.columns.show_attempt(attempt)
        self.tabs.set_titles([*self._sections, *([COLUMNS] if attempt.matching else [])])
        self._show_tab()

    def _show_tab(self) -> None:
        title = self.tabs.tabText(self.tabs.currentIndex())
        if title in self._sections:
            self.section.set_section(self._sections[title])
            self._pages.setCurrentWidget(self.section)
        elif title == COLUMNS and self._shown is not None:
            self._pages.setCurrentWidget(self.columns)
        else:
            if not title:
                self._waiting.say("Nothing was scored", "Change the import options, or choose another file.")
            self._pages.setCurrentWidget(self._waiting)

    def _ask_to_join(self) -> None:
        def join(path: Path) -> None:
            assert self._scorer.request is not None
            self._shell.saver.protect(path)
            self._scorer.change(reading=replace(self._scorer.request.reading, join=Join(path=str(path))))

        ask_to_open(self, self._shell.preferences, "Join a table", [DATA_FILES], join)

    def _import_again(self) -> None:
        request = self._scorer.request
        assert request is not None
        Importer(
            self, request.path, request.reading, lambda read: self._scorer.change(reading=read, mapping={})
        )


def _with_warnings_first(attempt: Attempt) -> tuple[Section, ...]:
    """A warning about units must be seen with the predictions, and not only on a tab of notes."""
    if attempt.scores is None:
        return ()
    first, *others = attempt.sections
    warnings = " ".join(labelled_warnings(attempt.scores))
    cautions = (Paragraph(warnings, caution=True),) if warnings else ()
    return Section(first.title, (*cautions, *first.blocks)), *others
