"""Decides whether the mark in a number such as 1.234 is a decimal mark or groups thousands."""

import numpy as np

from engine.data import cells
from engine.data.findings import Findings
from engine.data.reading import DecimalMark
from engine.data.table import RawTable
from engine.data.vocabulary import Traits
from engine.runtime.arrays import Floats
from engine.text.wording import in_quotes

UNDECIDED = cells.MAYBE_POINT | cells.MAYBE_COMMA
_FEWEST_TO_TELL = 10
_PROVEN: dict[int, DecimalMark] = {cells.POINT: ".", cells.COMMA: ","}
_GROUPING = {".": cells.MAYBE_COMMA, ",": cells.MAYBE_POINT}
_LABELS: dict[DecimalMark, str] = {".": "The decimal mark is a point", ",": "The decimal mark is a comma"}


class Decimals:
    """A column's own numbers decide first, then the rest of the file's."""

    def __init__(self, table: RawTable, held: int, findings: Findings) -> None:
        """`held` is the union of the traits of all numeric columns."""
        self._table, self._findings = table, findings
        self._open: dict[str, str] = {}
        self._grouped: list[str] = []
        self._mixed: list[str] = []
        proven = held & (cells.POINT | cells.COMMA)
        self._mark = findings.reading.decimal or _PROVEN.get(proven)
        # Where commas part the cells, or a workbook holds a number as text, points are decimal marks.
        expects_points = findings.detected.get("delimiter", ",") == ","
        self._points_are_decimal = expects_points and not held & cells.COMMA
        if self._mark is None and self._points_are_decimal and held & UNDECIDED == cells.MAYBE_POINT:
            self._mark = "."
        if self._mark:
            findings.detected["decimal"] = self._mark

    def settle(self, column: int, values: Floats, traits: Traits, held: int) -> None:
        """Multiply, in place, the values whose mark groups thousands."""
        name = self._table.names[column]
        proven = held & (cells.POINT | cells.COMMA)
        if proven and self._mark is None and proven != cells.POINT:
            self._mixed.append(name)
        if not held & UNDECIDED:
            return
        chosen = self._findings.reading.column_decimals.get(name)
        mark = chosen or _PROVEN.get(proven) or self._mark
        if mark is None and self._points_are_decimal and held & UNDECIDED == cells.MAYBE_POINT:
            return
        if mark is not None and not held & _GROUPING[mark]:
            return
        if mark is None and self._is_in_every_cell(values, traits, held):
            return
        rows = (traits & (_GROUPING[mark] if mark else UNDECIDED)) != 0
        # Among 0.5 and 2.25, a 1,234 is more likely a slip of the finger than a thousand.
        is_far_out = proven and not chosen and not (np.abs(values[~rows]) >= 100).any()
        if mark is None or is_far_out:
            row = int(rows.argmax())
            cell = in_quotes(self._table.grid.text(row, column))
            self._open[name] = (
                f"In {self._table.place(row)}, {in_quotes(name)} has {cell}, whose mark could be decimal or "
                "could group thousands; set the decimal mark, or retype the number."
            )
        else:
            values[rows] = np.round(values[rows] * 1000)
            self._grouped.append(name)

    def _is_in_every_cell(self, values: Floats, traits: Traits, held: int) -> bool:
        """Thousands would somewhere fall under 1,000, or be round. Three decimals throughout are a number format."""
        marks = cells.MAYBE_COMMA if self._findings.detected.get("delimiter") == ";" else cells.MAYBE_POINT
        is_value = (traits & cells.VALUE) != 0
        is_everywhere = held & UNDECIDED == marks and (traits[is_value] & marks).all()
        if not is_everywhere or is_value.sum() < _FEWEST_TO_TELL:
            return False
        return bool(np.mean(np.round(values[is_value] * 1000) % 10 == 0) < 0.5)

    def report(self) -> None:
        findings = self._findings
        findings.note_any("Decimal marks are mixed; commas are decimal in {}.", self._mixed)
        findings.note_any("Marks that group thousands were removed in {}.", self._grouped)
        if self._open:
            chosen = findings.reading.column_decimals
            answers = tuple(
                findings.answer(label, column_decimals=chosen | dict.fromkeys(self._open, mark))
                for mark, label in _LABELS.items()
            )
            refusals = tuple(self._open.values())
            findings.ask(refusals[0], answers, self._open, refusals)
