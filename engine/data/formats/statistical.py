"""SPSS, Stata and SAS files, with their value labels and missing codes."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from engine.data import limits
from engine.data.findings import Findings
from engine.data.grid import CELLS_AT_A_TIME, Grid, assemble, encode
from engine.data.table import Table, by_row_number
from engine.data.vocabulary import Vocabulary
from engine.job import Job
from engine.wording import listed

READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_NO_ANSWER = re.compile(
    r"refus|missing|unknown|n[o'’]t know|not (done|applic|avail|answ|meas)|no answer", re.I
)
# Each call passes over the rows before its own, so a large file takes larger steps.
_MOST_STEPS = 40


def read_statistical(path: Path, findings: Findings, job: Job, first_rows: int | None = None) -> Table:
    import pyreadstat

    read = getattr(pyreadstat, READERS[path.suffix.lower()])
    options = {"output_format": "dict"}
    if findings.reading.encoding and path.suffix.lower() != ".por":
        options["encoding"] = findings.reading.encoding
    _, about = read(path, metadataonly=True, **options)
    names = about.column_names
    rows = about.number_rows or path.stat().st_size // (8 * len(names))
    limits.check_shape(findings.name, rows, len(names))
    step = first_rows or 1 + max(CELLS_AT_A_TIME // len(names), rows // _MOST_STEPS)
    vocabulary, blocks, done = Vocabulary(findings.reading.marks), [], 0
    while done % step == 0 and done != first_rows:
        job.progress(f"Reading {findings.name}", min(1, done / (rows + 1)))
        columns, _ = read(path, row_offset=done, row_limit=step, **options)
        if not len(columns[names[0]]):
            break
        numbers, codes = zip(*(encode(list(columns[name]), vocabulary) for name in names), strict=True)
        blocks.append((np.column_stack(numbers), np.column_stack(codes)))
        done += len(codes[0])
        limits.check_shape(findings.name, done, len(names))
    grid = assemble(blocks, vocabulary, job)
    table = Table(names, grid, by_row_number(grid))
    for name, labels in about.variable_value_labels.items() if done else ():
        if name in names and _apply_labels(grid, names.index(name), labels):
            table.kinds[name] = "categorical"
    if table.kinds:
        findings.notes.append(f"Value labels stand in for the codes of {listed(list(table.kinds))}.")
    return table


def _apply_labels(grid: Grid, column: int, value_labels: dict[Any, str]) -> bool:
    """Whether the column is one of categories. In a measurement, only a label like "Refused" is applied."""
    labels = {str(code).strip().removesuffix(".0"): label for code, label in value_labels.items() if label}
    cells = grid.labels(column)
    present = [text for text in cells.texts if text]
    answers = [text for text in present if text in labels and not _NO_ANSWER.search(labels[text])]
    is_categorical = bool(answers) and sum(text in labels for text in present) > len(present) / 2
    for index, text in enumerate(cells.texts):
        if text and text in labels and (is_categorical or _NO_ANSWER.search(labels[text])):
            grid.put(column, cells.rows == index, [labels[text]])
    return is_categorical
