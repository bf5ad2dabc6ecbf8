"""Tells which instrument a grid came from."""

from collections.abc import Callable

from engine.data.assays import bioplex, msd, olink, xponent
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.reading import LAYOUT_NAMES, Layout
from engine.data.table import Table
from engine.errors import Refusal

_MATCHES: dict[Layout, Callable[[Grid], bool]] = {
    "xponent": xponent.matches,
    "bio-plex": bioplex.matches,
    "msd": msd.matches,
    "olink-wide": olink.matches_wide,
    "olink-long": olink.matches_long,
}
SINGLE_SHEET_READERS: dict[Layout, Callable[[Grid, Findings], Table]] = {
    "xponent": xponent.read,
    "msd": msd.read,
    "olink-wide": olink.read_wide,
    "olink-long": olink.read_long,
}


def layout_of(grid: Grid, findings: Findings) -> Layout:
    reading = findings.reading
    layout = reading.layout
    if layout is None:
        # Whoever sets the header row, transposes or pivots has a plain table in mind.
        is_plain = reading.pivot or reading.transpose or reading.header_row is not None
        layout = next((name for name, matches in _MATCHES.items() if not is_plain and matches(grid)), "table")
    elif layout != "table" and not _MATCHES[layout](grid):
        raise Refusal(
            f"{findings.name} lacks the headings of the layout “{LAYOUT_NAMES[layout]}”; pick another."
        )
    findings.detected["layout"] = layout
    if layout == "bio-plex":
        # Its analytes are spread over all the sheets.
        findings.detected.pop("sheet", None)
    return layout
