"""The outcome's column and, for two groups, which level is the event."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from engine.cohort.design import Group, Outcome
from gui.study import Study
from gui.theme import GAP, TIGHT, WIDE
from gui.widgets.choices import Picker
from gui.widgets.layout import button, clear, column, frame, row
from gui.widgets.text import label, tooltip, without_shortcut

WIDEST_SUGGESTION = 140


def _titled(title: str, picker: Picker, advice: str) -> QWidget:
    picker.setToolTip(tooltip(advice))
    return frame(column(label(title, "strong"), picker, gap=TIGHT))


class OutcomeForm(QFrame):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._study = study
        self.column = Picker("Outcome", "Pick a column…", characters=22)
        self.column.picked.connect(self._pick_column)
        self.event_level = Picker("Event", "Pick a level…")
        self.event_level.picked.connect(lambda level: self._pick_level("event", level))
        self.reference_level = Picker("Compared with", "Pick a level…")
        self.reference_level.picked.connect(lambda level: self._pick_level("reference", level))
        self._levels = (
            _titled("Event", self.event_level, "An odds ratio above 1 means that this is more likely."),
            _titled("Compared with", self.reference_level, "Rows in neither group are left out."),
        )
        self.continuous = button("Treat as continuous", self._make_continuous, "link")
        self._summary = label(kind="muted")
        self._likely: tuple[str, ...] = ()
        self._suggestions = row(gap=TIGHT)
        outcome = _titled("Outcome", self.column, "The column that the markers should predict.")
        below = row(self._summary, self._suggestions, self.continuous, None, gap=TIGHT)
        below.addStrut(self.fontMetrics().height() + GAP)
        self.setLayout(
            column(row(outcome, *self._levels, None, gap=WIDE), below, margins=(WIDE, 12, WIDE, GAP))
        )

    def refresh(self) -> None:
        dataset, preview, outcome = (
            self._study.dataset,
            self._study.preview,
            self._study.recipe.design.outcome,
        )
        assert dataset is not None
        self.column.offer([(each.name, each.name) for each in dataset.columns])
        self.column.show_value(outcome.column if outcome else None)
        offer = preview.offer if preview and outcome and preview.outcome_column == outcome.column else None
        self._suggest(preview.likely_outcomes[:3] if preview and outcome is None else ())
        is_grouped = False
        if offer and outcome:
            is_cut = isinstance(outcome.event, Group)
            is_grouped = is_cut or (len(offer.levels) > 1 and outcome.family != "gaussian")
            levels = [(level, f"{level} ({count:,})") for level, count in offer.levels]
            for picker, side in zip((self.event_level, self.reference_level), self._sides(), strict=True):
                own = [(side, side.label or side.describe())] if isinstance(side, Group) else []
                picker.offer([*own, *levels])
                picker.show_value(side)
        for widget in self._levels:
            widget.setVisible(is_grouped)
        self.continuous.setVisible(bool(is_grouped and offer and offer.span and offer.distinct > 2))
        if outcome is None:
            self._summary.setText(
                "Which column should the markers predict?" + " Perhaps" * bool(self._likely)
            )
        elif offer is None or not (is_grouped or offer.span):
            self._summary.setText("")
        else:
            self._summary.setText(
                "Two groups: logistic regression." if is_grouped else "Continuous: linear regression."
            )

    def _sides(self) -> tuple[str | Group | None, str | Group | None]:
        """The event and the reference, with the engine's suggestions where the user chose neither."""
        outcome, preview = self._study.recipe.design.outcome, self._study.preview
        assert outcome is not None and preview is not None and preview.offer is not None
        if outcome.event is None and outcome.reference is None:
            return preview.offer.event, preview.offer.reference
        return outcome.event, outcome.reference

    def _suggest(self, names: tuple[str, ...]) -> None:
        if names != self._likely:
            self._likely = names
            clear(self._suggestions)
            for name in names:
                text = without_shortcut(
                    self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, WIDEST_SUGGESTION)
                )
                self._suggestions.addWidget(button(text, partial(self._pick_column, name), "link"))

    def _pick_column(self, name: str) -> None:
        outcome = self._study.recipe.design.outcome
        if outcome is None or outcome.column != name or outcome.family is not None:
            self._study.change_design(outcome=Outcome(column=name))

    def _pick_level(self, side: str, level: str | Group) -> None:
        outcome = self._study.recipe.design.outcome
        assert outcome is not None
        event, reference = before = self._sides()
        if level == (reference if side == "event" else event):
            event, reference = reference, event
        elif side == "event":
            event = level
        else:
            reference = level
        if (event, reference) != before:
            self._study.change_design(outcome=replace(outcome, event=event, reference=reference))

    def _make_continuous(self) -> None:
        outcome = self._study.recipe.design.outcome
        assert outcome is not None
        self._study.change_design(outcome=Outcome(column=outcome.column, family="gaussian"))
