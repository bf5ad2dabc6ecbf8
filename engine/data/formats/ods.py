"""Surveys the sheets of an ods."""

import html
import re

from python_calamine import PasswordError

from engine.data.formats.package import Package, ending_with
from engine.data.formats.survey import SheetSurvey

_TAG = re.compile(
    rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>"
    rb"(?:\s*<text:p>((?:&[lg]t;|\xe2\x89[\xa4\xa5])[^<]*))?"
)
_REPEATS = re.compile(rb"s-repeated=.(\d+)")
_KIND = re.compile(rb"value-type=.(\w*)")
_HIDDEN = re.compile(rb"visibility=.(collapse|filter)")
_MANIFEST = "meta-inf/manifest.xml"


def survey_ods(package: Package, name: str) -> list[SheetSurvey]:
    if _MANIFEST in package.parts and b"encryption-data" in package.read(_MANIFEST):
        raise PasswordError
    surveys, survey = [], SheetSurvey()
    row = column = height = 0
    is_hidden = False
    for block in ending_with(b"</table:table-row>", package.blocks("content.xml")):
        for tag, attributes, limit in _TAG.findall(block):
            repeats = int(match[1]) if (match := _REPEATS.search(attributes)) else 1
            if tag == b"table":
                surveys.append(survey := SheetSurvey())
                row = 0
            elif tag == b"table-row":
                row, column, height = row + repeats, 0, repeats
                is_hidden = bool(_HIDDEN.search(attributes))
            else:
                column += repeats
                if not (kind := _KIND.search(attributes)):
                    continue
                survey.rows, survey.columns = row, max(survey.columns, column)
                survey.filled += repeats * height
                if kind[1] == b"float" and not (limit or is_hidden):
                    continue
                if kind[1] == b"string":
                    survey.text_bytes += 128 * repeats * height
                # An ods stores what a cell shows, which serves as a format of its own.
                code = "0%" if kind[1] == b"percentage" else ""
                if limit and kind[1] != b"string":
                    code = f'"{html.unescape(limit.decode())}"'
                if is_hidden or code:
                    survey.check(name)
                if is_hidden:
                    survey.hidden_rows += range(row - height, row)
                    is_hidden = False
                for across in range(column - repeats, column) if code else ():
                    for down in range(row - height, row):
                        survey.formatted[code].extend((across, down))
    for survey in surveys:
        survey.check(name)
    return surveys
