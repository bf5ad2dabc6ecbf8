"""What the workbook and the Word report share: the walk through sections, with its progress."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Block, Paragraph, Section
from engine.report.blocks.table import Table
from engine.runtime.job import Job

SectionOrBlock = TypeVar("SectionOrBlock")

_CELLS_PER_FIGURE = 30_000


def sections_with_jobs(sections: Sequence[Section], job: Job) -> Iterator[tuple[Section, Job]]:
    return _share(sections, [1 + sum(map(_effort, section.blocks)) for section in sections], job)


def blocks_with_jobs(section: Section, job: Job) -> Iterator[tuple[Block, Job]]:
    """A table or figure with nothing in it comes as a paragraph that says so."""
    for block, part in _share(section.blocks, [_effort(block) for block in section.blocks], job):
        part.progress(f"Writing {section.title}", 0)
        if (isinstance(block, Table) and not block.rows) or (isinstance(block, Figure) and not block.layers):
            block = Paragraph(block.when_empty, block.title)
        yield block, part


def marked_text(paragraph: Paragraph) -> str:
    """A caution says so in words, because colour is lost in print."""
    return f"Caution: {paragraph.text}" if paragraph.caution and not paragraph.heading else paragraph.text


def _share(
    items: Sequence[SectionOrBlock], efforts: list[int], job: Job
) -> Iterator[tuple[SectionOrBlock, Job]]:
    done, total = 0, sum(efforts)
    for item, effort in zip(items, efforts, strict=True):
        yield item, job.part(done / total, (done + effort) / total)
        done += effort


def _effort(block: Block) -> int:
    """About how long a block takes to write, in cells."""
    if isinstance(block, Table):
        return 1 + block.rows * len(block.fields)
    return _CELLS_PER_FIGURE if isinstance(block, Figure) else 1
