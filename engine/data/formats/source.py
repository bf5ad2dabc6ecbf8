"""Tells a file's format, and turns whatever goes wrong in its library into one sentence."""

import gzip
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from python_calamine import PasswordError

from engine.data.findings import Findings
from engine.data.formats.archive import Archive
from engine.data.formats.delimited import Opener
from engine.data.formats.ods import survey_ods
from engine.data.formats.package import Package
from engine.data.formats.spreadsheet import Spreadsheet
from engine.data.formats.workbook import Workbook, not_a_table
from engine.data.formats.xls import survey_xls
from engine.data.formats.xlsb import Xlsb
from engine.data.formats.xlsx import Xlsx
from engine.errors import Cancelled, Refusal
from engine.runtime.job import Job
from engine.text.wording import listed

_GZIP, _ZIP, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml|<!doctype|<html|<table|%pdf|\{\\rtf|\[?\s*\{\s*\")", re.I)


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
    if start.startswith(_OLD_OFFICE):
        return Spreadsheet(path, survey_xls(path.read_bytes(), findings.name, job), False, findings, job)
    if start.startswith(_ZIP):
        return _open_zip(path, findings, job)
    if _MARKUP.match(start):
        raise not_a_table(findings.name)
    if start.startswith(_GZIP):
        return lambda: gzip.open(path)  # type: ignore[return-value]
    return lambda: path.open("rb")


def _open_zip(path: Path, findings: Findings, job: Job) -> Workbook:
    package = Package(path, findings.name, job)
    if "content.xml" in package.parts or "encrypted-package" in package.parts:
        if "mimetype" in package.parts and b"spreadsheet" not in package.read("mimetype"):
            raise not_a_table(findings.name)
        return Spreadsheet(path, survey_ods(package, f"A sheet of {findings.name}"), True, findings, job)
    if (main := package.linked("", "officeDocument", "xl/workbook.xml")) is None:
        return Archive(package, findings, job)
    if main.startswith(("word/", "ppt/")):
        raise not_a_table(findings.name)
    return Spreadsheet(path, (Xlsb if main.endswith(".bin") else Xlsx)(package, main), False, findings, job)


def offer_other_sheets(workbook: Workbook, findings: Findings) -> None:
    sheet = findings.detected.get("sheet")
    if sheet is not None and (others := [name for name in workbook.sheets if name != sheet]):
        answers = [findings.answer(f"Read “{name}”", sheet=name) for name in others]
        text = f"{workbook.member} “{sheet}” was read; the {workbook.holder} also has {listed(others)}."
        findings.offer(text, answers)
