"""Single samples that are left out, each with its reason."""

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.cohort.design import Omission
from engine.cohort.rows import omission_of
from gui.look.theme import GAP
from gui.state.study import Study
from gui.widgets.layout import button, column, row
from gui.widgets.notice import Notice
from gui.widgets.removable import RemovableList
from gui.widgets.text import label
from gui.worker import Builder


class Omissions(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._listed, self.problem = RemovableList("exclusion", self._restore), Notice("problem")
        self.sample, self.reason = (
            QLineEdit(placeholderText="ID, or row 12"),
            QLineEdit(placeholderText="Why, such as haemolysed"),
        )
        for field, name in ((self.sample, "Sample to leave out"), (self.reason, "Reason for leaving it out")):
            field.setAccessibleName(name)
            field.returnPressed.connect(self._leave_out)
        self._builder = Builder(self)
        self._builder.built.connect(self._add)
        self._builder.failed.connect(self.problem.say)
        adding = row(self.sample, self.reason, button("Leave out", self._leave_out), grow=(2, 3, 0))
        self.setLayout(
            column(
                label("Single samples", "strong"), self._listed, adding, self.problem, margins=(0, GAP, 0, 0)
            )
        )

    def refresh(self) -> None:
        omitted = self._study.recipe.design.omitted
        self._listed.show_texts([f"{each.column or 'Row'} {each.value}: {each.reason}" for each in omitted])

    def _leave_out(self) -> None:
        dataset, name, reason = self._study.dataset, self.sample.text().strip(), self.reason.text()
        if dataset is not None:
            self._builder.request(lambda: omission_of(dataset, name, reason))

    def _add(self, added: Omission) -> None:
        self.problem.say("")
        self.sample.clear()
        others = (
            each
            for each in self._study.recipe.design.omitted
            if (each.column, each.value) != (added.column, added.value)
        )
        self._study.change_design(omitted=(*others, added))

    def _restore(self, place: int) -> None:
        omitted = self._study.recipe.design.omitted
        self._study.change_design(omitted=omitted[:place] + omitted[place + 1 :])
