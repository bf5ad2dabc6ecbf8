"""Each outcome family's loss, gradient and curvature in the rows. No other kernel knows the family."""

from engine.runtime.arrays import Floats
from engine.runtime.compiler import entry_kernel, kernel
from engine.solver.cox import cox_coupling, cox_loss
from engine.solver.passes import copy
from engine.solver.series import exp_of_minus, twice_atanh
from engine.solver.state import Rows

GAUSSIAN, BINOMIAL, COX = range(3)


@kernel
def _binomial(rows: Rows) -> float:
    y, weights = rows.response[0], rows.weights
    loss = 0.0
    for i in range(len(y)):
        eta = rows.eta[i]
        odds = exp_of_minus(abs(eta))
        reciprocal = 1 / ((1 + odds) * (2 + odds))
        likelier = (2 + odds) * reciprocal
        probability = likelier if eta > 0 else odds * likelier
        rows.residual[i] = weights[i] * (probability - y[i])
        rows.curvature[i] = weights[i] * odds * likelier * likelier
        loss += weights[i] * (twice_atanh(odds * (1 + odds) * reciprocal) + max(eta, 0.0) - y[i] * eta)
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
def evaluate_rows(rows: Rows) -> float:
    """The loss at `rows.eta`. Fills `residual` and `curvature`, its first and second derivatives by row."""
    if rows.family == BINOMIAL:
        return _binomial(rows)
    if rows.family == COX:
        return cox_loss(rows)
    return _gaussian(rows)


@kernel
def apply_hessian(rows: Rows, vector: Floats, out: Floats) -> None:
    """Multiply by the loss's Hessian in the rows, at the point last evaluated."""
    is_coupled = rows.family == COX
    if is_coupled:
        cox_coupling(rows, vector, out)
    for i in range(len(out)):
        out[i] = rows.curvature[i] * vector[i] - (out[i] if is_coupled else 0.0)


@entry_kernel
def evaluate_each(rows: Rows, etas: Floats, losses: Floats) -> None:
    for k in range(len(etas)):
        copy(etas[k], rows.eta)
        losses[k] = evaluate_rows(rows)


@entry_kernel
def apply_hessian_to_each(rows: Rows, vectors: Floats, out: Floats) -> None:
    for k in range(len(vectors)):
        apply_hessian(rows, vectors[k], out[k])
