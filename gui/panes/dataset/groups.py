"""Builds the outcome's groups or classes from cut points or levels, beside the column's distribution."""

import dataclasses
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit

from engine.cohort.design import Design, Group, Outcome
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.report.blocks.figure import Figure, Guide
from engine.report.data.variables import variable_figure
from engine.text.numbers import in_full
from engine.text.wording import listed
from gui.look.theme import MARGIN, TIGHT, WIDE
from gui.panes.dataset.classes import ClassEditor, kind_of_classes
from gui.panes.dataset.comparing import ComparingForm
from gui.panes.dataset.group_editor import GroupEditor
from gui.panes.dataset.outcome import current_offer, sides
from gui.panes.pane import Shell
from gui.plots.figure_view import FigureView
from gui.widgets.layout import button, column, frame, row
from gui.widgets.notice import Notice, Placeholder
from gui.widgets.tabs import Page
from gui.widgets.text import label
from gui.worker import Builder

SIDES = ("Event", "Compared with")


class OutcomePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._shown: tuple[Any, ...] = ()
        self.problem = Notice("problem")
        self.editors = [GroupEditor(side, self.problem.say) for side in SIDES]
        self.names = [QLineEdit(placeholderText="Optional") for _ in SIDES]
        groups = row(gap=WIDE)
        for side, editor, other, name in zip(
            SIDES, self.editors, self.editors[::-1], self.names, strict=True
        ):
            editor.level_ticked.connect(other.untick)
            name.setAccessibleName(f"{side}: name in the results")
            called = column(label("Name in the results"), name, gap=TIGHT)
            for field in (name, editor.low, editor.high):
                field.returnPressed.connect(self._apply)
            groups.addLayout(column(label(side, "strong"), editor, called, None), 1)
        self.classes, self.comparing = ClassEditor(shell.study), ComparingForm(shell.study)
        advice = label("Rows in neither group are left out, and counted.", "muted", wrap=True)
        self.apply = button("Use these groups", self._apply)
        self.figure = FigureView(shell.links, compact=True)
        self._builder = Builder(self)
        self._builder.built.connect(self.figure.set_figure)
        self._builder.failed.connect(self.problem.say)
        applying = row(self.apply, advice, gap=12, grow=advice)
        self._two = frame(column(groups, applying, self.problem, self.comparing, None, gap=12))
        choices = column(self._two, self.classes)
        body = row(choices, self.figure, gap=MARGIN, grow=(5, 4))
        self._body, self._placeholder = frame(body), Placeholder()
        self.setLayout(column(self._body, self._placeholder))

    def refresh(self) -> None:
        dataset, outcome = self._study.dataset, self._study.recipe.design.outcome
        offer = current_offer(self._study)
        can_group = bool(offer and (offer.levels or offer.span))
        self._body.setVisible(can_group)
        self._placeholder.setVisible(not can_group)
        if dataset is None or outcome is None or offer is None or not can_group:
            title = "Pick the outcome first" if outcome is None else "This outcome has no groups to choose"
            title = "Checking the data" if outcome and self._study.previewer.is_busy else title
            self._placeholder.say(title, "Here you can cut numbers into two groups, or combine levels.")
            return
        has_classes, preview = bool(kind_of_classes(outcome)), self._study.preview
        self._two.setVisible(not has_classes)
        self.classes.setVisible(has_classes)
        self.comparing.show_outcome(dataset, outcome, offer)
        found = preview.outcome_groups if preview and preview.outcome == outcome else ()
        if (state := (dataset, outcome, offer, found if has_classes else ())) != self._shown:
            self._shown = state
            if has_classes:
                self.classes.show_classes(outcome, offer, found)
            self.problem.say("")
            # The level that is censored is ticked too, since unticked rows are said to be left out.
            ticked = sides(replace(outcome, time=None), offer)
            for editor, name, side in zip(self.editors, self.names, ticked, strict=True):
                editor.show_group(offer, side)
                name.setText(side.label if isinstance(side, Group) else "")
            self._builder.request(lambda: _distribution(dataset, outcome))

    def _apply(self) -> None:
        if (outcome := self._study.recipe.design.outcome) is None:
            return
        try:
            event, reference = (
                _simplest(editor.group(name.text().strip()))
                for editor, name in zip(self.editors, self.names, strict=True)
            )
        except Refusal as refusal:
            self.problem.say(str(refusal))
            return
        self.problem.say("")
        self._study.change_design(outcome=replace(outcome, family=None, event=event, reference=reference))


def _distribution(dataset: Dataset, outcome: Outcome) -> Figure:
    """Of all rows, with the cut points marked."""
    figure = variable_figure(dataset, Design(), outcome.column)
    groups = [
        side for side in (outcome.event, outcome.reference, *outcome.classes) if isinstance(side, Group)
    ]
    cuts = sorted({end for group in groups for end in (group.low, group.high) if end is not None})
    key = "Cut at " + listed([in_full(cut) for cut in cuts])
    drawn = [cut for cut in cuts if cut > 0 or not figure.x.log]
    guides = [Guide(cut, vertical=True, label=key if cut == drawn[0] else "") for cut in drawn]
    return dataclasses.replace(figure, layers=(*figure.layers, *guides)) if figure.layers else figure


def _simplest(group: Group) -> str | Group:
    return group.levels[0] if len(group.levels) == 1 and not group.label else group
