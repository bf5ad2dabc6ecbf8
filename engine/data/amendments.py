"""The parts of a Reading that can be applied to cells that are already read, as a project holds them."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from engine.data.cells import NUMBER, parse_cell
from engine.data.dataset import Column, Dataset, Status
from engine.data.intervals import interval_column
from engine.data.reading import Interval, Reading
from engine.runtime.arrays import Indices


def amended(dataset: Dataset, reading: Reading) -> Dataset:
    """With the missing codes, the record column and the intervals that `reading` adds to the dataset's own."""
    declared, columns = dataset.reading.column_missing_codes, dataset.columns
    added = {
        name: codes for name, codes in reading.column_missing_codes.items() if codes != declared.get(name)
    }
    if added:
        columns = tuple(_without(each, added[each.name]) if each.name in added else each for each in columns)
        now = structs.replace(dataset.reading, column_missing_codes=declared | added)
        dataset = replace(dataset, columns=columns, reading=now)
    if reading.record_key != dataset.reading.record_key:
        dataset = one_row_per_record(dataset, reading.record_key)
    return with_intervals(dataset, reading.intervals)


def with_intervals(dataset: Dataset, intervals: tuple[Interval, ...]) -> Dataset:
    """With their columns, and with no others' that it had."""
    names = {column.name for column in dataset.columns} if intervals else set()
    if intervals == dataset.reading.intervals and all(each.name in names for each in intervals):
        return dataset
    earlier = {each.name for each in dataset.reading.intervals}
    columns = [column for column in dataset.columns if column.name not in earlier]
    columns += [interval_column(dataset, each) for each in intervals]
    reading = structs.replace(dataset.reading, intervals=intervals)
    return replace(dataset, columns=tuple(columns), reading=reading)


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
