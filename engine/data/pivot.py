"""A long table, with a row for each sample and marker, to one with a column for each marker."""

import re
from collections.abc import Sequence

import numpy as np

from engine.data import cells, limits
from engine.data.findings import Findings
from engine.data.grid import Grid, Labels, encode
from engine.data.reading import Pivot
from engine.data.table import RawTable, distinct_names
from engine.errors import Refusal
from engine.runtime.arrays import Indices
from engine.text.wording import counted

_PLATE = re.compile(r"plate|batch", re.I)


def pivot_table(table: RawTable, pivot: Pivot, findings: Findings) -> RawTable:
    chosen = (pivot.sample, pivot.marker, pivot.value)
    for name in chosen:
        if name not in table.names:
            raise Refusal(f"{findings.name} has no column named “{name}” to pivot by.")
    if len(set(chosen)) < 3:
        raise Refusal("A pivot needs three different columns: the sample, the marker and the value.")
    sample, marker, value = map(table.names.index, chosen)
    others = [column for column, name in enumerate(table.names) if name not in chosen]
    return spread(table, sample, table.grid.labels(marker), value, others, findings)


def spread(
    long: RawTable, sample: int, markers: Labels, value: int, others: Sequence[int], findings: Findings
) -> RawTable:
    """A sample that has a marker twice gets two rows. Of `others`, what describes the sample is kept."""
    grid = long.grid
    named = (grid.codes[sample] != 0) & markers.where(bool)
    if not named.any():
        raise Refusal(f"{findings.name} has no row with both a sample and a marker; check its layout.")
    if not named.all():
        findings.notes.append(f"Left out {counted(int((~named).sum()), 'row')} with no sample or no marker.")
    grid, samples = grid.take(named), grid.take(named, [sample]).labels(0)
    markers = _one_spelling(markers)
    used, marker_of = np.unique(markers.rows[named], return_inverse=True)
    replicate = _occurrence(samples.rows * len(used) + marker_of)
    wells = np.zeros(len(samples.texts), np.intp)
    np.maximum.at(wells, samples.rows, replicate + 1)
    first_well = wells.cumsum() - wells
    described = {column: _description(long.names[column], grid, column, samples) for column in others}
    kept = {column: cell for column, cell in described.items() if cell is not None}
    varying = [long.names[column] for column in others if column not in kept]
    findings.note_any("Columns that vary within a sample were left out: {}.", varying)
    names = [long.names[column] for column in (sample, *kept)] + [markers.texts[index] for index in used]
    limits.check_shape(f"{findings.name}, with a column for each marker,", int(wells.sum()), len(names))
    wide = Grid.blank(len(names), int(wells.sum()), grid.vocabulary)
    wide.numbers[0], wide.codes[0] = (part.repeat(wells) for part in encode(samples.texts, grid.vocabulary))
    for position, (numbers, codes) in enumerate(kept.values(), 1):
        wide.numbers[position, first_well], wide.codes[position, first_well] = numbers, codes
    cell = (marker_of + 1 + len(kept), first_well[samples.rows] + replicate)
    wide.numbers[cell], wide.codes[cell] = grid.numbers[value], grid.codes[value]
    return table_of_wells(names, wide)


def table_of_wells(names: list[str], grid: Grid) -> RawTable:
    """The first column names each well's sample."""
    names = distinct_names(names)
    return RawTable(names, grid, "sample", kinds={names[0]: "identifier"}, wells=True)


def _one_spelling(labels: Labels) -> Labels:
    spellings = {cells.fold(text): text for text in sorted(labels.texts, reverse=True)}
    return labels.renamed(spellings[cells.fold(text)] for text in labels.texts)


def _occurrence(keys: Indices) -> Indices:
    """How many times each key has come before."""
    order = keys.argsort(kind="stable")
    occurrence = np.empty_like(order)
    occurrence[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return occurrence


def _description(name: str, grid: Grid, column: int, samples: Labels) -> tuple[np.ndarray, np.ndarray] | None:
    """Each sample's one cell of a column, or None where that varies. Several plates are named together."""
    labels = _one_spelling(grid.labels(column))
    rows = np.flatnonzero((grid.traits(columns=column) & cells.EMPTY) == 0)
    rows = rows[np.unique(samples.rows[rows] * len(labels.texts) + labels.rows[rows], return_index=True)[1]]
    if len(rows) == len(np.unique(samples.rows[rows])):
        numbers, codes = encode([""] * len(samples.texts), grid.vocabulary)
        numbers[samples.rows[rows]] = grid.numbers[column, rows]
        codes[samples.rows[rows]] = grid.codes[column, rows]
        return numbers, codes
    if not _PLATE.search(name):
        return None
    plates: list[list[str]] = [[] for _ in samples.texts]
    for row in rows:
        plates[samples.rows[row]].append(labels.texts[labels.rows[row]])
    return encode([" + ".join(sorted(names)) for names in plates], grid.vocabulary)
