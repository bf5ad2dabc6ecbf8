"""Kaplan–Meier curves, with their numbers at risk, for groups of low, middle and high predicted risk."""

from typing import NamedTuple

import numpy as np

from engine.outcomes.kaplan_meier import at_risk, kaplan_meier
from engine.outcomes.survival.measures import group_risks, risk_groups, subjects_in
from engine.outcomes.survival.target import Survival
from engine.report.blocks.figure import AtRisk, Axis, Band, Guide, Layer, Line, SurvivalCurves
from engine.report.blocks.section import Block
from engine.report.blocks.table import Field, Table
from engine.report.model.risk_groups import GROUPS, limits_sentence
from engine.report.validation.held_out import estimate_fields
from engine.runtime.arrays import Floats, Mask
from engine.text.numbers import even_values, with_commas
from engine.validation.calibration import SMALLEST_GROUP
from engine.validation.intervals import log_log
from engine.validation.performance import Estimate, Predictions

_FEWEST_AT_RISK, _LEAST_SHARE_AT_RISK, _ENOUGH_AT_RISK = 5, 0.1, 30
_MOST_STEPS = 400
_MOST_TIMES = 8


class _RiskGroup(NamedTuple):
    name: str
    colour: str
    rows: Mask
    y: Floats
    risk: Estimate


def risk_group_blocks(target: Survival, predictions: Predictions, limits: Floats, source: str) -> list[Block]:
    """`target` is the one that the model was made from, and gives the names."""
    codes, risks = risk_groups(predictions, limits), group_risks(predictions, limits)
    groups = [
        _RiskGroup(name, colour, rows, predictions.y[rows], risks[code])
        for code, (name, colour) in enumerate(GROUPS[len(limits)])
        if (rows := codes == code).sum() >= SMALLEST_GROUP
    ]
    if not groups:
        return []
    source = f"{source} {limits_sentence(target, predictions.horizon, limits)}"
    return [_figure(target, predictions, groups, source), _risk_table(target, predictions, groups, source)]


def _last_time(y: Floats) -> float:
    """Up to which enough remain at risk for the curve to mean something."""
    wanted = max(_FEWEST_AT_RISK, int(_LEAST_SHARE_AT_RISK * len(y)))
    return float(np.sort(y[:, 0])[-min(wanted, _ENOUGH_AT_RISK, (len(y) + 1) // 2)])


def _figure(
    target: Survival, predictions: Predictions, groups: list[_RiskGroup], source: str
) -> SurvivalCurves:
    end = max(_last_time(group.y) for group in groups) or 1.0
    end = max(end, 1.001 * target.start)
    times = np.array(even_values(start := target.start, end))
    times = times[:: 1 + (len(times) > _MOST_TIMES)]
    what = "Cumulative incidence" if target.rivals else "Free of the event"

    def shown(free: Floats) -> Floats:
        """Those with a competing event are free of the event too, so that share would mislead."""
        return 1 - free if target.rivals else free

    bands: list[Band] = []
    lines: list[Layer] = []
    fields = [Field(target.time, [with_commas(time) for time in times])]
    for group in groups:
        curve, last = kaplan_meier(group.y), _last_time(group.y)
        steps = curve.times[curve.times <= last]
        steps = steps if len(steps) <= _MOST_STEPS else np.linspace(start, last, _MOST_STEPS)
        survival, variance = curve.at(np.append(-1, steps))
        x = np.concatenate([[start], steps.repeat(2), [last]])
        low, high = log_log(survival, variance * len(group.y) / subjects_in(predictions, group.rows))
        low, high = np.sort([shown(low), shown(high)], axis=0)
        bands.append(Band(x, 100 * low.repeat(2), 100 * high.repeat(2), group.colour))
        lines.append(
            Line(x, 100 * shown(survival).repeat(2), group.colour, f"{group.name} (n = {len(group.y):,})")
        )
        fields.append(
            Field(group.name, np.where(times <= last, shown(curve.at(times)[0]), np.nan), "percent")
        )
    counts = tuple(AtRisk(group.name, group.colour, at_risk(group.y, times)) for group in groups)
    fields += [Field(f"At risk: {each.name}", each.counts, "count") for each in counts]
    top = min(100, 1.1 * max(each.high.max() for each in bands) or 100)
    guides = [Guide(predictions.horizon, label="Horizon")] if predictions.horizon <= end else []
    return SurvivalCurves(
        "validation-kaplan-meier",
        f"{what if target.rivals else 'Kaplan–Meier curves'} by risk group",
        Axis(target.time, limits=(start, end + 0.02 * (end - start))),
        Axis(f"{what} (%)", limits=(-top / 100, 1.01 * top)),
        (*bands, *lines, *guides),
        f"{source} The event is {target.endpoint}, and bands are 95% confidence intervals. Each curve ends where "
        "few remain at risk.",
        Table(what, tuple(fields)),
        times=tuple(times.tolist()),
        at_risk=counts,
    )


def _risk_table(target: Survival, predictions: Predictions, groups: list[_RiskGroup], source: str) -> Table:
    risk, at = target.link.mean(predictions.scores).mean(axis=0), target.moment(predictions.horizon)
    fields = (
        Field("Group", [group.name for group in groups]),
        Field("Rows", [len(group.y) for group in groups], "count"),
        Field(f"Events by {at}", [predictions.is_event[group.rows].sum() for group in groups], "count"),
        Field("Predicted risk", [risk[group.rows].mean() for group in groups], "percent"),
        *estimate_fields("Observed risk", [group.risk for group in groups], "percent"),
    )
    footnote = f"{source} Observed risks are by {target.estimator}, and so allow for those censored earlier."
    return Table(f"Risk by {at} in each group", fields, footnote)
