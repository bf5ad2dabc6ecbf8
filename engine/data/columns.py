"""Interprets a table's cells, column by column."""

from collections.abc import Iterator

import numpy as np

from engine.data import cells
from engine.data.dataset import Column, Status
from engine.data.decimals import Decimals
from engine.data.findings import Findings
from engine.data.kinds import kind_of, levels_of, shared_unit
from engine.data.marks import STARRED, StrayTexts, meaning_of_stars
from engine.data.reading import Stars
from engine.data.table import RawTable
from engine.data.vocabulary import FIRST_TEXT, NUMBER_CODE, Traits
from engine.runtime.job import Job


def build_columns(table: RawTable, findings: Findings, job: Job) -> list[Column]:
    kinds, helds = [], []
    for column, name, traits in _each_column(table, findings, job.part(0, 0.4)):
        held = int(np.bitwise_or.reduce(traits))
        kind = findings.reading.kinds.get(name) or table.kinds.get(name)
        kinds.append(kind := kind or kind_of(name, table.grid, column, traits, held))
        helds.append(held if kind == "numeric" else 0)
    decimals = Decimals(table, int(np.bitwise_or.reduce(helds)), findings)
    strays = StrayTexts(table, findings)
    starred = [column for column, held in enumerate(helds) if held & STARRED]
    statuses = _statuses(meaning_of_stars(table, starred, findings))
    columns = []
    for column, name, traits in _each_column(table, findings, job.part(0.4, 1)):
        kind, unit, label = kinds[column], table.units.get(name, ""), table.labels.get(name, "")
        if kind != "numeric":
            present = (traits & cells.EMPTY) == 0
            values, levels = levels_of(table.grid.labels(column), present, kind, table.orders.get(name, ()))
            status = np.where(present, Status.MEASURED, Status.MISSING).astype(np.uint8)
            columns.append(Column(name, kind, values, status, levels, unit=unit, label=label))
            continue
        values, held = table.grid.numbers[column].copy(), helds[column]
        if held & cells.UNIT and (typed := shared_unit(table.grid, column, traits)):
            unit = typed
            traits[(traits & cells.UNIT) != 0] ^= cells.WORDS | cells.NUMBER
            findings.notes.append(f"The numbers in {name} were read without their unit, {unit}.")
        if held & cells.WORDS and (stray := (traits & cells.WORDS) != 0).any():
            strays.add(column, stray)
        status = statuses.take(traits.astype(np.uint8))
        if held & (cells.WORDS | cells.MISSING):
            values[status == Status.MISSING] = np.nan
        decimals.settle(column, values, traits, held)
        is_log2, under_lod = name in table.under_lod, table.under_lod.get(name, 0)
        columns.append(Column(name, kind, values, status, (), is_log2, under_lod, unit, label))
    decimals.report()
    strays.report()
    return columns


def _each_column(table: RawTable, findings: Findings, job: Job) -> Iterator[tuple[int, str, Traits]]:
    """Each column's traits, with the codes that the user declared made missing."""
    reading, grid = findings.reading, table.grid
    for column, name in enumerate(table.names):
        job.progress(f"Checking the columns of {findings.name}", column / grid.width)
        traits = grid.traits(columns=column)
        if declared := reading.missing_codes + reading.column_missing_codes.get(name, ()):
            parsed = [grid.vocabulary.parse(cells.clean(code)) for code in declared]
            numbers = [cell.value for cell in parsed if cell.traits & cells.NUMBER]
            traits[np.isin(grid.numbers[column], numbers) & ((traits & cells.NUMBER) != 0)] = cells.MISSING
            if len(numbers) < len(declared):
                codes, texts = grid.codes[column], set(map(cells.fold, declared))
                present = np.unique(codes[codes >= FIRST_TEXT]).tolist()
                found = [code for code in present if cells.fold(grid.vocabulary.text(code, np.nan)) in texts]
                traits[np.isin(codes, found)] = cells.MISSING
        if "delimiter" not in findings.detected and (has_comma := (traits & cells.COMMA) != 0).any():
            # Among a workbook's whole numbers, the text 1,2 may well be two codes.
            numbers = grid.numbers[column, grid.codes[column] == NUMBER_CODE]
            mark = reading.column_decimals.get(name, reading.decimal)
            if len(numbers) > has_comma.sum() and not (numbers % 1).any() and mark != ",":
                traits[has_comma & (traits & cells.NUMBER != 0)] = cells.WORDS
        yield column, name, traits


def _statuses(stars: Stars) -> np.ndarray:
    """The status for each value of a cell's first eight traits."""
    statuses = np.full(256, Status.MISSING, np.uint8)
    limits = (Status.BELOW_LIMIT, Status.ABOVE_LIMIT)
    statuses[cells.NUMBER] = Status.MEASURED
    statuses[[cells.BELOW, cells.ABOVE]] = limits
    statuses[[cells.STAR, cells.TWO_STARS]] = limits if stars == "limit" else Status.EXTRAPOLATED
    return statuses
