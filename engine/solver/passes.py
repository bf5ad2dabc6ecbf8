"""The passes over the data. Four variables go at a time, so that the row vector is loaded once for them."""

import numpy as np

from engine.runtime.arrays import Floats
from engine.runtime.compiler import kernel
from engine.solver.state import Matrix, Places, Reals

# Sums in single precision are carried over into double this often, so that rounding does not grow with n.
_ROWS_PER_SUM = 4096
_VARIABLES_PER_BLOCK = _LONG = 256


@kernel
def dot(left: Reals, right: Floats) -> float:
    found = 0.0
    for i in range(len(left)):
        found += left[i] * right[i]
    return found


@kernel
def total(values: Reals) -> float:
    found = 0.0
    for i in range(len(values)):
        found += values[i]
    return found


@kernel
def largest(values: Floats) -> float:
    """Four at a time, since each comparison must wait for the last."""
    a = b = c = d = values[0]
    for i in range(0, len(values) - 3, 4):
        a, b = values[i] if values[i] > a else a, values[i + 1] if values[i + 1] > b else b
        c, d = values[i + 2] if values[i + 2] > c else c, values[i + 3] if values[i + 3] > d else d
    for value in values[len(values) - len(values) % 4 :]:
        a = max(a, value)
    return max(a, b, c, d)


@kernel
def add_multiple(target: Floats, multiple: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += multiple * source[i]


@kernel
def copy(source: Reals, target: Reals) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def combine_lines(Z: Reals, variables: Places, multiples: Floats, out: Reals) -> None:
    real, last = Z.dtype.type, len(variables) - 1
    for i in range(len(out)):
        out[i] = 0
    for k in range(0, last + 1, 4):
        z0, z1 = Z[variables[k]], Z[variables[min(k + 1, last)]]
        z2, z3 = Z[variables[min(k + 2, last)]], Z[variables[min(k + 3, last)]]
        m0 = real(multiples[k])
        m1 = real(multiples[k + 1] if k + 1 <= last else 0.0)
        m2 = real(multiples[k + 2] if k + 2 <= last else 0.0)
        m3 = real(multiples[k + 3] if k + 3 <= last else 0.0)
        for i in range(len(out)):
            out[i] += m0 * z0[i] + m1 * z1[i] + m2 * z2[i] + m3 * z3[i]


@kernel
def correlate_lines(Z: Reals, variables: Places, vector: Reals, out: Floats) -> None:
    # Long lines go from the last back, since those that were combined last are still in the cache.
    last, backwards = len(variables) - 1, len(vector) > _LONG
    for step in range(0, last + 1, 4):
        k = last - last % 4 - step if backwards else step
        j0, j1 = variables[k], variables[min(k + 1, last)]
        j2, j3 = variables[min(k + 2, last)], variables[min(k + 3, last)]
        total0 = total1 = total2 = total3 = 0.0
        for start in range(0, len(vector), _ROWS_PER_SUM):
            sum0 = sum1 = sum2 = sum3 = Z.dtype.type(0)
            for i in range(np.uintp(start), np.uintp(min(start + _ROWS_PER_SUM, len(vector)))):
                sum0 += Z[j0, i] * vector[i]
                sum1 += Z[j1, i] * vector[i]
                sum2 += Z[j2, i] * vector[i]
                sum3 += Z[j3, i] * vector[i]
            total0, total1, total2, total3 = total0 + sum0, total1 + sum1, total2 + sum2, total3 + sum3
        out[j0], out[j1], out[j2], out[j3] = total0, total1, total2, total3


@kernel
def _of_line(Z: Matrix, variables: Places, line: int) -> int:
    """Lists the rows of Z whose variable in one linear predictor is among these, and counts them."""
    count = 0
    for j in variables:
        Z.terms[count] = Z.term_of[j]
        count += j == Z.width * Z.term_of[j] + line
    return count


@kernel
def combine(Z: Matrix, variables: Places, multiples: Floats, out: Floats) -> None:
    """out = sum of multiples[k] * Z[variables[k]]."""
    rows = len(out) // Z.width
    for line in range(Z.width):
        terms = variables if Z.width == 1 else Z.terms[: _of_line(Z, variables, line)]
        amounts, count = multiples if Z.width == 1 else Z.amounts, 0
        for k in range(len(variables) if Z.width > 1 else 0):
            amounts[count] = multiples[k]
            count += variables[k] == Z.width * Z.term_of[variables[k]] + line
        if len(Z.double):
            combine_lines(Z.double, terms, amounts, out[line * rows : (line + 1) * rows])
        else:
            combine_lines(Z.single, terms, amounts, Z.row[line * rows : (line + 1) * rows])
    if not len(Z.double):
        copy(Z.row, out)


@kernel
def correlate(Z: Matrix, variables: Places, vector: Floats, out: Floats) -> None:
    """out[j] = Z[j] . vector, for each j of `variables`."""
    rows, found = len(vector) // Z.width, out if Z.width == 1 else Z.amounts
    if not len(Z.double):
        copy(vector, Z.row)
    # A block of Z stays in the cache for all the linear predictors.
    for start in range(0, len(variables), _VARIABLES_PER_BLOCK):
        for line in range(Z.width):
            terms = variables[start : start + _VARIABLES_PER_BLOCK]
            terms = terms if Z.width == 1 else Z.terms[: _of_line(Z, terms, line)]
            if len(Z.double):
                correlate_lines(Z.double, terms, vector[line * rows : (line + 1) * rows], found)
            else:
                correlate_lines(Z.single, terms, Z.row[line * rows : (line + 1) * rows], found)
            for k in range(len(terms) if Z.width > 1 else 0):
                out[Z.width * terms[k] + line] = found[terms[k]]


@kernel
def load_own(Z: Matrix, j: int, out: Floats) -> tuple[int, int]:
    """Fill only the part of a row vector that is in the variable's linear predictor. Returns its ends."""
    term, rows = np.intp(j if Z.width == 1 else Z.term_of[j]), max(Z.single.shape[1], Z.double.shape[1])
    start = (j - Z.width * term) * rows
    if len(Z.double):
        copy(Z.double[term], out[start:])
    else:
        copy(Z.single[term], out[start:])
    return start, start + rows


@kernel
def load(Z: Matrix, j: int, out: Floats) -> None:
    for i in range(len(out) if Z.width > 1 else 0):
        out[i] = 0.0
    load_own(Z, j, out)


@kernel
def correlate_four(Z: Reals, variables: Places, vectors: Reals, out: Floats) -> None:
    """out[k, j] = Z[j] . vectors[k], for four vectors in the time of two, or of one where Z outgrows the cache."""
    last = len(variables) - 1
    for j in variables:
        out[0, j] = out[1, j] = out[2, j] = out[3, j] = 0.0
    for start in range(0, Z.shape[1], _ROWS_PER_SUM // 4):
        for place in range(0, last + 1, 2):
            j, k = variables[place], variables[min(place + 1, last)]
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = Z.dtype.type(0)
            for i in range(np.uintp(start), np.uintp(min(start + _ROWS_PER_SUM // 4, Z.shape[1]))):
                a, b, v0, v1, v2, v3 = (
                    Z[j, i],
                    Z[k, i],
                    vectors[0, i],
                    vectors[1, i],
                    vectors[2, i],
                    vectors[3, i],
                )
                a0, a1, a2, a3 = a0 + a * v0, a1 + a * v1, a2 + a * v2, a3 + a * v3
                b0, b1, b2, b3 = b0 + b * v0, b1 + b * v1, b2 + b * v2, b3 + b * v3
            _add_four(out, j, a0, a1, a2, a3)
            if place < last:
                _add_four(out, k, b0, b1, b2, b3)


@kernel
def _add_four(out: Floats, j: int, first: float, second: float, third: float, fourth: float) -> None:
    out[0, j] += first
    out[1, j] += second
    out[2, j] += third
    out[3, j] += fourth
