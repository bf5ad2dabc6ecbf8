"""A study's results as sections: the tabs of its pane, and the sheets of its workbook."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

import engine
from engine.methods.papers import PAPERS
from engine.report.blocks.section import Block, Paragraph, Section
from engine.report.blocks.table import Field, Table
from engine.runtime.job import Job
from engine.simulation.arms import ARMS
from engine.simulation.findings import SimulationFindings
from engine.simulation.published import printed
from engine.simulation.report.figures import frequency_figure, headline_figure
from engine.simulation.report.layouts import paper_tables
from engine.simulation.report.tables import (
    brief_measure_table,
    frequency_table,
    headline_table,
    measure_table,
    subjects_needed,
)
from engine.simulation.report.wording import credit
from engine.simulation.study import AS_PUBLISHED, SEED, SIZES
from engine.text.wording import counted
from engine.tuning.settings import TUNING_OPTIONS

_FEW_REPLICATES = 50


def progress_text(findings: SimulationFindings) -> str:
    total = counted(findings.study.replicates, "replicate")
    return total if findings.is_complete else f"{findings.replicates:,} of {total}"


def cautions(findings: SimulationFindings) -> list[str]:
    failures = [
        f"{ARMS[id].name} failed in {cell.failed:,} of {counted(cell.done, 'replicate')} with {size:,} subjects, "
        f"and its figures leave those out. {cell.problem}"
        for (size, id), cell in findings.cells.items()
        if cell.failed
    ]
    rough = (
        f"With fewer than {_FEW_REPLICATES} replicates, the subjects needed and the ± are rough: even 100% may be "
        "luck. Run more before you plan a study."
    )
    is_rough = findings.replicates < _FEW_REPLICATES and subjects_needed(findings) is not None
    return [*findings.cautions, *failures, *([rough] if is_rough else [])]


def _summary(findings: SimulationFindings) -> list[Block]:
    needed = subjects_needed(findings)
    has_published = any(printed(findings.study.design, *cell) for cell in findings.cells)
    return [
        *(Paragraph(text, caution=True) for text in cautions(findings)),
        *([needed] if needed else []),
        *([Paragraph(credit(findings))] if has_published else []),
        *(headline_figure(findings, key) for key in findings.headlines),
        headline_table(findings),
        Paragraph(f"{findings.study.design.describe()} From {progress_text(findings)}."),
    ]


def _markers(findings: SimulationFindings) -> list[Block]:
    return [*(frequency_figure(findings, arm) for arm in findings.arms), frequency_table(findings)]


def _settings(findings: SimulationFindings) -> list[Block]:
    study, design = findings.study, findings.study.design
    rows = [("Design", design.TITLE), *([("Data file", findings.data_name)] if findings.data_name else [])]
    rows += [(setting.label, setting.describe(getattr(design, setting.name))) for setting in design.SETTINGS]
    rows += [(design.SIZE_LABEL, SIZES.describe(study.sizes)), ("Finished", progress_text(findings))]
    for owner, options in ((study, (AS_PUBLISHED, SEED)), (study.tuning, TUNING_OPTIONS)):
        rows += [(option.label, option.describe(getattr(owner, option.name))) for option in options]
    for choice, arm in zip(study.methods, findings.arms, strict=True):
        values = study.options(choice)
        rows += [
            (f"{arm.name}: {each.label}", each.describe(values[each.name])) for each in arm.method.options
        ]
    rows.append(("Lariat", engine.__version__))
    labels, texts = zip(*rows, strict=True)
    return [
        Paragraph(design.describe()),
        *([Paragraph(f"After {PAPERS[design.PAPER].citation}")] if design.PAPER else []),
        Table("Settings", (Field("Setting", labels), Field("Value", texts))),
        Paragraph(
            msgspec.json.format(msgspec.json.encode(study), indent=0).decode(), "Design, for lariat simulate"
        ),
    ]


_PARTS: dict[str, Callable[[SimulationFindings], Sequence[Block]]] = {
    "Summary": _summary,
    "As in the paper": lambda findings: paper_tables([findings]),
    "Markers": _markers,
    "All measures": lambda findings: [brief_measure_table(findings)],
    "Settings": _settings,
}


def section_titles(findings: SimulationFindings) -> list[str]:
    has = {
        "As in the paper": findings.study.design.PAPER is not None and bool(paper_tables([findings])),
        "Markers": bool(findings.population.markers),
    }
    return [title for title in _PARTS if has.get(title, True)]


def section(findings: SimulationFindings, title: str) -> Section:
    return Section(title, tuple(_PARTS[title](findings)))


def study_sections(studies: Sequence[SimulationFindings]) -> list[Section]:
    """Several studies are scenarios that were run alike, and share the papers' tables."""
    first, in_full = studies[0], Section("All measures", (measure_table(studies),))
    if len(studies) == 1:
        return [
            in_full if title == in_full.title else section(first, title) for title in section_titles(first)
        ]
    notes = [Paragraph(text, caution=True) for findings in studies for text in cautions(findings)]
    run = Paragraph(
        f"Each scenario: {progress_text(first)}, seed {first.study.seed}. Lariat {engine.__version__}."
    )
    return [
        Section("As in the paper", (run, *notes, *paper_tables(studies))),
        in_full,
    ]


def write_studies(studies: Sequence[SimulationFindings], path: Path, job: Job) -> None:
    # Imported here, since matplotlib is slow to load.
    from engine.export.workbook import write_sections

    write_sections(study_sections(studies), path, job)
