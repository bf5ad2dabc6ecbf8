"""The passes over the data. Four variables go at a time, so that the row vector is loaded once for them."""

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.runtime.compiler import kernel
from engine.solver.state import Matrix, Reals

# Sums in single precision are carried over into double this often, so that rounding does not grow with n.
_ROWS_PER_SUM = 4096


@kernel
def dot(left: Reals, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def add_multiple(target: Floats, multiple: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += multiple * source[i]


@kernel
def copy(source: Reals, target: Reals) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def _combine(Z: Reals, variables: Indices, multiples: Floats, out: Reals) -> None:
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
def _correlate(Z: Reals, variables: Indices, vector: Reals, out: Floats) -> None:
    last = len(variables) - 1
    for k in range(0, last + 1, 4):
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
def combine(Z: Matrix, variables: Indices, multiples: Floats, out: Floats) -> None:
    """out = sum of multiples[k] * Z[variables[k]]."""
    if len(Z.double):
        _combine(Z.double, variables, multiples, out)
    else:
        _combine(Z.single, variables, multiples, Z.row)
        copy(Z.row, out)


@kernel
def correlate(Z: Matrix, variables: Indices, vector: Floats, out: Floats) -> None:
    """out[j] = Z[j] . vector, for each j of `variables`."""
    if len(Z.double):
        _correlate(Z.double, variables, vector, out)
    else:
        copy(vector, Z.row)
        _correlate(Z.single, variables, Z.row, out)


@kernel
def load(Z: Matrix, j: int, out: Floats) -> None:
    if len(Z.double):
        copy(Z.double[j], out)
    else:
        copy(Z.single[j], out)
