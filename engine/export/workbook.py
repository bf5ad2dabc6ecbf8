"""Sections as an Excel workbook: a sheet for each, then a sheet for the numbers behind each figure."""

import io
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from engine.errors import Refusal
from engine.export.blocks import sections_with_jobs
from engine.export.sheets.calculator import Calculator, CalculatorSheet
from engine.export.sheets.sheet import Sheet
from engine.export.sheets.styles import DEFAULTS, ROW_HEIGHT, Styles
from engine.export.typesetting import printable
from engine.prediction.equation import equation_of
from engine.prediction.testing import model_in_use
from engine.report.blocks.figure import Figure
from engine.report.blocks.palette import hex_colour
from engine.report.blocks.section import Section, with_blocks
from engine.report.blocks.table import Table
from engine.report.labelled import labelled
from engine.report.model.pages import model_section
from engine.report.model.points import points_blocks
from engine.report.paper.methods_text import methods_section
from engine.report.sections import workbook_sections
from engine.report.styles import styled
from engine.results import Results
from engine.runtime.files import written_whole
from engine.runtime.job import Job

# Excel's limits, less room for the titles, notes and figures around the tables.
_MOST_ROWS = 1_040_000
_MOST_COLUMNS = 16_383
_LONGEST_NAME = 31


def write_workbook(results: Results, path: Path | str, job: Job | None = None) -> None:
    """The model sheet and the calculator are the primary method's."""
    write_sections(sections_of(results), path, job)


def sections_of(results: Results) -> tuple[Section, ...]:
    predictor = model_in_use(results := labelled(results))
    calculator = Calculator("Calculator", (), equation_of(predictor))
    points = Section("Points score", points_blocks(results, predictor.result))
    model = with_blocks(model_section(results, predictor.result.method.id), points)
    return styled(
        workbook_sections(results, *model, calculator, methods_section(results)), results.recipe.presentation
    )


def write_sections(sections: Sequence[Section], path: Path | str, job: Job | None = None) -> None:
    job = job or Job()
    everything = [*sections, *_numbers_behind_figures(sections)]
    for section in everything:
        _check_size(section)
    with written_whole(path) as stream, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        archive = _CancellableBuffer(job)
        # Rows go to scratch files as they are written, so memory does not grow with a table.
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        workbook = Workbook(archive, options | DEFAULTS)
        styles = Styles(workbook)
        # Excel keeps this name for itself.
        taken = {"history"}
        try:
            for index, (section, part) in enumerate(sections_with_jobs(everything, job.part(0, 0.9))):
                worksheet = workbook.add_worksheet(_sheet_name(section.title, taken))
                worksheet.set_default_row(ROW_HEIGHT)
                if index >= len(sections):
                    worksheet.set_tab_color(hex_colour("faint"))
                if isinstance(section, Calculator):
                    CalculatorSheet(workbook, worksheet, styles, section.equation).write(part)
                else:
                    Sheet(worksheet, styles, section, part).write(part)
            job.progress("Saving the workbook", 0.9)
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            # Windows cannot delete the scratch files while they are open.
            for worksheet in workbook.worksheets():
                worksheet.row_data_fh.close()
        stream.write(archive.getvalue())


class _CancellableBuffer(io.BytesIO):
    """Compression is one long call into XlsxWriter. Its writes are the only chance to stop it."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job: Job | None = job

    def write(self, data: Any) -> int:
        # Once stopped, it takes the writes with which the abandoned archive closes itself.
        job, self._job = self._job, None
        if job is not None:
            job.check()
        self._job = job
        return super().write(data)

    def close(self) -> None:
        """Stays open, because the garbage collector may reach it before that archive."""


def _numbers_behind_figures(sections: Sequence[Section]) -> list[Section]:
    blocks = [block for section in sections for block in section.blocks]
    tables = [block.numbers for block in blocks if isinstance(block, Figure) and block.numbers]
    return [Section(table.title, (table,)) for table in dict.fromkeys(tables) if table.rows]


def _check_size(section: Section) -> None:
    tables = [block for block in section.blocks if isinstance(block, Table)]
    rows = sum(table.rows for table in tables)
    columns = max((len(table.fields) for table in tables), default=0)
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        size = f"{rows:,} rows" if rows > _MOST_ROWS else f"{columns:,} columns"
        raise Refusal(f"“{section.title}” has {size}, too many for an Excel sheet; save it as CSV instead.")


def _sheet_name(title: str, taken: set[str]) -> str:
    """A name that Excel accepts and that is not yet in `taken`, to which it is added."""
    title = " ".join(re.sub(r"[\[\]:*?/\\]", " ", printable(title)).split())
    endings = (f" ({number})" if number > 1 else "" for number in count(1))
    names = ((_cut(title, _LONGEST_NAME - len(ending)).strip("' ") or "Sheet") + ending for ending in endings)
    name = next(name for name in names if name.lower() not in taken)
    taken.add(name.lower())
    return name


def _cut(text: str, length: int) -> str:
    """Excel counts in UTF-16."""
    encoded = text.encode("utf-16-le")
    if len(encoded) <= 2 * length:
        return text
    return encoded[: 2 * length - 2].decode("utf-16-le", "ignore").rstrip() + "…"
