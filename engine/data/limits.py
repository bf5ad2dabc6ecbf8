"""The largest input that is accepted."""

import mmap

from engine.errors import Refusal

MAX_BYTES = 2**30
MAX_CELLS = 100_000_000
MAX_COLUMNS = 100_000
_SPARE_BYTES = 2**26


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"{name} is over the limit of 1 GB unpacked; save only the rows and columns you need.")


def check_memory(size: int) -> None:
    """Calamine ends the whole program when memory runs out, so it is asked for beforehand, and not touched."""
    try:
        mmap.mmap(-1, size + _SPARE_BYTES).close()
    except OSError:
        raise MemoryError from None


def check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise Refusal(
            f"{name} spans more than the limit of {MAX_CELLS:,} cells; "
            "save only the rows and columns you need."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(
            f"{name} has {columns:,} columns, over the limit of {MAX_COLUMNS:,}; save only those you need."
        )
    check_cells(name, rows * columns)
