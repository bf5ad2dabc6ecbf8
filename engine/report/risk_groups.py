"""Kaplan–Meier curves, with their numbers at risk, for groups of low, middle and high predicted risk."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Mask
from engine.cohort.cohort import Cohort
from engine.comparison.kaplan_meier import at_risk, kaplan_meier
from engine.report.figure import Axis, Band, Guide, Layer, Line
from engine.report.outcome import endpoint, moment
from engine.report.section import Block
from engine.report.survival_curves import AtRisk, SurvivalCurves
from engine.report.table import Field, Table
from engine.report.ticks import even_values
from engine.report.validation_measures import estimate_fields
from engine.validation.calibration import SMALLEST_GROUP
from engine.validation.horizon import risk_from
from engine.validation.intervals import log_log
from engine.validation.performance import Predictions
from engine.validation.survival import observed_risk, risk_groups

_GROUPS = (("Low risk", "accent"), ("Middle risk", "muted"), ("High risk", "contrast"))
_MOST_STEPS = 400
_MOST_TIMES = 8


class _Group(NamedTuple):
    name: str
    colour: str
    rows: Mask
    y: Floats


def risk_group_blocks(cohort: Cohort, predictions: Predictions, source: str) -> list[Block]:
    """`cohort` is the one that the model was made from, and gives the names."""
    codes = risk_groups(predictions)
    groups = [
        _Group(name if np.ptp(codes) else "Everyone", colour, rows, predictions.y[rows])
        for code, (name, colour) in enumerate(_GROUPS)
        if (rows := codes == code).sum() >= SMALLEST_GROUP
    ]
    if not groups:
        return []
    ranking = "" if predictions.folds is None else ", ranked within each fold"
    formed = f"Groups are thirds by predicted risk{ranking}."
    if not np.ptp(codes):
        formed = "The model gives everyone the same risk, so there are no groups."
    times = np.array(even_values(0, float(predictions.y[:, 0].max())))
    times = times[:: 1 + (len(times) > _MOST_TIMES)]
    figure = _figure(cohort, predictions, groups, times, f"{source} {formed}")
    return [
        figure,
        _at_risk_table(figure),
        _risk_table(cohort, predictions, groups, f"{source} {formed}"),
    ]


def _figure(
    cohort: Cohort, predictions: Predictions, groups: list[_Group], times: Floats, source: str
) -> SurvivalCurves:
    bands: list[Layer] = []
    lines: list[Layer] = []
    fields = [Field(str(cohort.time), _labels(times))]
    for group in groups:
        curve, last = kaplan_meier(group.y), group.y[:, 0].max()
        steps = curve.times if len(curve.times) <= _MOST_STEPS else np.linspace(0, last, _MOST_STEPS)
        survival, variance = curve.at(np.append(-1, steps))
        x = np.concatenate([[0], steps.repeat(2), [last]])
        low, high = log_log(survival, variance * _rows_per_subject(predictions, group))
        bands.append(Band(x, 100 * low.repeat(2), 100 * high.repeat(2), group.colour))
        lines.append(Line(x, 100 * survival.repeat(2), group.colour, f"{group.name} (n = {len(group.y):,})"))
        fields.append(Field(group.name, np.where(times <= last, curve.at(times)[0], np.nan), "percent"))
    return SurvivalCurves(
        "validation-kaplan-meier",
        "Kaplan–Meier curves by risk group",
        Axis(str(cohort.time), limits=(0, 1.02 * float(predictions.y[:, 0].max()))),
        Axis("Free of the event (%)", limits=(-1, 101)),
        (*bands, *lines, Guide(predictions.horizon, label="Horizon")),
        f"{source} The event is {endpoint(cohort)}, and bands are 95% confidence intervals.",
        Table("Free of the event", tuple(fields)),
        times=tuple(times.tolist()),
        at_risk=tuple(AtRisk(group.name, group.colour, at_risk(group.y, times)) for group in groups),
    )


def _at_risk_table(figure: SurvivalCurves) -> Table:
    times, counts = np.array(figure.times), np.array([line.counts for line in figure.at_risk])
    fields = (Field(label, column, "count") for label, column in zip(_labels(times), counts.T, strict=True))
    return Table(
        "Numbers at risk",
        (Field(figure.x.label, [line.name for line in figure.at_risk]), *fields),
        "Those still followed, and free of the event, just before each time.",
        printed=False,
    )


def _risk_table(cohort: Cohort, predictions: Predictions, groups: list[_Group], source: str) -> Table:
    horizon, risk = predictions.horizon, risk_from(predictions.eta).mean(axis=0)
    observed = [observed_risk(group.y, predictions.count_units(group.rows), horizon) for group in groups]
    fields = (
        Field("Group", [group.name for group in groups]),
        Field("Rows", [len(group.y) for group in groups], "count"),
        Field("Events", [group.y[:, 1].sum() for group in groups], "count", "In all of the follow-up."),
        Field("Predicted risk", [risk[group.rows].mean() for group in groups], "percent"),
        *estimate_fields("Observed risk", observed, "percent"),
    )
    footnote = f"{source} Events are counted over all of the follow-up. Observed risks are by Kaplan–Meier."
    return Table(f"Risk by {moment(cohort, horizon)} in each group", fields, footnote)


def _rows_per_subject(predictions: Predictions, group: _Group) -> float:
    return len(group.y) / predictions.count_units(group.rows)


def _labels(times: Floats) -> list[str]:
    return [f"{time:,.10g}" for time in times]
