"""A sample as the kernels take it: each variable centred and scaled on the sample's own rows alone."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices
from engine.compiler import entry_kernel
from engine.solver.families import Response
from engine.solver.sample import Sample
from engine.solver.state import Reals, aligned_empty

_ROWS_PER_REGISTER = 16


class Standardised(NamedTuple):
    sample: Sample
    Z: Reals
    """The variables, then the intercept. A constant variable is all zeros."""
    centre: Floats
    scale: Floats
    """The 1/n standard deviation; 1 for a constant variable."""
    response: Response
    weights: Floats


def standardise(sample: Sample, precise: bool = False) -> Standardised:
    rows = len(sample.rows)
    padded = rows + -rows % _ROWS_PER_REGISTER
    Z = aligned_empty((sample.variables + 1, padded), np.float64 if precise else np.float32)
    weights = np.zeros(padded)
    weights[:rows] = sample.weights / sample.size
    centre, scale = np.empty((2, sample.variables))
    _standardise(sample.columns, sample.rows.view(np.uintp), weights, np.zeros(padded), Z, centre, scale)
    Z[-1] = 1
    response = sample.family.response(sample.y, weights[:rows])
    parts = np.zeros((len(response.parts), padded))
    parts[:, :rows] = response.parts
    return Standardised(sample, Z, centre, scale, response._replace(parts=parts), weights)


@entry_kernel
def _standardise(
    columns: Floats, rows: Indices, weights: Floats, shifted: Floats, Z: Reals, centre: Floats, scale: Floats
) -> None:
    for j in range(len(columns)):
        # Measuring from one of the values keeps a large mean from swamping the variance.
        column = columns[j]
        origin = column[rows[0]]
        for i in range(len(rows)):
            shifted[i] = column[rows[i]] - origin
        mean = mean_square = 0.0
        for i in range(len(weights)):
            mean += weights[i] * shifted[i]
            mean_square += weights[i] * shifted[i] * shifted[i]
        deviation = math.sqrt(max(mean_square - mean * mean, 0.0))
        varies = deviation > 1e-14 * abs(origin) + 1e-150
        centre[j], scale[j] = origin + mean, deviation if varies else 1.0
        factor = 1 / deviation if varies else 0.0
        for i in range(len(weights)):
            Z[j, i] = (shifted[i] - mean) * factor
