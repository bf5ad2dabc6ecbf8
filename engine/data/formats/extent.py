"""How far a sheet's cells reach, found before calamine sets memory aside for the whole rectangle."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

from engine.data import limits
from engine.errors import Refusal

_ALWAYS_AFFORDABLE = 5_000_000
_LONGEST_TAG = 1 << 16
# A cell that closes at once is only formatted, and takes no room.
_XLSX_CELL = re.compile(rb'[<:]c (?:[^>]*? )?r=["\']([A-Z]+)(\d+)[^>]*+(?<!/)>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb"number-(?:rows|columns)-repeated=.(\d+)")


@dataclass
class Extent:
    rows: int = 0
    columns: int = 0
    filled: int = 0

    def check(self, name: str) -> None:
        if self.rows * self.columns > max(_ALWAYS_AFFORDABLE, 100 * self.filled):
            raise Refusal(
                f"{name} is almost empty but reaches row {self.rows:,} and column {self.columns:,}; "
                "delete the stray cells far from the table."
            )
        limits.check_shape(name, self.rows, self.columns)


def xlsx_sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").lstrip("/").removeprefix("xl/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {
        sheet.get("name", ""): f"xl/{targets[link]}"
        for sheet in sheets
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def xlsx_extent(xml: Iterable[bytes]) -> Extent:
    extent = Extent()
    for block in _whole_tags(xml):
        if cells := _XLSX_CELL.findall(block):
            letters, rows = zip(*cells, strict=True)
            extent.rows = max(extent.rows, *map(int, set(rows)))
            extent.columns = max(extent.columns, *map(_column_number, set(letters)))
            extent.filled += len(cells)
    return extent


def ods_extents(xml: Iterable[bytes]) -> list[Extent]:
    extents, extent = [], Extent()
    row = column = rows_repeated = 0
    for block in _whole_tags(xml):
        for tag, attributes in _ODS_TAG.findall(block):
            repeats = int(match[1]) if (match := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                extents.append(extent := Extent())
                row = 0
            elif tag == b"table-row":
                row, column, rows_repeated = row + repeats, 0, repeats
            else:
                column += repeats
                if b"value-type" in attributes:
                    extent.rows, extent.columns = row, max(extent.columns, column)
                    extent.filled += repeats * rows_repeated
    return extents


def _whole_tags(xml: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in xml:
        whole, end, rest = (rest[-_LONGEST_TAG:] + block).rpartition(b">")
        yield whole + end


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
