"""A study's numbers: the main ones, the subjects needed, each marker's frequency, and everything."""

from collections.abc import Sequence

import numpy as np

from engine.report.blocks.table import Field, Table
from engine.simulation.arms import ARMS
from engine.simulation.findings import SimulationFindings
from engine.simulation.measures import measure_named
from engine.simulation.published import published
from engine.simulation.report.figures import ENOUGH
from engine.simulation.report.wording import measure_of, with_error
from engine.simulation.scenarios import scenario_of

_ERROR_ADVICE = "The standard error from simulating: how far the value would move with another seed."
_MOST_MARKERS_LISTED = 500


def headline_table(findings: SimulationFindings) -> Table:
    study, cells = findings.study, findings.cells
    fields = [Field("Method", [ARMS[id].name for _, id in cells])]
    if len(study.sizes) > 1:
        fields.insert(0, Field(study.design.SIZE_LABEL, [size for size, _ in cells], "count"))
    for key in findings.headlines:
        measure, star = measure_of(key, findings), "*" if key.startswith("median") else ""
        texts = [with_error(cell.estimate(key), measure) for cell in cells.values()]
        fields.append(Field(measure.label + star, texts, advice=measure.advice))
    has_medians = any(key.startswith("median") for key in findings.headlines)
    kind = "Means, or medians where marked *," if has_medians else "Means"
    return Table("Main results", tuple(fields), f"{kind} ± their Monte Carlo standard error.")


def subjects_needed(findings: SimulationFindings) -> Table | None:
    sizes, needed, found, false = findings.study.sizes, [], [], []
    if len(sizes) == 1 or "mean_all_found" not in findings.headlines:
        return None
    for arm in findings.arms:
        cells = [findings.cells[size, arm.id] for size in sizes]
        # A fit that failed found nothing.
        shares = [np.nansum(cell.scores.get("all_found", 0)) / max(cell.done, 1) for cell in cells]
        first = next((index for index in range(len(sizes)) if min(shares[index:]) >= ENOUGH), None)
        if first is None:
            needed.append(f"Not reached at {sizes[-1]:,}")
        elif first == 0:
            needed.append(f"{sizes[0]:,} or fewer")
        else:
            needed.append(f"{sizes[first - 1]:,} to {sizes[first]:,}")
        place = -1 if first is None else first
        found.append(shares[place])
        false.append(cells[place].estimate("mean_false_positives").value)
    return Table(
        "Subjects needed",
        (
            Field("Method", [arm.name for arm in findings.arms]),
            Field("Subjects", needed),
            Field("All true markers found", found, "percent"),
            Field("False positives", false, "number", "The mean number that come with them."),
        ),
        f"To find every true marker in {ENOUGH:.0%} of studies. The last two columns are for the larger size named.",
    )


def frequency_table(findings: SimulationFindings) -> Table:
    population, study = findings.population, findings.study
    cells = [[findings.cells[size, arm.id] for arm in findings.arms] for size in study.sizes]
    shares = np.array([[cell.frequencies for cell in row] for row in cells])
    fitted = np.array([[[cell.fitted or np.nan] for cell in row] for row in cells])
    signals = population.known_signals
    listed = np.lexsort((-np.nan_to_num(shares).mean(axis=(0, 1)), ~signals))[:_MOST_MARKERS_LISTED]
    names = [population.markers[index] for index in listed for _ in study.sizes]
    fields = [Field("Marker", names)]
    if population.signals is not None:
        fields.append(
            Field("True", np.repeat(np.where(signals[listed], "Yes", "No"), len(study.sizes)).tolist())
        )
    if len(study.sizes) > 1:
        fields.append(Field(study.design.SIZE_LABEL, list(study.sizes) * len(listed), "count"))
    for index, arm in enumerate(findings.arms):
        fields.append(Field(arm.name, shares[:, index, listed].T.ravel(), "percent"))
    errors = np.fmax.reduce(np.sqrt(shares * (1 - shares) / fitted), axis=1)
    advice = f"{_ERROR_ADVICE} The largest in the row."
    fields.append(Field("Monte Carlo error", errors[:, listed].T.ravel(), "percent", advice))
    cut = "" if len(listed) == len(signals) else f" Only the {len(listed)} leading markers are listed."
    return Table(
        "Selection frequency", tuple(fields), f"The share of replicates that selected each marker.{cut}"
    )


def brief_measure_table(findings: SimulationFindings) -> Table:
    """Narrow enough for the window."""
    rows = [(size, id, cell, key) for (size, id), cell in findings.cells.items() for key in cell.scores]
    measures = [measure_named(key, findings.population) for *_, key in rows]
    fields = [Field("Method", [ARMS[id].name for _, id, _, _ in rows])]
    if len(findings.study.sizes) > 1:
        fields.insert(0, Field(findings.study.design.SIZE_LABEL, [size for size, *_ in rows], "count"))
    fields.append(Field("Measure", [each.label for each in measures]))
    for statistic in ("mean", "median"):
        estimates = (cell.estimate(f"{statistic}_{key}") for *_, cell, key in rows)
        fields.append(Field(statistic.capitalize(), list(map(with_error, estimates, measures))))
    footnote = "Each is ± its Monte Carlo standard error. The workbook has them in full."
    return Table("All measures", tuple(fields), footnote, when_empty="Waiting for the first replicate.")


def measure_table(studies: Sequence[SimulationFindings]) -> Table:
    rows = []
    for findings in studies:
        design = findings.study.design
        for (size, id), cell in findings.cells.items():
            paper, scenario, name = published(design, size, id), scenario_of(design, size), ARMS[id].name
            for measure in cell.scores:
                label = measure_named(measure, findings.population).label
                for statistic in ("mean", "median"):
                    key = f"{statistic}_{measure}"
                    labels = scenario.id if scenario else "", size, name, label, statistic.capitalize()
                    rows.append((*labels, *cell.estimate(key), paper.get(key), cell.fitted))
    columns = list(zip(*rows, strict=True)) or [()] * 9
    fields = (
        Field("Scenario", columns[0]) if len(studies) > 1 else None,
        Field(studies[0].study.design.SIZE_LABEL, columns[1], "count"),
        Field("Method", columns[2]),
        Field("Measure", columns[3]),
        Field("Statistic", columns[4]),
        Field("Value", columns[5], "number"),
        Field("Monte Carlo error", columns[6], "number", _ERROR_ADVICE),
        Field("Published", columns[7], "number") if any(value is not None for value in columns[7]) else None,
        Field("Replicates", columns[8], "count"),
    )
    return Table("All measures", tuple(filter(None, fields)), "Rates and accuracies are fractions.")
