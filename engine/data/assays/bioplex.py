"""Bio-Plex Manager: a sheet for each analyte, or a sheet for each measure with analytes side by side."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from engine.data.assays.controls import without_reagents
from engine.data.assays.plates import name_by_plate
from engine.data.cells import fold
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.pivot import spread
from engine.data.table import RawTable, below_header, by_row_number, heading_key
from engine.errors import Refusal

_WELL_TYPE = re.compile(r"e?[BSCX]\d*", re.I)
_MEASURES = ("Obs Conc", "Conc in Range")
MOST_REPLICATES = 4
_ABOUT_WELLS = {"", "type", "well", "outlier", "description", "group", "dilution", "samplingerrors"}


def matches(grid: Grid) -> bool:
    for header in grid.rows_with("Type")[:1]:
        titles = [fold(grid.text(row, 0)) for row in range(header)]
        has_title = any(title.startswith("readerserialnumber") for title in titles)
        table = below_header(grid, header)
        if has_title or table.find(*_MEASURES) is not None:
            return any(map(_WELL_TYPE.fullmatch, table.grid.labels(table.find("Type") or 0).texts))
    return False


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
    types = wells.labels(1)
    wells = without_reagents(wells, 0, types.where("X" not in text.upper() for text in types.texts), findings)
    long = RawTable(["Description", "Type", "Analyte", measure, "Plate ID"], wells, by_row_number(wells))
    sample, others = (1, [0]) if _describes_groups(wells) else (0, [])
    if sample:
        findings.notes.append("Many samples share a Description, so they are told apart by Type.")
    if wells.codes[4].any():
        name_by_plate(wells, sample, 4, 2, findings)
        others.append(4)
    return spread(long, sample, wells.labels(2), 3, others, findings)


def _describes_groups(wells: Grid) -> bool:
    """Whether a description is a word such as "serum" or "case", whose wells must not be averaged."""
    descriptions, types = wells.labels(0), wells.labels(1)
    is_unknown = types.where("X" in text.upper() for text in types.texts)
    described = np.unique([descriptions.rows[is_unknown], types.rows[is_unknown]], axis=1)[0]
    return bool((np.bincount(described)[described] > MOST_REPLICATES).sum() > len(described) / 4)


def _analytes(sheet: str, grid: Grid, measure: str) -> Iterable[Grid]:
    """For each analyte: sample, well type, analyte, concentration and plate."""
    headers = grid.rows_with("Type", within=grid.height) if grid.rows_with("Type") else []
    for header, end in _well_tables(grid, headers):
        table = below_header(grid, header, end)
        kind, description, analyte = (table.find(name) for name in ("Type", "Description", "Analyte"))
        assert kind is not None
        types = table.grid.labels(kind)
        body = table.grid.take(types.where(map(_WELL_TYPE.fullmatch, types.texts)))
        lines = (grid.text(row, 0).partition(":") for row in range(header))
        titles = {fold(key): text for key, _, text in lines}
        for column, name in _concentrations(sheet, grid, header, titles.get("analyte", ""), measure).items():
            part = Grid.blank(5, body.height, grid.vocabulary)
            sources = [kind, kind, kind if analyte is None else analyte, column]
            part.numbers[:4], part.codes[:4] = body.numbers[sources], body.codes[sources]
            if description is not None:
                rows = body.codes[description] != 0
                part.numbers[0, rows] = body.numbers[description, rows]
                part.codes[0, rows] = body.codes[description, rows]
            part.put(2, (part.codes[2] == 0) | (analyte is None), [name])
            part.put(4, slice(None), [titles.get("plateid", "")])
            yield part


def _well_tables(grid: Grid, headers: list[int]) -> list[tuple[int, int]]:
    """A sheet may give each sample's mean and then its single wells. Only the wells are wanted then."""
    tables = list(zip(headers, [*headers[1:], grid.height], strict=False))
    singles = []
    for header, end in tables:
        table = below_header(grid, header, end)
        wells = table.grid.labels(table.find("Well") or 0)
        if not any(re.match(r"[A-P]\d+ ?[,;]", text) for text in wells.texts):
            singles.append((header, end))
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
    return {
        column: grid.text(header, column) for column, name in enumerate(names) if name not in _ABOUT_WELLS
    }
