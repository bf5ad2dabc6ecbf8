"""Joins a second table by ID, after showing which IDs would not be matched."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from engine.data.dataset import Dataset
from engine.data.join import IdMatching, join_notes, match_ids
from engine.data.preview import preview
from engine.data.read import read_second, second_source
from engine.data.reading import Join, Reading
from engine.errors import Refusal
from engine.report.blocks.table import Field, Table
from engine.runtime.job import Job
from engine.text.wording import counted
from gui.files.importer import Importer
from gui.look.theme import MARGIN
from gui.panes.dataset.rereading import ask_for_table, reread, source_to_reread
from gui.panes.pane import Shell
from gui.widgets.choices import Picker
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.form import form
from gui.widgets.layout import button, column, frame, row
from gui.widgets.notice import Notice, Placeholder
from gui.widgets.table_view import TableView
from gui.widgets.tabs import Page
from gui.widgets.text import OneLine, label
from gui.worker import Task, Worker


@dataclass(frozen=True)
class _Trial:
    """It goes as far as it can, and `problem` says what stopped it."""

    sheets: tuple[str, ...]
    second: Dataset | None = None
    matching: IdMatching | None = None
    problem: str = ""


def _try_join(source: Path | str, first: Dataset, reading: Reading, job: Job) -> _Trial:
    assert reading.join is not None
    sheets, second = preview(second_source(source, reading.join), reading.join.reading, job).sheets, None
    try:
        if reading.join.path is None and reading.join.reading.sheet is None:
            raise Refusal(
                "Pick the sheet to join." if sheets[1:] else "There is no other sheet; choose a file."
            )
        second = read_second(source, reading, job)
        return _Trial(sheets, second, match_ids(first, second, reading.join))
    except Refusal as refusal:
        return _Trial(sheets, second, problem=str(refusal))


class JoinPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._study = shell, shell.study
        self._dataset: Dataset | None = None
        self._join: Join | None = None
        """The one that is being set up."""
        self._worker = Worker(self)
        self._invitation = Placeholder()
        self._name = OneLine(kind="strong")
        self.sheet = Picker("Sheet", "Pick a sheet…")
        self.sheet.picked.connect(lambda sheet: self._change(reading=Reading(sheet=sheet), other_key=None))
        self.key, self.other_key = ColumnPicker("ID in this table"), ColumnPicker("ID in the other")
        self.key.picked.connect(lambda name: self._change(key=name))
        self.other_key.picked.connect(lambda name: self._change(other_key=name))
        self._form = form(
            (self.sheet, "The sheet with the columns to add."),
            (self.key, "The column that names each sample or subject."),
            (self.other_key, "The column with the same IDs. Case, spaces and leading zeros do not count."),
        )
        self.problem = Notice("problem")
        self.summary = label(wrap=True)
        self.confirm = button("Join", self._confirm, "primary")
        self.remarks = TableView(shell.links)
        self.remarks.grid.setMinimumHeight(self.remarks.height_for(5))
        heading = row(self._name, button("Import options…", self._choose_reading, "link"), grow=self._name)
        buttons = row(self.confirm, button("Cancel", self._forget), None)
        choices = column(heading, self._form, self.problem, self.summary, buttons, None)
        self._draft = frame(row(choices, self.remarks, gap=MARGIN, grow=(1, 1)))
        self.notes = label(wrap=True, selectable=True)
        self._joined = frame(column(self.notes, row(button("Undo the join", self._undo), None), None))
        self.setLayout(column(self._invitation, self._draft, self._joined))

    def refresh(self) -> None:
        dataset = self._study.dataset
        assert dataset is not None
        if dataset is not self._dataset:
            self._dataset, self._join = dataset, None
            self._worker.cancel()
        is_joined = dataset.reading.join is not None
        self._joined.setVisible(is_joined)
        self._draft.setVisible(self._join is not None)
        self._invitation.setVisible(not is_joined and self._join is None)
        self.notes.setText("\n\n".join(join_notes(dataset)))
        other_sheet = [("Another sheet of this workbook", lambda: self._begin(Join()))]
        self._invitation.say(
            "Is the outcome in another table?",
            "Join a clinical sheet by ID. You see the unmatched and repeated IDs before anything changes.",
            ("Choose a file…", self._browse),
            *(other_sheet if dataset.reading.sheet is not None else []),
        )

    def _browse(self) -> None:
        ask_for_table(self, self._shell, "Join a table", lambda path: self._begin(Join(path=path)))

    def _begin(self, join: Join) -> None:
        self._join = join
        self._show_trial(_Trial(()))
        self.refresh()
        self._change()
        self.key.setFocus()

    def _change(self, **choices: object) -> None:
        source, first = source_to_reread(self._study), self._dataset
        if self._join is None or source is None or first is None:
            return
        self._join = replace(self._join, **choices)
        reading = replace(self._study.recipe.reading, join=self._join)
        self.confirm.setEnabled(False)
        self.summary.setText("Matching the IDs…")
        work = partial(_try_join, source, first, reading)
        self._worker.start(Task("Matching", work, self._show_trial, self.problem.say))

    def _show_trial(self, trial: _Trial) -> None:
        join, first, matching = self._join, self._dataset, trial.matching
        assert join is not None and first is not None
        self._name.setText(f"Join {Path(join.path).name if join.path else 'another sheet'}")
        sheets = [name for name in trial.sheets if join.path is not None or name != first.reading.sheet]
        self.sheet.offer([(name, name) for name in sheets])
        self.sheet.show_value(trial.second.reading.sheet if trial.second else join.reading.sheet)
        self._form.setRowVisible(self.sheet, len(trial.sheets) > 1)
        self.key.show_column(first, matching.key if matching else join.key)
        self.other_key.setEnabled(trial.second is not None)
        if trial.second is not None:
            self.other_key.show_column(trial.second, matching.other_key if matching else join.other_key)
        rows, remarks = (matching.rows, matching.remarks) if matching else (0, ())
        no_match = "No ID is in both columns; pick the two that hold the same IDs."
        self.problem.say(no_match if matching and not rows else trial.problem)
        self.summary.setText(f"The joined table will have {counted(rows, 'row')}." if rows else "")
        self.confirm.setEnabled(rows > 0)
        fields = Field("ID", [text for text, _ in remarks]), Field("Found", [where for _, where in remarks])
        when_empty = "Every ID is in both tables, once." if matching else "No IDs are compared yet."
        self.remarks.set_table(Table("IDs to check", fields, when_empty=when_empty))

    def _choose_reading(self) -> None:
        if self._join is not None and (source := source_to_reread(self._study)) is not None:
            second = second_source(source, self._join)
            Importer(
                self, second, self._join.reading, lambda chosen: self._change(reading=chosen, other_key=None)
            )

    def _confirm(self) -> None:
        assert self._join is not None
        join = replace(self._join, key=self.key.column, other_key=self.other_key.column)
        reread(self._study, replace(self._study.recipe.reading, join=join))

    def _forget(self) -> None:
        self._join = None
        self._worker.cancel()
        self.refresh()

    def _undo(self) -> None:
        reread(self._study, replace(self._study.recipe.reading, join=None))
