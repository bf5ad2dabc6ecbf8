"""A titled part of the results: one tab in the window, one sheet in the workbook."""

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


def headed(heading: str, texts: Sequence[str], caution: bool = False) -> list[Paragraph]:
    """Under one heading."""
    return [Paragraph(text, "" if index else heading, caution) for index, text in enumerate(texts)]


def blocks_of(sections: Iterable[Section]) -> tuple[Block, ...]:
    return tuple(block for section in sections for block in section.blocks)


def with_blocks(*sections: Section) -> tuple[Section, ...]:
    return tuple(section for section in sections if section.blocks)
