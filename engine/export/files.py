"""Results to a file of whichever kind its name asks for."""

from importlib import import_module
from pathlib import Path

from engine.results import Results
from engine.runtime.job import Job

# Imported as they are needed, since matplotlib takes longer to load than most analyses take to run.
WRITERS = {
    ".xlsx": "workbook.write_workbook",
    ".docx": "word.write_report",
    ".zip": "figures.write_figures",
    ".r": "script.write_script",
}


def write_results(results: Results, path: Path, job: Job) -> None:
    module, function = WRITERS[path.suffix.lower()].split(".")
    getattr(import_module(f"engine.export.{module}"), function)(results, path, job)
