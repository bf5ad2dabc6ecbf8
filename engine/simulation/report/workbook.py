"""Studies as an Excel workbook."""

from collections.abc import Sequence
from pathlib import Path

from engine.job import Job
from engine.simulation.findings import SimulationFindings
from engine.simulation.report.sections import study_sections


def write_studies(studies: Sequence[SimulationFindings], path: Path, job: Job) -> None:
    # Imported here, since matplotlib is slow to load.
    from engine.export.workbook import write_sections

    write_sections(study_sections(studies), path, job)
