"""Surveys the sheets of an xls."""

from collections.abc import Iterator
from struct import Struct, unpack_from

from python_calamine import PasswordError

from engine.data.formats.compound import Compound
from engine.data.formats.number_formats import telling_styles
from engine.data.formats.survey import TEXT_OVERHEAD, SheetSurvey
from engine.data.formats.workbook import not_a_table
from engine.runtime.job import Job

_BEGIN, _END, _PASSWORD, _SHEET, _STYLE, _FORMAT = 0x809, 0xA, 0x2F, 0x85, 0xE0, 0x41E
_ROW, _NUMBERS, _SHARED_TEXTS, _SHARED_TEXT = 0x208, 0xBD, 0xFC, 0xFD
_CELLS = {0x6, 0xD6, _SHARED_TEXT, 0x203, 0x204, 0x205, 0x27E}
_HEAD, _CELL = Struct("<HH"), Struct("<HHH")


def survey_xls(data: bytes, name: str, job: Job) -> list[SheetSurvey]:
    compound = Compound(data)
    if "encryptedpackage" in compound.streams:
        raise PasswordError
    if not (found := [stream for stream in ("workbook", "book") if stream in compound.streams]):
        raise not_a_table(name)
    book = compound.read(found[0])
    is_unicode = book[4:6] == b"\x00\x06"
    custom: dict[int, str] = {}
    format_ids: list[int] = []
    starts: list[int] = []
    shared_texts = at = 0
    for kind, at, end in _records(book, 0):
        if kind == _PASSWORD:
            raise PasswordError
        if kind == _SHEET:
            starts += unpack_from("<I", book, at)
        elif kind == _STYLE:
            format_ids += unpack_from("<H", book, at + 2)
        elif kind == _SHARED_TEXTS:
            (shared_texts,) = unpack_from("<I", book, at + 4)
        elif kind == _FORMAT and end - at > 3:
            codec = "utf-16-le" if is_unicode and book[at + 4] & 1 else "latin-1"
            text = book[at + (5 if is_unicode else 3) : end]
            custom[unpack_from("<H", book, at)[0]] = text.decode(codec, "replace")
    # The shared texts fill most of what comes before the sheets.
    styles, size = telling_styles(format_ids, custom), TEXT_OVERHEAD + at // max(1, shared_texts)
    return [_survey(book, start, styles, size, job) for start in starts]


def _survey(book: bytes, start: int, styles: dict[int, str], size_of_text: int, job: Job) -> SheetSurvey:
    survey = SheetSurvey()
    for kind, at, end in _records(book, start):
        if kind in _CELLS:
            row, column, style = _CELL.unpack_from(book, at)
            survey.add(column, row, styles.get(style))
            if kind == _SHARED_TEXT:
                survey.text_bytes += size_of_text
        elif kind == _NUMBERS:
            row, first = _HEAD.unpack_from(book, at)
            for column, style in enumerate(unpack_from("<" + "H4x" * ((end - at) // 6 - 1), book, at + 4)):
                survey.add(first + column, row, styles.get(style))
        elif kind == _ROW:
            job.check()
            if book[at + 12] & 0x20:
                survey.hidden_rows += unpack_from("<H", book, at)
    return survey


def _records(book: bytes, start: int) -> Iterator[tuple[int, int, int]]:
    """The kind, start and end of each, up to the end of the sheet or to a chart in it."""
    at = start
    while at + 4 <= len(book):
        kind, size = _HEAD.unpack_from(book, at)
        if kind == _END or (kind == _BEGIN and at > start):
            return
        yield kind, at + 4, (at := at + 4 + size)
