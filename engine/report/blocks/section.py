"""A titled part of the results: one tab in the window, one sheet in the workbook."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.report.blocks.figure import Figure
from engine.report.blocks.table import Table


@dataclass(frozen=True)
class Paragraph:
    text: str
    heading: str = ""
    caution: bool = False


Block = Paragraph | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


class Supplement(Section):
    """Its tables and figures are numbered S1, S2 and so on."""


def numbered(sections: Iterable[Section]) -> dict[Table | Figure, str]:
    """What a document calls each table and figure."""
    found, counts = dict[Table | Figure, str](), Counter[str]()
    for section in sections:
        for block in (each for each in section.blocks if not isinstance(each, Paragraph)):
            series = (
                f"{'Table' if isinstance(block, Table) else 'Figure'} {'S' * isinstance(section, Supplement)}"
            )
            counts[series] += 1
            found[block] = f"{series}{counts[series]}"
    return found


def for_the_author(what: str) -> str:
    """A gap that only the author can fill. A document marks it."""
    return f"[Author: {what}]"


def headed(heading: str, texts: Sequence[str], caution: bool = False) -> list[Paragraph]:
    """Under one heading."""
    return [Paragraph(text, "" if index else heading, caution) for index, text in enumerate(texts)]


def blocks_of(sections: Iterable[Section]) -> tuple[Block, ...]:
    return tuple(block for section in sections for block in section.blocks)


def with_blocks(*sections: Section) -> tuple[Section, ...]:
    return tuple(section for section in sections if section.blocks)
