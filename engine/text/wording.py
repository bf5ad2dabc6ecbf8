"""Counts, lists and citations as they read in a sentence."""

from collections.abc import Sequence

LONGEST_QUOTE = 60


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 5, joint: str = "and") -> str:
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most + 1 else list(items)
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def lowered(text: str) -> str:
    """An abbreviation, such as AUC, keeps its capital."""
    return text if not (text[1:2].islower() or text[:2] == "A ") else text[0].lower() + text[1:]


def in_quotes(text: str) -> str:
    """On one line, and shortened, since a cell may hold anything."""
    line = " ".join(text.split())
    return f"“{line if len(line) <= LONGEST_QUOTE else line[: LONGEST_QUOTE - 1] + '…'}”"


def quoted(names: Sequence[str], most: int = 5) -> str:
    return listed([f"“{name}”" for name in names], most)


class Citations:
    """Numbered in the order of their first use."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __call__(self, reference: str) -> str:
        return f"[{self.numbers.setdefault(reference, len(self.numbers) + 1)}]"

    def after(self, text: str, reference: str) -> str:
        """At the end of the first sentence."""
        first, stop, rest = text.removesuffix(".").partition(". ")
        return f"{first} {self(reference)}{stop}{rest}."
