"""Tells which instrument a grid came from."""

import re
from collections.abc import Callable

from engine.data.assays import bioplex, geo, msd, olink, xponent
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.reading import LAYOUT_NAMES, Layout, Reading
from engine.data.table import RawTable
from engine.errors import Refusal

_MATCHES: dict[Layout, Callable[[Grid], bool]] = {
    "geo": geo.matches,
    "xponent": xponent.matches,
    "bio-plex": bioplex.matches,
    "msd": msd.matches,
    "olink-wide": olink.matches_wide,
    "olink-long": olink.matches_long,
}
SINGLE_SHEET_READERS: dict[Layout, Callable[[Grid, Findings], RawTable]] = {
    "geo": geo.read,
    "xponent": xponent.read,
    "msd": msd.read,
    "olink-wide": olink.read_wide,
    "olink-long": olink.read_long,
}
# The layouts that label their rows in one column: such a label, and the corner in which it is looked for.
_ROW_LABELS: dict[Layout, tuple[re.Pattern[str], int, int]] = {
    "xponent": (xponent.BLOCK_START, 500, 600),
    "olink-wide": (re.compile("assay"), 20, 6000),
}


def with_labels_first(grid: Grid, findings: Findings) -> Grid:
    """An export whose column of row labels was moved gets it back in front."""
    for layout, (label, rows, columns) in _ROW_LABELS.items():
        if findings.reading.layout == layout or _is_left_open(findings.reading):
            for column in grid.take(slice(rows), slice(columns)).columns_with(label).tolist():
                if _MATCHES[layout](grid.take(columns=[column])):
                    return grid.take(columns=[column, *range(column), *range(column + 1, grid.width)])
    return grid


def is_export(grid: Grid) -> bool:
    """Whether an instrument wrote it. `grid` has no empty rows or columns."""
    return any(matches(grid) for matches in _MATCHES.values())


def _is_left_open(reading: Reading) -> bool:
    """Whoever sets the header row, transposes or pivots has a plain table in mind."""
    return not (reading.layout or reading.pivot or reading.transpose or reading.header_row is not None)


def layout_of(grid: Grid, findings: Findings) -> Layout:
    layout = findings.reading.layout or "table"
    if _is_left_open(findings.reading):
        layout = next((name for name, matches in _MATCHES.items() if matches(grid)), layout)
    elif layout != "table" and not _MATCHES[layout](grid):
        raise Refusal(
            f"{findings.name} lacks the headings of the layout “{LAYOUT_NAMES[layout]}”; pick another."
        )
    findings.detected["layout"] = layout
    if layout == "bio-plex":
        # Its analytes are spread over all the sheets.
        findings.detected.pop("sheet", None)
    return layout
