"""Which rows are kept apart for one final test."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.cohort.holdout import typed_holdout
from engine.errors import Refusal
from engine.text.wording import capitalised
from gui.look.theme import GAP
from gui.state.study import Study
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.layout import button, column, frame, row
from gui.widgets.notice import Notice
from gui.widgets.removable import RemovableList
from gui.widgets.text import label, tooltip

_PROMPTS = {
    None: "The share, such as 30%",
    "date": "From a date, as 2024-03-31",
    "numeric": "A value, or >=2020 for those from it",
}
_ADVICE = (
    "Choose it before the first run. A later site or period is a harder and more telling test than chance."
)


class HoldoutForm(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self.problem = study, Notice("problem")
        self._listed = RemovableList("hold-out", lambda _: study.change_design(holdout=None))
        self.column = ColumnPicker("Hold out by", "By chance", ("numeric", "categorical", "date"), 10)
        self.column.picked.connect(self.refresh)
        self.value = QLineEdit()
        self.value.setAccessibleName("Which to hold out")
        self.value.editingFinished.connect(lambda: self._hold() if self.value.text().strip() else None)
        self._draft = frame(row(self.column, self.value, button("Hold out", self._hold), grow=(2, 3, 0)))
        self._draft.setToolTip(tooltip(_ADVICE))
        self.setLayout(
            column(
                label("Hold-out for a final test", "strong"),
                self._listed,
                self._draft,
                self.problem,
                margins=(0, GAP, 0, 0),
            )
        )

    def refresh(self, _: object = None) -> None:
        dataset, holdout = self._study.dataset, self._study.recipe.design.holdout
        assert dataset is not None
        name = self.column.column
        self.column.show_column(dataset, name if any(each.name == name for each in dataset.columns) else None)
        self._listed.show_texts([capitalised(holdout.describe())] if holdout else [])
        self._draft.setVisible(holdout is None)
        self.value.setPlaceholderText(_PROMPTS.get(self._kind, "A value, or several with commas"))

    @property
    def _kind(self) -> str | None:
        dataset, name = self._study.dataset, self.column.column
        return dataset.column(name).kind if dataset and name else None

    def _hold(self) -> None:
        if self._study.recipe.design.holdout is not None:
            return
        name, text = self.column.column, self.value.text().strip()
        sign = ">=" if self._kind == "date" or text.startswith(">=") else "="
        try:
            holdout = typed_holdout(f"column{sign}{text.removeprefix('>=')}" if name else text)
        except Refusal as refusal:
            self.problem.say(str(refusal))
            return
        self.problem.say("")
        self.value.clear()
        self._study.change_design(holdout=replace(holdout, column=name))
