"""The table of what marks and codes stand for. Changing it reads the file again."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit

from engine.data.declarations import Declaration, declarations, declared, undeclared
from engine.data.reading import Meaning, Reading
from engine.errors import Refusal
from engine.report.blocks.table import Field, Table
from gui.look.theme import MARGIN
from gui.panes.dataset.rereading import reread
from gui.panes.pane import Shell
from gui.widgets.choices import Picker
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.form import form
from gui.widgets.layout import button, column, row
from gui.widgets.notice import Notice
from gui.widgets.table_view import TableView
from gui.widgets.tabs import Page
from gui.widgets.text import label

MEANINGS: dict[Meaning, str] = {
    "missing": "Missing",
    "below": "Below the limit",
    "above": "Above the limit",
    "text": "Ordinary text",
}
STARS = ((None, "Automatic"), ("limit", "* below and ** above a limit"), ("extrapolated", "Extrapolated"))
EVERY_COLUMN = "All columns"


class MarksPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._rows: list[Declaration] = []
        self.table = TableView(shell.links)
        self.table.grid.setMinimumHeight(self.table.height_for(5))
        self.table.grid.selectionModel().selectionChanged.connect(self._show_selected)
        self.table.model.modelReset.connect(self._show_selected)
        self.text = QLineEdit(placeholderText="Such as ND or -99")
        self.text.setAccessibleName("A cell that says")
        self.text.returnPressed.connect(self._declare)
        self.meaning = Picker("Is read as", choices=MEANINGS.items())
        self.meaning.show_value("missing")
        self.column = ColumnPicker("In", EVERY_COLUMN)
        self.remove = button("Remove the selected", self._remove)
        self.stars = Picker("Starred numbers", choices=STARS)
        self.stars.picked.connect(lambda stars: self._read(replace(self._study.recipe.reading, stars=stars)))
        self.problem = Notice("problem")
        fields = form(
            (self.text, "As it stands in the file. Case and spaces do not count."),
            (self.meaning, "Ordinary text switches a built-in mark off."),
            (self.column, "Pick one column for a code, such as 99, that is a real value in others."),
        )
        editor = column(
            label("Add or change a mark", "strong"),
            fields,
            row(button("Apply", self._declare), self.remove, None),
            self.problem,
            label("Limits such as <0.2 and >5000, and empty cells, need no entry.", "small", wrap=True),
            form(
                (self.stars, "Laboratories use *12.3 for a limit, or for a value beyond the standard curve.")
            ),
            None,
        )
        self.setLayout(row(self.table, editor, gap=MARGIN, grow=(5, 3)))

    def refresh(self) -> None:
        dataset, reading = self._study.dataset, self._study.recipe.reading
        assert dataset is not None
        self.column.show_column(dataset, self.column.column)
        if self.column.currentIndex() < 0:
            self.column.show_column(dataset, None)
        self.stars.show_value(reading.stars)
        if (rows := declarations(reading)) != self._rows:
            self._rows = rows
            fields = (
                Field("Cell", [each.text for each in rows]),
                Field("Read as", [MEANINGS[each.meaning] for each in rows]),
                Field("In", [each.column or EVERY_COLUMN for each in rows]),
                Field("From", ["Built in" if each.is_built_in else "Your choice" for each in rows]),
            )
            self.table.set_table(Table("Marks and missing codes", fields))

    def _selected(self) -> list[Declaration]:
        return [self._rows[self.table.model.order[position]] for position in self.table.selected_positions()]

    def _show_selected(self) -> None:
        selected, dataset = self._selected(), self._study.dataset
        self.remove.setEnabled(bool(selected))
        if len(selected) == 1 and dataset is not None:
            self.text.setText(selected[0].text)
            self.meaning.show_value(selected[0].meaning)
            self.column.show_column(dataset, selected[0].column)

    def _declare(self) -> None:
        meaning = self.meaning.value
        try:
            self._read(declared(self._study.recipe.reading, self.text.text(), meaning, self.column.column))
        except Refusal as refusal:
            self.problem.say(str(refusal))

    def _remove(self) -> None:
        reading = self._study.recipe.reading
        for each in self._selected():
            if each.is_built_in:
                reading = declared(reading, each.text, "text")
            else:
                reading = undeclared(reading, each.text, each.column)
        self._read(reading)

    def _read(self, reading: Reading) -> None:
        self.problem.say("")
        reread(self._study, reading)
