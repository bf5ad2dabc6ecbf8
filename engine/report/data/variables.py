"""The data as the user first meets it: the variables, their roles, and the rows that take part."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from engine.cohort.blocks import at_limits, read_blocks
from engine.cohort.cohort import Cohort, is_category
from engine.cohort.design import Design
from engine.cohort.levels import shown_levels
from engine.cohort.outcome import build_outcome
from engine.cohort.roles import ColumnRole, DecidedRole
from engine.cohort.target import BuiltOutcome
from engine.data.dataset import Column, Dataset, Status
from engine.errors import Refusal
from engine.preprocess.logarithm import MOST_SKEWNESS
from engine.preprocess.summaries import skewness
from engine.report.blocks.figure import Axis, Figure, Guide
from engine.report.blocks.table import Field, Table
from engine.report.data.distributions import RowGroup, bar_chart, box_plot, histogram
from engine.runtime.arrays import Indices
from engine.text.wording import counted, listed

# Each role's label, and what it does.
ROLES: dict[DecidedRole, tuple[str, str]] = {
    "outcome": ("Outcome", "What the markers should predict."),
    "predictor": ("Predictor", "A candidate that the methods may select."),
    "always-included": (
        "Always included",
        "In every model, unpenalised: for covariates such as age and sex.",
    ),
    "batch": ("Batch", "The plate or run. Markers are corrected for it."),
    "subject": ("Subject", "Whose row it is. A subject's rows stay together in validation."),
    "gold-standard": ("Gold standard", "A more exact measurement of a marker, made on some of the rows."),
    "identifier": ("Identifier", "Labels the rows, and takes no part in the model."),
    "ignored": ("Ignored", "Takes no part."),
}
KINDS = {"numeric": "Number", "categorical": "Category", "identifier": "ID", "date": "Date", "text": "Text"}
# Values that span less than this factor are easier to read on an ordinary axis.
WIDE_RANGE = 20


def dataset_summary(dataset: Dataset, cohort: Cohort | None = None) -> str:
    if cohort is None:
        return f"{counted(dataset.rows, 'row')}, {counted(len(dataset.columns), 'column')}"
    return f"{counted(len(cohort.rows), 'row')}, {cohort.target.brief}"


def outcome_summary(outcome: BuiltOutcome) -> str:
    """What the outcome builder has made so far."""
    left_out = sum(count for _, count in outcome.selection.left_out)
    return f"{outcome.target.summary}; {left_out:,} left out" if left_out else outcome.target.summary


def variable_table(dataset: Dataset, roles: Sequence[ColumnRole]) -> Table:
    missing = np.empty(len(dataset.columns))
    for block in read_blocks(dataset.columns, np.arange(dataset.rows)):
        missing[block.span] = block.missing.mean(axis=1)
    names = [column.name for column in dataset.columns]
    fields = (
        Field("Variable", names),
        Field("Kind", [KINDS[column.kind] for column in dataset.columns]),
        Field("Missing", missing, "percent", "The share of all rows. A cell beyond a limit is not missing."),
        Field("Role", list(map(_role_in_brief, roles)), advice="Select a variable to see why."),
    )
    return Table("Variables", fields, markers=names)


def _role_in_brief(role: ColumnRole) -> str:
    if role.needs_decision:
        return "Needs a decision"
    label = ROLES[role.role][0]
    return f"{label}: tells the outcome" if role.role == "ignored" and role.gives_outcome_away else label


def other_variables(cohort: Cohort) -> Table:
    """The columns that are anything but a candidate predictor, with the reason."""
    roles = [role for role in cohort.roles if role.role != "predictor"]
    fields = (
        Field("Variable", [role.name for role in roles]),
        Field("Kind", [KINDS[cohort.dataset.column(role.name).kind] for role in roles]),
        Field("Role", [ROLES[role.role][0] for role in roles]),
        Field("Why", [role.reason or ROLES[role.role][1] for role in roles]),
    )
    predictors = counted(len(cohort.roles) - len(roles), "candidate predictor")
    return Table("Variables", fields, f"Not listed: {predictors}. “Marker values” describes them.")


def row_flow(cohort: Cohort) -> Table:
    """From the file's rows to those analysed, with each reason for leaving some out."""
    steps = [
        ("In the data", cohort.dataset.rows),
        *((f"Left out: {reason}", count) for reason, count in cohort.left_out),
        ("Analysed", len(cohort.rows)),
        *((f"Of these, {name}", count) for _, name, count in cohort.target.class_names),
    ]
    fields = Field("Stage", [text for text, _ in steps]), Field("Rows", [rows for _, rows in steps], "count")
    footnote = "A row is counted under the first reason that applies." if len(cohort.left_out) > 1 else ""
    return Table("Rows used", fields, footnote)


def variable_figure(
    dataset: Dataset, design: Design, name: str, style: Literal["histogram", "box"] = "histogram"
) -> Figure:
    """By outcome where one is settled, and of all rows otherwise. A category is always a bar chart."""
    column = dataset.column(name)
    by, rows, groups = _by_outcome(dataset, design, name)
    title = f"{name} by {by}" if by else name
    if is_category(column, design):
        return bar_chart("variable", title, name, shown_levels(column, rows), groups)
    values = at_limits(column)[rows]
    is_wide = 0 < WIDE_RANGE * np.fmin.reduce(values) < np.fmax.reduce(values)
    is_log = bool(is_wide and skewness(values[None])[0] > MOST_SKEWNESS)
    axis = Axis(f"{name}, log scale" if is_log else name, log=is_log)
    if style == "box":
        figure = box_plot("variable", title, by, axis, values, groups)
    else:
        figure = histogram("variable", title, axis, values, groups)
    below = values[column.status[rows] == Status.BELOW_LIMIT]
    if figure.layers and len(below):
        limit = Guide(float(np.median(below)), vertical=style == "histogram", label="Lower limit")
        figure = replace(figure, layers=(*figure.layers, limit))
    return replace(figure, caption=cell_counts(column, rows))


def cell_counts(column: Column, rows: Indices) -> str:
    counts = np.bincount(column.status[rows], minlength=len(Status))
    sides = ((Status.BELOW_LIMIT, "below"), (Status.ABOVE_LIMIT, "above"))
    beyond = listed([f"{counts[status]:,} {side}" for status, side in sides if counts[status]])
    missing = f", {counts[Status.MISSING]:,} missing" if counts[Status.MISSING] else ""
    limits = f"; {beyond} the limit, drawn at it" if beyond else ""
    return f"{counted(len(rows), 'row')}{missing}{limits}."


def _by_outcome(dataset: Dataset, design: Design, name: str) -> tuple[str, Indices, list[RowGroup]]:
    """What the rows are grouped by, the rows, and their groups."""
    everyone = np.arange(dataset.rows)
    ungrouped = "", everyone, [RowGroup("All rows", everyone)]
    if design.outcome is None or design.outcome.column == name:
        return ungrouped
    try:
        outcome = build_outcome(dataset, design)
    except Refusal:
        return ungrouped
    if not len(outcome.target.y):
        return ungrouped
    labels, codes = outcome.target.groups
    groups = [RowGroup(label, np.flatnonzero(codes == code)) for code, label in enumerate(labels)]
    return design.outcome.column, outcome.selection.rows, groups
