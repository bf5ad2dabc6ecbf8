"""Each outcome family's loss, gradient and curvature in the rows. No other kernel knows the family."""

import math

from engine.runtime.arrays import Floats
from engine.runtime.compiler import entry_kernel, kernel
from engine.solver.classes import multinomial_hessian, multinomial_loss, ordinal_hessian, ordinal_loss
from engine.solver.cox import cox_coupling, cox_loss
from engine.solver.passes import copy
from engine.solver.series import logistic, smaller_odds, twice_atanh
from engine.solver.state import Rows

GAUSSIAN, BINOMIAL, COX, MULTINOMIAL, ORDINAL = range(5)
# Held-out probabilities are clipped to [1e-5, 1 - 1e-5], so that one confident mistake cannot decide the tuning.
LARGEST_LOG_ODDS = math.log(1e5 - 1)


@kernel
def _binomial(rows: Rows) -> float:
    """In three loops, since the processor can overlap the turns of a short one."""
    y, weights, part, loss = rows.response[0], rows.weights, rows.scratch[0], 0.0
    for i in range(len(y)):
        part[i] = smaller_odds(rows.eta[i])
    for i in range(len(y)):
        straight, part[i], error, variance = logistic(rows.eta[i], part[i], y[i])
        rows.residual[i], rows.curvature[i] = weights[i] * error, weights[i] * variance
        loss += weights[i] * straight
    for i in range(len(y)):
        loss += weights[i] * twice_atanh(part[i])
    return loss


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
        return _binomial(rows)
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


@kernel
def add_deviance(family: int, y: float, weight: float, etas: Floats, totals: Floats) -> None:
    """That of one held-out row of a plain outcome, under each of several models."""
    for k in range(len(etas)):
        if family == BINOMIAL:
            eta = min(max(etas[k], -LARGEST_LOG_ODDS), LARGEST_LOG_ODDS)
            straight, bent, _, _ = logistic(eta, smaller_odds(eta), y)
            totals[k] += 2 * weight * (straight + twice_atanh(bent))
        else:
            totals[k] += weight * (etas[k] - y) ** 2


@entry_kernel
def evaluate_each(rows: Rows, etas: Floats, losses: Floats, derives: bool) -> None:
    for k in range(len(etas)):
        copy(etas[k], rows.eta)
        losses[k] = evaluate_rows(rows, derives)


@entry_kernel
def apply_hessian_to_each(rows: Rows, vectors: Floats, out: Floats) -> None:
    for k in range(len(vectors)):
        apply_hessian(rows, vectors[k], out[k])
