"""CSV, TSV and TXT, plain or gzipped."""

import codecs
import csv
import io
import locale
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, cast

import chardet
import numpy as np

from engine.arrays import Floats, Indices
from engine.data import limits
from engine.data.findings import Findings
from engine.data.formats.scanner import END_OF_CELL, END_OF_ROW, scan
from engine.data.grid import Grid, assemble
from engine.data.reading import Delimiter
from engine.data.vocabulary import Codes, Vocabulary
from engine.errors import Refusal
from engine.job import Job

Opener = Callable[[], IO[bytes]]

# In order of preference: a comma turns up in numbers and names, the others hardly ever.
_DELIMITERS: tuple[Delimiter, ...] = ("\t", ";", "|", ",")
_BLOCK_BYTES = 1 << 19
_SURVEY_BYTES = 1 << 17
_LONGEST_LINE = 1 << 25
_SAMPLE_LINES = 500


def read_delimited(
    opener: Opener, findings: Findings, job: Job, first_rows: int | None, encoding: str | None
) -> Grid:
    name, reading = findings.name, findings.reading
    size, sample = _survey(opener, name, job)
    encoding = findings.detected["encoding"] = encoding or _detect_encoding(sample, name)
    try:
        # A preview shows what a wrong encoding does to the text, so that another can be picked.
        with io.TextIOWrapper(opener(), encoding, errors="replace" if first_rows else "strict") as stream:
            lines = _lines(stream, name)
            head = list(islice(_first(lines, 4 * _BLOCK_BYTES), _SAMPLE_LINES))
            delimiter = findings.detected["delimiter"] = reading.delimiter or _detect_delimiter(head)
            lines = chain(head, lines)
            if size > limits.MAX_CELLS and not first_rows:
                _count_cells(opener, delimiter, name, job)
            blocks = _blocks(islice(lines, first_rows), delimiter, name, strict=not first_rows)
            return _grid(blocks, size, findings, job)
    except UnicodeError:
        raise Refusal(f"{name} is not {encoding} text; pick its encoding, or save it as UTF-8.") from None
    except LookupError:
        raise Refusal(f"“{encoding}” is not the name of a text encoding; try utf-8 or cp1252.") from None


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
    legacy = system if system.startswith("cp") else "cp1252"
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


def _lines(stream: IO[str], name: str) -> Iterator[str]:
    while line := stream.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise Refusal(f"{name} has a line over the limit of 32 MB; check that it is a table.")
        yield line


def _first(lines: Iterator[str], characters: int) -> Iterator[str]:
    for line in lines:
        yield line
        characters -= len(line) + 4
        if characters <= 0:
            return


def _detect_delimiter(lines: list[str]) -> Delimiter:
    """The one that splits most lines, and most alike."""
    text = re.sub(r'"[^"]*"', "x", "".join(lines))
    unquoted = [line for line in text.split("\n") if line.strip()]
    if len(unquoted) > 1 and re.fullmatch(r"[^,;|\t]+(\n[<>-]?\d+(,\d+)?)+", "\n".join(unquoted)):
        return ";"

    def score(delimiter: str) -> int:
        counts = Counter(count for line in unquoted if (count := line.count(delimiter)))
        return counts.total() + max(counts.values(), default=0)

    scores = {delimiter: score(delimiter) for delimiter in _DELIMITERS}
    best = max(scores.values())
    # Titles and footnotes bring stray commas, so a comma has to win clearly.
    close = (mark for mark in _DELIMITERS if scores[mark] > 0.8 * best and scores[mark] > best - 20)
    return next(close, ",")


def _blocks(lines: Iterator[str], delimiter: str, name: str, strict: bool) -> Iterator[bytes]:
    """Whole rows, unquoted, with the ends of cells and rows marked for the scanner."""
    ends = bytes.maketrans(f"{delimiter}\n".encode(), f"{END_OF_CELL}{END_OF_ROW}".encode())
    lines_read = 0
    while block := list(_first(lines, _BLOCK_BYTES)):
        text = "".join(block)
        if strict and (END_OF_CELL in text or END_OF_ROW in text):
            raise Refusal(
                f"{name} holds bytes that are not text; pick its encoding, or save it again as CSV."
            )
        if '"' not in text:
            lines_read += len(block)
            yield (text.removesuffix("\n") + "\n").encode().translate(ends)
            continue
        # A quoted cell may run on past the block's last line.
        source = chain(block, lines)
        if '" ' in text:
            source = cast("chain[str]", (re.sub(rf'" +(?=[{delimiter}\n]|$)', '"', line) for line in source))
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
        rows = []
        while (start := reader.line_num) < len(block):
            try:
                rows.append(END_OF_CELL.join(next(reader)))
            except csv.Error:
                raise Refusal(
                    f"Line {lines_read + start + 1} of {name} has a quotation mark that does not close at "
                    "the end of its cell; remove it, or save the file again from a spreadsheet."
                ) from None
        lines_read += reader.line_num
        yield (END_OF_ROW.join(rows) + END_OF_ROW).encode()


def _grid(blocks: Iterator[bytes], size: int, findings: Findings, job: Job) -> Grid:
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
        present = np.arange(counts.max()) < counts[:, None]
        part = np.full(present.shape, np.nan), np.zeros(present.shape, np.int32)
        part[0][present], part[1][present] = numbers, codes
        parts.append(part)
        field_counts.append(counts)
    return replace(assemble(parts, vocabulary, job), field_counts=np.concatenate(field_counts))
