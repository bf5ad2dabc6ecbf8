"""A file, or text pasted from the clipboard, to a Dataset."""

import io
import re
from pathlib import Path

from engine.data import limits
from engine.data.amendments import one_row_per_record, with_computed
from engine.data.assays import bioplex
from engine.data.assays.layouts import SINGLE_SHEET_READERS, layout_of, with_labels_first
from engine.data.columns import build_columns
from engine.data.dataset import Dataset
from engine.data.findings import Findings
from engine.data.formats.delimited import read_delimited, spaced_columns
from engine.data.formats.source import offer_other_sheets, open_source, refusing_damage
from engine.data.formats.statistical import read_statistical, statistical_format
from engine.data.formats.workbook import Workbook
from engine.data.grid import Grid
from engine.data.header import find_table
from engine.data.join import join_datasets, reading_of_second
from engine.data.pivot import pivot_table
from engine.data.reading import LAYOUT_NAMES, Join, Part, Reading
from engine.data.replicates import average_replicates
from engine.data.stack import read_stack
from engine.data.table import RawTable
from engine.errors import Refusal
from engine.runtime.job import Job

PASTED_NAME = "Pasted data"
_AS_FOUND = Reading()
_SHARE_OF_READING = 0.85


def read_dataset(path: Path, reading: Reading = _AS_FOUND, job: Job | None = None) -> Dataset:
    return _read(Path(path), Path(path).name, reading, job or Job())


def read_pasted(text: str, reading: Reading = _AS_FOUND, job: Job | None = None) -> Dataset:
    return _read(text, PASTED_NAME, reading, job or Job())


def read_second(source: Path | str, reading: Reading, job: Job) -> Dataset:
    """The table that `reading` joins to `source`, on its own."""
    assert reading.join is not None
    name = reading.join.reading.sheet if reading.join.path is None else Path(reading.join.path).name
    if name is None:
        raise Refusal("A join needs a second table; name its file, or its sheet in the same workbook.")
    return _read(second_source(source, reading.join), name, reading_of_second(reading, name), job)


def second_source(source: Path | str, join: Join | Part) -> Path | str:
    folder = source.parent if isinstance(source, Path) else Path()
    return source if join.path is None else folder / join.path


def load(
    source: Path | str, findings: Findings, job: Job, first_rows: int | None = None
) -> tuple[Grid | RawTable, Workbook | None]:
    """The cells of a file or of pasted text. A statistical file names its own columns, so gives a RawTable."""
    with refusing_damage(findings.name):
        if isinstance(source, str):
            data = source.encode(errors="replace")
            return read_delimited(lambda: io.BytesIO(data), findings, job, first_rows, "utf-8"), None
        limits.check_bytes(findings.name, source.stat().st_size)
        if suffix := statistical_format(source):
            return read_statistical(source, suffix, findings, job, first_rows), None
        opened, sheet = open_source(source, findings, job), findings.reading.sheet
        if not isinstance(opened, Workbook):
            if sheet is not None:
                raise Refusal(f"{findings.name} is a text file, so has no sheet “{sheet}”.")
            return read_delimited(opened, findings, job, first_rows, findings.reading.encoding), None
        if sheet is not None:
            return opened.grid(sheet, first_rows), opened
        findings.detected["sheet"], grid = opened.data_sheet(first_rows)
        return grid, opened


def _read(source: Path | str, name: str, reading: Reading, job: Job) -> Dataset:
    own = job.part(0, 1 if reading.join is None else 0.5)

    def read_part(part: Part, choices: Reading) -> Dataset:
        place, count = (reading.stack.index(part) + 1 if part in reading.stack else 0), len(reading.stack) + 1
        findings = Findings(Path(part.path).name if part.path else name, choices)
        return _read_one(second_source(source, part), findings, own.part(place / count, (place + 1) / count))

    dataset = read_stack(name, reading, read_part) if reading.stack else read_part(Part(), reading)
    if reading.join is not None:
        dataset = join_datasets(dataset, read_second(source, reading, job.part(0.5, 1)), reading)
    return with_computed(one_row_per_record(dataset, reading.record_key), reading)


def _read_one(source: Path | str, findings: Findings, job: Job) -> Dataset:
    table = _table(source, findings, job.part(0, _SHARE_OF_READING))
    if not table.grid.height:
        raise Refusal(f"{findings.name} has column names but no rows of data; check that it was saved whole.")
    if findings.reading.pivot:
        table = pivot_table(table, findings.reading.pivot, findings)
    columns = build_columns(table, findings, job.part(_SHARE_OF_READING, 1))
    if table.wells:
        columns = average_replicates(columns, findings, job)
    notes, questions, offers = tuple(findings.notes), tuple(findings.questions), tuple(findings.offers)
    return Dataset(findings.name, tuple(columns), findings.filled_reading(), notes, questions, offers)


def _table(source: Path | str, findings: Findings, job: Job) -> RawTable:
    cells, workbook = load(source, findings, job)
    if isinstance(cells, RawTable):
        return cells
    grid = cells.trimmed()
    if not grid.height:
        raise Refusal(f"{findings.name} is empty; open a file with a header row and rows of data.")
    grid = with_labels_first(grid, findings)
    layout = layout_of(grid, findings)
    if layout != "table":
        answer = findings.answer("Read it as a plain table", layout="table")
        findings.offer(f"{LAYOUT_NAMES[layout]}, read as one row for each sample.", [answer])
    if layout == "bio-plex":
        sheets = [(findings.reading.sheet or findings.name, grid)]
        if workbook and findings.reading.sheet is None:
            with refusing_damage(findings.name):
                sheets = [(name, workbook.grid(name).trimmed()) for name in workbook.visible]
        return bioplex.read(sheets, findings)
    if workbook:
        offer_other_sheets(workbook, findings)
    if layout != "table":
        return SINGLE_SHEET_READERS[layout](grid, findings)
    is_one_column = not workbook and grid.width == 1
    if is_one_column and re.search(r"\S +[-<>]?[\d.,]+ +\S", grid.text(grid.height - 1, 0)):
        raise spaced_columns(findings.name)
    return find_table(grid, findings)
