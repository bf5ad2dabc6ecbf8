"""What is learned of a sheet before calamine reads it: its size, and what calamine does not tell."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, field

from engine.data import limits
from engine.errors import Refusal

TEXT_OVERHEAD = 24
_ALWAYS_AFFORDABLE = 5_000_000


@dataclass
class SheetSurvey:
    """Rows and columns are counted from 0."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    text_bytes: int = 0
    """The memory that the cells' texts take."""
    hidden_rows: list[int] = field(default_factory=list)
    formatted: dict[str, "array[int]"] = field(default_factory=lambda: defaultdict(lambda: array("q")))
    """For each number format that changes what a cell says: a column, a row, a column, a row and so on."""
    uncalculated: set[int] = field(default_factory=set)
    """The columns with a formula that has no value."""

    def add(self, column: int, row: int, number_format: str | None) -> None:
        self.filled += 1
        if row >= self.rows:
            self.rows = row + 1
        if column >= self.columns:
            self.columns = column + 1
        if number_format:
            self.formatted[number_format].extend((column, row))

    def check(self, name: str) -> None:
        if self.rows * self.columns > max(_ALWAYS_AFFORDABLE, 100 * self.filled):
            raise Refusal(
                f"{name} is almost empty but reaches row {self.rows:,} and column {self.columns:,}; "
                "delete the stray cells far from the table."
            )
        limits.check_shape(name, self.rows, self.columns)

    def memory(self) -> int:
        """Calamine lists the cells in a vector that doubles, then copies them to the whole rectangle."""
        rectangle = self.rows * self.columns
        return max(40 << self.filled.bit_length(), 24 * rectangle) + 32 * rectangle + self.text_bytes
