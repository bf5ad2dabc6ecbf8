"""A rectangle of cells as they were typed, before any row is known to be the header."""

import datetime
import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.data.cells import WORDS, fold
from engine.data.vocabulary import BLANK_CODE, FIRST_TEXT, NUMBER_CODE, Codes, Traits, Vocabulary
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job

GridIndex = slice | Indices | Mask | list[int] | np.bool_
ALL = slice(None)
CELLS_AT_A_TIME = 50_000


class Labels(NamedTuple):
    """A column of text: the distinct texts in order of appearance, and which one each row has."""

    rows: Indices
    texts: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Labels":
        seen: dict[str, int] = {}
        return cls(np.array([seen.setdefault(text, len(seen)) for text in texts], np.intp), list(seen))

    def renamed(self, texts: Iterable[str]) -> "Labels":
        """With a new text for each old one. Those that become equal are merged."""
        merged = Labels.of(texts)
        return Labels(merged.rows[self.rows], merged.texts)

    def where(self, test: Callable[[str], object]) -> Mask:
        """The rows whose text passes. Each distinct text is tested once."""
        return np.array([bool(test(text)) for text in self.texts], bool)[self.rows]

    def among(self, texts: Container[str]) -> Mask:
        return self.where(lambda text: text in texts)


@dataclass(frozen=True, eq=False)
class Grid:
    numbers: Floats
    """Indexed [column, row], like `codes`."""
    codes: Codes
    vocabulary: Vocabulary
    row_numbers: Indices
    column_numbers: Indices
    """Where each lies in the file, counted from 1."""
    field_counts: Indices | None = None
    """In a text file, how many cells each line had."""

    @classmethod
    def of(cls, numbers: Floats, codes: Codes, vocabulary: Vocabulary) -> "Grid":
        return cls(numbers, codes, vocabulary, np.arange(codes.shape[1]) + 1, np.arange(len(codes)) + 1)

    @classmethod
    def blank(cls, width: int, height: int, vocabulary: Vocabulary) -> "Grid":
        return cls.of(np.full((width, height), np.nan), np.zeros((width, height), np.int32), vocabulary)

    @property
    def width(self) -> int:
        return len(self.column_numbers)

    @property
    def height(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: GridIndex = ALL, columns: GridIndex = ALL) -> "Grid":
        rows, columns = _as_slice(rows, self.height), _as_slice(columns, self.width)
        return Grid(
            self.numbers[columns][:, rows],
            self.codes[columns][:, rows],
            self.vocabulary,
            self.row_numbers[rows],
            self.column_numbers[columns],
            None if self.field_counts is None else self.field_counts[rows],
        )

    def trimmed(self) -> "Grid":
        """Without empty rows and columns."""
        return self.take(self.codes.any(axis=0), self.codes.any(axis=1))

    def transposed(self) -> "Grid":
        return Grid(self.numbers.T, self.codes.T, self.vocabulary, self.column_numbers, self.row_numbers)

    def follows(self, row: int) -> bool:
        """Whether no empty row lay between this one and the one before."""
        return bool(self.row_numbers[row] == self.row_numbers[row - 1] + 1)

    def traits(self, rows: GridIndex = ALL, columns: GridIndex | int = ALL) -> Traits:
        return self.vocabulary.traits(self.codes[columns][..., rows])

    def text(self, row: int, column: int) -> str:
        return self.vocabulary.text(self.codes.item(column, row), self.numbers.item(column, row))

    def row(self, row: int, columns: slice = ALL) -> list[str]:
        codes, numbers = self.codes[columns, row].tolist(), self.numbers[columns, row].tolist()
        return list(map(self.vocabulary.text, codes, numbers))

    def labels(self, column: int) -> Labels:
        codes = self.codes[column]
        is_number = (codes != BLANK_CODE) & (codes < FIRST_TEXT)
        keys = codes + 1j * np.where(is_number, self.numbers[column], 0) if is_number.any() else codes
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        order = firsts.argsort()
        rows = firsts[order]
        texts = list(map(self.vocabulary.text, codes[rows].tolist(), self.numbers[column, rows].tolist()))
        labels = Labels(order.argsort()[inverse], texts)
        # A workbook may hold one number both as a number and as text.
        return labels.renamed(texts) if is_number.any() else labels

    def rows_with(self, *headings: str, within: int = 60) -> list[int]:
        """Those of the first rows that have all these headings near their start."""
        wanted, rows = {fold(heading) for heading in headings}, range(min(self.height, within))
        return [row for row in rows if wanted <= set(map(fold, self.row(row, slice(60))))]

    def columns_with(self, pattern: re.Pattern[str]) -> Indices:
        """Those in which a cell's folded words match."""
        words = np.unique(self.codes[(self.traits() & WORDS) != 0]).tolist()
        found = [code for code in words if pattern.fullmatch(fold(self.vocabulary.text(code, np.nan)))]
        return np.flatnonzero(np.isin(self.codes, found).any(axis=1))

    def put(self, column: GridIndex | int, rows: GridIndex | int, cells: Sequence[object]) -> None:
        self.numbers[column, rows], self.codes[column, rows] = encode(cells, self.vocabulary)


def encode(cells: Sequence[Any], vocabulary: Vocabulary) -> tuple[Floats, Codes]:
    """The number and code of each cell that a library has read."""
    found = [NUMBER_CODE if type(cell) in (float, int) else vocabulary[_spelled(cell)] for cell in cells]
    codes = np.array(found, np.int32)
    numbers = vocabulary.numbers(codes)
    numbers[codes == NUMBER_CODE] = [cell for cell in cells if type(cell) in (float, int)]
    codes[(codes == NUMBER_CODE) & ~np.isfinite(numbers)] = BLANK_CODE
    return numbers, codes


def _spelled(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)


def assemble(blocks: list[tuple[Floats, Codes]], vocabulary: Vocabulary, job: Job) -> Grid:
    """One grid from blocks of rows, each indexed [row, column]. The list is emptied to free them."""
    height = sum(len(codes) for _, codes in blocks)
    shape = (max((codes.shape[1] for _, codes in blocks), default=0), height)
    grid = Grid.of(np.empty(shape), np.zeros(shape, np.int32), vocabulary)
    while blocks:
        job.check()
        numbers, codes = blocks.pop()
        rows, width = slice(height - len(codes), height), codes.shape[1]
        grid.numbers[:width, rows], grid.codes[:width, rows] = numbers.T, codes.T
        grid.numbers[width:, rows] = np.nan
        height = rows.start
    return grid


def _as_slice(selection: GridIndex, length: int) -> GridIndex:
    """A run of neighbours as a slice, which copies nothing."""
    if isinstance(selection, slice):
        return selection
    chosen = np.arange(length)[selection]
    return slice(chosen[0], chosen[-1] + 1) if len(chosen) and (np.diff(chosen) == 1).all() else chosen
