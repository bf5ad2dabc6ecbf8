"""Tables, JSON and progress as a terminal shows them."""

import json
import shutil
import sys
from typing import Any

from engine.report.blocks.table import Table
from engine.runtime.job import Progress
from engine.text.numbers import format_cell


def as_json(value: Any) -> str:
    return json.dumps(value, indent=2, allow_nan=False)


def as_text(table: Table) -> str:
    columns = []
    for field in table.fields:
        cells = [field.header, *(format_cell(cell, field.format) for cell in field.cells)]
        justify = str.ljust if field.format == "text" else str.rjust
        width = max(map(len, cells))
        columns.append([justify(cell, width) for cell in cells])
    rows = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    return "\n".join(filter(None, [table.title, *rows, table.footnote]))


def show_progress(progress: Progress) -> None:
    left = "" if progress.seconds_left is None else f", about {progress.seconds_left:.0f} s left"
    show_status(f"{progress.fraction:4.0%} {progress.text}{left}")


def show_status(text: str) -> None:
    """Overwrite the last status line; an empty text clears it."""
    width = shutil.get_terminal_size().columns - 1
    print(text[:width].ljust(width), end="\r", file=sys.stderr, flush=True)
