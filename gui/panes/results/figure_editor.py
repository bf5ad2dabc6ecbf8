"""One figure's title, the ranges of its axes, and the size of its image."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from engine.errors import Refusal
from engine.presentation import FigureStyle
from engine.report.blocks.figure import Diagram, Figure
from gui.look.theme import MARGIN
from gui.state.study import Study
from gui.widgets.form import form
from gui.widgets.layout import button, column, row
from gui.widgets.notice import Notice
from gui.widgets.number_edit import NumberEdit

_NUMBERS = (
    *("Horizontal axis from", "Horizontal axis to", "Vertical axis from", "Vertical axis to"),
    *("Saved width (mm)", "Saved height (mm)"),
)


class FigureEditor(QDialog):
    def __init__(self, parent: QWidget, study: Study, figure: Figure) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Title, range and size")
        self._study, self._identity, self.problem = study, figure.identity, Notice("problem")
        style = study.recipe.presentation.figures.get(figure.identity, FigureStyle())
        self.title = QLineEdit(style.title, placeholderText="Automatic" if style.title else figure.title)
        self.title.setAccessibleName("Title")
        self.numbers = [NumberEdit(name, "Automatic", self.problem.say) for name in _NUMBERS]
        for field, value in zip(self.numbers, (*style.x, *style.y, style.width, style.height), strict=True):
            field.show_value(value)
        advice = (
            (figure.x.label,) * 2 + (figure.y.label,) * 2 + ("Of the saved image, and in the report.",) * 2
        )
        fields = form(
            (self.title, "In the window, the workbook and the report."),
            *zip(self.numbers, advice, strict=True),
        )
        for axis, ends in ((figure.x, self.numbers[:2]), (figure.y, self.numbers[2:4])):
            for end in ends:
                fields.setRowVisible(end, not axis.names and not isinstance(figure, Diagram))
        apply = button("Apply", self._apply, "primary")
        apply.setDefault(True)
        buttons = row(
            button("Reset", lambda: self._keep(FigureStyle()), "link"),
            None,
            button("Cancel", self.reject),
            apply,
        )
        self.setLayout(column(fields, self.problem, buttons, margins=MARGIN))
        self.setMinimumWidth(56 * self.fontMetrics().horizontalAdvance("0"))
        self.open()

    def _apply(self) -> None:
        try:
            left, right, bottom, top, width, height = (each.value() for each in self.numbers)
            self._keep(
                FigureStyle(
                    title=self.title.text().strip(),
                    x=(left, right),
                    y=(bottom, top),
                    width=width,
                    height=height,
                )
            )
        except Refusal as refusal:
            self.problem.say(str(refusal))

    def _keep(self, style: FigureStyle) -> None:
        styles = self._study.recipe.presentation.figures | {self._identity: style}
        self._study.present(figures={key: each for key, each in styles.items() if each != FigureStyle()})
        self.accept()
