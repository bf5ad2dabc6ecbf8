"""A zip file of text tables, which stand in for sheets."""

import posixpath
import re
from functools import partial

from engine.data.findings import Findings
from engine.data.formats.delimited import read_delimited
from engine.data.formats.package import Package
from engine.data.formats.workbook import ABOUT_THE_DATA, Workbook
from engine.data.grid import Grid
from engine.errors import Refusal
from engine.runtime.job import Job
from engine.text.wording import quoted

_TABLES = (".csv", ".tsv", ".adat", ".soft")
_TO_UNPACK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".sav", ".dta", ".sas7bdat", ".xpt", ".gz")
_LINE_WITH_NUMBER = re.compile(rb'[\t,;|" ][-<>]?\d[\d.,]*["\t,;|\r\n]')
_SMALL = 1 << 14


class Archive(Workbook):
    member, holder = "File", "zip file"

    def __init__(self, package: Package, findings: Findings, job: Job) -> None:
        self._package, self._findings, self._job = package, findings, job
        parts = sorted(package.entries, key=lambda part: -part.file_size)
        self._entries = {part.filename: part for part in parts}
        # A Mac adds a hidden twin of each file.
        names = [name for name in self._entries if posixpath.basename(name)[:1] not in ("", ".")]
        if any(part.flag_bits & 1 for part in parts):
            raise Refusal(f"{findings.name} is protected by a password; unpack it, and open the table in it.")
        self.sheets = self.visible = findings.sheets = tuple(filter(self._is_table, names))
        self._others = sorted(set(names) - set(self.sheets))
        has_packed_table = any(name.lower().endswith(_TO_UNPACK) for name in names)
        if not self.sheets or (has_packed_table and all(name.endswith(".txt") for name in self.sheets)):
            raise Refusal(
                f"{findings.name} is a zip file that holds {quoted(names) or 'nothing'}; "
                "unpack it and open the table, saved as CSV or xlsx."
            )

    def grid(self, name: str, first_rows: int | None = None) -> Grid:
        findings = self._findings
        if name not in self.sheets:
            raise Refusal(f"{findings.name} has no table “{name}”; it holds {quoted(self.sheets, 30)}.")
        opener = partial(self._package.open, self._entries[name])
        return read_delimited(opener, findings, self._job, first_rows, findings.reading.encoding)

    def data_sheet(self, first_rows: int | None) -> tuple[str, Grid]:
        """The largest."""
        name = self.sheets[0]
        if len(self.sheets) == 1:
            others = f", which also holds {quoted(self._others)}" if self._others else ""
            self._findings.notes.append(f"“{name}” was read from the zip file{others}.")
        return name, self.grid(name, first_rows)

    def _is_table(self, name: str) -> bool:
        if not name.lower().endswith(".txt") or ABOUT_THE_DATA.search(posixpath.basename(name)):
            return name.lower().endswith(_TABLES)
        with self._package.open(self._entries[name]) as stream:
            start = stream.read(_SMALL)
        lines = start.replace(b"\0", b"").splitlines(keepends=True)
        return len(start) == _SMALL or sum(map(bool, map(_LINE_WITH_NUMBER.search, lines))) > len(lines) / 2
