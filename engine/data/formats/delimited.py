"""CSV, TSV and TXT, plain or gzipped."""

import codecs
import csv
import io
import locale
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import IO

import chardet
import numpy as np

from engine.data import limits
from engine.data.findings import Findings
from engine.data.formats.scanner import END_OF_CELL, END_OF_ROW, scan
from engine.data.grid import Grid, assemble
from engine.data.reading import Delimiter
from engine.data.vocabulary import Codes, Vocabulary
from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job

Opener = Callable[[], IO[bytes]]

# In order of preference: a comma turns up in numbers and names, the others hardly ever.
_DELIMITERS: tuple[Delimiter, ...] = ("\t", ";", "|", ",")
_BLOCK_BYTES = 1 << 20
_SURVEY_BYTES = 1 << 17
_LONGEST_LINE = 1 << 25
_SAMPLE_LINES = 500
_MOST_PREVIEWED = 1 << 23
_QUOTE_INSIDE_CELL = re.compile(rb'"(?:(?<=[^\0\1]")|(?=[^\0\1]))')
# How SomaScan's and GEO's files begin. Tabs part their cells, however many commas their annotations hold.
_ANNOTATED = re.compile(r"\s*(\^HEADER\s|\^[A-Za-z]+ = |![A-Za-z]\w*(\t| = ))")
_QUOTED_BETWEEN_TABS = re.compile(r'"(?<![^\t\n]")([^\t\n]*)"(?![^\t\n])')


def read_delimited(
    opener: Opener, findings: Findings, job: Job, first_rows: int | None, encoding: str | None
) -> Grid:
    name, reading = findings.name, findings.reading
    size, sample = _survey(opener, name, job)
    encoding = findings.detected["encoding"] = encoding or _detect_encoding(sample, name)
    try:
        # A preview shows what a wrong encoding does to the text, so that another can be picked.
        with io.TextIOWrapper(opener(), encoding, errors="replace" if first_rows else "strict") as stream:
            text = _Text(stream, name)
            head = text.block()
            delimiter = findings.detected["delimiter"] = reading.delimiter or _detect_delimiter(head)
            if size > limits.MAX_CELLS and not first_rows:
                _count_cells(opener, delimiter, name, job)
            blocks = _blocks(head, text, delimiter, strict=not first_rows)
            return _grid(blocks, size, findings, job, first_rows)
    except UnicodeError:
        raise Refusal(f"{name} is not {encoding} text; pick its encoding, or save it as UTF-8.") from None
    except LookupError:
        raise Refusal(f"“{encoding}” is not the name of a text encoding; try utf-8 or cp1252.") from None


def spaced_columns(name: str) -> Refusal:
    return Refusal(f"{name} has spaces between its columns; save it with commas or tabs.")


def _survey(opener: Opener, name: str, job: Job) -> tuple[int, bytes]:
    """The unpacked size, and the first bytes that can tell one encoding from another."""
    size, sample = 0, b""
    with opener() as stream:
        while block := stream.read(_SURVEY_BYTES):
            job.check()
            size += len(block)
            limits.check_bytes(name, size)
            if not sample or (sample.isascii() and not block.isascii()):
                sample = block
    return size, sample


def _detect_encoding(sample: bytes, name: str) -> str:
    system = codecs.lookup(locale.getencoding()).name
    usual = "mac-roman" if sys.platform == "darwin" else "cp1252"
    # Python's name for code page 936 is gbk.
    legacy = system if system.startswith(("cp", "gbk")) else usual
    candidates = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", legacy]
    encoding = chardet.detect(sample, include_encodings=candidates, no_match_encoding=legacy)["encoding"]
    if encoding is None:
        raise Refusal(f"{name} is not a table in a format that Lariat reads; save it as CSV or xlsx.")
    return codecs.lookup(encoding).name


def _count_cells(opener: Opener, delimiter: str, name: str, job: Job) -> None:
    cells = 0
    with opener() as stream:
        while block := stream.read(_BLOCK_BYTES):
            job.check()
            data = np.frombuffer(block, np.uint8)
            cells += int(np.count_nonzero((data == ord(delimiter)) | (data == ord("\n"))))
            limits.check_cells(name, cells)


class _Text:
    def __init__(self, stream: IO[str], name: str) -> None:
        self._stream, self.name = stream, name

    def line(self) -> str:
        line = self._stream.readline(_LONGEST_LINE)
        if len(line) == _LONGEST_LINE:
            raise Refusal(f"{self.name} has a line over the limit of 32 MB; check that it is a table.")
        return line

    def block(self) -> str:
        """Whole lines; empty at the end of the file."""
        text = self._stream.read(_BLOCK_BYTES) + self.line()
        return text if not text or text.endswith("\n") else text + "\n"


def _detect_delimiter(head: str) -> Delimiter:
    """The one that splits most lines, and most alike."""
    if _ANNOTATED.match(head):
        return "\t"
    lines = re.sub(r'"[^"]*"', "x", head).split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    unquoted = [line for line in lines if line.strip()]
    if len(unquoted) > 1 and re.fullmatch(r"[^,;|\t]+(\n[<>-]?\d+(,\d+)?)+", "\n".join(unquoted)):
        return ";"
    if _has_spaced_cells(unquoted, is_quoted=head.startswith('"')):
        return " "

    fits = {delimiter: _fit([line.count(delimiter) for line in unquoted]) for delimiter in _DELIMITERS}
    best = max(score for score, _ in fits.values())
    close = [delimiter for delimiter, (score, _) in fits.items() if score > max(0.7 * best, best - 20)]
    # Decimal commas, or a list in every row, split the data as evenly, but not the header above it.
    return min(close, key=lambda delimiter: fits[delimiter][1], default=",")


def _has_spaced_cells(lines: list[str], is_quoted: bool) -> bool:
    """As R's write.table parts them, by one space each. It writes no heading over its row names."""
    text, counts = "\n".join(lines), [line.count(" ") for line in lines]
    if re.search(r"[,;|\t]", text) or len(set(counts[1:])) != 1 or counts[1] - counts[0] not in (0, 1):
        return False
    if is_quoted:
        return counts[1] > 0
    # One column may hold phrases, or numbers such as 1 234; and in aligned columns a gap may be a cell.
    return counts[0] > 1 and "  " not in text and bool(re.search(r" [-<>]?[\d.]+\s", text + "\n"))


def _fit(counts: list[int]) -> tuple[int, int]:
    """From each line's count of a delimiter: a score, and the line from which the usual count holds."""
    tally = Counter(filter(None, counts))
    usual = max(tally, key=tally.__getitem__, default=-1)
    runs = (line for line, pair in enumerate(pairwise(counts)) if pair == (usual, usual))
    return tally.total() + tally[usual], next(runs, len(counts))


def _blocks(block: str, text: _Text, delimiter: str, strict: bool) -> Iterator[bytes]:
    """Whole rows, unquoted, with the ends of cells and rows marked for the scanner."""
    ends = bytes.maketrans(f"{delimiter}\n".encode(), f"{END_OF_CELL}{END_OF_ROW}".encode())
    rows_read, is_annotated = 0, delimiter == "\t" and _ANNOTATED.match(block)
    while block:
        if strict and (END_OF_CELL in block or END_OF_ROW in block):
            raise Refusal(f"{text.name} holds bytes that are not text; pick its encoding, or save it again.")
        if is_annotated:
            # Their writers escape nothing, so any other quotation mark is part of the text.
            marked = _QUOTED_BETWEEN_TABS.sub(r"\1", block).encode().translate(ends)
        else:
            marked = _marked(block.encode(), ends) or _unquoted(block, text, delimiter, rows_read, strict)
        rows_read += int(np.count_nonzero(np.frombuffer(marked, np.uint8) == ord(END_OF_ROW)))
        yield marked
        block = text.block()


def _unquoted(block: str, text: _Text, delimiter: str, rows_read: int, strict: bool) -> bytes:
    is_padded = delimiter != " "
    lines = io.StringIO(re.sub(rf'" +(?=[{delimiter}\n])', '"', block) if is_padded else block).readlines()
    # A quoted cell may run on past the block's last line.
    source = chain(lines, iter(text.line, ""))
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=is_padded, strict=strict)
    rows: list[str] = []
    try:
        while reader.line_num < len(lines):
            rows.append(END_OF_CELL.join(next(reader)))
    except csv.Error:
        if '" "' in lines[0] and delimiter not in lines[0]:
            raise spaced_columns(text.name) from None
        raise Refusal(
            f"Row {rows_read + len(rows) + 1} of {text.name} has a quotation mark that does not close at the "
            "end of its cell; remove it, or save the file again from a spreadsheet."
        ) from None
    return (END_OF_ROW.join(rows) + END_OF_ROW).encode()


def _marked(data: bytes, ends: bytes) -> bytes | None:
    """The quick way, for a block whose quotation marks all enclose whole cells."""
    if b'"' not in data:
        return data.translate(ends)
    parts = data.split(b'"')
    outside = b'"'.join(parts[::2]).translate(ends)
    if len(parts) % 2 == 0 or _QUOTE_INSIDE_CELL.search(outside):
        return None
    parts[::2] = outside.split(b'"')
    return b"".join(parts)


def _grid(blocks: Iterator[bytes], size: int, findings: Findings, job: Job, first_rows: int | None) -> Grid:
    vocabulary = Vocabulary(findings.reading.marks)
    parts: list[tuple[Floats, Codes]] = []
    field_counts: list[Indices] = [np.zeros(0, np.intp)]
    height = width = done = 0
    for block in blocks:
        job.progress(f"Reading {findings.name}", min(1, done / size))
        if len(block) > 2 * _BLOCK_BYTES:
            widest = max(row.count(END_OF_CELL.encode()) for row in block.split(END_OF_ROW.encode()))
            limits.check_shape(findings.name, 1, widest + 1)
        numbers, codes, counts = scan(block, vocabulary)
        done, height, width = done + len(block), height + len(counts), max(width, int(counts.max()))
        limits.check_shape(findings.name, height, width)
        parts.append(_padded(numbers, codes, counts))
        field_counts.append(counts)
        if first_rows and (height >= first_rows or done > _MOST_PREVIEWED):
            break
    return replace(assemble(parts, vocabulary, job), field_counts=np.concatenate(field_counts))


def _padded(numbers: Floats, codes: Codes, counts: Indices) -> tuple[Floats, Codes]:
    shape = len(counts), counts.max()
    if counts.min() == counts.max():
        return numbers.reshape(shape), codes.reshape(shape)
    present = np.arange(shape[1]) < counts[:, None]
    padded = np.full(shape, np.nan), np.zeros(shape, np.int32)
    padded[0][present], padded[1][present] = numbers, codes
    return padded
