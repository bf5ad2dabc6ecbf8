"""What one model's figures are drawn from: one set of predictions, held out or for a new cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.report.blocks.figure import Layer, Line, Points
from engine.report.blocks.table import Field, Table
from engine.text.numbers import Format, decimals, typeset
from engine.validation.performance import Estimate, Groups, Performance, Predictions
from engine.validation.thresholds import Confusion

MOST_POINTS_DRAWN = 2000


class Rival(NamedTuple):
    name: str
    colour: str
    predictions: Predictions


class Series(NamedTuple):
    name: str
    colour: str
    performance: Performance
    predictions: Predictions
    rivals: tuple[Rival, ...] = ()
    """Single markers and scores, which rank the rows but give no risks."""


@dataclass(frozen=True, eq=False)
class Calls:
    """Results called positive from one risk on."""

    threshold: float
    confusion: Confusion
    footnote: str
    target_prevalence: float | None = None


def diagonal(low: float, high: float, label: str) -> Line:
    ends = np.array([low, high], float)
    return Line(ends, ends, "muted", label, dashed=True, thin=True)


def group_layers(groups: Groups, colour: str, scale: float) -> list[Layer]:
    x, y = scale * groups.predicted, scale * groups.observed
    whiskers = scale * np.column_stack([groups.low, groups.high, np.full(len(x), np.nan)]).ravel()
    return [
        Line(x.repeat(3), whiskers, colour, thin=True),
        Points(x, y, colour, "Groups, with 95% CI"),
    ]


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupTable(Table):
    """A calibration plot's numbers, with what they were made from, for the sentences about them."""

    groups: Groups
    format: Format
    curves: Field | None
    """Each group's curve, where there are several."""


def group_table(
    title: str, groups: Groups, predicted: str, observed: str, format: Format, curves: Field | None = None
) -> GroupTable:
    means = {predicted: groups.predicted, observed: groups.observed}
    columns = {**means, "95% CI from": groups.low, "95% CI to": groups.high}
    fields = curves, Field("Rows", groups.rows, "count"), *(Field(*each, format) for each in columns.items())
    return GroupTable(title, tuple(filter(None, fields)), groups=groups, format=format, curves=curves)


def estimate_fields(header: str, estimates: list[Estimate], format: Format = "score") -> list[Field]:
    return [
        Field(header, [estimate.value for estimate in estimates], format),
        Field("95% CI from", [estimate.low for estimate in estimates], format),
        Field("95% CI to", [estimate.high for estimate in estimates], format, ends_interval=True),
    ]


def with_interval(estimate: Estimate, beside: Sequence[Estimate] = ()) -> str:
    """For a score, which runs up to 1. It gets as many decimals as those `beside` it."""
    ends = estimate.value, estimate.low, estimate.high
    every = (end for each in (estimate, *beside) for end in (each.value, each.low, each.high))
    is_fine = any(len(decimals(end).partition(".")[2]) > 2 for end in every)
    value, low, high = (
        typeset(end, "score") if is_fine and np.isfinite(end) else decimals(end) for end in ends
    )
    return f"{value} (95% CI {low} to {high})"
