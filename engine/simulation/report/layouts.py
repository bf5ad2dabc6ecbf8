"""Results in the layouts of the papers' tables, with the published values beside them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.report.blocks.table import Field, Table
from engine.simulation.arms import Arm
from engine.simulation.findings import ArmResult, SimulationFindings
from engine.simulation.published import guo_false_positives, printed
from engine.simulation.report.wording import credit, measure_of
from engine.simulation.scenarios import scenario_of

_OURS, _THEIRS = "Lariat", "Published"


@dataclass(frozen=True, eq=False)
class _ArmInScenario:
    """A method in one scenario."""

    findings: SimulationFindings
    row: str
    column: str
    arm: Arm
    cell: ArmResult
    printed: dict[str, str]

    @property
    def scenario(self) -> str:
        if self.findings.study.design.NEEDS_DATA:
            return self.column
        return ", ".join(filter(None, [self.row, self.column]))

    def value(self, key: str) -> float:
        return self.cell.estimate(key).value


def _entries(studies: Sequence[SimulationFindings]) -> Iterator[_ArmInScenario]:
    for findings in studies:
        design = findings.study.design
        for size in findings.study.sizes:
            scenario = scenario_of(design, size)
            row, column = (scenario.row, scenario.column) if scenario else ("Custom design", f"n = {size}")
            for arm in findings.arms:
                yield _ArmInScenario(
                    findings, row, column, arm, findings.cells[size, arm.id], printed(design, size, arm.id)
                )


def _table(title: str, rows: Iterable[Mapping[str, object]], footnote: str) -> Table:
    """Each row gives its cells by header. Empty columns are left out, and a sole scenario joins the title."""
    rows, fields = list(rows), []
    for header in dict.fromkeys(header for row in rows for header in row):
        cells = [row.get(header) for row in rows]
        if header in ("Scenario", "Outcome") and len(set(cells)) == 1:
            title = f"{title}: {str(cells[0])[0].lower()}{str(cells[0])[1:]}"
        elif any(cell not in (None, "") for cell in cells):
            fields.append(
                Field(header, cells, "score" if any(isinstance(c, float) for c in cells) else "text")
            )
    return Table(title, tuple(fields), footnote)


def _vasquez_2016(entries: list[_ArmInScenario], note: str) -> list[Table]:
    """Methods down, scenarios across."""
    tables, statistics, form = [], ("median", "min", "max"), "{} ({}, {})"
    is_single = len({entry.column for entry in entries}) == 1
    for measure, title, places in (
        ("selected", "Markers selected (Table 2)", "g"),
        ("true_positives", "True markers found (Tables 3 and 4)", "g"),
        ("true_negatives", "Markers without an effect left out (Tables 3 and 4)", "g"),
        ("auc", "AUC on new subjects (Table 5)", ".3f"),
    ):
        keys = [f"{statistic}_{measure}" for statistic in statistics]
        rows: dict[tuple[str, ...], dict[str, str]] = {}
        for entry in entries:
            ours = (
                form.format(*(format(entry.value(key), places) for key in keys)) if entry.cell.fitted else ""
            )
            theirs = form.format(*map(entry.printed.get, keys)) if entry.printed else ""
            labels = {"Outcome": entry.row, "Method": entry.arm.name}
            if is_single:
                rows[entry.row, entry.arm.id] = labels | {entry.column: ours, _THEIRS: theirs}
                continue
            for source, text in ((_OURS, ours), (_THEIRS, theirs)):
                if text or source == _OURS:
                    row = rows.setdefault((entry.row, entry.arm.id, source), labels | {"Source": source})
                    row[entry.column] = text
        tables.append(_table(title, rows.values(), f"Median (minimum, maximum). {note}"))
    return tables


def _vasquez_2019(entries: list[_ArmInScenario], note: str) -> list[Table]:
    """Scenarios and methods down, measures across."""
    rows = []
    for entry in entries:
        population = entry.findings.population
        assert population.tracked is not None
        keys = {
            population.markers[index]: f"median_squared_error_{number}"
            for number, index in enumerate(population.tracked, 1)
        }
        keys["All markers"] = "median_squared_error"
        counts = ("true_positives", "false_positives") if population.signals is not None else ("selected",)
        keys |= {measure_of(f"mean_{count}", entry.findings).label: f"mean_{count}" for count in counts}
        labels: dict[str, object] = {"Scenario": entry.scenario, "Method": entry.arm.name}
        rows.append(labels | {"Source": _OURS} | {header: entry.value(key) for header, key in keys.items()})
        if entry.printed:
            theirs = {header: float(entry.printed[key]) for header, key in keys.items()}
            rows.append(labels | {"Source": _THEIRS} | theirs)
    footnote = f"Median squared errors of the coefficients, then mean counts. {note}"
    return [_table("Errors (Tables 2 to 6)", rows, footnote)]


def _araveeporn_2021(entries: list[_ArmInScenario], note: str) -> list[Table]:
    """Scenarios down, methods across."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for entry in entries:
        if "test_accuracy" not in entry.cell.scores:
            continue
        texts = {
            "Training rows": f"{entry.value('mean_training_accuracy'):.2%} ({entry.value('mean_selected'):.1f})",
            "New subjects": f"{entry.value('mean_test_accuracy'):.2%}",
        }
        if entry.printed:
            accuracy = float(entry.printed["mean_training_accuracy"])
            count = entry.printed.get("mean_selected")
            texts = {"Training rows, published": f"{accuracy:.2%}" + (f" ({count})" if count else "")} | texts
        for judged_on, text in texts.items():
            labels = {"Scenario": entry.scenario, "Judged on": judged_on}
            rows.setdefault((entry.scenario, judged_on), labels)[entry.arm.name] = text
    footnote = (
        "Mean accuracy (mean number of markers selected). Accuracy on the training rows is apparent: it says "
        f"little about new subjects. {note}"
    )
    return [_table("Accuracy (Tables 2 to 10)", rows.values(), footnote)] if rows else []


def _guo_2015(entries: list[_ArmInScenario], note: str) -> list[Table]:
    """Within each scenario, from the fewest false positives to the most."""
    rows = []
    for scenario in dict.fromkeys(entry.scenario for entry in entries):
        rivals = [entry for entry in entries if entry.scenario == scenario]
        counts = np.array([entry.value("mean_false_positives") for entry in rivals])
        for index in np.argsort(counts, kind="stable"):
            entry = rivals[index]
            rows.append(
                {
                    "Scenario": scenario,
                    "Method": entry.arm.name,
                    "TPR": entry.value("mean_tpr"),
                    "FPR": entry.value("mean_fpr"),
                    "Selection AUC": entry.value("mean_selection_auc"),
                    "False positives": counts[index],
                    "False positives in the paper": guo_false_positives(entry.arm.id),
                }
            )
    footnote = (
        "Means, from the fewest false positives to the most. Guo et al. 2015 give figures, not numbers."
    )
    return [_table("Selection (Figures 1 to 3)", rows, footnote)]


_LAYOUTS: dict[str | None, Callable[[list[_ArmInScenario], str], list[Table]]] = {
    "vasquez2016": _vasquez_2016,
    "guo2015": _guo_2015,
    "vasquez2019": _vasquez_2019,
    "araveeporn2021": _araveeporn_2021,
}


def paper_tables(studies: Sequence[SimulationFindings]) -> list[Table]:
    entries, tables = list(_entries(studies)), []
    for paper, layout in _LAYOUTS.items():
        if own := [entry for entry in entries if paper == entry.findings.study.design.PAPER]:
            tables += layout(own, credit(own[0].findings) if any(entry.printed for entry in own) else "")
    return tables
