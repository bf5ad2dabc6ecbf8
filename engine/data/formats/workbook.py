"""A file that holds several tables."""

import re
from abc import ABC, abstractmethod

from engine.data.grid import Grid
from engine.errors import Refusal

ABOUT_THE_DATA = re.compile(
    r"read ?me|^notes?$|^info|^about|^cover|dictionary|codebook|legend|instruct", re.I
)


class Workbook(ABC):
    member, holder = "Sheet", "workbook"
    """What the user calls a table, and the file."""
    sheets: tuple[str, ...]
    visible: tuple[str, ...]

    @abstractmethod
    def grid(self, name: str, first_rows: int | None = None) -> Grid: ...

    @abstractmethod
    def data_sheet(self, first_rows: int | None) -> tuple[str, Grid]:
        """The one to read when none was asked for."""


def not_a_table(name: str) -> Refusal:
    return Refusal(f"{name} is a document, not a table; save its table as CSV or xlsx.")
