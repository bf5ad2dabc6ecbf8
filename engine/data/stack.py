"""Plates or cohorts from several files or sheets, one under another, with their origin as a column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from msgspec import structs

from engine.data import limits
from engine.data.assays.plates import DEFAULT_NAME
from engine.data.cells import fold
from engine.data.dataset import Column, Dataset, Question, Status
from engine.data.grid import Labels
from engine.data.kinds import levels_of
from engine.data.reading import Kind, Part, Reading
from engine.data.table import distinct_names
from engine.errors import Refusal
from engine.text.wording import counted, listed

_ORIGIN = "Source"


def origin_of(dataset: Dataset) -> str:
    """The name of the column that says which table each row is from; empty if there was only one."""
    names = (column.name for column in dataset.columns) if dataset.reading.stack else ()
    return max(filter(re.compile(rf"{_ORIGIN}( \(\d+\))?").fullmatch, names), default="")


def read_stack(name: str, reading: Reading, read: Callable[[Part, Reading], Dataset]) -> Dataset:
    """`read` reads one part. All are read with the same choices."""
    parts = (Part(sheet=reading.sheet), *reading.stack)

    def read_part(part: Part, kinds: dict[str, Kind]) -> Dataset:
        return read(part, structs.replace(reading, sheet=part.sheet, stack=(), kinds=kinds | reading.kinds))

    datasets = [read_part(part, {}) for part in parts]
    origins = _origins(name, parts, datasets)
    kinds = _common_kinds(datasets)
    for at, dataset in enumerate(datasets):
        # A few rows are no guide to a column's kind.
        if others := {c.name: kinds[fold(c.name)] for c in dataset.columns if c.kind != kinds[fold(c.name)]}:
            datasets[at] = read_part(parts[at], others)
    return _stacked(datasets, origins, reading)


def _origins(name: str, parts: Sequence[Part], datasets: Sequence[Dataset]) -> list[str]:
    files = [part.path or name for part in parts]
    places = [(file, each.reading.sheet) for file, each in zip(files, datasets, strict=True)]
    if len(set(places)) < len(places):
        raise Refusal("The same table is stacked twice, which would count its samples twice; remove one.")
    stems = [Path(file).stem if len(set(files)) > 1 else "" for file in files]
    sheets = [(sheet or "") if files.count(file) > 1 else "" for file, sheet in places]
    return distinct_names([" ".join(filter(None, pair)) for pair in zip(stems, sheets, strict=True)])


def _common_kinds(datasets: Sequence[Dataset]) -> dict[str, Kind]:
    """That of the part with the most values in the column."""
    columns = [column for each in datasets for column in each.columns]
    columns.sort(key=lambda column: np.count_nonzero(column.status != Status.MISSING))
    return {fold(column.name): column.kind for column in columns}


def _stacked(datasets: Sequence[Dataset], origins: list[str], reading: Reading) -> Dataset:
    by_name = [{fold(column.name): column for column in each.columns} for each in datasets]
    names = {key: column.name for each in reversed(by_name) for key, column in each.items()}
    keys = list(dict.fromkeys(key for each in by_name for key in each))
    sizes, pairs = [each.rows for each in datasets], list(zip(origins, datasets, strict=True))
    limits.check_shape("The stacked table", sum(sizes), len(keys) + 1)
    counts = [f"{origin} ({counted(each.rows, 'row')})" for origin, each in pairs]
    notes = [f"Stacked {listed(counts, 30)}."]
    for origin, own in zip(origins, by_name, strict=True):
        if 2 * len(own.keys() & by_name[0].keys()) < min(len(own), len(by_name[0])):
            raise Refusal(
                f"{origin} shares few of its columns with {origins[0]}; to add columns by ID, join it instead."
            )
        if lacking := [names[key] for key in keys if key not in own]:
            notes.append(f"Not in {origin}, so missing there: {listed(lacking)}.")
    columns = [_one_column(names[key], [each.get(key) for each in by_name], sizes, origins) for key in keys]
    codes = np.repeat(np.arange(len(sizes), dtype=float), sizes)
    origin = distinct_names([*(column.name for column in columns), _ORIGIN])[-1]
    columns.append(Column(origin, "categorical", codes, np.zeros(len(codes), np.uint8), tuple(origins)))

    def lifted(origin: str, question: Question) -> Question:
        whole = partial(structs.replace, sheet=reading.sheet, stack=reading.stack)
        answers = tuple(replace(answer, reading=whole(answer.reading)) for answer in question.answers)
        concerned = tuple(names[fold(name)] for name in question.columns)
        refusals = tuple(f"{origin}: {text}" for text in question.refusals)
        return Question(f"{origin}: {question.text}", concerned, answers, refusals)

    return Dataset(
        datasets[0].name,
        tuple(columns),
        structs.replace(datasets[0].reading, stack=reading.stack, kinds=reading.kinds),
        (*notes, *(f"{origin}: {note}" for origin, each in pairs for note in each.notes)),
        tuple(lifted(origin, question) for origin, each in pairs for question in each.questions),
        tuple(
            lifted(origin, offer)
            for origin, each in pairs
            for offer in each.offers
            if all(answer.reading.sheet in (None, each.reading.sheet) for answer in offer.answers)
        ),
    )


def _one_column(name: str, parts: list[Column | None], sizes: list[int], origins: list[str]) -> Column:
    present = [part for part in parts if part is not None]
    if len(units := {fold(part.unit): part.unit for part in present if part.unit}) > 1:
        raise Refusal(
            f"“{name}” is in {listed(list(units.values()))} in the stacked tables; convert it to one unit."
        )
    first = replace(present[0], name=name, under_lod=sum(part.under_lod for part in present))
    filled = [
        part or Column(name, first.kind, np.full(size, np.nan), np.full(size, Status.MISSING, np.uint8))
        for part, size in zip(parts, sizes, strict=True)
    ]
    status = np.concatenate([part.status for part in filled])
    if first.kind == "numeric":
        return replace(first, values=np.concatenate([part.values for part in filled]), status=status)
    texts: list[str] = []
    for part, origin in zip(filled, origins, strict=True):
        # Each plate numbers its samples afresh.
        is_afresh = first.kind == "identifier" and all(map(DEFAULT_NAME.fullmatch, part.levels))
        levels = [*(f"{origin} {level}" if is_afresh else level for level in part.levels), ""]
        texts += [levels[code] for code in np.nan_to_num(part.values, nan=-1).astype(np.intp).tolist()]
    values, merged = levels_of(Labels.of(texts), status != Status.MISSING, first.kind)
    return replace(first, values=values, status=status, levels=merged)
