"""Columns computed from others, by a typed formula."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit

from engine.data.formulas import EXAMPLES, FUNCTIONS
from engine.data.reading import Formula
from engine.report.blocks.table import Field, Table
from engine.text.wording import listed
from gui.look.theme import MARGIN
from gui.panes.pane import Shell
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.form import form
from gui.widgets.layout import button, column, row
from gui.widgets.notice import Notice
from gui.widgets.removable import RemovableList
from gui.widgets.table_view import TableView
from gui.widgets.tabs import Page
from gui.widgets.text import label


class FormulasPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._listed, self.problem = RemovableList("computed column", self._remove), Notice("problem")
        self.name, self.formula = (
            QLineEdit(placeholderText="Such as NLR"),
            QLineEdit(placeholderText="Such as [Neutrophils] / [Lymphocytes]"),
        )
        for field, name in ((self.name, "Name"), (self.formula, "Formula")):
            field.setAccessibleName(name)
            field.returnPressed.connect(self._add)
        self.column = ColumnPicker("Column to put into the formula")
        self.column.setPlaceholderText("Insert a column…")
        self.column.picked.connect(self._insert)
        fields = form(
            (self.name, "The new column's. A name from the list above replaces that formula."),
            (self.formula, "Put column names in square brackets. A gap in any of them leaves a gap."),
        )
        advice = label("A new cohort's columns are computed by the same formulas.", "muted", wrap=True)
        adding = row(button("Add the column", self._add), self.column, None)
        examples = TableView(shell.links)
        functions = f"Functions: {listed(FUNCTIONS, len(FUNCTIONS))}. Below a limit, half of it is used."
        examples.set_table(
            Table(
                "Examples",
                (Field("For", list(EXAMPLES)), Field("Formula", list(EXAMPLES.values()))),
                functions,
            )
        )
        editor = column(
            label("Computed columns", "strong"), advice, self._listed, fields, adding, self.problem, None
        )
        self.setLayout(row(editor, examples, gap=MARGIN, grow=(1, 1)))

    @property
    def _formulas(self) -> tuple[Formula, ...]:
        return self._study.recipe.reading.formulas

    def refresh(self) -> None:
        assert self._study.dataset is not None
        self.column.show_column(self._study.dataset, None)
        self._listed.show_texts([f"{each.name} = {each.text}" for each in self._formulas])
        if self._typed() in self._formulas:
            self.name.clear()
            self.formula.clear()

    def _typed(self) -> Formula:
        return Formula(self.name.text().strip(), self.formula.text().strip())

    def _insert(self, name: str) -> None:
        self.formula.insert(f"[{name}]")
        self.formula.setFocus()
        self.formula.deselect()
        self.column.show_value(None)

    def _add(self) -> None:
        self._compute(tuple({each.name: each for each in (*self._formulas, self._typed())}.values()))

    def _remove(self, place: int) -> None:
        self._compute(self._formulas[:place] + self._formulas[place + 1 :])

    def _compute(self, formulas: tuple[Formula, ...]) -> None:
        self.problem.say("")
        recipe = self._study.recipe
        self._study.amend(
            replace(recipe, reading=replace(recipe.reading, formulas=formulas)), self.problem.say
        )
