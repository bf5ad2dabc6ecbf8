"""Reads the plain numbers of a block of text in bulk, and hands every other cell to the vocabulary.

One finite automaton steps through all the cells at once, a character at a time. It needs no compiler, so a
first file opens at once, and numpy leaves the GIL free.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.data.vocabulary import BLANK_CODE, MAX_DECIMALS, NUMBER_CODE, SHAPES, Codes, Vocabulary
from engine.runtime.arrays import Floats, Indices

END_OF_CELL, END_OF_ROW = "\x00", "\x01"

_BYTES = 256
_IN_NUMBERS = "0123456789.,-+ eE"
_LONGEST_NUMBER = 40
_LONGEST_IN_64_BITS = 20
_LONGEST_MARK = 24
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_TEXT = -1


class _Numeral(NamedTuple):
    """What has been read of a cell so far."""

    part: str = "start"
    negative: bool = False
    digits: int = 0
    """Of the part that is being read."""
    may_group: bool = False
    mark: str = ""


def _step(state: _Numeral, symbol: str) -> _Numeral:
    part, negative, digits, may_group, mark = state
    if part == "start" and symbol in " -+":
        return state if symbol == " " else _Numeral("sign", symbol == "-")
    if part in ("start", "sign") and symbol.isdigit():
        return _Numeral("zero", negative) if symbol == "0" else _Numeral("whole", negative, 1, True)
    if part == "whole" and symbol.isdigit() and digits < 15:
        return _Numeral("whole", negative, digits + 1, digits < 3)
    if part in ("zero", "whole") and symbol in ".,":
        return _Numeral("fraction", negative, 0, may_group, symbol)
    if part == "fraction" and symbol.isdigit():
        return _Numeral("fraction", negative, min(digits + 1, MAX_DECIMALS), may_group and digits < 3, mark)
    if part in ("zero", "whole", "fraction") and symbol in "eE":
        return _Numeral("e")
    if part == "e" and symbol in "-+":
        return _Numeral("exponent sign")
    if part in ("e", "exponent sign", "exponent") and symbol.isdigit() and digits < 2:
        return _Numeral("exponent", digits=digits + 1)
    return _Numeral("text")


def _code(state: _Numeral) -> int:
    if state.part == "fraction":
        whole = "1" if state.may_group and state.digits == 3 else "0"
        return SHAPES.index(whole + state.mark + "0" * state.digits)
    if state.part in ("zero", "whole", "exponent"):
        return NUMBER_CODE
    return BLANK_CODE if state.part == "start" else _TEXT


def _divisor(state: _Numeral) -> float:
    """What turns a cell's digits into its value; NaN where they do not."""
    if state.part not in ("zero", "whole", "fraction"):
        return np.nan
    return (-1.0 if state.negative else 1.0) * 10 ** (state.digits if state.mark else 0)


def _automaton() -> tuple[Indices, Codes, Floats]:
    """The next state, the code and the divisor, each looked up by a state's offset."""
    states, offsets, moves = [_Numeral(), _Numeral("text")], {_Numeral(): 0, _Numeral("text"): _BYTES}, []
    for state in states:
        moves.append(row := np.full(_BYTES, offsets[_Numeral("text")], np.intp))
        for symbol in _IN_NUMBERS:
            if (after := _step(state, symbol)) not in offsets:
                offsets[after] = len(states) * _BYTES
                states.append(after)
            row[ord(symbol)] = offsets[after]
    codes = np.array([_code(state) for state in states], np.int32)
    divisors = np.array([_divisor(state) for state in states])
    return np.concatenate(moves), codes.repeat(_BYTES), divisors.repeat(_BYTES)


_MOVES, _CODES, _DIVISORS = _automaton()


def scan(block: bytes, vocabulary: Vocabulary) -> tuple[Floats, Codes, Indices]:
    """Every cell's number and code, and each row's count of cells, from UTF-8 with its ends marked."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data <= ord(END_OF_ROW))
    starts = np.concatenate([[0], ends[:-1] + 1])
    lengths = ends - starts
    widths = np.diff(np.flatnonzero(data.take(ends) != ord(END_OF_CELL)), prepend=-1)
    states, digits = _run(data, starts, lengths)
    codes = _CODES.take(states)
    codes[lengths > _LONGEST_NUMBER] = _TEXT
    numbers = _divide(digits, _DIVISORS.take(states))
    unusual = np.flatnonzero((codes > BLANK_CODE) & (np.isnan(numbers) | (lengths > _LONGEST_IN_64_BITS)))
    pieces = _pieces(block.replace(b",", b".") if len(unusual) else b"", starts[unusual], ends[unusual])
    numbers[unusual] = list(map(float, pieces))
    texts = np.flatnonzero(codes == _TEXT)
    distinct, inverse = _distinct(block, starts[texts], lengths[texts])
    pieces = _pieces(block, starts[texts[distinct]], ends[texts[distinct]])
    found = np.array([vocabulary[piece.decode()] for piece in pieces], np.int32)[inverse]
    codes[texts], numbers[texts] = found, vocabulary.numbers(found)
    return numbers, codes, widths


def _pieces(block: bytes, starts: Indices, ends: Indices) -> list[bytes]:
    return [block[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _distinct(block: bytes, starts: Indices, lengths: Indices) -> tuple[Indices, Indices]:
    """One cell to stand for each text, and which stands for each cell. Marks repeat a great deal."""
    padded = block + bytes(_LONGEST_MARK)
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=[1])
    keys = np.where(lengths > _LONGEST_MARK, starts + 1, 0).astype(np.uint64)
    words = [keys.copy()]
    for offset in range(0, min(lengths.max(initial=0), _LONGEST_MARK), 8):
        words.append(eights[starts + offset] & _FIRST_BYTES[np.clip(lengths - offset, 0, 8)])
        keys = (keys ^ words[-1]) * np.uint64(0x9E3779B97F4A7C15)
    # Sorted by hash, equal texts are neighbours. The bytes themselves say where a new text begins.
    order = keys.argsort()
    is_new = np.ones(len(order), bool)
    is_new[1:] = np.any([np.diff(word[order]) != 0 for word in words], axis=0)
    inverse = np.empty_like(order)
    inverse[order] = is_new.cumsum() - 1
    return order[is_new], inverse


def _run(symbols: NDArray[np.uint8], starts: Indices, lengths: Indices) -> tuple[Indices, NDArray[np.uint64]]:
    """Each cell's last state, and its digits as one whole number."""
    steps = np.minimum(lengths, _LONGEST_NUMBER).astype(np.uint8)
    # Sorted by length, the cells that are still being read are always a slice.
    order = steps.argsort(kind="stable")
    starts = starts[order]
    states, digits = np.zeros(len(order), np.intp), np.zeros(len(order), np.uint64)
    finished = np.bincount(steps).cumsum()[:-1].tolist()
    for begin in range(0, len(finished), 4):
        # Four digits gather in 16 bits, which is several times quicker than in 64.
        scale, four = np.ones(len(order), np.uint16), np.zeros(len(order), np.uint16)
        for position, first in enumerate(finished[begin : begin + 4], begin):
            symbol = symbols[position:].take(starts[first:])
            _MOVES.take(states[first:] + symbol, out=states[first:], mode="clip")
            symbol -= ord("0")
            is_digit = (symbol < 10).view(np.uint8)
            shift = is_digit * 9 + 1
            scale[first:] *= shift
            four[first:] *= shift
            four[first:] += is_digit * symbol
        digits *= scale
        digits += four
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
