"""Luminex xPONENT: blocks of wells by analytes, stacked under their DataType lines."""

import re

import numpy as np

from engine.data.assays.controls import in_dilution_series, named_as_reagents, without_reagents
from engine.data.cells import VALUE, fold
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.pivot import table_of_wells
from engine.data.table import RawTable, below_header
from engine.errors import Refusal

BLOCK_START = re.compile("datatype:.*")
_MEASURES = ("Result", "Avg Result", "Net MFI", "Median")
_NOT_ANALYTES = {"", "location", "sample", "totalevents", "notes", "dilutionfactor"}
_HALF_A_LOCATION = re.compile(r"\d+ ?\(\d+")
_PLATE_OF_WELL = re.compile(r"\d+ ?\((\d+)[,;] ?[A-Z]+\d+\)")


def matches(grid: Grid) -> bool:
    return any(BLOCK_START.match(fold(grid.text(row, 0))) for row in range(min(grid.height, 500)))


def read(grid: Grid, findings: Findings) -> RawTable:
    if len(grid.columns_with(BLOCK_START)) > 1:
        raise Refusal(
            f"The blocks of {findings.name} no longer line up, as its “DataType:” lines lie in different "
            "columns; open the export as xPONENT saved it."
        )
    blocks = _blocks(_with_whole_locations(grid))
    block, analytes = _measurements(blocks, findings)
    sample, location = block.find("Sample") or 0, block.find("Location")
    wells = block.grid.take(block.grid.codes[analytes].any(axis=0))
    samples = wells.labels(sample)
    # The export lists its own standards and controls, whatever they were named.
    lists = [table for name, table in blocks.items() if name.endswith("expectedconcentration")]
    declared = {text for table in lists for text in table.grid.labels(0).texts}
    reagents = named_as_reagents(samples) | samples.among(declared)
    reagents |= in_dilution_series(samples, np.nansum(wells.numbers[analytes], axis=0))
    wells = without_reagents(wells, sample, reagents, findings)
    places = [] if location is None else [wells.text(row, location) for row in range(wells.height)]
    plates = [f"Plate {match[1]}" if (match := _PLATE_OF_WELL.fullmatch(place)) else "" for place in places]
    names = [block.names[column] for column in analytes]
    if len(set(plates)) < 2:
        return table_of_wells(["Sample", *names], wells.take(columns=[sample, *analytes]))
    wells = wells.take(columns=[sample, sample, *analytes])
    wells.put(1, slice(None), plates)
    return table_of_wells(["Sample", "Plate", *names], wells)


def _with_whole_locations(grid: Grid) -> Grid:
    """Without quotation marks, the comma in 1(1,A1) parts it, and moves the rest of its row one column on."""
    rows = np.flatnonzero(grid.labels(0).where(_HALF_A_LOCATION.fullmatch))
    locations = [f"{grid.text(row, 0)},{grid.text(row, 1)}" for row in rows.tolist()]
    if len(rows):
        grid.numbers[1:-1, rows], grid.codes[1:-1, rows] = grid.numbers[2:, rows], grid.codes[2:, rows]
        grid.put(-1, rows, [""])
        grid.put(0, rows, locations)
    return grid


def _blocks(grid: Grid) -> dict[str, RawTable]:
    firsts = grid.labels(0)
    starts = np.flatnonzero(firsts.where(lambda text: BLOCK_START.match(fold(text)))).tolist()
    ends = np.flatnonzero(firsts.where(lambda text: re.match(r"datatype:|-+crc|program$", fold(text))))
    blocks: dict[str, RawTable] = {}
    for start in starts:
        name = next(filter(None, (fold(cell).removeprefix("datatype:") for cell in grid.row(start))), "")
        end = int(min(ends[ends > start], default=grid.height))
        if name == "result" and name in blocks:
            raise Refusal("This file holds several xPONENT exports, one under another; open them one by one.")
        if end > start + 2:
            blocks[name] = below_header(grid, start + 1, end)
    return blocks


def _measurements(blocks: dict[str, RawTable], findings: Findings) -> tuple[RawTable, list[int]]:
    """The block to read, and its columns of analytes."""
    for measure in _MEASURES:
        block = blocks.get(fold(measure))
        if block is None or block.find("Sample") is None:
            continue
        analytes = [column for column, name in enumerate(block.names) if fold(name) not in _NOT_ANALYTES]
        if (block.grid.traits(columns=analytes) & VALUE).any():
            if "Result" not in measure:
                note = f"The export has no concentrations, so fluorescence ({measure}) is used."
                findings.notes.append(note)
            return block, analytes
    raise Refusal(f"This xPONENT export, {findings.name}, has no Result or Median block; export it with one.")
