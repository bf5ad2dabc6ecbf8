"""One variable: its distribution by outcome, why it has its role, and the choices that concern it alone."""

from typing import Any, Literal

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from engine.cohort.cohort import is_category
from engine.cohort.design import Design
from engine.cohort.levels import levels_of
from engine.cohort.roles import MOST_LEVELS, is_predictor
from engine.data.dataset import Dataset
from engine.data.reading import Kind
from engine.report.blocks.figure import Figure
from engine.report.data.variables import KINDS, ROLES, variable_figure
from gui.look.theme import TIGHT
from gui.panes.dataset.rereading import reread
from gui.panes.error_fields import SECOND_ADVICE, VARIANCE_ADVICE, ErrorFields, choose_for_column
from gui.panes.pane import Shell
from gui.plots.figure_view import FigureView
from gui.widgets.choices import Picker, Segments
from gui.widgets.form import form
from gui.widgets.layout import button, column, row
from gui.widgets.notice import Notice
from gui.widgets.text import OneLine, label, show_text
from gui.worker import Builder

Style = Literal["histogram", "box"]


class Inspector(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self.name = ""
        self._style: Style = "histogram"
        self._drawn: tuple[Any, ...] = ()
        self._levels: tuple[str, ...] = ()
        self._is_pairing = False
        self._builder = Builder(self)
        self._builder.built.connect(self._show_figure)
        self.problem = Notice("problem")
        self._builder.failed.connect(self.problem.say)
        self.figure = FigureView(shell.links, compact=True)
        self._counts = OneLine(kind="small")
        self.styles = Segments(
            ("histogram", "Histogram", "Shows the shape of the distribution."),
            ("box", "Box plot", "Compares the groups' medians and quartiles."),
        )
        self.styles.show_value(self._style)
        self.styles.picked.connect(self._pick_style)
        self.reason = label(kind="small", wrap=True)
        self.kind = Picker("Kind", characters=8, choices=KINDS.items(), on_pick=self._pick_kind)
        self.reference = Picker("Reference level", characters=8)
        self.reference.picked.connect(
            lambda level: choose_for_column(self._study, self.name, references=level)
        )
        self._error = ErrorFields(self._study, self.problem.say)
        self.gold, self.variance = self._error.second, self._error.variance
        self._form = form(
            (self.kind, "Make it a category if its numbers are codes, such as 1, 2 and 3 for a site."),
            (self.reference, "The level that the others are compared with."),
            (self.gold, SECOND_ADVICE),
            (self.variance, VARIANCE_ADVICE),
        )
        advice = "For the corrected lasso: pair this marker with a second measurement."
        self._pair = button("Measurement error…", self._start_pairing, "link", advice)
        parts = self._counts, row(self.styles, None, self._pair), self._form, self.problem, self.reason
        self.setLayout(column(self.figure, *parts, gap=TIGHT, grow=self.figure))
        for control in (self.reference, self.gold, self.variance):
            self._form.setRowVisible(control, False)

    def show_variable(self, name: str) -> None:
        dataset, design, preview = self._study.dataset, self._study.recipe.design, self._study.preview
        if dataset is None or preview is None or name not in preview.roles:
            return
        if name != self.name:
            self.name, self._is_pairing = name, False
            self.problem.say("")
            self._levels = ()
            self._offer_references()
        variable, role = dataset.column(name), preview.roles[name]
        is_amount = not is_category(variable, design)
        title, why = ROLES[role.role][0], role.reason or ROLES[role.role][1]
        reason = why if role.needs_decision else f"{title}. {why}"
        show_text(self.reason, "" if role.role == "predictor" else reason)
        self.styles.setVisible(is_amount)
        self.kind.show_value(variable.kind)
        has_reference = name in design.references or (not is_amount and is_predictor(role))
        self._form.setRowVisible(self.reference, has_reference)
        self._is_pairing |= name in design.gold or name in design.error_variances
        self._pair.setVisible(is_amount and is_predictor(role) and not self._is_pairing)
        for control in (self.gold, self.variance):
            self._form.setRowVisible(control, self._is_pairing)
        if self._is_pairing:
            self._error.show_marker(name)
        style = self._style
        wanted = (dataset, name, style, design.outcome, design.filters, design.references, has_reference)
        if wanted == self._drawn:
            self._offer_references()
        else:
            self._drawn = wanted
            self._builder.request(lambda: (wanted, *_describe(dataset, design, name, style, has_reference)))

    def _show_figure(self, built: tuple[tuple[Any, ...], Figure, tuple[str, ...]]) -> None:
        wanted, figure, levels = built
        self.figure.set_figure(figure)
        show_text(self._counts, figure.caption)
        if wanted is self._drawn:
            self._levels = levels
            self._offer_references()

    def _offer_references(self) -> None:
        preview, automatic = self._study.preview, "Automatic"
        categories = preview.preprocessor.categories if preview and preview.preprocessor else ()
        if self.name not in self._study.recipe.design.references:
            used = (f"{each.reference} (automatic)" for each in categories if each.name == self.name)
            automatic = next(used, automatic)
        self.reference.offer([(None, automatic), *((level, level) for level in self._levels)])
        self.reference.show_value(self._study.recipe.design.references.get(self.name))

    def _pick_style(self, style: Style) -> None:
        self._style = style
        self.show_variable(self.name)

    def _start_pairing(self) -> None:
        self._is_pairing = True
        self.show_variable(self.name)
        self.gold.setFocus()

    def _pick_kind(self, kind: Kind) -> None:
        dataset, reading = self._study.dataset, self._study.recipe.reading
        if dataset is None or kind == dataset.column(self.name).kind:
            return
        if kind == "numeric":
            # With a reference level, a column of numbers would go on being a category.
            choose_for_column(self._study, self.name, references=None)
        reread(self._study, replace(reading, kinds=reading.kinds | {self.name: kind}))


def _describe(
    dataset: Dataset, design: Design, name: str, style: Style, with_levels: bool
) -> tuple[Figure, tuple[str, ...]]:
    levels = levels_of(dataset.column(name), np.arange(dataset.rows)).labels if with_levels else ()
    return variable_figure(dataset, design, name, style), levels[:MOST_LEVELS]
