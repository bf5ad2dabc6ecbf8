"""Each outcome family's loss, gradient and curvature in the rows."""

import math

import numpy as np

from engine.runtime.arrays import Floats
from engine.runtime.compiler import entry_kernel, kernel
from engine.solver.classes import multinomial_hessian, multinomial_loss, ordinal_hessian, ordinal_loss
from engine.solver.cox import cox_coupling, cox_loss
from engine.solver.passes import copy, total
from engine.solver.series import logistic, smaller_odds, twice_atanh
from engine.solver.state import Reals, Rows, new_rows

GAUSSIAN, BINOMIAL, COX, MULTINOMIAL, ORDINAL = range(5)
# Held-out probabilities are clipped to [1e-5, 1 - 1e-5], so that one confident mistake cannot decide the tuning.
LARGEST_LOG_ODDS = math.log(1e5 - 1)


@kernel
def binomial(eta: Reals, y: Reals, weights: Reals, residual: Reals, curvature: Reals, part: Reals) -> float:
    """In its arrays' precision, and in three loops, since the processor can overlap the turns of a short one."""
    for i in range(len(eta)):
        part[i] = smaller_odds(eta[i])
    for i in range(len(eta)):
        _, part[i], error, variance = logistic(eta[i], part[i], y[i])
        residual[i], curvature[i] = weights[i] * error, weights[i] * variance
    for i in range(len(eta)):
        part[i] = weights[i] * (logistic(eta[i], part[i], y[i])[0] + twice_atanh(part[i]))
    return total(part[: len(eta)])


@kernel
def _gaussian(rows: Rows) -> float:
    y, weights = rows.response[0], rows.weights
    loss = 0.0
    for i in range(len(y)):
        error = rows.eta[i] - y[i]
        rows.residual[i] = weights[i] * error
        rows.curvature[i] = weights[i]
        loss += weights[i] * error * error / 2
    return loss


@kernel
def evaluate_rows(rows: Rows, derives: bool) -> float:
    """The loss at `rows.eta`. If it `derives`, `residual` and `curvature` get its two derivatives by row."""
    if rows.family == BINOMIAL:
        return binomial(
            rows.eta, rows.response[0], rows.weights, rows.residual, rows.curvature, rows.scratch[0]
        )
    if rows.family == COX:
        return cox_loss(rows, derives)
    if rows.family == MULTINOMIAL:
        return multinomial_loss(rows)
    if rows.family == ORDINAL:
        return ordinal_loss(rows)
    return _gaussian(rows)


@kernel
def apply_hessian(rows: Rows, vector: Floats, out: Floats) -> None:
    """Multiply by the loss's Hessian in the rows, at the point last evaluated."""
    if rows.family == MULTINOMIAL:
        multinomial_hessian(rows, vector, out)
        return
    if rows.family == ORDINAL:
        ordinal_hessian(rows, vector, out)
        return
    is_coupled = rows.family == COX
    if is_coupled:
        cox_coupling(rows, vector, out)
    for i in range(len(out)):
        out[i] = rows.curvature[i] * vector[i] - (out[i] if is_coupled else 0.0)


@entry_kernel
def evaluate_each(rows: Rows, etas: Floats, losses: Floats, derives: bool) -> None:
    for k in range(len(etas)):
        copy(etas[k], rows.eta)
        losses[k] = evaluate_rows(rows, derives)


def losses_of(family: int, parts: Floats, weights: Floats, etas: Floats) -> Floats:
    """One for each line of `etas`, where a row has one linear predictor."""
    losses = np.empty(len(etas))
    evaluate_each(new_rows(family, parts, weights), etas, losses, False)
    return losses


@entry_kernel
def apply_hessian_to_each(rows: Rows, vectors: Floats, out: Floats) -> None:
    for k in range(len(vectors)):
        apply_hessian(rows, vectors[k], out[k])
