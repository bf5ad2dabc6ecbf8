"""xlsx, xls and ods workbooks."""

import threading
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from itertools import islice
from pathlib import Path
from typing import TypeVar

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from engine.arrays import Floats
from engine.data import limits
from engine.data.findings import Findings
from engine.data.formats.extent import ods_extents, xlsx_extent, xlsx_sheet_parts
from engine.data.grid import CELLS_AT_A_TIME, Grid, assemble, encode
from engine.data.vocabulary import Codes, Vocabulary
from engine.errors import Refusal
from engine.job import Job
from engine.wording import listed

Loaded = TypeVar("Loaded")

_XML_BYTES = 1 << 19


class Workbook:
    def __init__(self, path: Path, findings: Findings, job: Job) -> None:
        self._path, self._name, self._job = path, findings.name, job
        self._vocabulary = Vocabulary(findings.reading.marks)
        is_archive = zipfile.is_zipfile(path)
        self._parts = self._check_archive() if is_archive else {}
        # Calamine does not tell which cells of an ods are merged.
        self._has_merges = bool(self._parts) or not is_archive
        # From an open file the format is told by content, so a wrong extension does no harm.
        with path.open("rb") as stream:
            self._book = self._interruptibly(lambda: CalamineWorkbook.from_filelike(stream))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = findings.sheets = tuple(sheet.name for sheet in sheets)
        self.visible = tuple(sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)

    def grid(self, name: str, first_rows: int | None = None) -> Grid:
        if name not in self.sheets:
            raise Refusal(
                f"{self._name} has no sheet named “{name}”; its sheets are {listed(self.sheets, 30)}."
            )
        if name in self._parts:
            xlsx_extent(self._xml(self._parts[name])).check(f"Sheet “{name}” of {self._name}")
        sheet = self._interruptibly(
            lambda: self._book.get_sheet_by_name(name, load_merged_cells=self._has_merges)
        )
        if sheet.start is None:
            return Grid.blank(0, 0, self._vocabulary)
        # The rows begin at the sheet's first, but the columns only at the first that is used.
        margin = [""] * sheet.start[1]
        rows = (margin + row for row in islice(sheet.iter_rows(), first_rows))
        blocks: list[tuple[Floats, Codes]] = []
        step = 1 + CELLS_AT_A_TIME // (len(margin) + sheet.width)
        while block := list(islice(rows, step)):
            self._job.progress(f"Reading {self._name}", min(1, len(blocks) * step / sheet.height))
            numbers, codes = encode([cell for row in block for cell in row], self._vocabulary)
            blocks.append((numbers.reshape(len(block), -1), codes.reshape(len(block), -1)))
        grid = assemble(blocks, self._vocabulary, self._job)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if self._has_merges else ():
            # A cell merged down a column holds for each of its rows.
            for part in (grid.numbers, grid.codes):
                part[left : left + 1, top + 1 : bottom + 1] = part[left : left + 1, top : top + 1]
        return grid

    def _check_archive(self) -> dict[str, str]:
        """Refuse what would fill the memory. Gives the part that holds each sheet of an xlsx."""
        with zipfile.ZipFile(self._path) as archive:
            limits.check_bytes(self._name, sum(part.file_size for part in archive.infolist()))
            names = archive.namelist()
            for name in names:
                # Unpacking fails where a part is larger than it claims.
                for _ in self._xml(name):
                    pass
            if "content.xml" not in names:
                return xlsx_sheet_parts(archive)
        for extent in ods_extents(self._xml("content.xml")):
            extent.check(f"A sheet of {self._name}")
        return {}

    def _xml(self, part: str) -> Iterator[bytes]:
        with zipfile.ZipFile(self._path) as archive, archive.open(part) as stream:
            while block := stream.read(_XML_BYTES):
                self._job.check()
                yield block

    def _interruptibly(self, load: Callable[[], Loaded]) -> Loaded:
        """Calamine frees the GIL but cannot be stopped, so a cancelled job leaves it to finish alone."""
        future: Future[Loaded] = Future()

        def work() -> None:
            try:
                future.set_result(load())
            except BaseException as error:
                # A panic in the library is no Exception.
                future.set_exception(error if isinstance(error, Exception) else ValueError(str(error)))

        threading.Thread(target=work, daemon=True).start()
        while not wait([future], timeout=0.05).done:
            self._job.check()
        return future.result()
