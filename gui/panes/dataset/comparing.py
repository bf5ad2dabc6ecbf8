"""Who is compared with whom: matched sets, or for a time to event its strata, entry, rivals and ties."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from engine.cohort.design import Outcome
from engine.cohort.offer import OutcomeOffer
from engine.data.dataset import Dataset
from gui.panes.dataset.outcome import sides
from gui.state.study import Study
from gui.widgets.choices import Picker
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.form import form

TIES = (("efron", "Efron's method"), ("breslow", "Breslow's method"))


class ComparingForm(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.matched, self.strata = ColumnPicker("Matched sets", "None"), ColumnPicker("Strata", "None")
        self.entry = ColumnPicker("Time of entry", "At time 0", ("numeric",))
        self.competing_events, self.ties = Picker("Competing event"), Picker("Tied event times", choices=TIES)
        advice = {
            "matched": "The column that gives each case and its own controls one number or name.",
            "competing_events": "An ending that rules the event out, such as a transplant or another cause of death.",
            "strata": "A column, such as the centre, each of whose values has a baseline hazard of its own.",
            "entry": "When each subject came under observation, on the scale of the follow-up time.",
            "ties": "Efron's is more exact. Breslow's matches SAS and Stata.",
        }
        self._pickers: dict[str, Picker] = {part: getattr(self, part) for part in advice}
        for part, picker in self._pickers.items():
            picker.picked.connect(partial(self._pick, part))
        self._form = form(*zip(self._pickers.values(), advice.values(), strict=True))
        self.setLayout(self._form)

    def show_outcome(self, dataset: Dataset, outcome: Outcome, offer: OutcomeOffer) -> None:
        others = [(level,) for level, _ in offer.levels if level != sides(outcome, offer)[0]]
        rivals = dict.fromkeys([(), *others, outcome.competing_events])
        self.competing_events.offer((each, " or ".join(each) or "None") for each in rivals)
        for part, picker in self._pickers.items():
            is_shown = (picker is self.matched) == (outcome.time is None)
            self._form.setRowVisible(
                picker, is_shown and (picker is not self.competing_events or len(others) > 1)
            )
            if not isinstance(picker, ColumnPicker):
                picker.show_value(getattr(outcome, part))
            elif is_shown:
                picker.show_column(dataset, getattr(outcome, part))

    def _pick(self, part: str, choice: object) -> None:
        if (outcome := self._study.recipe.design.outcome) is not None:
            self._study.change_design(outcome=replace(outcome, **{part: choice}))
