"""xlsx, xlsb, xls and ods workbooks, whose cells calamine reads."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from engine.data import limits
from engine.data.assays.layouts import is_export
from engine.data.cells import NUMBER, VALUE, WORDS, fold
from engine.data.edges import is_of_markers
from engine.data.findings import Findings
from engine.data.formats.appearance import Appearance
from engine.data.formats.survey import SheetSurvey
from engine.data.formats.workbook import ABOUT_THE_DATA, Workbook
from engine.data.formats.xlsb import Xlsb
from engine.data.formats.xlsx import Xlsx
from engine.data.grid import CELLS_AT_A_TIME, Grid, assemble, encode
from engine.data.kinds import names_an_identifier
from engine.data.vocabulary import Codes, Vocabulary
from engine.errors import Refusal
from engine.runtime.arrays import Floats
from engine.runtime.job import Job
from engine.text.wording import listed

Loaded = TypeVar("Loaded")

_LARGEST_COVER, _LISTS = 2000, 15
_TELLING_ROWS, _TELLING_COLUMNS = 100, 60


class Spreadsheet(Workbook):
    def __init__(
        self,
        path: Path,
        contents: Xlsx | Xlsb | list[SheetSurvey],
        is_ods: bool,
        findings: Findings,
        job: Job,
    ) -> None:
        """Calamine loads all the sheets of an xls or ods at once, so `contents` is then their surveys."""
        self._contents, self._is_ods, self._findings, self._job = contents, is_ods, findings, job
        self._vocabulary = Vocabulary(findings.reading.marks)
        memory = (
            sum(2 * each.memory() for each in contents) if isinstance(contents, list) else contents.memory
        )
        with path.open("rb") as stream:
            self._book = self._open(stream, memory + 3 * path.stat().st_size)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = findings.sheets = tuple(sheet.name for sheet in sheets)
        self.visible = tuple(sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
        if not sheets:
            raise Refusal(f"{findings.name} has no sheet of cells; open the workbook that holds the data.")

    def grid(self, name: str, first_rows: int | None = None) -> Grid:
        if name not in self.sheets:
            raise Refusal(
                f"{self._findings.name} has no sheet named “{name}”; its sheets are {listed(self.sheets, 30)}."
            )
        return self._noted(name, *self._read(name, first_rows))

    def data_sheet(self, first_rows: int | None) -> tuple[str, Grid]:
        """The first that holds a table of numbers, unless it is an export's cover or describes another sheet."""
        names = sorted(self.visible or self.sheets, key=lambda name: bool(ABOUT_THE_DATA.search(name)))
        best = None
        for name in names:
            grid, appearance = self._read(name, first_rows)
            traits = grid.traits(slice(1000), slice(1000))
            rows = int((traits & VALUE).any(axis=0).sum())
            # Ranges such as ≥60 are categories, unless there are numbers beside them.
            is_table = rows >= 3 and grid.width > 1 and bool((traits & NUMBER).any())
            merit = rows, min(2, np.count_nonzero(grid.codes.any(axis=0))), appearance.has_only_errors
            if best is None or is_table or merit > best[0]:
                best = merit, name, grid, appearance
            if is_table:
                break
        assert best is not None
        _, name, grid, appearance = best
        may_be_cover = appearance.survey.filled <= _LARGEST_COVER or is_of_markers(grid.text(0, 0))
        others = [other for other in names if other != name]
        if others and may_be_cover and not _is_export(grid) and (better := self._behind(grid, others)):
            return better, self.grid(better, first_rows)
        return name, self._noted(name, grid, appearance)

    def _behind(self, cover: Grid, names: list[str]) -> str | None:
        """The first export, or else the table of which `cover` lists most headings."""
        book, described = self._book, dict[str, int]()
        # A list of samples is a table of its own, even if they head another's columns.
        lists = [
            set(map(fold, cover.labels(at).texts)) - {""}
            for at, heading in enumerate(cover.row(0, slice(_LISTS)) if cover.height else ())
            if is_of_markers(heading) or not names_an_identifier(heading)
        ]
        # A sheet that cannot be read is no reason to refuse another.
        with suppress(Refusal, MemoryError, CalamineError):
            if isinstance(self._contents, Xlsx):
                book = self._open(self._contents.shortened(), 2 * self._contents.memory)
            for name in names:
                survey = self._survey(name) if book is self._book else SheetSurvey()
                sheet = self._load(book, name, survey, with_merges=False)
                if _is_export(head := self._cells(sheet, _TELLING_ROWS, Appearance(survey))):
                    return name
                if _share_of_numbers(head) > _share_of_numbers(cover) and (
                    count := _listed_headings(head, lists)
                ):
                    described[name] = count
        return max(described, key=described.__getitem__, default=None)

    def _noted(self, name: str, grid: Grid, appearance: Appearance) -> Grid:
        notes = self._findings.notes
        notes += [note for note in appearance.notes(grid, f"sheet “{name}”") if note not in notes]
        return grid

    def _read(self, name: str, first_rows: int | None) -> tuple[Grid, Appearance]:
        appearance = Appearance(self._survey(name))
        # Calamine does not tell which cells of an ods are merged.
        sheet = self._load(self._book, name, appearance.survey, with_merges=not self._is_ods)
        grid = self._cells(sheet, first_rows, appearance)
        if sheet.start is not None and not grid.codes.any():
            appearance.has_only_errors = CellError in map(type, chain(*sheet.iter_rows(preserve_errors=True)))
        appearance.apply_formats(grid)
        if self._is_ods:
            appearance.apply_long_times(grid)
        for (top, left), (bottom, _) in () if self._is_ods else sheet.merged_cell_ranges:
            # A cell merged down a column holds for each of its rows.
            for part in (grid.numbers, grid.codes):
                part[left : left + 1, top + 1 : bottom + 1] = part[left : left + 1, top : top + 1]
        return grid, appearance

    def _survey(self, name: str) -> SheetSurvey:
        if isinstance(self._contents, list):
            return self._contents[self._book.sheet_names.index(name)]
        return self._contents.survey(name)

    def _open(self, stream: IO[bytes], memory: int) -> CalamineWorkbook:
        # From an open file the format is told by content, so a wrong extension does no harm.
        return self._interruptibly(lambda: CalamineWorkbook.from_filelike(stream), memory)

    def _load(
        self, book: CalamineWorkbook, name: str, survey: SheetSurvey, with_merges: bool
    ) -> CalamineSheet:
        survey.check(f"Sheet “{name}” of {self._findings.name}")
        return self._interruptibly(
            lambda: book.get_sheet_by_name(name, load_merged_cells=with_merges), survey.memory()
        )

    def _cells(self, sheet: CalamineSheet, first_rows: int | None, appearance: Appearance) -> Grid:
        if sheet.start is None:
            return Grid.blank(0, 0, self._vocabulary)
        # The rows begin at the sheet's first, but the columns only at the first that is used.
        margin = [""] * sheet.start[1]
        rows = (margin + row for row in islice(sheet.iter_rows(), first_rows))
        blocks: list[tuple[Floats, Codes]] = []
        width = len(margin) + sheet.width
        step = 1 + CELLS_AT_A_TIME // width
        while block := list(islice(rows, step)):
            self._job.progress(f"Reading {self._findings.name}", min(1, len(blocks) * step / sheet.height))
            limits.check_memory(0)
            cells = appearance.in_hours([cell for row in block for cell in row], width)
            numbers, codes = encode(cells, self._vocabulary)
            blocks.append((numbers.reshape(len(block), -1), codes.reshape(len(block), -1)))
        return assemble(blocks, self._vocabulary, self._job)

    def _interruptibly(self, load: Callable[[], Loaded], memory: int) -> Loaded:
        """Calamine frees the GIL but cannot be stopped, so a cancelled job leaves it to finish alone."""
        future: Future[Loaded] = Future()

        def work() -> None:
            try:
                # Here the thread's own memory is already taken.
                limits.check_memory(memory)
                future.set_result(load())
            except BaseException as error:
                # A panic in the library is no Exception.
                future.set_exception(error if isinstance(error, Exception) else ValueError(str(error)))

        threading.Thread(target=work, daemon=True).start()
        while not wait([future], timeout=0.05).done:
            self._job.check()
        return future.result()


def _share_of_numbers(grid: Grid) -> float:
    traits = grid.traits(slice(_TELLING_ROWS))
    return int(np.count_nonzero(traits & VALUE)) / (np.count_nonzero(traits & (VALUE | WORDS)) or 1)


def _listed_headings(grid: Grid, lists: list[set[str]]) -> int:
    """How many of its headings one of the lists has; 0 unless that is most of them."""
    grid = grid.trimmed()
    heads = [row for row in range(min(3, grid.height)) if grid.traits([row], 0) & WORDS]
    rows = [set(map(fold, grid.row(row))) for row in heads]
    count = max((len(row & each) for row in rows for each in lists), default=0)
    return count if count > max(3, grid.width / 2) else 0


def _is_export(grid: Grid) -> bool:
    corner = grid.take(slice(_TELLING_ROWS)).trimmed().take(columns=slice(_TELLING_COLUMNS)).trimmed()
    return corner.height > 0 and is_export(corner)
