"""One description of a table, for the window, the clipboard and every export."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

Format = Literal["text", "count", "number", "score", "percent", "p-value"]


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


def format_cell(cell: Any, format: Format = "number") -> str:
    """A cell as people read it. Numbers keep three significant digits, and scores three decimals."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if math.isnan(cell):
        return ""
    if format == "count":
        return f"{cell:,.0f}"
    if format == "percent":
        return f"{cell:.1%}"
    if format == "score":
        return f"{cell:z.3f}"
    if format == "p-value":
        return "<0.001" if cell < 0.001 else f"{cell:.3f}"
    if format == "text" or cell == 0 or math.isinf(cell):
        return f"{cell:.15g}"
    places = decimal_places(cell)
    return f"{cell:.2e}" if places is None else f"{cell:,.{places}f}"


def typeset(cell: Any, format: Format = "number") -> str:
    """For print, where a number has a true minus sign."""
    text = format_cell(cell, format)
    return text if isinstance(cell, str) else text.replace("-", "−")


def decimal_places(number: float) -> int | None:
    """How many show three significant digits; None where scientific notation reads better."""
    size = abs(number)
    if not 1e-4 <= size < 1e7:
        return None
    # A ratio such as 1.004 per unit must not be rounded to "no effect".
    if 0 < abs(size - 1) < 0.01:
        return min(8, 1 - math.floor(math.log10(abs(size - 1))))
    # By its size once rounded, so that 9.998 is 10.0 and not 10.00.
    return max(0, 2 - math.floor(math.log10(float(f"{size:.2e}"))))
