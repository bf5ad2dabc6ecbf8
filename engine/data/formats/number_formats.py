"""The number formats of a spreadsheet that change what a cell says, such as 0% and "<"0.0."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Mask

_Condition = tuple[str, float] | None

_BUILT_IN = {9: "0%", 10: "0.00%"}
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|.', re.I | re.S)
_CONDITION = re.compile(r"\[([<>=]{1,2}) *(-?\d*\.?\d+(?:e[-+]?\d+)?)\]", re.I)
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_USUAL_CONDITIONS: list[list[_Condition]] = [[None], [(">=", 0), None], [(">", 0), ("<", 0), None]]
_LIMIT_SIGNS = tuple("<>≤≥＜＞")


class FormatSection(NamedTuple):
    """A format has up to three, each for some of the numbers."""

    condition: _Condition
    is_percent: bool
    sign: str
    """A < or > in front of the number."""
    words: str
    """What is shown in place of the number, such as <LOD."""


def telling_styles(format_ids: Iterable[int], custom: Mapping[int, str]) -> dict[int, str]:
    """From each style's format: the styles that change what a cell says, with their format's text."""
    codes = (custom.get(format_id) or _BUILT_IN.get(format_id, "") for format_id in format_ids)
    return {
        style: code
        for style, code in enumerate(codes)
        if any(section.is_percent or section.sign or section.words for section in _sections(code))
    }


def by_section(code: str, numbers: Floats) -> list[tuple[FormatSection, Mask]]:
    """Each section, and the numbers that it shows."""
    sections, left, found = _sections(code), np.ones(len(numbers), bool), []
    for section, default in zip(sections, _USUAL_CONDITIONS[len(sections) - 1], strict=True):
        condition = section.condition or default
        chosen = left & _COMPARISONS[condition[0]](numbers, condition[1]) if condition else left
        found.append((section, chosen))
        left = left & ~chosen
    return found


@lru_cache(1024)
def _sections(code: str) -> list[FormatSection]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [_section(tokens) for tokens in groups[:3] if "@" not in tokens] or [_section([])]


def _section(tokens: list[str]) -> FormatSection:
    matches = (match for match in map(_CONDITION.fullmatch, tokens) if match and match[1] in _COMPARISONS)
    condition = next(((match[1], float(match[2])) for match in matches), None)
    is_digit = [token.lower() in ("0", "#", "?", "general") for token in tokens]
    before = tokens[: is_digit.index(True)] if any(is_digit) else tokens
    text = "".join(token.strip('"').removeprefix("\\") for token in before if token[0] not in "[_*").strip()
    if any(is_digit):
        return FormatSection(condition, "%" in tokens, text if text.rstrip("=") in _LIMIT_SIGNS else "", "")
    # A bare letter is part of a date, and a dash is how accountants write zero.
    is_words = not any(map(str.isalpha, tokens)) and any(map(str.isalnum, text))
    return FormatSection(condition, False, "", text if is_words else "")
