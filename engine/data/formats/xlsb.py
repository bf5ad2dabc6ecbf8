"""Surveys the sheets of an xlsb."""

from collections.abc import Iterator
from struct import unpack_from

from engine.data.formats.number_formats import telling_styles
from engine.data.formats.package import Package
from engine.data.formats.survey import TEXT_OVERHEAD, SheetSurvey

_ROW, _SHARED_TEXT, _TEXT, _FORMAT, _STYLE, _SHEET, _CELL_STYLES = 0, 7, 19, 44, 47, 156, 617
_CELLS, _OWN_TEXTS = range(2, 12), (6, 8)


class Xlsb:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._parts = package, {}
        links = package.links(main)
        for kind, body in self._records(main):
            if kind == _SHEET and (link := _text(body, 8)) in links:
                self._parts[_text(body, 12 + 2 * len(link))] = links[link].part
        custom: dict[int, str] = {}
        format_ids: list[int] = []
        for kind, body in self._records(package.linked(main, "styles", "styles.bin")):
            if kind == _FORMAT:
                custom[unpack_from("<H", body)[0]] = _text(body, 2)
            elif kind == _CELL_STYLES:
                format_ids.clear()
            elif kind == _STYLE:
                format_ids += unpack_from("<H", body, 2)
        self._styles = telling_styles(format_ids, custom)
        shared = package.linked(main, "sharedStrings", "sharedStrings.bin")
        self._text_sizes = [len(body) for kind, body in self._records(shared) if kind == _TEXT]
        self.memory = sum(self._text_sizes) + 80 * len(self._text_sizes)

    def survey(self, name: str) -> SheetSurvey:
        survey, row = SheetSurvey(), 0
        for kind, body in self._records(self._parts[name]):
            if kind in _CELLS:
                column, style = unpack_from("<II", body)
                survey.add(column, row, self._styles.get(style & 0xFFFFFF))
                if kind == _SHARED_TEXT:
                    survey.text_bytes += TEXT_OVERHEAD + self._text_sizes[unpack_from("<I", body, 8)[0]]
                elif kind in _OWN_TEXTS:
                    survey.text_bytes += TEXT_OVERHEAD + len(body)
            elif kind == _ROW:
                (row,) = unpack_from("<I", body)
                if body[11] & 0x10:
                    survey.hidden_rows.append(row)
        return survey

    def _records(self, part: str | None) -> Iterator[tuple[int, bytes]]:
        data, at = b"", 0
        for block in self._package.blocks(part) if part else ():
            data, at = data[at:] + block, 0
            try:
                while True:
                    kind, start = _number(data, at)
                    size, start = _number(data, start)
                    if start + size > len(data):
                        break
                    yield kind, data[start : (at := start + size)]
            except IndexError:
                # The record goes on in the next block.
                continue


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits to a byte; also gives where it ends."""
    if (byte := data[at]) < 128:
        return byte, at + 1
    high, end = _number(data, at + 1)
    return byte - 128 + (high << 7), end


def _text(body: bytes, at: int) -> str:
    return body[at + 4 : at + 4 + 2 * unpack_from("<I", body, at)[0]].decode("utf-16-le", "replace")
