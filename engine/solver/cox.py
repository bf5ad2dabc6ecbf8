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
from engine.runtime.compiler import kernel
from engine.solver.passes import largest
from engine.solver.series import exp_of_minus
from engine.solver.state import Rows

# The rows of the response, as `RiskSets.parts` lays them out. The first two have an entry per row;
# the others one per event, and then zeros. An empty prefix ends at 0.
EVENT_WEIGHT, CONTINUES, MASS, MIX, AFTER, BEFORE, SATURATED = range(7)
# Only with a second sum: its rows and their weights; and for each event, where it ends and what it is multiplied by.
SECOND_ROW, SECOND_WEIGHT, SECOND_END, SECOND_FACTOR = range(7, 11)
# The rows of the scratch space.
HAZARD, STIFFNESS, PREFIX, SPREAD, SECOND_PREFIX, SECOND_SPREAD = range(6)
# Late risk sets can be this far below the highest log hazard.
_FARTHEST = 320.0


@kernel
def _start_sums(rows: Rows, values: Floats) -> None:
    parts, prefix, spread = rows.response, rows.scratch[PREFIX], rows.scratch[SPREAD]
    prefix[0] = spread[0] = total = 0.0
    for i in range(len(values)):
        total = total * parts[CONTINUES, i] + values[i]
        prefix[i + 1], spread[i + 1] = total, 0.0
    if len(parts) > SECOND_ROW:
        prefix, spread = rows.scratch[SECOND_PREFIX], rows.scratch[SECOND_SPREAD]
        prefix[0] = spread[0] = total = 0.0
        for i in range(len(values)):
            total = (
                total * parts[CONTINUES, i]
                + parts[SECOND_WEIGHT, i] * values[np.uint32(parts[SECOND_ROW, i])]
            )
            prefix[i + 1], spread[i + 1] = total, 0.0


@kernel
def _over_risk_set(rows: Rows, event: int) -> float:
    parts, prefix, mix = rows.response, rows.scratch[PREFIX], rows.response[MIX, event]
    total = (1 - mix) * prefix[np.uint32(parts[AFTER, event])] + mix * prefix[np.uint32(parts[BEFORE, event])]
    if len(parts) > SECOND_ROW:
        total += (
            parts[SECOND_FACTOR, event] * rows.scratch[SECOND_PREFIX, np.uint32(parts[SECOND_END, event])]
        )
    return total


@kernel
def _to_risk_set(rows: Rows, event: int, value: float) -> None:
    parts, spread = rows.response, rows.scratch[SPREAD]
    spread[np.uint32(parts[AFTER, event])] += (1 - parts[MIX, event]) * value
    spread[np.uint32(parts[BEFORE, event])] += parts[MIX, event] * value
    if len(parts) > SECOND_ROW:
        rows.scratch[SECOND_SPREAD, np.uint32(parts[SECOND_END, event])] += (
            parts[SECOND_FACTOR, event] * value
        )


@kernel
def _finish_sums(rows: Rows, out: Floats) -> None:
    """Each row's hazard times all that was given to the risk sets that hold it."""
    parts, total, continues = rows.response, 0.0, 0.0
    for i in range(len(out) - 1, -1, -1):
        total, continues = total * continues + rows.scratch[SPREAD, i + 1], parts[CONTINUES, i]
        out[i] = rows.scratch[HAZARD, i] * total
    continues = 0.0
    for i in range(len(out) - 1 if len(parts) > SECOND_ROW else -1, -1, -1):
        total, continues = total * continues + rows.scratch[SECOND_SPREAD, i + 1], parts[CONTINUES, i]
        row = np.uint32(parts[SECOND_ROW, i])
        out[row] += rows.scratch[HAZARD, row] * parts[SECOND_WEIGHT, i] * total


@kernel
def cox_loss(rows: Rows, derives: bool) -> float:
    """Measured from the saturated model's, so that twice it is the deviance."""
    eta, parts, hazard = rows.eta, rows.response, rows.scratch[HAZARD, : len(rows.eta)]
    highest, loss = largest(eta), 0.0
    for i in range(len(eta)):
        hazard[i] = rows.weights[i] * exp_of_minus(highest - eta[i], _FARTHEST)
    for i in range(len(eta)):
        loss += parts[EVENT_WEIGHT, i] * (_FARTHEST if highest - eta[i] > _FARTHEST else highest - eta[i])
    _start_sums(rows, hazard)
    # One log serves a run of events of equal mass, for as long as their product stays in range.
    product, run_mass = 1.0, 0.0
    for event in range(len(eta)):
        mass = parts[MASS, event]
        if mass == 0:
            break
        if mass != run_mass or not 1e-100 < product < 1e100:
            loss += run_mass * math.log(product)
            product, run_mass = 1.0, mass
        denominator = _over_risk_set(rows, event)
        if denominator < 1e-125 + 1e-11 * rows.scratch[PREFIX, np.uint32(parts[AFTER, event])]:
            # The hazards span more than can be held. The step is refused, rather than judged on wrong sums.
            return math.inf
        product *= denominator / parts[SATURATED, event]
        if derives:
            share = 1 / denominator
            rows.scratch[STIFFNESS, event] = mass * share * share
            _to_risk_set(rows, event, mass * share)
    if derives:
        _finish_sums(rows, rows.curvature)
        for i in range(len(eta)):
            rows.residual[i] = rows.curvature[i] - parts[EVENT_WEIGHT, i]
    return loss + run_mass * math.log(product)


@kernel
def cox_coupling(rows: Rows, vector: Floats, out: Floats) -> None:
    """What the Hessian lacks of its diagonal `curvature`, times a vector: rows compete within risk sets."""
    for i in range(len(out)):
        out[i] = rows.scratch[HAZARD, i] * vector[i]
    _start_sums(rows, out)
    for event in range(len(out)):
        if rows.response[MASS, event] == 0:
            break
        _to_risk_set(rows, event, rows.scratch[STIFFNESS, event] * _over_risk_set(rows, event))
    _finish_sums(rows, out)
