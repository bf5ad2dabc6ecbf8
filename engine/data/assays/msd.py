"""MSD Discovery Workbench: a row for each well and assay."""

import re
from dataclasses import replace

import numpy as np

from engine.data.assays.controls import MOST_KIT_CONTROLS, named_as_reagents, without_reagents
from engine.data.assays.plates import name_by_plate
from engine.data.cells import MISSING, fold
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.pivot import spread
from engine.data.table import RawTable, below_header, header_with
from engine.runtime.arrays import Mask
from engine.text.wording import counted

_CONCENTRATIONS = ("Calc. Concentration", "Calc. Conc.", "Calc. Conc. Mean")
_REAGENT_GROUP = re.compile(r"standard|std|calibrator|blank|qc", re.I)


def _header(grid: Grid) -> int | None:
    return header_with(grid, ["Sample", "Assay"], _CONCENTRATIONS)


def matches(grid: Grid) -> bool:
    return _header(grid) is not None


def read(grid: Grid, findings: Findings) -> RawTable:
    table = _with_plates(grid, _header(grid) or 0)
    sample, assay, value = (table.find(*names) or 0 for names in (["Sample"], ["Assay"], _CONCENTRATIONS))
    table.grid = table.grid.take(table.where(lambda text: fold(text) not in ("", "assay"), "Assay"))
    table.grid = without_reagents(table.grid, sample, _reagents(table, sample), findings)
    _mark_limits(table, value)
    _report_unexplained(table, value, findings)
    excluded = table.where(re.compile(r"(true|yes|x|1|excluded)$", re.I).match, "Excluded")
    if excluded.any():
        table.grid.put(value, excluded, [""])
        findings.notes.append(f"Left out {counted(int(excluded.sum()), 'reading')} marked as excluded.")
    if (plate := table.find("Plate Name", "Plate")) is None:
        return spread(table, sample, table.grid.labels(assay), value, [], findings)
    name_by_plate(table.grid, sample, plate, assay, findings)
    wide = spread(table, sample, table.grid.labels(assay), value, [plate], findings)
    wide.kinds[wide.names[1]] = "categorical"
    return wide


def _with_plates(grid: Grid, header: int) -> RawTable:
    """Where plates are stacked, each under its own title line, the titles become a column."""
    table = below_header(grid, header)
    is_title = np.count_nonzero(grid.codes[1:], axis=0) == 0
    titles = np.flatnonzero(is_title[:-1] & (grid.codes[:, 1:] == grid.codes[:, [header]]).all(axis=0))
    if len(titles) < 2 or table.find("Plate Name", "Plate") is not None:
        return table
    wider = table.grid.take(columns=[*range(grid.width), 0])
    for title in titles.tolist():
        wider.put(-1, slice(max(0, title - header), None), [grid.text(title, 0)])
    return replace(table, names=[*table.names, "Plate"], grid=wider)


def _reagents(table: RawTable, sample: int) -> Mask:
    samples = table.grid.labels(sample)
    # Only standards and controls have a concentration that is known beforehand.
    known = table.numbers("Concentration") > 0
    reagents = np.isin(samples.rows, samples.rows[known]) | named_as_reagents(samples)
    if table.find("Sample Group") is not None:
        controls = table.where(re.compile(r"controls?\W*\d*$", re.I).match, "Sample Group")
        are_the_kits = len(np.unique(samples.rows[controls])) <= MOST_KIT_CONTROLS
        return reagents | table.where(_REAGENT_GROUP.match, "Sample Group") | (controls & are_the_kits)
    # Workbench names standards S001, blanks B001 and controls C001, but so might a study its subjects.
    is_numbered = samples.where(re.compile(r"[SU]\d{3}").fullmatch)
    has_unknowns = any(re.fullmatch(r"U\d{3}", text) for text in samples.texts)
    if known.any() and not (known & is_numbered).any() and not has_unknowns:
        return reagents
    for letter, most in (("S", 12), ("B", 2), ("C", MOST_KIT_CONTROLS)):
        named = [text for text in samples.texts if re.fullmatch(rf"{letter}\d{{3}}", text)]
        if named and int(max(named)[1:]) <= most:
            reagents |= samples.among(named)
    return reagents


def _mark_limits(table: RawTable, value: int) -> None:
    """Mark each well that is out of range, with its limit where the export gives one."""
    dilution = np.nan_to_num(table.numbers("Dilution"), nan=1)
    in_range = table.where(re.compile(r"(.*/ ?)?in", re.I).match, "Detection Range")
    low, high = (table.numbers(f"Detection Limits: Calc. {end}") for end in ("Low", "High"))
    # A limit belongs to the curve, so it scales with dilution, unless wells in range show that it has.
    scale = 1 if (table.grid.numbers[value] < 0.99 * low * dilution)[in_range].any() else dilution
    amounts = table.grid.numbers[value].copy()
    ends = ("below", "<LOD", low, np.less), ("above", ">ULOQ", high, np.greater)
    for word, mark, limits, is_beyond in ends:
        # A mean's status names each well's, and one well in range makes it a measurement.
        rows = table.where(re.compile(word, re.I).match, "Detection Range") & ~in_range
        if table.find("Detection Range") is None:
            rows = is_beyond(amounts, limits * scale)
        table.grid.put(value, rows, [mark])
        table.grid.numbers[value, rows] = (limits * scale)[rows]


def _report_unexplained(table: RawTable, value: int, findings: Findings) -> None:
    """Workbench writes NaN for a signal off either end of the curve."""
    count = np.count_nonzero(table.grid.traits(columns=value) & MISSING)
    if count and table.find("Detection Range") is None:
        marks = findings.reading.marks | {"NaN": "below"}
        findings.offer(
            f"With no Detection Range column to say why, readings off the curve ({count:,}) count as missing.",
            [findings.answer("Read NaN as below the limit", marks=marks)],
        )
