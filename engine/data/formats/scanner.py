"""Reads the plain numbers of a block of text in bulk, and hands every other cell to the vocabulary.

One finite automaton steps through all the cells at once, a character at a time. It needs no compiler, so a
first file opens at once, and numpy leaves the GIL free.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Indices, Mask
from engine.data.vocabulary import BLANK_CODE, MAX_DECIMALS, NUMBER_CODE, SHAPES, Codes, Vocabulary

END_OF_CELL, END_OF_ROW = "\x00", "\x01"

_ALPHABET = "0123456789.,-+ eE?"
_SYMBOLS = bytes(_ALPHABET.index(chr(byte) if chr(byte) in _ALPHABET else "?") for byte in range(256))
_LONGEST_NUMBER = 40
_LONGEST_IN_64_BITS = 20
_TEXT = -1


class _State(NamedTuple):
    part: str = "start"
    negative: bool = False
    digits: int = 0
    """Of the part that is being read."""
    may_group: bool = False
    mark: str = ""


def _step(state: _State, symbol: str) -> _State:
    part, negative, digits, may_group, mark = state
    if part == "start" and symbol in " -+":
        return state if symbol == " " else _State("sign", symbol == "-")
    if part in ("start", "sign") and symbol.isdigit():
        return _State("zero", negative) if symbol == "0" else _State("whole", negative, 1, True)
    if part == "whole" and symbol.isdigit() and digits < 15:
        return _State("whole", negative, digits + 1, digits < 3)
    if part in ("zero", "whole") and symbol in ".,":
        return _State("fraction", negative, 0, may_group, symbol)
    if part == "fraction" and symbol.isdigit():
        return _State("fraction", negative, min(digits + 1, MAX_DECIMALS), may_group and digits < 3, mark)
    if part in ("zero", "whole", "fraction") and symbol in "eE":
        return _State("e")
    if part == "e" and symbol in "-+":
        return _State("exponent sign")
    if part in ("e", "exponent sign", "exponent") and symbol.isdigit() and digits < 2:
        return _State("exponent", digits=digits + 1)
    return _State("text")


def _code(state: _State) -> int:
    if state.part == "fraction":
        whole = "1" if state.may_group and state.digits == 3 else "0"
        return SHAPES.index(whole + state.mark + "0" * state.digits)
    if state.part in ("zero", "whole", "exponent"):
        return NUMBER_CODE
    return BLANK_CODE if state.part == "start" else _TEXT


def _divisor(state: _State) -> float:
    """What turns a cell's digits into its value; NaN where they do not."""
    if state.part not in ("zero", "whole", "fraction"):
        return np.nan
    return (-1.0 if state.negative else 1.0) * 10 ** (state.digits if state.mark else 0)


def _automaton() -> tuple[Indices, Codes, Floats]:
    """The next state, the code and the divisor, each looked up by a state's offset."""
    states, offsets, moves = [_State()], {_State(): 0}, []
    for state in states:
        for symbol in _ALPHABET:
            if (after := _step(state, symbol)) not in offsets:
                offsets[after] = len(states) * len(_ALPHABET)
                states.append(after)
            moves.append(offsets[after])
    codes = np.array([_code(state) for state in states], np.int32)
    divisors = np.array([_divisor(state) for state in states])
    return np.array(moves, np.intp), codes.repeat(len(_ALPHABET)), divisors.repeat(len(_ALPHABET))


_MOVES, _CODES, _DIVISORS = _automaton()


def scan(block: bytes, vocabulary: Vocabulary) -> tuple[Floats, Codes, Indices]:
    """Every cell's number and code, and each row's count of cells, from UTF-8 with its ends marked."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data <= ord(END_OF_ROW))
    lengths = np.diff(ends, prepend=-1) - 1
    widths = np.diff(np.flatnonzero(data[ends]), prepend=-1)
    states, digits = _run(np.frombuffer(block.translate(_SYMBOLS), np.uint8), ends - lengths, lengths)
    codes = _CODES.take(states)
    codes[lengths > _LONGEST_NUMBER] = _TEXT
    numbers = _divide(digits, _DIVISORS.take(states))

    def texts(chosen: Mask) -> str:
        return data[chosen.repeat(lengths + 1)].tobytes().decode().replace(END_OF_ROW, END_OF_CELL)[:-1]

    if (unusual := (codes > BLANK_CODE) & (np.isnan(numbers) | (lengths > _LONGEST_IN_64_BITS))).any():
        numbers[unusual] = list(map(float, texts(unusual).replace(",", ".").split(END_OF_CELL)))
    if (other := codes == _TEXT).any():
        found = np.fromiter(map(vocabulary.__getitem__, texts(other).split(END_OF_CELL)), np.int32)
        codes[other], numbers[other] = found, vocabulary.numbers(found)
    return numbers, codes, widths


def _run(symbols: NDArray[np.uint8], starts: Indices, lengths: Indices) -> tuple[Indices, NDArray[np.uint64]]:
    """Each cell's last state, and its digits as one whole number."""
    steps = np.where(lengths > _LONGEST_NUMBER, 0, lengths).astype(np.uint8)
    # Sorted by length, the cells that are still being read are always a slice.
    order = steps.argsort(kind="stable")
    starts = starts[order]
    states, digits = np.zeros(len(order), np.intp), np.zeros(len(order), np.uint64)
    for position, first in enumerate(np.bincount(steps).cumsum()[:-1]):
        symbol = symbols[position:].take(starts[first:])
        states[first:] = _MOVES.take(states[first:] + symbol)
        is_digit = (symbol < 10).view(np.uint8)
        digits[first:] *= is_digit * 9 + 1
        digits[first:] += is_digit * symbol
    states[order], digits[order] = states.copy(), digits.copy()
    return states, digits


def _divide(digits: NDArray[np.uint64], divisors: Floats) -> Floats:
    """The nearest double to each quotient, also where the digits need more than 53 bits."""
    quotients = digits / divisors
    long = np.flatnonzero((digits > 2**53) & (digits < 10**19))
    exact, divisor, quotient = digits[long], divisors[long], quotients[long]
    rounded = exact.astype(np.float64)
    lost = (exact - rounded.astype(np.uint64)).view(np.int64)
    # Dekker's exact product gives the remainder of the division.
    (a, b), (c, d), product = _halves(quotient), _halves(divisor), quotient * divisor
    remainder = (rounded - product) - (((a * c - product) + a * d + b * c) + b * d) + lost
    quotients[long] = quotient + remainder / divisor
    return quotients


def _halves(numbers: Floats) -> tuple[Floats, Floats]:
    scaled = numbers * (2**27 + 1)
    high = scaled - (scaled - numbers)
    return high, numbers - high
