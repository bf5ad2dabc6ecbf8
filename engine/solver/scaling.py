"""The kernel that gathers some rows of each variable, and centres and scales them."""

import math

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.runtime.compiler import entry_kernel, kernel
from engine.solver.state import Reals


@kernel
def varies(deviation: float, level: float) -> bool:
    return deviation > 1e-14 * abs(level) + 1e-150


@entry_kernel
def scale_columns(
    columns: Floats, rows: Indices, weights: Floats, shifted: Floats, Z: Reals, centre: Floats, scale: Floats
) -> None:
    """`weights`, the scratch row `shifted` and Z may be longer than `rows`, where the weights are zero."""
    for i in range(len(shifted)):
        shifted[i] = 0.0
    for j in range(len(columns)):
        # Measuring from one of the values keeps a large mean from swamping the variance.
        column = columns[j]
        origin = column[rows[0]]
        for i in range(len(rows)):
            shifted[i] = column[np.uintp(rows[i])] - origin
        mean = mean_square = 0.0
        for i in range(len(weights)):
            mean += weights[i] * shifted[i]
            mean_square += weights[i] * shifted[i] * shifted[i]
        deviation = math.sqrt(max(mean_square - mean * mean, 0.0))
        is_varied = varies(deviation, origin)
        centre[j], scale[j] = origin + mean, deviation if is_varied else 1.0
        factor = 1 / deviation if is_varied else 0.0
        for i in range(len(weights)):
            Z[j, i] = (shifted[i] - mean) * factor


@entry_kernel
def centre_within(Z: Reals, starts: Indices) -> None:
    """Less each stratum's mean. `starts` ends with the count of rows. What is constant in all becomes exactly zero."""
    for line in Z:
        for k in range(len(starts) - 1):
            origin, mean = line[starts[k]], 0.0
            for i in range(starts[k], starts[k + 1]):
                line[i] -= origin
                mean += line[i]
            for i in range(starts[k], starts[k + 1]):
                line[i] -= mean / (starts[k + 1] - starts[k])
