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
from engine.data.table import RawTable, below_header
from engine.runtime.arrays import Mask
from engine.text.wording import counted

_CONCENTRATIONS = ("Calc. Concentration", "Calc. Conc.", "Calc. Conc. Mean")
_REAGENT_GROUP = re.compile(r"standard|std|calibrator|blank|qc", re.I)


def _header(grid: Grid) -> int | None:
    rows = grid.rows_with("Sample", "Assay")
    return next((row for row in rows if below_header(grid, row).find(*_CONCENTRATIONS) is not None), None)


def matches(grid: Grid) -> bool:
    return _header(grid) is not None


def read(grid: Grid, findings: Findings) -> RawTable:
    table = _with_plates(grid, _header(grid) or 0)
    sample, assay, value = (table.find(*names) or 0 for names in (["Sample"], ["Assay"], _CONCENTRATIONS))
    assays = table.grid.labels(assay)
    table.grid = table.grid.take(assays.where(fold(text) not in ("", "assay") for text in assays.texts))
    table.grid = without_reagents(table.grid, sample, _reagents(table, sample), findings)
    _mark_limits(table, value)
    _report_unexplained(table, value, findings)
    excluded = _saying(table, "Excluded", re.compile(r"(true|yes|x|1|excluded)$", re.I))
    if excluded.any():
        table.grid.put(value, excluded, [""])
        findings.notes.append(f"Left out {counted(int(excluded.sum()), 'reading')} marked as excluded.")
    plate = table.find("Plate Name", "Plate")
    if plate is not None:
        name_by_plate(table.grid, sample, plate, assay, findings)
    wide = spread(table, sample, table.grid.labels(assay), value, [] if plate is None else [plate], findings)
    if plate is not None:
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


def _saying(table: RawTable, name: str, pattern: re.Pattern[str]) -> Mask:
    if (column := table.find(name)) is None:
        return np.zeros(table.grid.height, bool)
    labels = table.grid.labels(column)
    return labels.where(map(pattern.match, labels.texts))


def _numbers(table: RawTable, name: str) -> np.ndarray:
    column = table.find(name)
    return np.full(table.grid.height, np.nan) if column is None else table.grid.numbers[column]


def _reagents(table: RawTable, sample: int) -> Mask:
    samples = table.grid.labels(sample)
    # Only standards and controls have a concentration that is known beforehand.
    known = _numbers(table, "Concentration") > 0
    reagents = np.isin(samples.rows, samples.rows[known]) | named_as_reagents(samples)
    if table.find("Sample Group") is not None:
        controls = _saying(table, "Sample Group", re.compile(r"controls?\W*\d*$", re.I))
        are_the_kits = len(np.unique(samples.rows[controls])) <= MOST_KIT_CONTROLS
        return reagents | _saying(table, "Sample Group", _REAGENT_GROUP) | (controls & are_the_kits)
    # Workbench names standards S001, blanks B001 and controls C001, but so might a study its subjects.
    is_numbered = samples.where(re.fullmatch(r"[SU]\d{3}", text) for text in samples.texts)
    has_unknowns = any(re.fullmatch(r"U\d{3}", text) for text in samples.texts)
    if known.any() and not (known & is_numbered).any() and not has_unknowns:
        return reagents
    for letter, most in (("S", 12), ("B", 2), ("C", MOST_KIT_CONTROLS)):
        named = [text for text in samples.texts if re.fullmatch(rf"{letter}\d{{3}}", text)]
        if named and int(max(named)[1:]) <= most:
            reagents |= samples.where(text in named for text in samples.texts)
    return reagents


def _mark_limits(table: RawTable, value: int) -> None:
    """Mark each well that is out of range, with its limit where the export gives one."""
    dilution = np.nan_to_num(_numbers(table, "Dilution"), nan=1)
    in_range = _saying(table, "Detection Range", re.compile(r"(.*/ ?)?in", re.I))
    low, high = (_numbers(table, f"Detection Limits: Calc. {end}") for end in ("Low", "High"))
    # A limit belongs to the curve, so it scales with dilution, unless wells in range show that it has.
    scale = 1 if (table.grid.numbers[value] < 0.99 * low * dilution)[in_range].any() else dilution
    amounts = table.grid.numbers[value].copy()
    ends = ("below", "<LOD", low, np.less), ("above", ">ULOQ", high, np.greater)
    for word, mark, limits, is_beyond in ends:
        # A mean's status names each well's, and one well in range makes it a measurement.
        rows = _saying(table, "Detection Range", re.compile(word, re.I)) & ~in_range
        if table.find("Detection Range") is None:
            rows = is_beyond(amounts, limits * scale)
        table.grid.put(value, rows, [mark])
        table.grid.numbers[value, rows] = (limits * scale)[rows]


def _report_unexplained(table: RawTable, value: int, findings: Findings) -> None:
    """Workbench writes NaN for a signal off either end of the curve."""
    count = np.count_nonzero(table.grid.traits(columns=value) & MISSING)
    if count and table.find("Detection Range") is None:
        answer = findings.answer(
            "Read NaN as below the limit", marks=findings.reading.marks | {"NaN": "below"}
        )
        text = (
            f"With no Detection Range column to say why, readings off the curve ({count:,}) count as missing."
        )
        findings.offer(text, [answer])
