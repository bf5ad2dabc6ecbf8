"""What preprocessing does to each marker, for the window and the workbook."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.cohort.blocks import at_limits
from engine.cohort.cohort import Cohort
from engine.cohort.levels import Levels, shown_levels
from engine.preprocess.decisions import Decision, decision_for, decisions, dropped_predictors
from engine.preprocess.plan import PRESETS
from engine.preprocess.preprocessor import Preprocessor
from engine.report.blocks.figure import Axis, Figure
from engine.report.blocks.section import Paragraph, Section, with_blocks
from engine.report.blocks.table import Field, Table
from engine.report.data.batches import batch_figures
from engine.report.data.correlation import printed_correlation_figure
from engine.report.data.distributions import RowGroup, bar_chart, histogram
from engine.report.data.variables import cell_counts, other_variables
from engine.runtime.arrays import Indices
from engine.text.wording import capitalised, counted, listed


def preprocessing_summary(preprocessor: Preprocessor) -> str:
    counts = {"logged": 0, "split": 0, "dropped": len(dropped_predictors(preprocessor))}
    counts |= {step.tally: len(step.changed(preprocessor)) for step in preprocessor.steps if step.tally}
    done = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return done or f"{counted(len(preprocessor.markers) + len(preprocessor.categories), 'predictor')} ready"


def marker_log(cohort: Cohort, preprocessor: Preprocessor, printed: bool = False) -> Table:
    """A row for each predictor, in the file's order; in print, only for those to which something is done."""
    by_name = {decision.name: decision for decision in decisions(preprocessor)}
    rows = [by_name[column.name] for column in cohort.predictors]
    rows = [row for row in rows if row.steps] if printed else rows
    names, of_present = [row.name for row in rows], "The share of the cells that are not missing."
    of_all = "The share of the rows analysed."
    shares = (
        Field("Missing", np.array([row.missing for row in rows]), "percent", of_all),
        Field("Below limit", np.array([row.below_limit for row in rows]), "percent", of_present),
        Field("Above limit", np.array([row.above_limit for row in rows]), "percent", of_present),
    )
    shown = [field for field in shares if (np.asarray(field.cells) > 0).any()]
    under_lod = np.array([cohort.dataset.column(name).under_lod for name in names])
    if under_lod.any():
        advice = "The file's NPX values under the LOD, which are kept."
        shown.append(Field("Under LOD", under_lod, "count", advice))
    fields = [Field("Marker", names), *shown, Field("What is done", [_what_is_done(row) for row in rows])]
    reasons = [_sentence([why for _, why in row.steps] or [row.why_as_read]) for row in rows]
    fields.append(Field("Why", reasons, advice="In the same order."))
    causes = zip(shares, ("missing", "below a limit", "above a limit"), strict=True)
    absent = listed(
        [cause for field, cause in causes if field not in shown and not under_lod.any()], joint="or"
    )
    others = len(cohort.predictors) - len(rows)
    unlisted = f"Not listed, being used as read: {counted(others, 'predictor')}. " if others else ""
    none = f"No value is {absent}. " if absent else ""
    footnote = f"{unlisted}{none}Every predictor is then scaled for the fit."
    when_empty = "Every predictor is used as read, and scaled for the fit." if printed else ""
    return Table("Preprocessing of each marker", tuple(fields), footnote, names, when_empty)


def marker_figures(cohort: Cohort, preprocessor: Preprocessor, name: str) -> tuple[Figure, Figure]:
    """One predictor as it was read, and as the methods get it."""
    column, rows, decision = cohort.dataset.column(name), cohort.rows, decision_for(preprocessor, name)
    everyone = [RowGroup("Rows", np.arange(len(rows)))]
    key, title = "marker-before", f"As read: {name}"
    if name in preprocessor.markers:
        before = histogram(key, title, Axis(name), at_limits(column)[rows], everyone)
    else:
        before = bar_chart(key, title, name, shown_levels(column, rows), everyone)
    after = _prepared_figure(cohort, preprocessor, decision, everyone)
    caption = f"{_what_is_done(decision)}."
    return replace(before, caption=cell_counts(column, rows)), replace(after, caption=caption)


def data_sections(
    cohort: Cohort, preprocessor: Preprocessor, selected: Sequence[str] = ()
) -> tuple[Section, ...]:
    """Nothing in them is one row per subject.

    `selected` names the terms for the correlation map, the most important first.
    """
    preset = Paragraph(f"Preset: {PRESETS[preprocessor.plan.preset][0]}.")
    unprepared = preprocessor.warnings_for(cohort.dataset, cohort.rows)
    warnings = [Paragraph(text, caution=True) for text in unprepared]
    correlation = printed_correlation_figure(cohort, preprocessor, selected)
    figures = (*batch_figures(cohort, preprocessor), correlation)
    return with_blocks(
        Section("Variables", (other_variables(cohort),)),
        Section("Preprocessing", (preset, *warnings, marker_log(cohort, preprocessor, printed=True))),
        Section("Data checks", tuple(figure for figure in figures if figure.layers)),
    )


def _what_is_done(decision: Decision) -> str:
    return _sentence([action for action, _ in decision.steps]) or "Used as read"


def _sentence(parts: list[str]) -> str:
    return capitalised("; ".join(parts))


def _prepared_figure(
    cohort: Cohort, preprocessor: Preprocessor, decision: Decision, groups: list[RowGroup]
) -> Figure:
    name, rows = decision.name, cohort.rows
    key, title = "marker-after", f"As analysed: {name}"
    if not decision.done.keep:
        reason = f"Dropped: {decision.steps[0][1]}."
        return Figure(key, title, Axis(name), Axis("Rows"), (), when_empty=reason)
    if decision.levels:
        category = next(category for category in preprocessor.categories if category.name == name)
        codes = category.codes(cohort.dataset.column(name), rows)
        return bar_chart(key, title, name, _levels(category.levels, codes), groups)
    index = preprocessor.markers.index(name)
    values = preprocessor.values_after(preprocessor.steps, cohort.dataset, rows, np.array([index]))[0]
    if decision.done.split == "none":
        return histogram(key, title, Axis(preprocessor.rule(index).axis), values, groups)
    term = preprocessor.terms[preprocessor.marker_terms[index]]
    labels = ("Not detected", "Detected") if decision.done.split == "limit" else ("Low", "High")
    return bar_chart(key, title, f"{name}, {term.per}", _levels(labels, values.astype(np.intp)), groups)


def _levels(labels: tuple[str, ...], codes: Indices) -> Levels:
    return Levels(labels, np.bincount(codes, minlength=len(labels)), codes)
