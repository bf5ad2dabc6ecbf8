"""How much room text takes. Excel, Word and matplotlib must all be told before they lay it out."""

import re
import unicodedata
from functools import cache

FONT = "Arial"
BOLD_WIDTH = 1.08

# In ems, for Arial, rounded up within each group.
_WIDTHS = {
    character: width
    for characters, width in (
        ("ijl'|", 0.23),
        (" .,:;!/\\[]ftI", 0.278),
        ("r()-", 0.34),
        ("cksvxyzJ", 0.5),
        ("0123456789abdeghnopqu_L", 0.556),
        ("ABEFKPSTVXYZ&", 0.67),
        ("CDGHNOQRUw", 0.76),
        ("mM%", 0.88),
        ("W@—…", 1.0),
    )
    for character in characters
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the control characters that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", text)


def text_width(text: str, size: float) -> float:
    """Of the widest line, in the unit of `size`."""
    return size * max(sum(map(_ems, line)) for line in text.split("\n"))


def wrap(text: str, size: float, room: float, also_after: str = "") -> list[str]:
    """Lines no wider than `room`, broken at spaces, and inside a word only where it alone is too wide."""
    breaks = re.escape(" " + also_after)
    lines = []
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for word in re.findall(f"[^{breaks}]+[{breaks}]*|[{breaks}]+", paragraph):
            if line and used + text_width(word.rstrip(), size) > room:
                lines.append(line.rstrip())
                line, used = "", 0.0
            for character in word:
                width = size * _ems(character)
                if line and used + width > room and character != " ":
                    lines.append(line)
                    line, used = "", 0.0
                line, used = line + character, used + width
        lines.append(line.rstrip())
    return lines


def in_parts(text: str, size: float, room: float, most_lines: int) -> list[tuple[str, int]]:
    """Pieces that join to give `text` again, each with the number of lines that it takes."""
    lines = wrap(text, size, room) if text else []
    parts, start = [], 0
    for first in range(0, len(lines), most_lines):
        end, group = start, lines[first : first + most_lines]
        for line in group:
            end = text.index(line, end) + len(line)
        parts.append((text[start : end if first + most_lines < len(lines) else None], len(group)))
        start = end
    return parts


def line_count(text: str, size: float, room: float) -> int:
    return 1 if "\n" not in text and text_width(text, size) <= room else len(wrap(text, size, room))


@cache
def _ems(character: str) -> float:
    return _WIDTHS.get(character, 1.0 if unicodedata.east_asian_width(character) in "WF" else 0.62)
