"""The grammar of one cell: what its text says, before anything is known about its column."""

import math
import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from engine.data.reading import DEFAULT_MARKS, Meaning
from engine.errors import Refusal

# A cell's traits are bits, so that one OR tells everything that a column holds.
NUMBER, BELOW, ABOVE, STAR, TWO_STARS, BLANK, MISSING, WORDS = (1 << bit for bit in range(8))
POINT, COMMA = 1 << 8, 1 << 9
"""The cell proves that this is its decimal mark."""
MAYBE_POINT, MAYBE_COMMA = 1 << 10, 1 << 11
"""As in 1.234, the mark may group thousands instead. The value takes it as the decimal mark."""
UNIT, DATE, LAB_REMARK = 1 << 12, 1 << 13, 1 << 14
"""Kinds of WORDS. A remark such as ND belongs in a numeric column, but has no one meaning."""
PADDED = 1 << 15
"""Digits that look like a code: a leading zero, or more than a double holds."""

VALUE = NUMBER | BELOW | ABOVE | STAR | TWO_STARS
EMPTY = BLANK | MISSING


class Cell(NamedTuple):
    traits: int
    value: float = math.nan
    unit: str = ""


_SPELLINGS = str.maketrans(
    {"−": "-", "–": "-", "＜": "<", "＞": ">", "．": ".", "’": "'"}
    | dict.fromkeys("≤≦⩽", "<")
    | dict.fromkeys("≥≧⩾", ">")
    | dict.fromkeys("\u202f\u2009", " ")
)
_INVISIBLE = "\ufeff\u200b\u200e\u200f\x1a"
_MEASUREMENT = re.compile(
    r"""'?(?P<prefix><=?|=<|>=?|=>|\*\*?)?\s*
    (?P<sign>[-+]?)(?=[.,]?\d)
    (?P<whole>[1-9]\d{0,2}(?P<group>[.,' ])\d{3}(?:(?P=group)\d{3})*(?!\d|(?P=group)\d|[eE][-+]?\d)|\d*)
    (?:(?P<mark>[.,])(?P<fraction>\d*))?
    (?P<exponent>[eE][-+]?\d+)?
    (?P<unit>\s*%|\s+[^\W\d]{1,7}|\s*[^\W\d]{1,6}/\w{1,5})?""",
    re.VERBOSE,
)
_PREFIXES = {None: NUMBER, "*": STAR, "**": TWO_STARS}
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?\s*(?:z|utc|[-+]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d\d){1,2}|(?:19|20)\d\d-[01]\d"
    r"|\d{4}年\d\d?月\d\d?日"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*(?:\d\d){{1,2}}"
    rf"|{_MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}"
)
_DATE = re.compile(rf"(?:[a-z]{{3,9}}, )?(?:{_DAY})(?:[t ,:]+{_TIME})?|{_TIME}", re.IGNORECASE)
_LAB_REMARK = re.compile(r"n[./]?[dqt]\.?|(not|non-?|un)(detect|quantif|done|test)\w*|oor|[-–—?]+|missing")
_UNIT = re.compile(
    r"(?!n/[dqt]$).*[/%].*|[(\[].*[)\]]|y(ea)?rs?|days|months|kg|[cm]m|mmhg|[pnµμum][gm]|units?", re.I
)
# An ID is the commonest text, and is nothing else.
_CODE = re.compile(rf"(?!{_MONTH}\W)[a-z]+[-_]?\d[\w-]*", re.I)
_PLAIN_WORDS = Cell(WORDS)
_MEANINGS = {"below": BELOW, "above": ABOVE, "missing": MISSING}


def clean(text: str) -> str:
    """Without what surrounds a cell unseen, and the ="007" that keeps a spreadsheet from changing it."""
    text = text.replace("\u00a0", " ").strip().strip(_INVISIBLE).strip()
    return text[2:-1] if text.startswith('="') and text.endswith('"') and text.count('"') == 2 else text


def fold(text: str) -> str:
    """What is left of a text when case and spaces do not count."""
    return "".join(unicodedata.normalize("NFKC", text).split()).casefold()


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def mark_table(changes: Mapping[str, Meaning]) -> dict[str, Meaning]:
    marks = [*DEFAULT_MARKS.items(), *changes.items()]
    return {fold(text.translate(_SPELLINGS)): meaning for text, meaning in marks}


def parse_cell(text: str, marks: Mapping[str, Meaning]) -> Cell:
    """Read a cleaned cell. `marks` comes from `mark_table`."""
    if not text:
        return Cell(BLANK)
    text = text if text.isascii() else text.translate(_SPELLINGS)
    folded = fold(text)
    if folded in marks:
        return Cell(_MEANINGS.get(marks[folded], WORDS))
    if _CODE.fullmatch(text):
        return _PLAIN_WORDS
    if match := _MEASUREMENT.fullmatch(text):
        return _measurement(match)
    if _DATE.fullmatch(text):
        return Cell(WORDS | DATE)
    return Cell(WORDS | LAB_REMARK if _LAB_REMARK.fullmatch(folded) else WORDS)


def _measurement(match: re.Match[str]) -> Cell:
    prefix, sign, whole, group, mark, fraction, exponent, unit = match.groups()
    traits = _PREFIXES.get(prefix) or (BELOW if "<" in prefix else ABOVE)
    if group in (".", ",") and not mark and whole.count(group) == 1:
        whole, fraction = whole.split(group)
        traits |= MAYBE_POINT if group == "." else MAYBE_COMMA
    elif mark or group in (".", ","):
        traits |= POINT if mark == "." or (not mark and group == ",") else COMMA
    elif not group and not exponent and (len(whole) > 15 or (len(whole) > 1 and whole[0] == "0")):
        traits |= PADDED
    value = float(f"{sign}{whole.replace(group, '') if group else whole}.{fraction or 0}{exponent or ''}")
    if math.isinf(value):
        return Cell(WORDS)
    if unit and traits & NUMBER:
        traits ^= NUMBER | WORDS | UNIT
    return Cell(traits, value, (unit or "").strip())


def typed_number(text: str) -> float:
    """What a person types into a form, with either decimal mark."""
    cell = parse_cell(clean(text), {})
    if not cell.traits & NUMBER:
        raise Refusal(f"“{text}” is not a number; type one such as 18.5.")
    if cell.traits & MAYBE_COMMA:
        raise Refusal(
            f"The comma in {text} could be decimal or group thousands; use a point, or leave it out."
        )
    return cell.value
