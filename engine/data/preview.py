"""The first rows of a file as they were typed, for choosing how to read it."""

from dataclasses import dataclass
from pathlib import Path

from engine.data.assays.layouts import layout_of
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.header import find_table
from engine.data.read import PASTED_NAME, load
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.runtime.job import Job

SHOWN_ROWS, SHOWN_COLUMNS = 100, 200
_ROWS_READ = 500


@dataclass(frozen=True)
class FilePreview:
    rows: tuple[tuple[str, ...], ...]
    """From the file's row 1, empty rows included; all of one length."""
    sheets: tuple[str, ...]
    reading: Reading
    """With the sheet, encoding, delimiter, layout, header row and transposition that were detected."""
    problem: str = ""
    """Why the rows, or the table in them, could not be found."""
    names: tuple[str, ...] = ()
    """The columns of a plain table, before any pivot."""


def preview(source: Path | str, reading: Reading, job: Job | None = None) -> FilePreview:
    """`source` is a file's Path, or pasted text. Never refuses."""
    findings = Findings(source.name if isinstance(source, Path) else PASTED_NAME, reading)
    rows: list[list[str]] = []
    names: list[str] = []
    problem = ""
    try:
        cells, _ = load(source, findings, job or Job(), _ROWS_READ)
        grid = cells if isinstance(cells, Grid) else cells.grid
        rows = [grid.row(row, slice(SHOWN_COLUMNS)) for row in range(min(grid.height, SHOWN_ROWS))]
        if not isinstance(cells, Grid):
            names = cells.names
            rows.insert(0, names[:SHOWN_COLUMNS])
        elif (grid := grid.trimmed()).height and layout_of(grid, findings) == "table":
            names = find_table(grid, findings).names
    except Refusal as refusal:
        problem = str(refusal)
    shown = tuple(map(tuple, rows))
    return FilePreview(shown, findings.sheets, findings.filled_reading(), problem, tuple(names))
