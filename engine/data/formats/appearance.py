"""Makes a sheet's cells say what a spreadsheet shows, and words what the user should know of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import numpy as np

from engine.data.cells import WORDS
from engine.data.formats.number_formats import by_section
from engine.data.formats.survey import SheetSurvey
from engine.data.formats.xlsx import column_letters
from engine.data.grid import Grid
from engine.data.vocabulary import NUMBER_CODE
from engine.errors import Refusal
from engine.text.numbers import to_digits
from engine.text.wording import in_quotes, listed

# How calamine spells a time in an ods: as a time of day, or as it is stored where it is longer.
_LONG_TIME = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
_TIME = re.compile(r"()(\d\d):(\d\d):([\d.]+)")


@dataclass
class Appearance:
    survey: SheetSurvey
    durations: set[int] = field(default_factory=set)
    percentages: set[int] = field(default_factory=set)
    worded: set[int] = field(default_factory=set)
    """The columns that have such cells."""
    has_only_errors: bool = False

    def in_hours(self, cells: list[Any], width: int) -> list[Any]:
        """Whole rows of cells, with each duration as a number."""
        if timedelta in set(map(type, cells)):
            for index, cell in enumerate(cells):
                if type(cell) is timedelta:
                    cells[index] = cell / timedelta(hours=1)
                    self.durations.add(index % width)
        return cells

    def apply_long_times(self, grid: Grid) -> None:
        """An ods has no durations, so a column's times are taken for them where one lasts over a day."""
        for column in grid.columns_with(re.compile(_LONG_TIME.pattern, re.I)).tolist():
            self.durations.add(column)
            for row in range(grid.height):
                text = grid.text(row, column)
                if time := _LONG_TIME.fullmatch(text) or _TIME.fullmatch(text):
                    hours = int(time[2]) + int(time[3]) / 60 + float(time[4]) / 3600
                    grid.put(column, [row], [-hours if time[1] else hours])

    def apply_formats(self, grid: Grid) -> None:
        if not self.survey.formatted:
            return
        is_percent = np.zeros(grid.codes.shape, bool)
        for code, places in self.survey.formatted.items():
            cells = np.frombuffer(places, np.int64).reshape(-1, 2)
            cells = cells[(cells < grid.codes.shape).all(axis=1)]
            columns, rows = cells[grid.codes[tuple(cells.T)] == NUMBER_CODE].T
            for section, chosen in by_section(code, grid.numbers[columns, rows]):
                at = columns[chosen], rows[chosen]
                if section.is_percent:
                    # 0.07 * 100 is not 7.
                    grid.numbers[at] = [to_digits(number * 100, 15) for number in grid.numbers[at].tolist()]
                if section.sign or section.words:
                    numbers = grid.numbers[at].tolist()
                    grid.put(*at, [section.words or section.sign + _spelled(number) for number in numbers])
                    self.worded.update(at[0].tolist())
                else:
                    is_percent[at] = section.is_percent
        for column in np.flatnonzero(is_percent.any(axis=1)).tolist():
            rows = is_percent[column]
            if (grid.codes[column, ~rows] == NUMBER_CODE).any():
                # Beside plain numbers the scale is in doubt, so the cells keep their sign, as in a CSV.
                grid.put(column, rows, [f"{_spelled(each)}%" for each in grid.numbers[column, rows].tolist()])
            else:
                self.percentages.add(column)

    def notes(self, grid: Grid, sheet: str) -> list[str]:
        """Refuses a sheet whose formulas have no values."""
        if self.has_only_errors:
            raise Refusal(f"The cells of {sheet} hold only errors, such as #REF!; correct their formulas.")
        if uncalculated := self.survey.uncalculated:
            raise Refusal(
                f"In {sheet}, the formulas of {_named(grid, uncalculated)} were saved without their values; "
                "open the file in Excel or LibreOffice, recalculate it and save it again."
            )
        notes = [
            text.format(_named(grid, columns), sheet)
            for columns, text in (
                (self.percentages, "The percentages in {} of {} were read as shown: 45% is 45."),
                (self.worded, "Numbers that {} of {} shows with a < or >, or as words, were read as shown."),
                (self.durations, "The durations in {} of {} were read as numbers of hours."),
            )
            if columns
        ]
        filled = np.atleast_1d(grid.codes.any(axis=0))
        if rows := [str(row + 1) for row in self.survey.hidden_rows if row < grid.height and filled[row]]:
            notes.append(f"Rows that are hidden or filtered out in {sheet} were kept: {listed(rows, 20)}.")
        return notes


def _spelled(number: float) -> str:
    """Never with three decimals, which could be taken for thousands."""
    return re.sub(r"(?<=[1-9])(\d*\.\d{3})$", r"\g<1>0", repr(number).removesuffix(".0"))


def _named(grid: Grid, columns: Iterable[int]) -> str:
    """By letter, and by what is likely the heading, as the header is not yet known."""
    words = (grid.traits(slice(50)) & WORDS != 0).sum(axis=0)
    headings = grid.row(int((words >= 0.75 * words.max()).argmax())) if words.any() else []
    names = [
        column_letters(at) + (f" ({in_quotes(headings[at])})" if at < len(headings) and headings[at] else "")
        for at in sorted(columns)
    ]
    return f"{'columns' if len(names) > 1 else 'column'} {listed(names)}"
