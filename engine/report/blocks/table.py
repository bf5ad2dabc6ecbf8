"""One description of a table, for the window, the clipboard and every export."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from engine.text.numbers import Format


@dataclass(frozen=True, eq=False)
class Field:
    header: str
    cells: Sequence[Any] | NDArray[Any]
    """Text or numbers. None and NaN are empty cells. A percent is held as a fraction."""
    format: Format = "text"
    advice: str = ""
    """What the column means, for a tooltip."""
    printed: bool = True
    """False for a column that a paper would leave out."""
    ends_interval: bool = False
    """Whether it holds the upper ends of 95% intervals, whose lower ends are in the column before."""


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    fields: tuple[Field, ...]
    footnote: str = ""
    markers: Sequence[str] = ()
    """Each row's marker, where rows are markers: selecting one highlights it everywhere."""
    when_empty: str = ""
    printed: bool = True
    """False for a table that a paper would leave out."""

    @property
    def rows(self) -> int:
        return len(self.fields[0].cells)
