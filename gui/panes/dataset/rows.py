"""Filters that narrow the study to a subgroup, and the count of the rows that take part."""

from engine.cohort.design import Design, RowFilter
from engine.cohort.offer import OutcomeOffer
from engine.cohort.outcome import offer_outcome
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.report.data.variables import row_flow
from gui.look.theme import MARGIN
from gui.panes.dataset.group_editor import GroupEditor
from gui.panes.dataset.holdout import HoldoutForm
from gui.panes.dataset.quality import QualityForm
from gui.panes.omissions import Omissions
from gui.panes.pane import Shell
from gui.widgets.choices import Picker
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.layout import button, column, frame, row
from gui.widgets.notice import Notice, Placeholder
from gui.widgets.removable import RemovableList
from gui.widgets.table_view import TableView
from gui.widgets.tabs import Page
from gui.widgets.text import label
from gui.worker import Builder

ACTIONS = {True: "Keep only rows where", False: "Leave out rows where"}


class RowsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._dataset: Dataset | None = None
        self._listed = RemovableList("filter", self._remove)
        self.omissions, self.quality = Omissions(shell.study), QualityForm(shell.study)
        self.holdout = HoldoutForm(shell.study)
        self.problem = Notice("problem")
        self.action = Picker("Keep or leave out", choices=ACTIONS.items())
        self.action.show_value(True)
        self.column = ColumnPicker("Column to filter by")
        self.column.picked.connect(self._pick_column)
        self.editor = GroupEditor("Filter", self.problem.say)
        for end in (self.editor.low, self.editor.high):
            end.returnPressed.connect(self._add)
        self._draft = frame(column(self.editor, row(button("Add the filter", self._add), None)))
        self._builder = Builder(self)
        self._builder.built.connect(self._offer_values)
        self._builder.failed.connect(self.problem.say)
        self.flow = TableView(shell.links)
        self._placeholder = Placeholder(
            "No count yet", "The rows are counted once the choices above are settled."
        )
        choosing = row(self.action, self.column, grow=self.column)
        advice = label("To study a subgroup, or to leave out a kind of row.", "muted", wrap=True)
        filters = column(
            label("Filters", "strong"),
            advice,
            self._listed,
            choosing,
            self._draft,
            self.problem,
            self.omissions,
            self.quality,
            self.holdout,
            None,
        )
        self.setLayout(row(filters, column(self.flow, self._placeholder), gap=MARGIN, grow=(1, 1)))

    @property
    def _filters(self) -> tuple[RowFilter, ...]:
        return self._study.recipe.design.filters

    def refresh(self) -> None:
        dataset, preview = self._study.dataset, self._study.preview
        if dataset is not self._dataset:
            self._dataset = dataset
            self._start_again()
        self._listed.show_texts(
            [f"{ACTIONS[each.keep]} “{each.column}” is {each.group.describe()}" for each in self._filters]
        )
        self.omissions.refresh()
        self.quality.refresh()
        self.holdout.refresh()
        cohort = preview.cohort if preview else None
        self.flow.setVisible(cohort is not None)
        self._placeholder.setVisible(cohort is None)
        if cohort is not None:
            self.flow.set_table(row_flow(cohort))

    def _start_again(self) -> None:
        assert self._dataset is not None
        self._builder.discard()
        self.column.show_column(self._dataset, None)
        self._draft.hide()
        self.problem.say("")

    def _pick_column(self, name: str) -> None:
        self._draft.hide()
        if (dataset := self._dataset) is not None:
            self._builder.request(lambda: (name, offer_outcome(dataset, Design(), name)))

    def _offer_values(self, built: tuple[str, OutcomeOffer]) -> None:
        name, offer = built
        if name != self.column.column:
            return
        can_filter = bool(offer.levels or offer.span)
        held = "too many values to choose among" if offer.distinct else "no values"
        self.problem.say("" if can_filter else f"“{name}” has {held}; filter by another column.")
        self.editor.show_group(offer, None)
        self._draft.setVisible(can_filter)

    def _add(self) -> None:
        try:
            added = RowFilter(self.column.currentText(), self.editor.group(), self.action.value)
        except Refusal as refusal:
            self.problem.say(str(refusal))
            return
        self.column.setFocus()
        self._start_again()
        self._study.change_design(filters=tuple(dict.fromkeys((*self._filters, added))))

    def _remove(self, place: int) -> None:
        self._study.change_design(filters=self._filters[:place] + self._filters[place + 1 :])
