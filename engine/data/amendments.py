"""The parts of a Reading that can be applied to cells that are already read, as a project holds them."""

from dataclasses import replace
from functools import reduce

import numpy as np
from msgspec import structs

from engine.data.cells import NUMBER, parse_cell
from engine.data.dataset import Column, Dataset, Status
from engine.data.formulas import computed
from engine.data.intervals import interval_column
from engine.data.reading import Reading
from engine.runtime.arrays import Indices


def amended(dataset: Dataset, reading: Reading) -> Dataset:
    """With the missing codes, the record column and the computed ones that `reading` adds to the dataset's own."""
    given, declared, columns = dataset, dataset.reading.column_missing_codes, dataset.columns
    added = {
        name: codes for name, codes in reading.column_missing_codes.items() if codes != declared.get(name)
    }
    if added:
        columns = tuple(_without(each, added[each.name]) if each.name in added else each for each in columns)
        now = structs.replace(dataset.reading, column_missing_codes=declared | added)
        dataset = replace(dataset, columns=columns, reading=now)
    if reading.record_key != dataset.reading.record_key:
        dataset = one_row_per_record(dataset, reading.record_key)
    is_same = (reading.intervals, reading.formulas) == (dataset.reading.intervals, dataset.reading.formulas)
    return dataset if dataset is given and is_same else with_computed(dataset, reading, dataset.reading)


def with_computed(dataset: Dataset, reading: Reading, before: Reading | None = None) -> Dataset:
    """With the columns of its intervals and formulas, in place of those that it had `before`."""
    earlier = (
        {each.name for kind in (before.intervals, before.formulas) for each in kind} if before else set()
    )
    if not (earlier or reading.intervals or reading.formulas):
        return dataset
    columns = [column for column in dataset.columns if column.name not in earlier]
    columns += [interval_column(dataset, each) for each in reading.intervals]
    now = structs.replace(dataset.reading, intervals=reading.intervals, formulas=reading.formulas)
    return reduce(computed, reading.formulas, replace(dataset, columns=tuple(columns), reading=now))


def one_row_per_record(dataset: Dataset, key: str | None) -> Dataset:
    """Each column takes the first value that it has among a record's rows."""
    if key is None:
        return dataset
    _, first, record = np.unique(
        dataset.column(key).values, return_index=True, return_inverse=True, equal_nan=False
    )
    record = first.argsort().argsort()[record]
    note = (
        f"The {dataset.rows:,} rows were merged into {len(first):,} records by “{key}”; where a record had several "
        "values in a column, the first was taken."
    )
    return replace(
        dataset,
        columns=tuple(_first_values(column, record, len(first)) for column in dataset.columns),
        reading=structs.replace(dataset.reading, record_key=key),
        notes=(*dataset.notes, note),
    )


def _first_values(column: Column, record: Indices, records: int) -> Column:
    order = np.lexsort((column.status == Status.MISSING, record))
    rows = order[record[order].searchsorted(np.arange(records))]
    return replace(column, values=column.values[rows], status=column.status[rows])


def _without(column: Column, codes: tuple[str, ...]) -> Column:
    numbers = [cell.value for cell in (parse_cell(code, {}) for code in codes) if cell.traits & NUMBER]
    if column.kind != "numeric":
        numbers = [index for index, level in enumerate(column.levels) if level in codes]
    is_code = np.isin(column.values, numbers) & (column.status == Status.MEASURED)
    status = np.where(is_code, np.uint8(Status.MISSING), column.status)
    return replace(column, values=np.where(is_code, np.nan, column.values), status=status)
