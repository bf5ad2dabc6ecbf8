"""Tells a file's format, and turns whatever goes wrong in its library into one sentence."""

import gzip
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from python_calamine import PasswordError

from engine.data.cells import VALUE
from engine.data.findings import Findings
from engine.data.formats.delimited import Opener
from engine.data.formats.workbook import Workbook
from engine.data.grid import Grid
from engine.errors import Cancelled, Refusal
from engine.job import Job
from engine.wording import listed

_GZIP, _ZIP, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml|<!doctype|<html|<table|%pdf|\{\\rtf|\[?\s*\{\s*\")", re.I)
_ABOUT_THE_DATA = re.compile(
    r"read ?me|^notes?$|^info|^about|^cover|dictionary|codebook|legend|instruct", re.I
)


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, Cancelled):
        raise
    except FileNotFoundError:
        raise Refusal(f"{name} was not found; check its name and folder.") from None
    except (PermissionError, IsADirectoryError):
        raise Refusal(f"{name} cannot be opened; check that it is a file that you may read.") from None
    except PasswordError:
        raise Refusal(f"{name} is protected by a password; save a copy without one.") from None
    except MemoryError:
        raise Refusal(f"{name} needs more memory than is free; save only the part you need.") from None
    except Exception as error:
        # The libraries for zip, gzip, XML and each format all have errors of their own.
        raise Refusal(f"{name} is damaged or is not a table; save it again as CSV or xlsx.") from error


def open_source(path: Path, findings: Findings, job: Job) -> Workbook | Opener:
    """A workbook, or a way to open a text file's bytes."""
    with path.open("rb") as stream:
        start = stream.read(64)
    if start.startswith((_ZIP, _OLD_OFFICE)):
        return Workbook(path, findings, job)
    if _MARKUP.match(start):
        raise Refusal(f"{findings.name} is a document, not a table; save its table as CSV or xlsx.")
    if start.startswith(_GZIP):
        return lambda: gzip.open(path)  # type: ignore[return-value]
    return lambda: path.open("rb")


def data_sheet(workbook: Workbook, findings: Findings, first_rows: int | None = None) -> Grid:
    """The sheet that was asked for, or else the first that holds a table of numbers."""
    if findings.reading.sheet is not None:
        return workbook.grid(findings.reading.sheet, first_rows)
    names = sorted(workbook.visible or workbook.sheets, key=lambda name: bool(_ABOUT_THE_DATA.search(name)))
    best, most_rows = names[0], -1
    for name in names:
        grid = workbook.grid(name, first_rows)
        rows = int(((grid.traits(slice(1000), slice(1000)) & VALUE) != 0).any(axis=0).sum())
        if rows >= 3 and grid.width > 1:
            findings.detected["sheet"] = name
            return grid
        if grid.height and rows > most_rows:
            best, most_rows = name, rows
    findings.detected["sheet"] = best
    return workbook.grid(best, first_rows)


def offer_other_sheets(workbook: Workbook, findings: Findings) -> None:
    sheet = findings.detected.get("sheet")
    if sheet is not None and (others := [name for name in workbook.sheets if name != sheet]):
        answers = [findings.answer(f"Read “{name}”", sheet=name) for name in others]
        findings.offer(f"Sheet “{sheet}” was read; the workbook also has {listed(others)}.", answers)
