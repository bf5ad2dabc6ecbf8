"""A titled part of the results: one tab in the window, one sheet in the workbook."""

from dataclasses import dataclass

from engine.report.figure import Figure
from engine.report.table import Table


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
