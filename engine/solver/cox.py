"""Cox's partial likelihood, with Breslow's or Efron's rule for ties.

Rows run from the latest time to the earliest, the censored before the events at each time. A risk set is then
a prefix of the rows, and under either rule each event's denominator is a mix of two prefix sums of the hazards:
the one that ends after its tied events, and the one that ends before them.

Strata follow one another, and the sums start anew in each. A second sum, over the rows in another order, adds those
that linger after a competing event (Fine and Gray 1999), or takes off those that have not yet entered.
"""

import math

import numpy as np

from engine.runtime.arrays import Floats
from engine.runtime.compiler import as_written, kernel
from engine.solver.passes import largest
from engine.solver.series import exp_of_minus, logarithm
from engine.solver.state import Rows

# The rows of the response, as `RiskSets.parts` lays them out. The first two have an entry per row;
# the others one per event, and then zeros. An empty prefix ends at 0.
EVENT_WEIGHT, CONTINUES, MASS, MIX, AFTER, BEFORE, SATURATED = range(7)
# Only with a second sum: its rows and their weights; and for each event, where it ends and what it is multiplied by.
SECOND_ROW, SECOND_WEIGHT, SECOND_END, SECOND_FACTOR = range(7, 11)
# The rows of the scratch space.
HAZARD, STIFFNESS, PREFIX, SPREAD, SECOND_PREFIX, SECOND_SPREAD, BY_EVENT = range(7)
# Late risk sets can be this far below the highest log hazard.
_FARTHEST = 320.0
# Where taking off those yet to enter leaves less than this share, too few digits are left.
_SWAMPED = 1e-6


@as_written
def _run_totals(values: Floats, continues: Floats, totals: Floats) -> None:
    """Two rows at a time, since each total must wait for the last."""
    totals[0] = total = 0.0
    for pair in range(len(values) // 2):
        i = np.uintp(2 * pair)
        j = i + np.uintp(1)
        totals[j] = total * continues[i] + values[i]
        total = total * (continues[i] * continues[j]) + (values[i] * continues[j] + values[j])
        totals[j + np.uintp(1)] = total
    if len(values) % 2:
        totals[len(values)] = total * continues[len(values) - 1] + values[-1]


@as_written
def _run_totals_back(values: Floats, continues: Floats, totals: Floats) -> None:
    """From each row to the end of its stratum."""
    totals[-1] = total = values[len(totals) - 1]
    for pair in range((len(totals) - 1) // 2):
        k = np.uintp(len(totals) - 1 - 2 * pair)
        j, i = k - np.uintp(1), k - np.uintp(2)
        totals[j] = total * continues[k] + values[j]
        totals[i] = total = total * (continues[k] * continues[j]) + (values[j] * continues[j] + values[i])
    if len(totals) % 2 == 0:
        totals[0] = total * continues[1] + values[0]


@kernel
def _over_one_risk_set(parts: Floats, values: Floats, event: int) -> float:
    """With late entry, from the rows that have entered, so that nothing is taken off."""
    place, total = int(parts[SECOND_END, event]), 0.0
    while place < len(values) and parts[CONTINUES, place]:
        row, place = int(parts[SECOND_ROW, place]), place + 1
        if row < parts[AFTER, event]:
            total += values[row] * (1.0 if row < parts[BEFORE, event] else 1 - parts[MIX, event])
    return total


@kernel
def _to_one_row(parts: Floats, values: Floats, place: int) -> float:
    """Likewise, over the events of the row at this place of the second sum. Some of its stratum's precede its entry."""
    row, total = parts[SECOND_ROW, place], 0.0
    event, past = 0, len(values)
    while event < past:
        middle = (event + past) // 2
        event, past = (event, middle) if parts[AFTER, middle] > row else (middle + 1, past)
    while event < len(values) and parts[SECOND_END, event] <= place:
        total += values[event] * (1.0 if row < parts[BEFORE, event] else 1 - parts[MIX, event])
        event += 1
    return total


@kernel
def _over_risk_sets(rows: Rows, values: Floats) -> int:
    """Each event's sum of the values in its risk set, into the line `BY_EVENT`. Returns how many events there are."""
    parts, prefix, second, sums = (
        rows.response,
        rows.scratch[PREFIX],
        rows.scratch[SECOND_PREFIX],
        rows.scratch[BY_EVENT],
    )
    _run_totals(values, parts[CONTINUES], prefix)
    events = 0
    for event in range(len(values)):
        events += parts[MASS, event] != 0
    for event in range(events):
        after, before = prefix[np.uint32(parts[AFTER, event])], prefix[np.uint32(parts[BEFORE, event])]
        sums[event] = (1 - parts[MIX, event]) * after + parts[MIX, event] * before
    if len(parts) > SECOND_ROW:
        weighted = rows.scratch[SECOND_SPREAD, : len(values)]
        for i in range(len(values)):
            weighted[i] = parts[SECOND_WEIGHT, i] * values[np.uint32(parts[SECOND_ROW, i])]
        _run_totals(weighted, parts[CONTINUES], second)
        for event in range(events):
            total = sums[event] + parts[SECOND_FACTOR, event] * second[np.uint32(parts[SECOND_END, event])]
            is_swamped = parts[SECOND_FACTOR, event] < 0 and abs(total) < _SWAMPED * abs(sums[event])
            sums[event] = _over_one_risk_set(parts, values, event) if is_swamped else total
    return events


@kernel
def _to_risk_sets(rows: Rows, values: Floats, out: Floats) -> None:
    """Each row's hazard times the values of the events whose risk sets hold it."""
    parts, spread, second = rows.response, rows.scratch[SPREAD], rows.scratch[SECOND_SPREAD]
    for i in range(len(out) + 1):
        spread[i] = 0.0
    for event in range(len(values)):
        spread[np.uint32(parts[AFTER, event])] += (1 - parts[MIX, event]) * values[event]
        spread[np.uint32(parts[BEFORE, event])] += parts[MIX, event] * values[event]
    _run_totals_back(spread[1:], parts[CONTINUES], out)
    for i in range(len(out)):
        out[i] *= rows.scratch[HAZARD, i]
    if len(parts) <= SECOND_ROW:
        return
    for i in range(len(out) + 1):
        second[i] = 0.0
    for event in range(len(values)):
        second[np.uint32(parts[SECOND_END, event])] += parts[SECOND_FACTOR, event] * values[event]
    _run_totals_back(second[1:], parts[CONTINUES], spread[: len(out)])
    for i in range(len(out)):
        row = np.uint32(parts[SECOND_ROW, i])
        total = out[row] + rows.scratch[HAZARD, row] * parts[SECOND_WEIGHT, i] * spread[i]
        is_swamped = parts[SECOND_FACTOR, 0] < 0 and abs(total) < _SWAMPED * abs(out[row])
        out[row] = rows.scratch[HAZARD, row] * _to_one_row(parts, values, i) if is_swamped else total


@kernel
def _loss_at(rows: Rows, below: Floats, derives: bool) -> float:
    """`below` is how far each log hazard lies under one that is no lower than any in its stratum."""
    parts, hazard, loss, lost = rows.response, rows.scratch[HAZARD, : len(below)], 0.0, 0
    for i in range(len(below)):
        hazard[i] = rows.weights[i] * exp_of_minus(below[i], _FARTHEST)
    for i in range(len(below)):
        loss += parts[EVENT_WEIGHT, i] * (_FARTHEST if below[i] > _FARTHEST else below[i])
    sums = rows.scratch[BY_EVENT, : _over_risk_sets(rows, hazard)]
    mass, stiffness = parts[MASS], rows.scratch[STIFFNESS]
    for event in range(len(sums)):
        lost += sums[event] < 1e-125
        loss += mass[event] * logarithm(sums[event] / parts[SATURATED, event])
    if lost:
        # The hazards span more than can be held. The step is refused, rather than judged on wrong sums.
        return math.inf
    if derives:
        for event in range(len(sums)):
            share = 1 / sums[event]
            sums[event], stiffness[event] = mass[event] * share, mass[event] * share * share
        _to_risk_sets(rows, sums, rows.curvature)
        for i in range(len(below)):
            rows.residual[i] = rows.curvature[i] - parts[EVENT_WEIGHT, i]
    return loss


@kernel
def cox_loss(rows: Rows, derives: bool) -> float:
    """Measured from the saturated model's, so that twice it is the deviance."""
    eta, below, highest = rows.eta, rows.scratch[SPREAD, : len(rows.eta)], largest(rows.eta)
    for i in range(len(eta)):
        below[i] = highest - eta[i]
    loss = _loss_at(rows, below, derives)
    if loss < math.inf:
        return loss
    # One stratum's wild value need not put the others out of range.
    continues, below[0] = rows.response[CONTINUES], eta[0]
    for i in range(1, len(eta)):
        below[i] = max(below[i - 1], eta[i]) if continues[i] else eta[i]
    for i in range(len(eta) - 1, 0, -1):
        below[i - 1] = below[i] if continues[i] else below[i - 1]
    for i in range(len(eta)):
        below[i] -= eta[i]
    return _loss_at(rows, below, derives)


@kernel
def cox_coupling(rows: Rows, vector: Floats, out: Floats) -> None:
    """What the Hessian lacks of its diagonal `curvature`, times a vector: rows compete within risk sets."""
    for i in range(len(out)):
        out[i] = rows.scratch[HAZARD, i] * vector[i]
    sums = rows.scratch[BY_EVENT, : _over_risk_sets(rows, out)]
    for event in range(len(sums)):
        sums[event] *= rows.scratch[STIFFNESS, event]
    _to_risk_sets(rows, sums, out)
