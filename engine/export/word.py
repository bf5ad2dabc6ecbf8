"""Sections as a Word report, with numbered tables and figures."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docx.enum.text import WD_COLOR_INDEX
from docx.shared import Pt

from engine.export.blocks import blocks_with_jobs, marked_text, sections_with_jobs
from engine.export.document import tables
from engine.export.document.styles import (
    CAPTION_SIZE,
    LANDSCAPE_WIDTH,
    PORTRAIT_HEIGHT,
    PORTRAIT_WIDTH,
    add_field,
    new_document,
    set_page,
)
from engine.export.image import figure_as, png_inches
from engine.export.typesetting import BOLD_WIDTH, line_count, printable
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Paragraph, Section, Supplement
from engine.report.blocks.table import Table
from engine.report.paper.manuscript import manuscript_of
from engine.results import Results
from engine.runtime.files import written_whole
from engine.runtime.job import Job

# A report is for reading. A larger table is cut, and its note says so.
MOST_ROWS = 1000
MOST_COLUMNS = 60
# Points for a heading, and the spaces above and below a figure.
_AROUND_FIGURE = 85
_GAP = re.compile(r"(\[Author: [^\]]*\])")


def write_report(results: Results, path: Path | str, job: Job | None = None) -> None:
    manuscript = manuscript_of(results)
    write_sections(manuscript.sections, path, job, manuscript.title)


def write_sections(
    sections: Sequence[Section], path: Path | str, job: Job | None = None, title: str = ""
) -> None:
    job = job or Job()
    with written_whole(path) as stream:
        report = _WordReport(printable(title))
        for section, part in sections_with_jobs(sections, job):
            report.add_section(section, part)
        job.check()
        archive = io.BytesIO()
        report.document.save(archive)
        stream.write(archive.getvalue())


class _WordReport:
    def __init__(self, title: str) -> None:
        self.document = new_document(_GAP.sub("…", title))
        self._numbers: Counter[str] = Counter()
        self._series = ""
        self._landscape = self._starts_page = False
        self._is_blank = True
        # Headings wait for their first block, to land on its page when that one is turned.
        self._headings = [(title, "Title")] if title else []

    def add_section(self, section: Section, job: Job) -> None:
        self._starts_page = isinstance(section, Supplement) and not self._series
        self._series = "S" * isinstance(section, Supplement)
        self._headings.append((section.title, "Heading 1"))
        for block, part in blocks_with_jobs(section, job):
            match block:
                case Paragraph():
                    self._add_paragraph(block)
                case Table():
                    self._add_table(block, part)
                case Figure():
                    self._add_figure(block)
        if self._headings:
            self._begin_block(landscape=False)

    def _add_paragraph(self, paragraph: Paragraph) -> None:
        self._begin_block(landscape=False)
        if paragraph.heading:
            self._add_text(paragraph.heading, "Heading 2")
        for line in filter(None, marked_text(paragraph).split("\n")):
            self._add_text(line, "Caution" if paragraph.caution else "Normal")

    def _add_figure(self, figure: Figure) -> None:
        self._begin_block(landscape=False)
        png = figure_as(figure, "png", titled=False)
        wide, tall = png_inches(png)
        # Word gives up keeping a caption with its figure if the two, under their heading, overfill a page.
        lines = line_count(
            f"Figure 00. {figure.title}. {figure.caption}", CAPTION_SIZE * BOLD_WIDTH, PORTRAIT_WIDTH
        )
        room = PORTRAIT_HEIGHT - _AROUND_FIGURE - 1.2 * CAPTION_SIZE * min(lines, 20)
        width = Pt(min(PORTRAIT_WIDTH, 72 * wide, room * wide / tall))
        picture = self._add_text("", "Figure").add_run().add_picture(io.BytesIO(png), width=width)
        picture._inline.docPr.set("descr", printable(figure.title))
        # Without these, LibreOffice pushes the picture into the margin.
        picture._inline.attrib.update({f"dist{side}": "0" for side in "TBLR"})
        caption = self._add_caption("Figure", figure.title)
        caption.paragraph_format.keep_together = True
        caption.paragraph_format.space_after = Pt(12)
        if figure.caption:
            caption.add_run(f" {printable(figure.caption)}")

    def _add_table(self, table: Table, job: Job) -> None:
        columns = []
        for field in table.fields[:MOST_COLUMNS]:
            job.check()
            columns.append(tables.measure(field, MOST_ROWS))
        squeezed = tables.upright(columns)
        columns, landscape = squeezed or columns, squeezed is None
        self._begin_block(landscape)
        room = LANDSCAPE_WIDTH if landscape else PORTRAIT_WIDTH
        note = " ".join(filter(None, (table.footnote, _what_was_cut(table))))
        for index, part in enumerate(tables.split(columns, room)):
            if index == 0:
                caption = self._add_caption("Table", table.title)
            else:
                caption = self._add_text(
                    f"Table {self._series}{self._numbers['Table' + self._series]}, continued.", "Caption"
                )
            caption.paragraph_format.keep_with_next = True
            caption._element.addnext(tables.build_table(part, room, bool(note), job))
        self._add_text(note, "Table Note").paragraph_format.keep_together = True

    def _add_caption(self, kind: str, title: str) -> Any:
        self._numbers[series := kind + self._series] += 1
        caption = self._add_text("", "Caption")
        caption.add_run(f"{kind} {self._series}").bold = True
        add_field(caption, f"SEQ {series} \\* ARABIC", str(self._numbers[series]), bold=True)
        stop = "" if title.endswith((".", "?", "!")) else "."
        caption.add_run(f". {printable(title)}{stop}").bold = True
        return caption

    def _begin_block(self, landscape: bool) -> None:
        if landscape != self._landscape:
            self._starts_page = False
            set_page(self.document.sections[0] if self._is_blank else self.document.add_section(), landscape)
        self._landscape, self._is_blank = landscape, False
        while self._headings:
            heading = self._add_text(*self._headings.pop(0))
            heading.paragraph_format.page_break_before, self._starts_page = self._starts_page or None, False

    def _add_text(self, text: str, style: str) -> Any:
        paragraph = self.document.add_paragraph("", style)
        for place, part in enumerate(_GAP.split(printable(text))):
            if part:
                paragraph.add_run(part).font.highlight_color = WD_COLOR_INDEX.YELLOW if place % 2 else None
        return paragraph


def _what_was_cut(table: Table) -> str:
    sizes = (("rows", MOST_ROWS, table.rows), ("columns", MOST_COLUMNS, len(table.fields)))
    cuts = [f"{most:,} of {size:,} {name}" for name, most, size in sizes if size > most]
    return f"Only the first {' and '.join(cuts)} are shown; the workbook holds them all." if cuts else ""
