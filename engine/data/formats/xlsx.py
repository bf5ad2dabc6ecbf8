"""Surveys the sheets of an xlsx."""

import io
import re
import zipfile
from array import array
from collections.abc import Iterator
from functools import lru_cache
from xml.etree import ElementTree

import numpy as np

from engine.data.formats.number_formats import telling_styles
from engine.data.formats.package import Package, ending_with
from engine.data.formats.survey import TEXT_OVERHEAD, SheetSurvey

_PREFIX = re.compile(rb"<(\w+:|)sheetData")
_PLACE = rb"""(?:[^>]*? )?r=["']([A-Z]+)(\d+)"""
_STYLED = rb"""<@c(?=[^>]*? s=["'](%s)["']) """ + _PLACE + rb"[^>]*+(?<!/)>"
_HIDDEN = rb"""<@row(?=[^>]*? hidden=["'][1t]) (?:[^>]*? )?r=["'](\d+)"""
_FORMULA = rb"<@c (?=%s)([^>]*+)>\s*<@f\b[^>]*+(?:(?<=/)>|>[^<]*</@f>)\s*(<@is>|<@v\b[^>]*>[^<]*|)" % _PLACE
_SHARED_TEXT = rb"""t="s"[^>]*><@v>(\d+)"""
_END_OF_TEXT = re.compile(rb"</(?:\w+:)?si>|si/>")
_ROW_OR_CELL = rb"<@(row|c)(?=[\s/>])([^>]*)>"
_REFERENCE = re.compile(rb"""\sr=["']([A-Z]*)(\d+)""")


class Xlsx:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        book, links = ElementTree.fromstring(package.read(main)), package.links(main)
        self._parts = {
            sheet.get("name", ""): links[link].part
            for sheet in book.iterfind(".//{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and link in links
        }
        settings = book.iterfind("{*}calcPr")
        self._awaits_calculation = any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)
        self._styles: dict[int, str] = {}
        if part := package.linked(main, "styles", "styles.xml"):
            styles = ElementTree.fromstring(package.read(part))
            custom = styles.iterfind("{*}numFmts/{*}numFmt")
            self._styles = telling_styles(
                (int(style.get("numFmtId") or 0) for style in styles.iterfind("{*}cellXfs/{*}xf")),
                {int(each.get("numFmtId") or 0): each.get("formatCode", "") for each in custom},
            )
        self._shared = package.linked(main, "sharedStrings", "sharedStrings.xml")
        blocks = package.blocks(self._shared) if self._shared else ()
        ends, size = array("q", [0]), 0
        for block in ending_with(b"si>", blocks):
            ends.extend(size + end.end() for end in _END_OF_TEXT.finditer(block))
            size += len(block)
        self._text_sizes = np.diff(ends)
        self.memory = size + 80 * len(ends)

    def survey(self, name: str) -> SheetSurvey:
        survey, styled = SheetSurvey(), _STYLED % b"|".join(b"%d" % style for style in self._styles)
        zeros: set[int] = set()
        is_calculated = not self._awaits_calculation
        for block, prefix in self._rows(name):
            cells = _extend(survey, block, prefix)
            survey.text_bytes += self._text_bytes(block, prefix)
            if b"<%sis>" % prefix in block:
                survey.text_bytes += len(block) - min(len(block), 20 * cells)
            if b"hidden" in block:
                survey.hidden_rows += [int(row) - 1 for row in _pattern(_HIDDEN, prefix).findall(block)]
            for style, column, row in _pattern(styled, prefix).findall(block) if self._styles else ():
                survey.formatted[self._styles[int(style)]].extend((_column(column), int(row) - 1))
            formulas = _pattern(_FORMULA, prefix).findall(block) if b"<%sf" % prefix in block else ()
            for column, _, attributes, value in formulas:
                # The value of a formula may be the empty text.
                if not value or (value.endswith(b"v>") and b"str" not in attributes):
                    survey.uncalculated.add(_column(column))
                elif value.endswith(b">0"):
                    zeros.add(_column(column))
                else:
                    is_calculated = True
        if not is_calculated:
            # Some programs store 0 for every formula, and leave the sums to whoever opens the file.
            survey.uncalculated |= zeros
        return survey

    def _text_bytes(self, block: bytes, prefix: bytes) -> int:
        """Calamine gives each cell its own copy of a shared text."""
        sizes = self._text_sizes
        if not len(sizes) or not (indices := _pattern(_SHARED_TEXT, prefix).findall(block)):
            return 0
        return int(sizes.take(list(map(int, indices)), mode="clip").sum()) + TEXT_OVERHEAD * len(indices)

    def shortened(self) -> io.BytesIO:
        """The workbook with only the first rows of each sheet, as calamine reads a sheet to its end."""
        with zipfile.ZipFile(short := io.BytesIO(), "w") as archive:
            for part, entry in self._package.parts.items():
                if part in (self._main, self._shared) or part.endswith(".rels"):
                    archive.writestr(entry.filename, self._package.read(part))
            for name, part in self._parts.items():
                block, prefix = next(self._rows(name), (b"", b""))
                end = b"</@sheetData></@worksheet>".replace(b"@", prefix) if block.endswith(b"row>") else b""
                archive.writestr(self._package.parts[part].filename, block + end)
        short.seek(0)
        return short

    def _rows(self, name: str) -> Iterator[tuple[bytes, bytes]]:
        """Blocks of whole rows in which every row and cell states its place, and the prefix of their tags."""
        prefix, row, column = None, 0, 0

        def placed(tag: re.Match[bytes]) -> bytes:
            nonlocal row, column
            stated = _REFERENCE.search(tag[2])
            if tag[1] == b"row":
                row, column = int(stated[2]) if stated else row + 1, -1
                place = str(row)
            else:
                column = _column(stated[1]) if stated else column + 1
                place = f"{column_letters(column)}{row}"
            return tag[0] if stated else b'<%s%s r="%s"%s>' % (prefix, tag[1], place.encode(), tag[2])

        for block in ending_with(b"row>", self._package.blocks(self._parts[name])):
            if prefix is None:
                prefix = match[1] if (match := _PREFIX.search(block)) else b""
            tags = sum(block.count(b"<" + prefix + tag) for tag in (b"c ", b"c>", b"row"))
            if block.count(b" r=") < tags:
                block = _pattern(_ROW_OR_CELL, prefix).sub(placed, block)
            elif last := _REFERENCE.match(block, block.rfind(b" r=")):
                row, column = int(last[2]), -1
            yield block, prefix


def _extend(survey: SheetSurvey, block: bytes, prefix: bytes) -> int:
    """By the last cell of each row; gives the count of cells. One that closes at once is only formatted."""
    opening, closing = b"<%sc " % prefix, b"</%sc>" % prefix
    for row in block.split(b"</%srow>" % prefix):
        if (end := row.rfind(closing)) > 0 and (last := _REFERENCE.search(row, row.rfind(opening, 0, end))):
            survey.rows = max(survey.rows, int(last[2]))
            survey.columns = max(survey.columns, _column(last[1]) + 1)
    survey.filled += (cells := block.count(closing))
    return cells


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


@lru_cache(1 << 14)
def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _pattern(pattern: bytes, prefix: bytes) -> re.Pattern[bytes]:
    """A search that starts with fixed text is much the quicker."""
    return re.compile(pattern.replace(b"@", prefix))
