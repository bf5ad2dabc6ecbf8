"""Bio-Plex Manager: a sheet for each analyte, or a sheet for each measure with analytes side by side."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from engine.data.assays.controls import without_reagents
from engine.data.assays.plates import name_by_plate
from engine.data.cells import fold
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.pivot import spread
from engine.data.table import RawTable, below_header, header_with, heading_key
from engine.errors import Refusal

_WELL_TYPE = re.compile(r"e?[BSCX]\d*", re.I)
_SEVERAL_WELLS = re.compile(r"[A-P]\d+ ?[,;]")
_MEASURES = ("Obs Conc", "Conc in Range")
MOST_REPLICATES = 4
_ABOUT_WELLS = {"", "type", "well", "outlier", "description", "group", "dilution", "samplingerrors"}


def matches(grid: Grid) -> bool:
    if (header := header_with(grid, ["Type"])) is None:
        return False
    has_title = any(fold(grid.text(row, 0)).startswith("readerserialnumber") for row in range(header))
    table = below_header(grid, header)
    is_export = has_title or table.find(*_MEASURES) is not None
    return is_export and bool(table.where(_WELL_TYPE.fullmatch, "Type").any())


def read(sheets: Sequence[tuple[str, Grid]], findings: Findings) -> RawTable:
    for measure in _MEASURES:
        if parts := [part for name, grid in sheets for part in _analytes(name, grid, heading_key(measure))]:
            break
    else:
        raise Refusal(
            f"This Bio-Plex export, {findings.name}, has no “Obs Conc”; export it with that column."
        )
    if measure != _MEASURES[0]:
        findings.notes.append(f"The export has no “{_MEASURES[0]}”, so “{measure}” is used.")
    numbers, codes = np.hstack([part.numbers for part in parts]), np.hstack([part.codes for part in parts])
    wells = Grid.of(numbers, codes, parts[0].vocabulary)
    wells = without_reagents(wells, 0, ~wells.labels(1).where(_is_unknown), findings)
    long = RawTable(["Description", "Type", "Analyte", measure, "Plate ID"], wells)
    sample, others = (1, [0]) if _describes_groups(wells) else (0, [])
    if sample:
        findings.notes.append("Many samples share a Description, so they are told apart by Type.")
    if wells.codes[4].any():
        name_by_plate(wells, sample, 4, 2, findings)
        others.append(4)
    return spread(long, sample, wells.labels(2), 3, others, findings)


def _is_unknown(well_type: str) -> bool:
    return "X" in well_type.upper()


def _describes_groups(wells: Grid) -> bool:
    """Whether a description is a word such as "serum" or "case", whose wells must not be averaged."""
    descriptions, types = wells.labels(0), wells.labels(1)
    is_unknown = types.where(_is_unknown)
    described = np.unique([descriptions.rows[is_unknown], types.rows[is_unknown]], axis=1)[0]
    return bool((np.bincount(described)[described] > MOST_REPLICATES).sum() > len(described) / 4)


def _analytes(sheet: str, grid: Grid, measure: str) -> Iterable[Grid]:
    """For each analyte: sample, well type, analyte, concentration and plate."""
    for header, table in _well_tables(grid).items():
        kind, description, analyte = (table.find(name) for name in ("Type", "Description", "Analyte"))
        assert kind is not None
        body = table.grid.take(table.where(_WELL_TYPE.fullmatch, "Type"))
        lines = (grid.text(row, 0).partition(":") for row in range(header))
        titles = {fold(key): text for key, _, text in lines}
        for column, name in _concentrations(sheet, grid, header, titles.get("analyte", ""), measure).items():
            part = body.take(columns=[kind, kind, kind if analyte is None else analyte, column, kind])
            if description is not None:
                rows = body.codes[description] != 0
                part.numbers[0, rows] = body.numbers[description, rows]
                part.codes[0, rows] = body.codes[description, rows]
            part.put(2, (part.codes[2] == 0) | (analyte is None), [name])
            part.put(4, slice(None), [titles.get("plateid", "")])
            yield part


def _well_tables(grid: Grid) -> dict[int, RawTable]:
    """By header row. A sheet may give each sample's mean and then its single wells; only those are wanted."""
    headers = grid.rows_with("Type", within=grid.height) if grid.rows_with("Type") else []
    tables = {header: below_header(grid, header, end) for header, end in pairwise([*headers, grid.height])}
    singles = {
        header: table
        for header, table in tables.items()
        if not any(map(_SEVERAL_WELLS.match, table.grid.labels(table.find("Well") or 0).texts))
    }
    return singles or tables


def _concentrations(sheet: str, grid: Grid, header: int, title: str, measure: str) -> dict[int, str]:
    """The columns of observed concentrations, and their analytes."""
    names = list(map(heading_key, grid.row(header)))
    # A row of analytes over the header leaves the columns that describe wells empty.
    has_analytes = header and not grid.codes[names.index("well" if "well" in names else "type"), header - 1]
    # An analyte that heads several measures is written over the first.
    above = [""]
    for heading in grid.row(header - 1)[1:] if has_analytes else [""] * (grid.width - 1):
        above.append(heading or above[-1])
    if observed := [column for column, name in enumerate(names) if name == measure]:
        return {column: above[column] or title.strip() or sheet for column in observed}
    if heading_key(sheet) != measure:
        return {}
    return {at: grid.text(header, at) for at, name in enumerate(names) if name not in _ABOUT_WELLS}
