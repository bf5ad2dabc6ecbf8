"""The distinct texts of a file, each parsed once and known by a code, and the traits of many cells at once."""

import math
from array import array
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from engine.data.cells import LAB_REMARK, VALUE, WORDS, Cell, clean, mark_table, parse_cell
from engine.data.reading import Meaning
from engine.runtime.arrays import Floats, Mask

Codes = NDArray[np.int32]
Traits = NDArray[np.uint16]

# Plain numbers are too many to keep as text. Each has the code of its shape, which with its value spells it.
MAX_DECIMALS = 22
SHAPES = ["", "0", "1.000", "1,000", *(f"0{mark}{'0' * n}" for mark in ".," for n in range(MAX_DECIMALS + 1))]
BLANK_CODE, NUMBER_CODE, FIRST_TEXT = 0, 1, len(SHAPES)


class Vocabulary(dict[str, int]):
    """Looking a text up gives its code, and adds it if it is new."""

    def __init__(self, marks: Mapping[str, Meaning]) -> None:
        super().__init__({"": BLANK_CODE})
        self._marks = mark_table(marks)
        self._texts = list(SHAPES)
        self._traits = array("H", [parse_cell(shape, {}).traits for shape in SHAPES])
        self._values = array("d", [math.nan] * FIRST_TEXT)

    def __missing__(self, text: str) -> int:
        if (cleaned := clean(text)) != text:
            code = self[cleaned]
        else:
            code, cell = len(self._texts), self.parse(text)
            self._texts.append(text)
            self._traits.append(cell.traits)
            self._values.append(cell.value)
        self[text] = code
        return code

    def parse(self, text: str) -> Cell:
        return parse_cell(text, self._marks)

    def traits(self, codes: Codes) -> Traits:
        return np.frombuffer(self._traits, np.uint16).take(codes)

    def numbers(self, codes: Codes) -> Floats:
        return np.frombuffer(self._values).take(codes)

    def text(self, code: int, number: float) -> str:
        text = self._texts[code]
        if code == BLANK_CODE or code >= FIRST_TEXT:
            return text
        if code == NUMBER_CODE:
            return repr(number).removesuffix(".0")
        return f"{number:#.{len(text) - 2}f}".replace(".", text[1])


def plain_words(traits: Traits) -> Mask:
    """Words, other than remarks such as ND that belong among numbers."""
    return (traits & (WORDS | LAB_REMARK)) == WORDS


def mostly(traits: Traits, wanted: int) -> Mask:
    """The columns in which more cells have one of the wanted traits than have words."""
    return np.count_nonzero(traits & wanted, axis=-1) > np.count_nonzero(traits & WORDS, axis=-1)


def mostly_words(traits: Traits) -> Mask:
    return plain_words(traits).sum(axis=1) > np.count_nonzero(traits & VALUE, axis=1)
