"""The look of a workbook's cells."""

from functools import cache
from typing import Any

from xlsxwriter import Workbook

from engine.export.typesetting import FONT
from engine.report.blocks.palette import hex_colour
from engine.text.numbers import Format, decimal_places

BODY_SIZE = 10
# Under a scheme, Excel shows the theme's Calibri whatever font is named.
BODY = {"font_name": FONT, "font_size": BODY_SIZE, "font_scheme": "none"}
# Excel refits any row whose height is not marked as chosen, and XlsxWriter marks only those that differ from
# the font's own. That is 17 pixels for this font, and not the 20 (15 points) that it assumes.
DEFAULTS = {"default_format_properties": BODY, "default_row_height": 17}
ROW_HEIGHT = 15
_PROSE = {"text_wrap": True, "valign": "top"}
STYLES: dict[str, dict[str, Any]] = {
    "title": {**_PROSE, "bold": True, "font_size": 14},
    "heading": {**_PROSE, "bold": True, "font_size": 11},
    "paragraph": _PROSE,
    "answer": {"valign": "vcenter", "bold": True, "font_size": 14},
    "caution": {
        "text_wrap": True,
        "valign": "vcenter",
        "indent": 1,
        "bg_color": "#fdf3e1",
        "left": 5,
        "left_color": hex_colour("contrast"),
    },
    "note": {**_PROSE, "font_size": 9, "font_color": "#444444"},
    "header": {"text_wrap": True, "valign": "vcenter", "bold": True, "top": 1, "bottom": 1},
    "cell": {"valign": "vcenter"},
}
_NUMBER_FORMATS = {
    "text": "General",
    "count": "#,##0",
    "score": "0.000",
    "percent": "0.0%",
    "p-value": '[<0.001]"<0.001";0.000',
}


class Styles:
    """Makes each of a workbook's formats once."""

    def __init__(self, workbook: Workbook) -> None:
        self._workbook = workbook
        self.prose = cache(self._prose)
        self.cell = cache(self._cell)

    def _prose(self, style: str) -> Any:
        return self._workbook.add_format({**STYLES[style], "quote_prefix": True})

    def _cell(self, style: str, align: str, indent: bool, last: bool, number_format: str | None) -> Any:
        """Text has no `number_format`. Its quote prefix keeps it text even after the user edits it."""
        kind = {"num_format": number_format} if number_format else {"quote_prefix": True, "text_wrap": True}
        rule = {"bottom": 1} if last else {}
        return self._workbook.add_format(
            {**STYLES[style], "align": align, "indent": int(indent), **kind, **rule}
        )


def number_format(number: float, format: Format, column_places: int) -> str:
    """Excel's code for showing the digits that `format_cell` shows, padded to line up the points."""
    if format != "number":
        return _NUMBER_FORMATS[format]
    places = decimal_places(number) if number else 0
    if places is None:
        return "0.00E+00"
    point = "." if places else "_." if column_places else ""
    return "#,##0" + point + "0" * places + "_0" * (column_places - places)
