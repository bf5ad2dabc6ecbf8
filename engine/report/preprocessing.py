"""What preprocessing does to each marker, for the window and the workbook."""

from dataclasses import replace

import numpy as np

from engine.arrays import Indices
from engine.cohort.blocks import at_limits
from engine.cohort.cohort import Cohort
from engine.cohort.levels import Levels, levels_of
from engine.cohort.wording import counted
from engine.preprocess.decisions import (
    Decision,
    decision_for,
    decisions,
    dropped_predictors,
    preprocessing_notes,
    preprocessing_warnings,
)
from engine.preprocess.plan import PRESETS
from engine.preprocess.preprocessor import Preprocessor
from engine.report.batches import batch_figures, scale_label
from engine.report.correlation import correlation_figure
from engine.report.distributions import RowGroup, bar_chart, histogram
from engine.report.figure import Axis, Figure
from engine.report.section import Block, Paragraph, Section
from engine.report.table import Field, Table
from engine.report.variables import cell_counts, row_flow, variable_table


def preprocessing_summary(preprocessor: Preprocessor) -> str:
    kept = preprocessor.marker_terms >= 0
    counts = (
        ((kept & preprocessor.logarithm.logged).sum(), "logged"),
        ((kept & ~np.isnan(preprocessor.splitting.cut)).sum(), "split"),
        (len(dropped_predictors(preprocessor)), "dropped"),
        (preprocessor.combat.adjusted.sum() if preprocessor.combat else 0, "corrected"),
    )
    done = ", ".join(f"{count:,} {what}" for count, what in counts if count)
    return done or f"{counted(len(preprocessor.markers) + len(preprocessor.categories), 'predictor')} ready"


def marker_log(cohort: Cohort, preprocessor: Preprocessor) -> Table:
    """A row for each predictor, in the file's order."""
    by_name = {decision.name: decision for decision in decisions(preprocessor)}
    rows = [by_name[column.name] for column in cohort.predictors]
    names, of_present = [row.name for row in rows], "The share of the cells that are not missing."
    fields = (
        Field("Marker", names),
        Field(
            "Missing", np.array([row.missing for row in rows]), "percent", "The share of the rows analysed."
        ),
        Field("Below limit", np.array([row.below_limit for row in rows]), "percent", of_present),
        Field("Above limit", np.array([row.above_limit for row in rows]), "percent", of_present),
        Field("What is done", [_sentence([action for action, _ in row.steps]) for row in rows]),
        Field("Why", [_sentence([why for _, why in row.steps]) for row in rows], advice="In the same order."),
    )
    return Table("Preprocessing of each marker", fields, "Every predictor is then scaled for the fit.", names)


def marker_figures(cohort: Cohort, preprocessor: Preprocessor, name: str) -> tuple[Figure, Figure]:
    """One predictor as it was read, and as the methods get it."""
    column, rows, decision = cohort.dataset.column(name), cohort.rows, decision_for(preprocessor, name)
    everyone = [RowGroup("Rows", np.arange(len(rows)))]
    key, title = "marker-before", f"{name}, as read"
    if name in preprocessor.markers:
        before = histogram(key, title, Axis(name), at_limits(column)[rows], everyone)
    else:
        before = bar_chart(key, title, name, levels_of(column, rows), everyone)
    after = _prepared_figure(cohort, preprocessor, decision, everyone)
    caption = _sentence([action for action, _ in decision.steps]) + "."
    return replace(before, caption=cell_counts(column, rows)), replace(after, caption=caption)


def data_sections(cohort: Cohort, preprocessor: Preprocessor) -> tuple[Section, ...]:
    """For the workbook. Nothing in them is one row per subject."""
    data: tuple[Block, ...] = (
        *(Paragraph(warning, caution=True) for warning in cohort.warnings),
        *map(Paragraph, (*cohort.dataset.notes, *cohort.notes)),
        row_flow(cohort),
        variable_table(cohort.dataset, cohort.roles),
    )
    warnings = (
        *preprocessing_warnings(preprocessor),
        *preprocessor.warnings_for(cohort.dataset, cohort.rows),
    )
    steps: tuple[Block, ...] = (
        Paragraph(
            " ".join([f"Preset: {PRESETS[preprocessor.plan.preset][0]}.", *preprocessing_notes(preprocessor)])
        ),
        *(Paragraph(warning, caution=True) for warning in warnings),
        marker_log(cohort, preprocessor),
    )
    figures = (*batch_figures(cohort, preprocessor), correlation_figure(cohort, preprocessor))
    checks = tuple(figure for figure in figures if figure.layers)
    sections = Section("Data", data), Section("Preprocessing", steps), Section("Data checks", checks)
    return tuple(section for section in sections if section.blocks)


def _sentence(parts: list[str]) -> str:
    text = "; ".join(parts)
    return text[:1].upper() + text[1:]


def _prepared_figure(
    cohort: Cohort, preprocessor: Preprocessor, decision: Decision, groups: list[RowGroup]
) -> Figure:
    name, rows = decision.name, cohort.rows
    key, title = "marker-after", f"{name}, as analysed"
    if not decision.done.keep:
        return Figure(
            key, title, Axis(name), Axis("Rows"), (), when_empty=f"Dropped: {decision.steps[0][1]}."
        )
    if decision.levels:
        category = next(category for category in preprocessor.categories if category.name == name)
        return bar_chart(
            key,
            title,
            name,
            _levels(category.levels, category.codes(cohort.dataset.column(name), rows)),
            groups,
        )
    index = preprocessor.markers.index(name)
    markers = np.array([index])
    values = preprocessor.around_correction(cohort.dataset, rows, markers)[1]
    values = preprocessor.splitting.apply(preprocessor.filling.apply(values, markers), markers)[0]
    if decision.done.split == "none":
        return histogram(key, title, Axis(scale_label(preprocessor, index)), values, groups)
    term = preprocessor.terms[preprocessor.marker_terms[index]]
    labels = ("Not detected", "Detected") if decision.done.split == "limit" else ("Low", "High")
    return bar_chart(key, title, f"{name}, {term.per}", _levels(labels, values.astype(np.intp)), groups)


def _levels(labels: tuple[str, ...], codes: Indices) -> Levels:
    return Levels(labels, np.bincount(codes, minlength=len(labels)), codes)
