"""Named columns of cells that are not yet interpreted."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.data.cells import fold
from engine.data.grid import Grid
from engine.data.reading import Kind
from engine.runtime.arrays import Floats, Mask


@dataclass(eq=False)
class RawTable:
    names: list[str]
    grid: Grid
    word: str = "row"
    """What holds a sample in the file."""
    row_names: Sequence[str] = ()
    """Where the file knows its samples by name, and not by number."""
    kinds: dict[str, Kind] = field(default_factory=dict)
    """Those that the format itself states."""
    wells: bool = False
    """Rows with the same first cell are replicates."""
    under_lod: dict[str, int] = field(default_factory=dict)
    """For each Olink NPX column, how many values lie under the limit of detection."""
    labels: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """Both by column, where the file's annotations give them."""
    orders: dict[str, list[str]] = field(default_factory=dict)
    """A column's value labels, in the order of their codes."""

    def find(self, *names: str) -> int | None:
        """The first of these columns that is present. Case, punctuation and a unit in brackets do not count."""
        keys = list(map(heading_key, self.names))
        return next((keys.index(key) for key in map(heading_key, names) if key in keys), None)

    def where(self, test: Callable[[str], object], *names: str) -> Mask:
        """The rows whose text passes in the column that `find` gives; none where there is no such column."""
        column = self.find(*names)
        return np.zeros(self.grid.height, bool) if column is None else self.grid.labels(column).where(test)

    def numbers(self, *names: str) -> Floats:
        column = self.find(*names)
        return np.full(self.grid.height, np.nan) if column is None else self.grid.numbers[column]

    def place(self, row: int) -> str:
        """Where the user finds a row in the file, such as "row 12"."""
        name = self.grid.text(row, 0) if self.wells else (self.row_names or self.grid.row_numbers)[row]
        return f"{self.word} {name}"


def heading_key(name: str) -> str:
    return re.sub(r"(?<=.)[(\[].*[)\]]$|[\W_]", "", fold(name))


def below_header(grid: Grid, header: int, end: int | None = None) -> RawTable:
    return RawTable(grid.row(header), grid.take(slice(header + 1, end)))


def header_with(grid: Grid, headings: Sequence[str], *columns: Sequence[str]) -> int | None:
    """The first row with these very headings, and with one of the names of each of `columns`."""
    for row in grid.rows_with(*headings):
        if all(below_header(grid, row).find(*names) is not None for names in columns):
            return row
    return None


def distinct_names(names: Sequence[str]) -> list[str]:
    """Each on one line; a blank one is named for its position, and a repeated one is numbered."""
    plain = [" ".join(name.split()) or f"Column {index + 1}" for index, name in enumerate(names)]
    taken, copies, distinct = set(plain), dict.fromkeys(plain, 0), []
    for name in plain:
        copies[name] += 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        distinct.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
    return distinct
