"""The import dialog: a file's first rows as they were typed, beside the choices about how to read it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import astuple, replace
from PySide6.QtCore import QAbstractTableModel, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from engine.data.preview import SHOWN_COLUMNS, SHOWN_ROWS, FilePreview, preview
from engine.data.read import PASTED_NAME
from engine.data.reading import LAYOUT_NAMES, Pivot, Reading
from engine.text.wording import listed
from gui.look.theme import MARGIN, WIDE, colours
from gui.state.study import Study
from gui.widgets.choices import Picker
from gui.widgets.form import form
from gui.widgets.grids import CellGrid
from gui.widgets.layout import button, column, frame, order_focus, row
from gui.widgets.notice import Notice
from gui.widgets.table_model import TOP_LEVEL, Index
from gui.widgets.text import OneLine, label, tooltip
from gui.worker import Task, Worker

_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Old Macintosh",
}


# Each field of the Reading, with its title, advice and choices.
_SETTINGS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "sheet": ("Sheet", "The sheet that holds the data.", {}),
    "layout": ("Layout", "An instrument's export becomes one row for each sample.", {**LAYOUT_NAMES}),
    "header_row": ("Header row", "The row with the column names. You can also click its number.", {}),
    "transpose": (
        "Samples are in",
        "Choose columns to transpose a table that has a row for each marker.",
        {False: "Rows", True: "Columns"},
    ),
    "delimiter": (
        "Delimiter",
        "Change it if the cells are not split into their columns.",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"},
    ),
    "decimal": (
        "Decimal mark",
        "For numbers such as 1,234 that can be read both ways.",
        {".": "Point", ",": "Comma"},
    ),
    "encoding": ("Encoding", "Change it if letters such as µ or é look wrong.", _ENCODINGS),
}
_PIVOT = (
    ("Sample column", "It says whose measurement the row is."),
    ("Marker column", "It says what was measured."),
    ("Value column", "It holds the measurement."),
)
# A choice here makes the later ones meaningless, so they go back to automatic.
_DEPENDENTS = {
    "sheet": ("layout", "header_row", "transpose", "pivot"),
    "layout": ("header_row", "transpose", "pivot"),
}


def open_importer(parent: QWidget, study: Study, source: Path | str, reading: Reading) -> "Importer":
    """`source` is a file, or pasted text. The choices about the open one's columns are kept."""

    def read(chosen: Reading) -> None:
        if study.dataset is not None and source == study.source:
            study.reread(chosen)
        else:
            study.open(source, reading=chosen)

    return Importer(parent, source, reading, read)


class Importer(QDialog):
    def __init__(
        self, parent: QWidget, source: Path | str, reading: Reading, on_chosen: Callable[[Reading], None]
    ) -> None:
        """It opens at once, and does not block the event loop."""
        super().__init__(parent)
        name = source.name if isinstance(source, Path) else PASTED_NAME
        self.setWindowTitle("Import options")
        self._source, self._reading = source, reading
        self._worker = Worker(self)
        self.pickers = {
            field: Picker(title, characters=27, on_pick=partial(self._choose, field))
            for field, (title, _, _) in _SETTINGS.items()
        }
        self._form = form(*((self.pickers[field], advice) for field, (_, advice, _) in _SETTINGS.items()))
        self.controls = QCheckBox("Keep standards, blanks and controls")
        self.controls.setToolTip(tooltip("Tick it if your own control subjects were left out."))
        self.controls.clicked.connect(partial(self._choose, "keep_controls"))
        self.is_long = QCheckBox("Pivot: a row for each sample and marker")
        self.is_long.setToolTip(tooltip("Tick it if one column names the markers and one holds all values."))
        self.is_long.setChecked(reading.pivot is not None)
        self.is_long.clicked.connect(self._choose_pivot)
        self.pivot = [Picker(title, "Pick a column…", on_pick=self._choose_pivot) for title, _ in _PIVOT]
        self._pivot_form = frame(form(*zip(self.pivot, (advice for _, advice in _PIVOT), strict=True)))
        self._rows = _TypedRows()
        self.grid = CellGrid("The first rows, as typed", self._rows)
        self.grid.horizontalHeader().hide()
        self.grid.verticalHeader().sectionClicked.connect(self._click_row)
        self.problem = Notice("problem")
        self.found = label("Reading…", "muted", wrap=True)
        self.read_button = button("Read the data", self.accept, "primary")
        reset, cancel = button("Back to automatic", self._reset, "link"), button("Cancel", self.reject)
        reset.setToolTip(tooltip("Forgets every choice about how this file is read, and every answer."))
        for each in (reset, cancel):
            each.setAutoDefault(False)
        self.read_button.setDefault(True)
        settings = column(self._form, self.controls, self.is_long, self._pivot_form, None)
        cells = column(self.problem, self.grid, self.found, grow=self.grid)
        body = row(settings, cells, gap=MARGIN, grow=cells)
        parts = OneLine(name, "heading"), body, row(reset, None, cancel, self.read_button)
        self.setLayout(column(*parts, gap=WIDE, margins=MARGIN, grow=body))
        order_focus(self)
        self.resize(QSize(1040, 600).boundedTo(parent.window().size()))
        self.accepted.connect(lambda: on_chosen(self._reading))
        self.finished.connect(self._wind_down)
        self._show_preview(FilePreview((), (), reading))
        self._look()
        self.open()

    def _choose(self, field: str, value: Any) -> None:
        if value != getattr(self._reading, field):
            forgotten: dict[str, Any] = dict.fromkeys(_DEPENDENTS.get(field, ()))
            self._reading = replace(self._reading, **{field: value}, **forgotten)
            if forgotten:
                self.is_long.setChecked(False)
            self._look()

    def _click_row(self, position: int) -> None:
        if self.pickers["header_row"].isVisible():
            self._choose("header_row", position + 1)

    def _choose_pivot(self) -> None:
        names = [picker.currentText() for picker in self.pivot]
        is_whole = self.is_long.isChecked() and all(names) and len(set(names)) == len(names)
        self._reading = replace(self._reading, pivot=Pivot(*names) if is_whole else None)
        self._look()

    def _reset(self) -> None:
        self._reading = Reading(join=self._reading.join, stack=self._reading.stack)
        self.is_long.setChecked(False)
        self._look()

    def _look(self) -> None:
        self.read_button.setEnabled(self._reading.pivot is not None or not self.is_long.isChecked())
        work = partial(preview, self._source, self._reading)
        self._worker.start(Task("Reading the first rows", work, self._show_preview, self.problem.say))

    def _show_preview(self, seen: FilePreview) -> None:
        found = seen.reading
        is_text = found.delimiter is not None or (bool(seen.problem) and not seen.sheets)
        is_assay = found.layout not in (None, "table")
        has_grid = is_text or bool(seen.sheets)
        header_rows = {0: "No header"} | {row: f"Row {row}" for row in range(1, len(seen.rows) + 1)}
        own: dict[str, dict[Any, str]] = {"sheet": {s: s for s in seen.sheets}, "header_row": header_rows}
        applies = {
            "sheet": len(seen.sheets) > 1,
            "layout": has_grid,
            "header_row": has_grid and not is_assay,
            "transpose": has_grid and not is_assay,
            "delimiter": is_text,
            "decimal": has_grid,
            "encoding": is_text and isinstance(self._source, Path),
        }
        for field, (_, _, choices) in _SETTINGS.items():
            self._offer(field, own.get(field, choices), getattr(found, field))
            self._form.setRowVisible(self.pickers[field], applies[field])
        self.controls.setVisible(is_assay)
        self.controls.setChecked(found.keep_controls)
        self.is_long.setVisible(bool(seen.names) or self.is_long.isChecked())
        self._pivot_form.setVisible(self.is_long.isChecked())
        if self.is_long.isChecked():
            self._offer_pivot(seen.names)
        self._rows.set_rows(seen.rows, found.header_row or 0)
        self.grid.clearSpans()
        for position, cells in enumerate(seen.rows):
            if len(cells) > 1 and cells[0] and not any(cells[1:]):
                self.grid.setSpan(position, 0, 1, len(cells))
        self.problem.say(seen.problem)
        self.found.setText(_describe(seen))

    def _offer(self, field: str, choices: dict[Any, str], found: Any) -> None:
        chosen, automatic = getattr(self._reading, field), "Automatic"
        if chosen is not None:
            choices = {chosen: str(chosen)} | choices if chosen not in choices else choices
        elif found is not None:
            automatic = f"{choices.get(found, found)} (found)"
        self.pickers[field].offer([(None, automatic), *choices.items()])
        self.pickers[field].show_value(chosen)

    def _offer_pivot(self, names: tuple[str, ...]) -> None:
        pivot = self._reading.pivot
        chosen = astuple(pivot) if pivot else [picker.currentText() for picker in self.pivot]
        for picker, name in zip(self.pivot, chosen, strict=True):
            picker.offer([(each, each) for each in names])
            picker.show_value(name)

    def _wind_down(self) -> None:
        """A thread must end before its owner does, and a sheet that is being read cannot always stop."""
        self._worker.cancel()
        if self._worker.has_threads:
            QTimer.singleShot(50, self, self._wind_down)
        else:
            self.deleteLater()


def _describe(seen: FilePreview) -> str:
    if not seen.rows:
        return ""
    is_cut = len(seen.rows) >= SHOWN_ROWS or len(seen.rows[0]) >= SHOWN_COLUMNS
    shown = "The start of the file, as it was typed." if is_cut else "The file as it was typed."
    if seen.reading.layout not in (None, "table") or seen.reading.pivot:
        return f"{shown} It will be read as one row for each sample."
    if not seen.names:
        return shown
    return f"{shown} Columns: {listed(seen.names, 4)}."


class _TypedRows(QAbstractTableModel):
    """The first rows, with the header row marked and the rows above it faded."""

    def __init__(self) -> None:
        super().__init__()
        self._rows: tuple[tuple[str, ...], ...] = ()
        self._header_row = 0

    def set_rows(self, rows: tuple[tuple[str, ...], ...], header_row: int) -> None:
        self.beginResetModel()
        self._rows, self._header_row = rows, header_row
        self.endResetModel()

    def rowCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() or not self._rows else len(self._rows[0])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text, number = self._rows[index.row()][index.column()], index.row() + 1
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(text)
        if role == Qt.ItemDataRole.ForegroundRole and number <= self._header_row:
            return QColor(colours().accent if number == self._header_row else colours().disabled)
        if role == Qt.ItemDataRole.FontRole and number == self._header_row:
            bold = QFont()
            bold.setWeight(QFont.Weight.DemiBold)
            return bold
        return None
