"""SPSS, Stata and SAS files, with their value labels and missing codes."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engine.data import limits
from engine.data.cells import ABOVE, BELOW, clean
from engine.data.findings import Findings
from engine.data.grid import CELLS_AT_A_TIME, Grid, assemble, encode
from engine.data.table import RawTable
from engine.data.vocabulary import Vocabulary
from engine.errors import Refusal
from engine.runtime.job import Job

Reader = Callable[..., tuple[dict[str, list[Any]], Any]]

READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_SIGNATURES = {
    ".sav": re.compile(rb"\$FL[23]@"),
    ".por": re.compile(rb".{0,60}(SPSS PORT FILE|\xe2\xd7\xe2\xe2@\xd7\xd6\xd9\xe3)", re.S),
    ".dta": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00"),
    ".sas7bdat": re.compile(rb"\0{12}\xc2\xea\x81\x60"),
    ".xpt": re.compile(rb"HEADER RECORD\*{7}LIB"),
}
_LIMIT = r".*(detect|quantif|quantit|\b[lu]?lo[dq]\b|\bm?dl\b|(assay|measur\w+|curve) range)"
_LIMITS = {
    "<LOD": re.compile(rf"(<|≤|below|under\b|less than|lower than){_LIMIT}", re.I),
    ">ULOQ": re.compile(rf"(>|≥|above|over\b|(greater|more|higher) than|exceed){_LIMIT}", re.I),
}
_UNDETECTED = re.compile(r"(not |non-?|un)detect", re.I)
_DURATION = re.compile(r"(D?TIME|HHMM)[\d.]*")
_NO_ANSWER = re.compile(
    r"refus|missing|unknown|n[o'’]t know|not (done|applic|avail|answ|meas)|no answer", re.I
)
# Each call passes over the rows before its own, so a large file takes larger steps.
_MOST_STEPS = 40


def statistical_format(path: Path) -> str | None:
    """Its usual suffix, told by the first bytes or else by the name."""
    with path.open("rb") as stream:
        start = stream.read(80)
    found = [suffix for suffix, signature in _SIGNATURES.items() if signature.match(start)]
    return next((suffix for suffix in (*found, path.suffix.lower()) if suffix in READERS), None)


def read_statistical(
    path: Path, suffix: str, findings: Findings, job: Job, first_rows: int | None
) -> RawTable:
    import pyreadstat

    read = partial(getattr(pyreadstat, READERS[suffix]), path, output_format="dict")
    if findings.reading.encoding and suffix != ".por":
        read = partial(read, encoding=findings.reading.encoding)
    _, about = read(metadataonly=True)
    names = about.column_names
    rows = about.number_rows or path.stat().st_size // (8 * len(names))
    limits.check_shape(findings.name, rows, len(names))
    step = first_rows or 1 + max(CELLS_AT_A_TIME // len(names), rows // _MOST_STEPS)
    vocabulary, blocks, done = Vocabulary(findings.reading.marks), [], 0
    while done % step == 0 and done != first_rows:
        job.progress(f"Reading {findings.name}", min(1, done / (rows + 1)))
        try:
            columns, _ = read(row_offset=done, row_limit=step)
        except OverflowError:
            raise Refusal(
                f"{findings.name} holds a date outside the years 1 to 9999; correct it, or declare it missing."
            ) from None
        if not len(columns[names[0]]):
            break
        numbers, codes = zip(*(encode(list(columns[name]), vocabulary) for name in names), strict=True)
        blocks.append((np.column_stack(numbers), np.column_stack(codes)))
        done += len(codes[0])
        limits.check_shape(findings.name, done, len(names))
    grid = assemble(blocks, vocabulary, job)
    table = RawTable(names, grid)
    table.labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    if not done:
        return table
    as_stored = partial(read, row_limit=done, disable_datetime_conversion=True)
    _read_durations(table, about, as_stored, suffix in (".sav", ".zsav", ".por"), findings)
    value_labels = {name: labels for name, labels in about.variable_value_labels.items() if name in names}
    for name, labels in value_labels.items():
        if _apply_labels(grid, names.index(name), labels):
            table.kinds[name] = "categorical"
            table.orders[name] = [labels[c] for c in sorted(labels, key=lambda c: (isinstance(c, str), c))]
    findings.note_any("Value labels stand in for the codes of {}.", table.kinds)
    if suffix in (".sav", ".zsav", ".dta"):
        as_stored = partial(as_stored, user_missing=True)
    _apply_limits(table, value_labels, as_stored, findings)
    return table


def _read_durations(table: RawTable, about: Any, read: Reader, is_spss: bool, findings: Findings) -> None:
    """The library makes them times of day, which start again after 24 hours."""
    formats, durations = about.original_variable_types, []
    names = [name for name in table.names if _DURATION.fullmatch(formats.get(name) or "")]
    for name, seconds in read(usecols=names)[0].items() if names else ():
        hours = np.array(seconds, float) / 3600
        # SAS uses the same format for the time of day.
        if is_spss or ((hours < 0) | (hours >= 24)).any():
            table.grid.put(table.names.index(name), slice(None), hours.tolist())
            table.units[name] = "h"
            durations.append(name)
    findings.note_any("The times in {} were read as numbers of hours.", durations)


def _apply_limits(
    table: RawTable, value_labels: dict[str, dict[Any, str]], read: Reader, findings: Findings
) -> None:
    """In a measurement, a code labelled like "Below LOD" is that mark, even where it is declared missing."""
    marks = {
        name: {code: mark for code, label in labels.items() if (mark := _limit(label, table.grid.vocabulary))}
        for name, labels in value_labels.items()
    }
    names, marked = [name for name in marks if marks[name] and name not in table.kinds], []
    for name, codes in read(usecols=names)[0].items() if names else ():
        if rows := [row for row, code in enumerate(codes) if code in marks[name]]:
            table.grid.put(table.names.index(name), rows, [marks[name][codes[row]] for row in rows])
            marked.append(name)
    findings.note_any("Codes labelled as below or above a limit were read so in {}.", marked)


def _limit(label: str, vocabulary: Vocabulary) -> str | None:
    label = clean(label)
    if vocabulary.parse(label).traits & (BELOW | ABOVE):
        return label
    return next((mark for mark, pattern in _LIMITS.items() if pattern.match(label)), None)


def _apply_labels(grid: Grid, column: int, value_labels: dict[Any, str]) -> bool:
    """Whether the column is one of categories. In a measurement, only a label like "Refused" is applied."""
    labels = {str(code).strip().removesuffix(".0"): label for code, label in value_labels.items() if label}
    cells = grid.labels(column)
    present = [text for text in cells.texts if text]
    answers = [labels[text] for text in present if text in labels and not _NO_ANSWER.search(labels[text])]
    unlabelled = sum(text not in labels for text in present)
    is_measured = unlabelled and all(_limit(answer, grid.vocabulary) for answer in answers)
    is_categorical = bool(answers) and not is_measured and unlabelled < len(present) / 2
    for index, text in enumerate(cells.texts):
        if not text or not (label := labels.get(text)):
            continue
        # Zero is a fair value for "Not detected", but -1 or 999 is not.
        if is_categorical or _NO_ANSWER.search(label) or (text != "0" and _UNDETECTED.match(label)):
            grid.put(column, cells.rows == index, [label])
    return is_categorical
