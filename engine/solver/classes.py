"""The likelihoods of an outcome in several classes, with an order or without."""

import math

from engine.runtime.arrays import Floats
from engine.runtime.compiler import kernel
from engine.solver.passes import add_multiple
from engine.solver.series import exp_of_minus, logistic, smaller_odds, twice_atanh
from engine.solver.state import Rows


@kernel
def helmert(k: int, line: int) -> float:
    """Class k's part in an orthonormal contrast. These leave out the one direction in which no probability moves."""
    return (-1.0 if k <= line else line + 1.0 if k == line + 1 else 0.0) / math.sqrt((line + 1) * (line + 2))


@kernel
def _to_classes(joined: Floats, out: Floats, rows: int) -> None:
    for k in range(len(out)):
        for i in range(rows):
            out[k, i] = 0.0
        for line in range(max(k - 1, 0), len(out) - 1):
            add_multiple(out[k, :rows], helmert(k, line), joined[line * rows :])


@kernel
def _to_contrasts(by_class: Floats, out: Floats, rows: int) -> None:
    for i in range(len(out)):
        out[i] = 0.0
    for line in range(len(by_class) - 1):
        for k in range(line + 2):
            add_multiple(out[line * rows : (line + 1) * rows], helmert(k, line), by_class[k])


@kernel
def multinomial_loss(rows: Rows) -> float:
    """The response has a line for each class. The first lines of the scratch space keep their probabilities."""
    (classes, count), y, weights, loss = rows.response.shape, rows.response, rows.weights, 0.0
    shares, errors = rows.scratch[:classes], rows.scratch[classes : 2 * classes]
    highest, total = rows.scratch[2 * classes], rows.scratch[2 * classes + 1]
    _to_classes(rows.eta, shares, count)
    for i in range(count):
        highest[i] = total[i] = 0.0
    for k in range(classes):
        for i in range(count):
            highest[i] = max(highest[i], shares[k, i])
    for k in range(classes):
        for i in range(count):
            loss += weights[i] * y[k, i] * (highest[i] - shares[k, i])
            shares[k, i] = exp_of_minus(highest[i] - shares[k, i], 40.0)
            total[i] += shares[k, i]
    for i in range(count):
        root = math.sqrt(math.sqrt(total[i]))
        loss += 4 * weights[i] * twice_atanh((root - 1) / (root + 1))
        total[i] = 1 / total[i]
    for k in range(classes):
        for i in range(count):
            shares[k, i] *= total[i]
            errors[k, i] = weights[i] * (shares[k, i] - y[k, i])
    _to_contrasts(errors, rows.residual, count)
    # The likeliest class has the largest variance, and twice that bounds the Hessian.
    for line in range(classes - 1):
        bound = rows.curvature[line * count :]
        for i in range(count):
            bound[i] = weights[i] * total[i] * min(1.0, 2 * (1 - total[i]))
    return loss


@kernel
def multinomial_hessian(rows: Rows, vector: Floats, out: Floats) -> None:
    classes, count = rows.response.shape
    shares, moves, mean = (
        rows.scratch[:classes],
        rows.scratch[classes : 2 * classes],
        rows.scratch[2 * classes],
    )
    _to_classes(vector, moves, count)
    for i in range(count):
        mean[i] = 0.0
    for k in range(classes):
        for i in range(count):
            mean[i] += shares[k, i] * moves[k, i]
    for k in range(classes):
        for i in range(count):
            moves[k, i] = rows.weights[i] * shares[k, i] * (moves[k, i] - mean[i])
    _to_contrasts(moves, out, count)


# An ordered response has an entry for each class: where its rows end, and their weight. The cut points follow the
# rows, as the last entries of the linear predictor. A row's likelihood is then that of two binary outcomes, above the
# cut below it and under the cut above it, times a factor for the gap between those.
ENDS, SHARES = range(2)
_GAPS = 2


@kernel
def _beside_cut(rows: Rows, cut: int) -> tuple[int, int, int]:
    ends = rows.response[ENDS]
    return int(ends[cut - 1]) if cut else 0, int(ends[cut]), int(ends[cut + 1])


@kernel
def ordinal_loss(rows: Rows) -> float:
    first, loss = len(rows.eta) - rows.intercepts, 0.0
    for i in range(len(rows.eta)):
        rows.residual[i] = rows.curvature[i] = 0.0
    for cut in range(rows.intercepts):
        (start, middle, end), level, pull, stiffness = _beside_cut(rows, cut), rows.eta[first + cut], 0.0, 0.0
        eta, weights, variance = rows.eta[start:end], rows.weights[start:], rows.scratch[cut % 2, start:]
        residual, curvature = rows.residual[start:], rows.curvature[start:]
        for i in range(len(eta)):
            odds = smaller_odds(eta[i] + level)
            straight, bent, error, spread = logistic(
                eta[i] + level, odds, 1.0 if i >= middle - start else 0.0
            )
            variance[i] = weights[i] * spread
            residual[i] += weights[i] * error
            curvature[i] += 2 * variance[i]
            loss, pull, stiffness = (
                loss + weights[i] * (straight + twice_atanh(bent)),
                pull + weights[i] * error,
                stiffness + variance[i],
            )
        rows.residual[first + cut], rows.curvature[first + cut] = pull, 2 * stiffness
    for cut in range(1, rows.intercepts):
        gap, share = rows.eta[first + cut - 1] - rows.eta[first + cut], rows.response[SHARES, cut]
        if not gap > 0:
            return math.inf
        slope = 1 / math.expm1(min(gap, 100.0))
        loss, rows.scratch[_GAPS, cut] = loss + share * math.log1p(slope), share * slope * (1 + slope)
        for place, side in ((first + cut - 1, -1.0), (first + cut, 1.0)):
            rows.residual[place] += side * share * slope
            rows.curvature[place] += 2 * rows.scratch[_GAPS, cut]
    return loss


@kernel
def ordinal_hessian(rows: Rows, vector: Floats, out: Floats) -> None:
    first = len(out) - rows.intercepts
    for i in range(len(out)):
        out[i] = 0.0
    for cut in range(rows.intercepts):
        (start, _, end), level, total = _beside_cut(rows, cut), vector[first + cut], 0.0
        moves, variance, own = vector[start:end], rows.scratch[cut % 2, start:], out[start:]
        for i in range(len(moves)):
            own[i] += variance[i] * (moves[i] + level)
            total += variance[i] * (moves[i] + level)
        across = rows.scratch[_GAPS, cut] * (level - vector[first + cut - 1]) if cut else 0.0
        out[first + cut] = total + across
        out[first + cut - 1] -= across
