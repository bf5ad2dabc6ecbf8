"""The outcome's column and, where it has them, its event and follow-up time."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QFrame

from engine.check.decisions import with_another_outcome
from engine.cohort.design import Group, Outcome
from engine.cohort.offer import OutcomeOffer
from gui.look.theme import GAP, TIGHT, WIDE
from gui.panes.dataset.classes import KINDS, kind_of_classes
from gui.state.study import Study
from gui.widgets.choices import Picker
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.form import named_button, titled
from gui.widgets.layout import button, clear, column, row
from gui.widgets.text import OneLine

OutcomeSide = str | Group | None
MOST_SUGGESTIONS = 3


def current_offer(study: Study) -> OutcomeOffer | None:
    """None while the preview still describes another column."""
    preview, outcome = study.preview, study.recipe.design.outcome
    is_current = preview and preview.outcome and outcome and preview.outcome.columns == outcome.columns
    return preview.offer if preview and is_current else None


def sides(outcome: Outcome, offer: OutcomeOffer) -> tuple[OutcomeSide, OutcomeSide]:
    """The event and the reference, with the engine's suggestions where the user chose neither."""
    if outcome.event is None and outcome.reference is None:
        return offer.event, offer.reference
    others = [level for level, _ in offer.levels if level != outcome.event]
    if outcome.reference is None and outcome.time is None and len(others) == 1 < len(offer.levels):
        return outcome.event, others[0]
    return outcome.event, outcome.reference


class OutcomeForm(QFrame):
    def __init__(self, study: Study, open_tab: Callable[[str], None]) -> None:
        super().__init__()
        open_groups = partial(open_tab, "Outcome groups")
        self.setProperty("kind", "card")
        self._study = study
        self.column = ColumnPicker("Outcome", characters=16)
        self.column.picked.connect(self._pick_column)
        self._open_groups = open_groups
        self.kind = Picker("Analyse as", characters=12, choices=KINDS.items(), on_pick=self._pick_kind)
        advice = "Several classes share one panel. Ordered grades, such as stages, share one score as well."
        self._kind = titled(self.kind, advice)
        self.event_level = Picker("Event", "Pick a level…", 10)
        self.event_level.picked.connect(partial(self._pick_level, "event"))
        self.reference_level = Picker("Compared with", "Pick a level…", 10)
        self.reference_level.picked.connect(partial(self._pick_level, "reference"))
        self.time = ColumnPicker("Follow-up time", "None", ("numeric", "date"), 10)
        self.time.picked.connect(self._pick_time)
        self._time_is_wanted = self._is_cutting = False
        self._levels = (
            titled(self.event_level, "An odds or hazard ratio above 1 means that this is more likely."),
            titled(self.reference_level, "Rows in neither group are left out."),
        )
        self._time = titled(
            self.time,
            "How long each subject was followed, to the event or to censoring; or the date of that.",
        )
        self._cut = button("Cut into groups", self._start_cutting, "link")
        self._group = button("Combine levels", open_groups, "link")
        self.continuous = button("Treat as continuous", self._make_continuous, "link")
        self._add_time = button("Add follow-up time", self._ask_for_time, "link")
        self._classes = button("Order, combine or leave out", open_groups, "link")
        self._matched = button("Matched sets", open_groups, "link")
        self._strata = button("Strata or late entry", open_groups, "link")
        self._join = button("It is in another table", partial(open_tab, "Join"), "link")
        self.summary = OneLine(kind="muted")
        self._likely: tuple[str, ...] = ()
        self._suggestions = row(gap=TIGHT)
        pickers = row(gap=WIDE)
        for part in (
            titled(self.column, "The column that the markers should predict."),
            self._kind,
            *self._levels,
            self._time,
        ):
            part.setMaximumWidth(32 * self.fontMetrics().horizontalAdvance("0"))
            pickers.addWidget(part, 100)
        pickers.addStretch(1)
        links = (
            self._cut,
            self._group,
            self._classes,
            self.continuous,
            self._matched,
            self._add_time,
            self._strata,
        )
        below = row(self.summary, self._suggestions, self._join, None, *links, gap=TIGHT)
        below.addStrut(self.fontMetrics().height() + GAP)
        self.setLayout(column(pickers, below, gap=TIGHT, margins=(WIDE, 12, WIDE, GAP)))

    def refresh(self) -> None:
        study = self._study
        dataset, preview, outcome = study.dataset, study.preview, study.recipe.design.outcome
        assert dataset is not None
        self.column.show_column(dataset, outcome.column if outcome else None)
        self._suggest(preview.likely_outcomes[:MOST_SUGGESTIONS] if preview and outcome is None else ())
        self._join.setVisible(outcome is None and dataset.is_assay and dataset.reading.join is None)
        offer, is_grouped = current_offer(study), False
        has_time = outcome is not None and outcome.time is not None
        classes = kind_of_classes(outcome) if outcome else None
        if offer and outcome and not classes:
            is_cut = isinstance(outcome.event, Group)
            is_grouped = is_cut or (len(offer.levels) > 1 and outcome.family != "gaussian")
            self._offer_levels(outcome, offer)
        for widget in self._levels:
            widget.setVisible(is_grouped)
        self._time_is_wanted = has_time or (self._time_is_wanted and outcome is not None)
        self._time.setVisible(self._time_is_wanted)
        if outcome and self._time_is_wanted:
            self.time.show_column(dataset, outcome.time)
        is_amount = bool(offer and offer.span and offer.distinct > 2)
        is_matched = outcome is not None and outcome.matched is not None
        has_many = bool(offer and offer.distinct > 2 and not (has_time or is_matched))
        self._kind.setVisible(bool(classes) or (has_many and (is_grouped or self._is_cutting)))
        self.kind.show_value(classes)
        self._classes.setVisible(bool(classes))
        self._matched.setVisible(is_grouped and not self._time_is_wanted)
        self._strata.setVisible(has_time)
        self._cut.setVisible(is_amount and not is_grouped and not classes)
        self._group.setVisible(bool(is_grouped and offer and len(offer.levels) > 2))
        self.continuous.setVisible(is_amount and (is_grouped or bool(classes)) and not has_time)
        self._add_time.setVisible(
            bool(is_grouped and offer and offer.levels) and not (self._time_is_wanted or is_matched)
        )
        if outcome is None:
            self.summary.setText(
                "Which column should the markers predict?" + (" Perhaps" if self._likely else "")
            )
        elif preview and offer and preview.outcome_summary:
            self.summary.setText(f"{preview.outcome_summary}.")
        else:
            self.summary.setText("")

    def _offer_levels(self, outcome: Outcome, offer: OutcomeOffer) -> None:
        levels = [(level, f"{level} ({count:,})") for level, count in offer.levels]
        for picker, side in zip((self.event_level, self.reference_level), sides(outcome, offer), strict=True):
            own: list[tuple[OutcomeSide, str]] = []
            if isinstance(side, Group):
                own.append((side, side.label or side.describe()))
            if outcome.time is not None and picker is self.reference_level:
                own.append((None, "All others, as censored"))
            picker.offer([*own, *levels])
            picker.show_value(side)

    def _suggest(self, names: tuple[str, ...]) -> None:
        if names != self._likely:
            self._likely = names
            clear(self._suggestions)
            for name in names:
                self._suggestions.addWidget(named_button(name, partial(self._pick_column, name), "link", 18))

    def _pick_column(self, name: str) -> None:
        outcome = self._study.recipe.design.outcome
        if outcome is None or outcome.column != name or outcome.family is not None:
            self._time_is_wanted = self._is_cutting = False
            recipe = with_another_outcome(self._study.recipe, Outcome(column=name))
            self._study.change(design=recipe.design)

    def _pick_kind(self, family: str | None) -> None:
        outcome, offer = self._study.recipe.design.outcome, current_offer(self._study)
        if outcome is None or family == kind_of_classes(outcome):
            return
        self._time_is_wanted = False
        chosen = Outcome(column=outcome.column, family=family, classes=outcome.classes if family else ())
        self._study.change(design=with_another_outcome(self._study.recipe, chosen).design)
        if family == "ordinal" or not (offer and offer.levels):
            self._open_groups()

    def _pick_level(self, side: str, level: OutcomeSide) -> None:
        outcome, offer = self._study.recipe.design.outcome, current_offer(self._study)
        if outcome is None or offer is None:
            return
        event, reference = before = sides(outcome, offer)
        if level is not None and level == (reference if side == "event" else event):
            event, reference = reference, event
        elif side == "event":
            event = level
        else:
            reference = level
        if (event, reference) != before:
            rivals = tuple(each for each in outcome.competing_events if each not in (event, reference))
            self._study.change_design(
                outcome=replace(outcome, event=event, reference=reference, competing_events=rivals)
            )

    def _start_cutting(self) -> None:
        self._is_cutting = True
        self.refresh()
        self._open_groups()

    def _ask_for_time(self) -> None:
        self._time_is_wanted = True
        self.refresh()
        self.time.setFocus()

    def _pick_time(self, name: str | None) -> None:
        if (outcome := self._study.recipe.design.outcome) is not None:
            if name is None:
                outcome = replace(outcome, strata=None, entry=None, competing_events=())
            self._study.change_design(outcome=replace(outcome, time=name, family=None, time_if_missing=None))

    def _make_continuous(self) -> None:
        if (outcome := self._study.recipe.design.outcome) is not None:
            self._time_is_wanted = self._is_cutting = False
            self._study.change_design(outcome=Outcome(column=outcome.column, family="gaussian"))
