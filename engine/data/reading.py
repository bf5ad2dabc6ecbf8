"""The user's choices about how a file is read. None means: take it from the file."""

from typing import Annotated, Literal

import msgspec

Kind = Literal["numeric", "categorical", "identifier", "date", "text"]
Meaning = Literal["below", "above", "missing", "text"]
Delimiter = Literal[",", ";", "\t", "|", " "]
DecimalMark = Literal[".", ","]
Stars = Literal["limit", "extrapolated"]
Layout = Literal["table", "bio-plex", "xponent", "msd", "olink-wide", "olink-long", "geo"]

LAYOUT_NAMES: dict[Layout, str] = {
    "table": "Plain table",
    "bio-plex": "Bio-Plex Manager export",
    "xponent": "Luminex xPONENT export",
    "msd": "MSD Discovery Workbench export",
    "olink-wide": "Olink wide export",
    "olink-long": "Olink long export",
    "geo": "GEO series matrix or SOFT file",
}

_LOWER_LIMITS = ("LOD", "LLOD", "LOQ", "LLOQ", "DL", "MDL", "LLD", "LQL", "Min")
_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!")
_MARKS: dict[Meaning, tuple[str, ...]] = {
    "below": (*(f"<{limit}" for limit in _LOWER_LIMITS), "<LOW>", "BDL", "BLD", "BLQ", "BLOQ", "OOR <"),
    "above": (">ULOQ", ">ULOD", ">LOQ", ">Max", "<HIGH>", "ALQ", "OOR >"),
    "missing": ("NA", "N/A", "N.A.", "<NA>", "NaN", "NULL", ".", "***", "---", "QNS", "No Data"),
}
DEFAULT_MARKS: dict[str, Meaning] = {text: meaning for meaning, texts in _MARKS.items() for text in texts}
DEFAULT_MARKS.update(dict.fromkeys(_SPREADSHEET_ERRORS, "missing"))


class Pivot(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The three columns of a long table, which has a row for each sample and marker."""

    sample: str
    marker: str
    value: str


class Part(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table that is stacked under the first."""

    path: str | None = None
    """Absolute, or from the first file's folder. None: another sheet of the same workbook."""
    sheet: str | None = None


class Interval(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The days from one column of dates to the first of `ends` that has a date."""

    start: str
    ends: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"Days from {self.start} to {' or '.join(self.ends)}"


class Formula(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A column that is computed from others."""

    name: str
    text: str


class Reading(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    sheet: str | None = None
    header_row: Annotated[int, msgspec.Meta(ge=0)] | None = None
    """Counted from 1, as a spreadsheet shows it. 0: the file has no header."""
    delimiter: Delimiter | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    transpose: bool | None = None
    """True where markers are in rows and samples in columns."""
    layout: Layout | None = None
    keep_controls: bool = False
    """Keep an assay export's standards, blanks and controls as rows."""
    keep_under_lod: bool = False
    """Keep the values that lie under the limits which a row of the file gives."""
    keep_blocks: bool | None = None
    """Keep the titled blocks that list the same samples again."""
    pivot: Pivot | None = None
    marks: dict[str, Meaning] = {}
    """Changes to DEFAULT_MARKS; "text" switches a mark off. Case and spaces do not count."""
    stars: Stars | None = None
    missing_codes: tuple[str, ...] = ()
    """Cells that mean missing in every column, such as "-99"."""
    column_missing_codes: dict[str, tuple[str, ...]] = {}
    column_decimals: dict[str, DecimalMark] = {}
    kinds: dict[str, Kind] = {}
    stack: tuple[Part, ...] = ()
    join: "Join | None" = None
    record_key: str | None = None
    """The column by which a record's several rows are merged into one."""
    intervals: tuple[Interval, ...] = ()
    formulas: tuple[Formula, ...] = ()
    """Each of both adds a column."""


class Join(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A second table, whose rows are matched to the first's by ID."""

    path: str | None = None
    """Absolute, or from the first file's folder. None: another sheet of the same workbook."""
    reading: Reading = Reading()
    key: str | None = None
    """The first table's ID column. None: the pair of identifiers that match best."""
    other_key: str | None = None
