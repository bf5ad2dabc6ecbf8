"""What a calibration plot shows, in words. A good slope can hide a departure in part of the range."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Block
from engine.report.outcome import fault_of
from engine.report.paper.results.draft import Draft
from engine.report.validation.held_out import GroupTable
from engine.text.numbers import decimals, typeset, typeset_alike
from engine.validation.performance import Estimate, Performance

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_BY_CHANCE, _NOTABLE_SLOPES = 0.1, (0.8, 1.25)


def calibration_sentences(
    draft: Draft, where: str, blocks: Sequence[Block], performance: Performance
) -> list[str]:
    if not performance.beats_chance:
        return []
    numbers = (each.numbers for each in blocks if isinstance(each, Figure))
    tables = [each for each in numbers if isinstance(each, GroupTable) and each.rows > 1]
    groups = [
        _groups(draft, where, replace(each, title=f"Calibration by group, in {where}")) for each in tables
    ]
    return [
        *_slope(draft, where, performance.estimates.get("calibration_slope", Estimate())),
        *filter(None, groups),
    ]


def _slope(draft: Draft, where: str, slope: Estimate) -> list[str]:
    if not (slope.value < _NOTABLE_SLOPES[0] or slope.value > _NOTABLE_SLOPES[1]):
        return []
    doubt = ", though its interval includes the ideal" * (slope.low <= 1 <= slope.high)
    finding = f"calibration slope of {decimals(slope.value)} suggests that predictions were {fault_of(slope)}{doubt}."
    draft.limitations.append(f"In {where}, the {finding}")
    return [f"The {finding}"]


def _groups(draft: Draft, where: str, table: GroupTable) -> str:
    groups, curves = table.groups, table.curves
    predicted, observed, low, high = groups.predicted, groups.observed, groups.low, groups.high
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = np.nan_to_num((predicted - observed) / (np.where(predicted > observed, high, low) - observed))
    if not reach.any():
        return ""
    missed, format, cited = int(np.sum(reach > 1)), table.format, draft.exhibits.extra(table)
    worst = int(np.argmax(np.nan_to_num(np.abs(predicted - observed)) * ((reach > 1) | (not missed))))
    numbers = [each[worst] for each in (predicted, observed, low, high)]
    said, seen, start, end = (
        typeset_alike(numbers) if format == "number" else (typeset(each, format) for each in numbers)
    )
    curve = f", for {curves.header} {curves.cells[worst]}," if curves else ""
    figures = f"a mean prediction of {said} against {seen} observed (95% CI {start} to {end})"
    if not missed:
        return (
            f"In the calibration plot, every group's mean prediction lay within the 95% CI of its observed outcome"
            f"{cited}. The largest gap{curve} was {figures}."
        )
    count = _NUMBERS[missed - 1] if missed <= len(_NUMBERS) else "many"
    finding = f"the mean prediction lay outside the 95% CI of the observed outcome in {count} of the groups"
    if bdtrc(missed - 1, len(reach), 0.05) < _BY_CHANCE:
        draft.limitations.append(f"In the calibration plot for {where}, {finding}.")
    return (
        f"In the calibration plot, {finding}{cited}. "
        f"{'The largest such gap' if missed > 1 else 'That'}{curve} was {figures}."
    )
