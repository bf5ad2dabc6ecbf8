"""Bio-Plex Manager: a sheet for each analyte, or a sheet for each measure with analytes side by side."""

import re
from collections.abc import Iterable

import numpy as np

from engine.data.assays.controls import without_reagents
from engine.data.cells import fold
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.pivot import spread
from engine.data.table import Table, below_header, by_row_number
from engine.errors import Refusal

_WELL_TYPE = re.compile(r"e?[BSCX]\d*", re.I)
_OBSERVED = "obsconc"
_ABOUT_WELLS = {"", "type", "well", "outlier", "description", "group", "dilution", "samplingerrors"}


def matches(grid: Grid) -> bool:
    for header in grid.rows_with("Type", "Well")[:1]:
        titles = [fold(grid.text(row, 0)) for row in range(header)]
        has_title = any(title.startswith("readerserialnumber") for title in titles)
        return has_title or any(fold(name).startswith(_OBSERVED) for name in grid.row(header))
    return False


def read(sheets: Iterable[tuple[str, Grid]], findings: Findings) -> Table:
    parts = [part for name, grid in sheets for part in _analytes(name, grid)]
    if not parts:
        raise Refusal(
            f"This Bio-Plex export, {findings.name}, has no “Obs Conc”; export it with that column."
        )
    numbers, codes = np.hstack([part.numbers for part in parts]), np.hstack([part.codes for part in parts])
    wells = Grid.of(numbers, codes, parts[0].vocabulary)
    types = wells.labels(1)
    wells = without_reagents(wells, 0, types.where("X" not in text.upper() for text in types.texts), findings)
    long = Table(["Description", "Type", "Analyte", "Obs Conc", "Plate ID"], wells, by_row_number(wells))
    plates = [4] if wells.codes[4].any() else []
    return spread(long, 0, wells.labels(2), 3, plates, findings)


def _analytes(sheet: str, grid: Grid) -> Iterable[Grid]:
    """For each analyte: sample, well type, analyte, concentration and plate."""
    headers = grid.rows_with("Type", "Well", within=grid.height) if grid.rows_with("Type", "Well") else []
    for header, end in _well_tables(grid, headers):
        table = below_header(grid, header, end)
        kind, description, analyte = (table.find(name) for name in ("Type", "Description", "Analyte"))
        assert kind is not None
        types = table.grid.labels(kind)
        body = table.grid.take(types.where(map(_WELL_TYPE.fullmatch, types.texts)))
        lines = (grid.text(row, 0).partition(":") for row in range(header))
        titles = {fold(key): text for key, _, text in lines}
        for column, name in _concentrations(sheet, grid, header, titles.get("analyte", "")).items():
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


def _concentrations(sheet: str, grid: Grid, header: int, title: str) -> dict[int, str]:
    """The columns of observed concentrations, and their analytes."""
    names = grid.row(header)
    # A row of analytes over the header leaves the columns that describe wells empty.
    has_analytes = header and not grid.codes[list(map(fold, names)).index("well"), header - 1]
    above = grid.row(header - 1) if has_analytes else [""] * grid.width
    observed = [
        column for column, name in enumerate(names) if re.fullmatch(rf"{_OBSERVED}(\(.*)?", fold(name))
    ]
    if observed:
        return {column: above[column] or title.strip() or sheet for column in observed}
    if fold(sheet) != _OBSERVED:
        return {}
    return {column: name for column, name in enumerate(names) if fold(name) not in _ABOUT_WELLS}
