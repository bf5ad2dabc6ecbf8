"""Which levels or ranges of the outcome make its classes or grades, and in what order."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.cohort.design import Group, Outcome
from engine.cohort.levels import cut_at
from engine.cohort.offer import MOST_CLASSES, OutcomeOffer
from engine.errors import Refusal
from engine.text.numbers import in_full
from gui.look.theme import TIGHT
from gui.state.study import Study
from gui.widgets.choices import Picker
from gui.widgets.form import form
from gui.widgets.layout import button, clear, column, frame, row
from gui.widgets.notice import Notice
from gui.widgets.text import label

KINDS = {None: "Two groups", "multinomial": "Several classes", "ordinal": "Ordered grades"}


def kind_of_classes(outcome: Outcome) -> str | None:
    return (
        outcome.family
        if outcome.family and outcome.family in KINDS
        else "ordinal"
        if outcome.classes
        else None
    )


class ClassEditor(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.places: dict[str, Picker] = {}
        self._advice, self._levels = label(kind="muted", wrap=True), column(gap=TIGHT)
        self.cuts = QLineEdit(placeholderText="Such as 25; 30")
        self.cuts.setAccessibleName("Cut points")
        self.cuts.returnPressed.connect(self._apply)
        self._cuts = frame(form((self.cuts, "A value at a cut point belongs to the range above it.")))
        self.apply, self.problem = button("Use these", self._apply), Notice("problem")
        self.setLayout(
            column(self._advice, self._levels, self._cuts, row(self.apply, None), self.problem, None)
        )

    def show_classes(self, outcome: Outcome, offer: OutcomeOffer, found: tuple[str, ...]) -> None:
        """`found` is the order that the engine chose, if any."""
        noun, first = (
            ("Category", "lowest") if kind_of_classes(outcome) == "ordinal" else ("Class", "reference")
        )
        groups = [
            each if isinstance(each, Group) else Group(levels=(each,))
            for each in outcome.classes or found or [level for level, _ in offer.levels]
        ]
        choices = [(place, f"{noun} {place + 1}") for place in range(min(len(offer.levels), MOST_CLASSES))]
        self.places = {}
        for level, count in offer.levels:
            picker = self.places[level] = Picker(f"{level[:40]} ({count:,})", characters=10)
            picker.offer([*choices, (None, "Left out")])
            picker.show_value(
                next((at for at, each in enumerate(groups[:MOST_CLASSES]) if level in each.levels), None)
            )
        clear(self._levels)
        self._levels.addWidget(frame(form(*((picker, "") for picker in self.places.values()))))
        self._advice.setText(
            f"{noun} 1 is the {first}. Levels with the same number are combined."
            if offer.levels
            else "Type two or more cut points, with semicolons between them."
        )
        self.cuts.setText("; ".join(in_full(each.low) for each in groups if each.low is not None))
        self._cuts.setVisible(not offer.levels)
        self.problem.say("")

    def _apply(self) -> None:
        if (outcome := self._study.recipe.design.outcome) is None:
            return
        members = [
            tuple(level for level, picker in self.places.items() if picker.value == place)
            for place in range(MOST_CLASSES)
        ]
        try:
            classes = (
                [Group(levels=each) if each[1:] else each[0] for each in members if each]
                if self.places
                else cut_at(self.cuts.text())
            )
            if len(classes) < 3:
                raise Refusal("That makes fewer than three; add one, or pick “Two groups” above.")
        except Refusal as refusal:
            self.problem.say(str(refusal))
            return
        self.problem.say("")
        self._study.change_design(outcome=replace(outcome, classes=tuple(classes), reference=None))
