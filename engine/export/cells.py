"""A table's cells, as the exports need them."""

import heapq
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.report.blocks.table import Field, Table
from engine.text.numbers import format_cell

_CELLS_AT_A_TIME = 4000
_SAMPLE = 1000


def rows_of(table: Table) -> Iterator[tuple[Any, ...]]:
    """Rows of plain Python values, converted a few at a time."""
    step = max(1, _CELLS_AT_A_TIME // len(table.fields))
    for start in range(0, table.rows, step):
        yield from zip(*(_plain(field, start, start + step) for field in table.fields), strict=True)


def is_empty(cell: Any) -> bool:
    return cell is None or cell == "" or cell != cell


def longest_texts(field: Field) -> list[str]:
    """Enough of a column, as it is shown, to find its width without formatting all of a long one."""
    texts = [format_cell(cell, field.format) for cell in field.cells[:_SAMPLE]]
    rest = field.cells[_SAMPLE:]
    if isinstance(rest, np.ndarray) and rest.dtype.kind in "fiu":
        numbers = rest[np.isfinite(rest)]
    else:
        texts += heapq.nlargest(50, (cell for cell in rest if isinstance(cell, str)), key=len)
        numbers = np.array([cell for cell in rest if not isinstance(cell, str) and not is_empty(cell)], float)
    if numbers.size:
        # No number between the extremes shows more digits than a ratio very near 1.
        ends = [numbers.min(), numbers.max(), *([-1.00000001] if field.format == "number" else [])]
        texts += [format_cell(cell, field.format) for cell in ends]
    return texts


def _plain(field: Field, start: int, stop: int) -> list[Any]:
    cells = field.cells[start:stop]
    if isinstance(cells, np.ndarray) and cells.dtype != object:
        return cells.tolist()
    return [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
