"""A table as it was read: every cell's value and status, and what was decided on the way."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.data.cells import fold
from engine.data.reading import Kind as Kind
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.runtime.arrays import Floats


class Status(IntEnum):
    MEASURED = 0
    BELOW_LIMIT = 1
    ABOVE_LIMIT = 2
    EXTRAPOLATED = 3
    MISSING = 4


@dataclass(frozen=True, eq=False, slots=True)
class Column:
    name: str
    kind: Kind
    values: Floats
    """Numeric: the number, or the limit for a cell beyond one. Other kinds: an index into `levels`.
    NaN where there is none."""
    status: NDArray[np.uint8]
    levels: tuple[str, ...] = ()
    already_log2: bool = False
    under_lod: int = 0
    """How many Olink values lie under their limit of detection. They count as measured."""
    unit: str = ""
    """That which its cells were typed with, or which the file's annotations give."""
    label: str = ""
    """A longer name, from the file's annotations."""


def cell_text(column: Column, row: int, digits: int = 15) -> str:
    """One cell as the grid shows it; a missing cell is empty."""
    status, value = int(column.status[row]), float(column.values[row])
    if status == Status.MISSING:
        return ""
    if column.kind != "numeric":
        return column.levels[int(value)]
    return ("", "<", ">", "*")[status] + ("limit" if math.isnan(value) else f"{value:.{digits}g}")


@dataclass(frozen=True)
class Answer:
    label: str
    reading: Reading
    """Read the file again with this to give the answer."""
    is_suggested: bool = False


@dataclass(frozen=True)
class Question:
    text: str
    columns: tuple[str, ...]
    answers: tuple[Answer, ...]
    refusals: tuple[str, ...] = ()
    """For each of `columns`, a sentence with its own row and value, and the fix. Empty: `text` serves."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    columns: tuple[Column, ...]
    reading: Reading
    """How the file was read, with everything that was detected filled in."""
    notes: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    """What the file leaves open. No analysis may use a column that one of these concerns."""
    offers: tuple[Question, ...] = ()
    """What was decided on good evidence, with the other ways to read it. Each text is also a note."""

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def is_assay(self) -> bool:
        """Whether it was read from an instrument's export."""
        return self.reading.layout not in (None, "table")

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            hint = f"; it has “{spelled}”" if (spelled := self.spelling(name)) != name else ""
            raise Refusal(f"{self.name} has no column named “{name}”{hint}.")
        return self._by_name[name]

    def spelling(self, name: str) -> str:
        """The name of the one column that differs from this only in case and spaces, or else this."""
        alike = [] if name in self._by_name else self._by_folded_name.get(fold(name), [])
        return alike[0] if len(alike) == 1 else name

    def require_settled(self, column_names: Iterable[str]) -> None:
        """Refuse if an open question concerns one of these columns."""
        used = set(column_names)
        for question in self.questions:
            for index, name in enumerate(question.columns):
                if name in used:
                    raise Refusal(question.refusals[index] if question.refusals else question.text)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for column in self.columns:
            names.setdefault(fold(column.name), []).append(column.name)
        return names
