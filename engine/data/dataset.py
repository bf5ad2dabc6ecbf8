"""A table as it was read: every cell's value and status, and what was decided on the way."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.data.reading import Reading
from engine.errors import Refusal

Kind = Literal["numeric", "categorical", "identifier", "date", "text"]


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


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    columns: tuple[Column, ...]
    reading: Reading
    """How the file was read, with everything that was detected filled in."""
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            raise Refusal(f"{self.name} has no column named “{name}”.")
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}
