"""All of the report's figures in one zip file, numbered as there and without their titles."""

import zipfile
from pathlib import Path

from engine.export.image import figure_as
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import numbered
from engine.report.paper.manuscript import manuscript_of
from engine.results import Results
from engine.runtime.files import written_whole
from engine.runtime.job import Job

_DPI = 600


def write_figures(results: Results, path: Path | str, job: Job | None = None) -> None:
    job, blocks = job or Job(), numbered(manuscript_of(results).sections)
    figures = {name: block for block, name in blocks.items() if isinstance(block, Figure)}
    with written_whole(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for done, (name, figure) in enumerate(figures.items()):
            job.progress(f"Drawing {name}", done / len(figures))
            for format in ("pdf", "tiff"):
                archive.writestr(f"{name}.{format}", figure_as(figure, format, _DPI, titled=False))
        archive.writestr(
            "Legends.txt",
            "\n\n".join(f"{name}. {each.title}. {each.caption}" for name, each in figures.items()),
        )
