"""Which rows are QC samples, and how much a marker may vary among them."""

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.cohort.design import QualityControl
from gui.look.theme import GAP
from gui.state.study import Study
from gui.widgets.choices import Picker
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.form import form
from gui.widgets.layout import column
from gui.widgets.text import label

_USUAL = QualityControl("")
_LIMITS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


class QualityForm(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.column = ColumnPicker("Named in", "There are none", ("categorical", "identifier"))
        self.column.picked.connect(self._choose)
        self.text = QLineEdit()
        self.text.setAccessibleName("By the text")
        self.text.editingFinished.connect(self._choose)
        self.limit = Picker("Drop markers with a CV over", characters=6, on_pick=self._choose)
        self._form = form(
            (
                self.column,
                "The column that marks repeated measurements of one pooled sample. They are not analysed.",
            ),
            (self.text, "What their cells say, or else contain."),
            (self.limit, "30% is usual for untargeted assays, and 15% or 20% for targeted ones."),
        )
        self.setLayout(column(label("QC samples", "strong"), self._form, margins=(0, GAP, 0, 0)))

    def refresh(self) -> None:
        quality = self._study.recipe.design.quality or _USUAL
        assert self._study.dataset is not None
        self.column.show_column(self._study.dataset, quality.column or None)
        if not self.text.hasFocus():
            self.text.setText(quality.text)
        self.limit.offer((each, f"{100 * each:g}%") for each in sorted({*_LIMITS, quality.most_cv}))
        self.limit.show_value(quality.most_cv)
        for control in (self.text, self.limit):
            self._form.setRowVisible(control, quality is not _USUAL)

    def _choose(self, _: object = None) -> None:
        name = self.column.column
        self._study.change_design(
            quality=QualityControl(name, self.text.text(), self.limit.value) if name else None
        )
