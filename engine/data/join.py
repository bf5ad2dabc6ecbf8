"""Matches the rows of two Datasets by ID."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, product

import numpy as np
from msgspec import structs

from engine.data import limits
from engine.data.cells import fold
from engine.data.dataset import Answer, Column, Dataset, Question, Status, cell_text
from engine.data.reading import Join, Reading
from engine.errors import Refusal
from engine.runtime.arrays import Mask
from engine.text.wording import counted, listed, quoted

_MOST_LISTED = 50
_FIRST_NOTE = "Joined "

_RowsById = dict[str, list[int]]
"""The rows of each ID."""


@dataclass(frozen=True)
class IdMatching:
    """What a join would do."""

    key: str
    other_key: str
    rows: int
    remarks: tuple[tuple[str, str], ...]
    """Every ID that is unmatched, repeated or without a reading, with which it is."""


class _Pairing:
    """Which rows of two tables go together, and the IDs that the user should hear of."""

    def __init__(self, first: Dataset, second: Dataset, join: Join) -> None:
        self.key, self.other_key = _keys(first, second, join)
        ids, other_ids = _ids(self.key), _ids(self.other_key)
        self.partner = partner = _partners(ids, other_ids, first.name, second.name)
        # Filled with medians, a sample that gave no reading in an assay would pass for data.
        empty, other_empty = _without_readings(first), _without_readings(second)
        self.failed = {a: b for a, b in partner.items() if empty[ids[a][0]] or other_empty[other_ids[b][0]]}
        kept = ((a, b) for a, b in partner.items() if a not in self.failed)
        self.rows = sorted((row, other) for a, b in kept for row in ids[a] for other in other_ids[b])
        self.sides = (first.name, ids, set(partner)), (second.name, other_ids, set(partner.values()))
        """Each table's name, its IDs, and those of them that are matched."""

    def notes(self) -> Iterator[str]:
        if failed := list(self.failed):
            count = counted(len(failed), "sample")
            yield f"Left out {count} in which no marker was measured: {listed(failed, _MOST_LISTED)}."
        if respelled := [f"{a} = {b}" for a, b in self.partner.items() if a.casefold() != b.casefold()]:
            yield f"IDs matched though spelled differently: {listed(respelled)}."
        for table, rows_of, matched in self.sides:
            if unmatched := [text for text in rows_of if text not in matched]:
                count = counted(len(unmatched), "ID")
                yield f"Left out {count} found only in {table}: {listed(unmatched, _MOST_LISTED)}."
            if repeated := [text for text, rows in rows_of.items() if len(rows) > 1]:
                yield f"{counted(len(repeated), 'repeated ID')} in {table}: {listed(repeated, _MOST_LISTED)}."


def match_ids(first: Dataset, second: Dataset, join: Join) -> IdMatching:
    pairing = _Pairing(first, second, join)
    remarks = [(text, "No marker was measured, so left out") for text in pairing.failed]
    for table, rows_of, matched in pairing.sides:
        remarks += [(text, f"Only in {table}, so left out") for text in rows_of if text not in matched]
        remarks += [(text, f"{len(rows)} times in {table}") for text, rows in rows_of.items() if rows[1:]]
    return IdMatching(pairing.key.name, pairing.other_key.name, len(pairing.rows), tuple(remarks))


def join_notes(joined: Dataset) -> tuple[str, ...]:
    """Those of its notes that tell how the rows were matched."""
    return tuple(dropwhile(lambda note: not note.startswith(_FIRST_NOTE), joined.notes))


def join_datasets(first: Dataset, second: Dataset, reading: Reading) -> Dataset:
    """The rows whose ID is in both, in the first's order. `reading` is the user's, with its join."""
    assert reading.join is not None
    pairing = _Pairing(first, second, reading.join)
    key, other_key = pairing.key, pairing.other_key
    if not pairing.rows:
        raise Refusal(
            f"No ID in “{key.name}” of {first.name} ({listed(list(_ids(key)), 3)}) is in “{other_key.name}” of "
            f"{second.name} ({listed(list(_ids(other_key)), 3)}); pick the columns that hold the same IDs."
        )
    rows, other_rows = np.array(pairing.rows).T
    keys = quoted(list(dict.fromkeys([key.name, other_key.name])))
    joined = f"{second.name} by {keys}: {counted(len(rows), 'row')}."
    notes = [_FIRST_NOTE + joined, *pairing.notes()]
    for dataset, column in ((first, key), (second, other_key)):
        if blank := int((column.status == Status.MISSING).sum()):
            notes.append(f"Left out {counted(blank, 'row')} of {dataset.name} with no ID.")
    limits.check_shape("The joined table", len(rows), len(first.columns) + len(second.columns) - 1)
    names, taken = {other_key.name: key.name}, {column.name for column in first.columns}
    added = [column for column in second.columns if column is not other_key]
    for column in added:
        names[column.name] = column.name + (f" ({second.name})" if column.name in taken else "")
    columns = [_rows_of(column, rows) for column in first.columns]
    columns += [replace(_rows_of(column, other_rows), name=names[column.name]) for column in added]
    columns[first.columns.index(key)] = _as_identifier(columns[first.columns.index(key)])
    join = structs.replace(reading.join, reading=second.reading, key=key.name, other_key=other_key.name)
    return Dataset(
        first.name,
        tuple(columns),
        structs.replace(first.reading, join=join),
        (*first.notes, *(f"{second.name}: {note}" for note in second.notes), *notes),
        first.questions + tuple(_lifted(question, names, reading) for question in second.questions),
        first.offers + tuple(_lifted(offer, names, reading) for offer in second.offers),
    )


def reading_of_second(reading: Reading, second_name: str) -> Reading:
    """The join's own Reading, with what the user chose for the joined table's columns and marks."""
    assert reading.join is not None
    own = reading.join.reading
    by_column = {
        field: getattr(own, field)
        | {name.removesuffix(f" ({second_name})"): choice for name, choice in getattr(reading, field).items()}
        for field in ("kinds", "column_missing_codes", "column_decimals")
    }
    codes = tuple(dict.fromkeys(own.missing_codes + reading.missing_codes))
    return structs.replace(own, marks=reading.marks | own.marks, missing_codes=codes, **by_column)


def _keys(first: Dataset, second: Dataset, join: Join) -> tuple[Column, Column]:
    def candidates(dataset: Dataset, name: str | None) -> list[Column]:
        if name is not None:
            return [dataset.column(name)]
        if found := [column for column in dataset.columns if column.kind == "identifier"]:
            return found[:10]
        raise Refusal(f"No column of {dataset.name} looks like an ID; pick the one to join by.")

    pairs = list(product(candidates(first, join.key), candidates(second, join.other_key)))
    if None in (join.key, join.other_key):
        # Row counters match one another whatever they count.
        pairs = [pair for pair in pairs if not all(map(_counts_rows, pair))]
    if not pairs:
        raise Refusal(
            f"The IDs of {first.name} and {second.name} both only count their rows, so would match whoever those "
            "are; pick the two columns to join by."
        )
    ids = {column: {_as_number(text) for text in _ids(column)} for pair in pairs for column in pair}
    shared = {(key, other): len(ids[key] & ids[other]) for key, other in pairs}
    key, other = max(pairs, key=lambda pair: (shared[pair] > 0 and _same_name(*pair), shared[pair]))
    first.require_settled([key.name])
    second.require_settled([other.name])
    return key, other


def _counts_rows(column: Column) -> bool:
    first = cell_text(column, 0)
    return first in ("0", "1") and all(
        cell_text(column, row) == str(row + int(first)) for row in range(len(column.values))
    )


def _same_name(key: Column, other: Column) -> bool:
    return fold(key.name.replace("_", "")) == fold(other.name.replace("_", ""))


def _ids(column: Column) -> _RowsById:
    rows = defaultdict(list)
    for row in np.flatnonzero(column.status != Status.MISSING).tolist():
        rows[cell_text(column, row)].append(row)
    return rows


def _as_number(text: str) -> str:
    """007, 7 and 7.0 are one ID that a spreadsheet has respelled."""
    match = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return match[1] if match else fold(text)


def _partners(ids: _RowsById, other_ids: _RowsById, name: str, other_name: str) -> dict[str, str]:
    spellings: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, texts in enumerate((ids, other_ids)):
        for text in texts:
            spellings[_as_number(text)][side].append(text)
    partner = {}
    for ours, theirs in spellings.values():
        if len(ours) == len(theirs) == 1:
            partner[ours[0]] = theirs[0]
        else:
            # A table that has both 007 and 7 means two subjects, so only the same spelling matches.
            partner |= {a: b for a in ours for b in theirs if a.casefold() == b.casefold()}
    if both := [a for a, b in partner.items() if len(ids[a]) > 1 and len(other_ids[b]) > 1]:
        raise Refusal(
            f"IDs that repeat in both {name} and {other_name} cannot be paired ({listed(both)}); "
            "join by a column that names each row of one table once."
        )
    return partner


def _without_readings(dataset: Dataset) -> Mask:
    empty = np.full(dataset.rows, dataset.is_assay)
    for column in dataset.columns:
        if column.kind == "numeric":
            empty &= column.status == Status.MISSING
    return empty


def _rows_of(column: Column, rows: np.ndarray) -> Column:
    """Levels that no row keeps are dropped."""
    values, status, levels = column.values[rows], column.status[rows], column.levels
    if levels:
        present = status != Status.MISSING
        used, values[present] = np.unique(values[present], return_inverse=True)
        levels = tuple(levels[int(level)] for level in used)
    return replace(column, values=values, status=status, levels=levels)


def _as_identifier(column: Column) -> Column:
    if column.kind != "numeric":
        return column
    _, firsts, inverse = np.unique(column.values, return_index=True, return_inverse=True)
    levels = tuple(cell_text(column, row) for row in firsts)
    return Column(column.name, "identifier", inverse.astype(float), np.zeros_like(column.status), levels)


def _lifted(question: Question, names: dict[str, str], reading: Reading) -> Question:
    """The second table's question, with answers that are Readings of the whole join."""
    assert reading.join is not None
    answers = []
    for answer in question.answers:
        join = structs.replace(reading.join, reading=answer.reading)
        answers.append(Answer(answer.label, structs.replace(reading, join=join)))
    return replace(question, columns=tuple(names[name] for name in question.columns), answers=tuple(answers))
