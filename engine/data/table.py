"""Named columns of cells that are not yet interpreted."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from engine.data.cells import fold
from engine.data.grid import Grid
from engine.data.reading import Kind


@dataclass(eq=False)
class RawTable:
    names: list[str]
    grid: Grid
    place: Callable[[int], str]
    """Where the user finds a row in the file, such as "row 12"."""
    kinds: dict[str, Kind] = field(default_factory=dict)
    """Those that the format itself states."""
    wells: bool = False
    """Rows with the same first cell are replicates."""
    under_lod: dict[str, int] = field(default_factory=dict)
    """For each Olink NPX column, how many values lie under the limit of detection."""
    labels: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """Both by column, where the file's annotations give them."""

    def find(self, *names: str) -> int | None:
        """The first of these columns that is present. Case, punctuation and a unit in brackets do not count."""
        keys = list(map(heading_key, self.names))
        return next((keys.index(key) for key in map(heading_key, names) if key in keys), None)


def heading_key(name: str) -> str:
    return re.sub(r"(?<=.)[(\[].*[)\]]$|[\W_]", "", fold(name))


def by_row_number(grid: Grid, word: str = "row") -> Callable[[int], str]:
    numbers = grid.row_numbers
    return lambda row: f"{word} {numbers[row]}"


def below_header(grid: Grid, header: int, end: int | None = None) -> RawTable:
    body = grid.take(slice(header + 1, end))
    return RawTable(grid.row(header), body, by_row_number(body))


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
