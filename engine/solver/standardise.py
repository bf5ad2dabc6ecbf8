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
_ROWS_PER_BLOCK = 1024
_WIDEST_CONDENSED = 1000


class Standardised(NamedTuple):
    sample: Sample
    Z: Reals
    """The variables, then the intercept. A constant variable is all zeros."""
    centre: Floats
    scale: Floats
    """The 1/n standard deviation; 1 for a constant variable."""
    response: Response
    weights: Floats
    rows: Indices
    """The sample's rows, in the order that the family wants."""

    def correlations(self) -> Floats:
        """Between the variables; zero for a constant one."""
        scaled = self.Z[:-1] * np.sqrt(self.weights)
        return scaled @ scaled.T


def standardise(sample: Sample, precise: bool = False) -> Standardised:
    """Unless it is `precise`, the result may have other rows than the sample, which give the same loss."""
    rows, order = len(sample.rows), sample.family.order(sample.y)
    Z = aligned_empty((sample.variables + 1, _padded(rows)), np.float64 if precise else np.float32)
    weights, scratch = np.zeros(Z.shape[1]), np.zeros(Z.shape[1])
    weights[:rows] = sample.weights[order] / sample.size
    centre, scale = np.empty((2, sample.variables))
    _standardise(sample.columns, sample.rows[order].view(np.uintp), weights, scratch, Z, centre, scale)
    Z[-1] = sample.family.has_intercept
    response = sample.family.response(sample.y[order], weights[:rows])
    parts = np.zeros((len(response.parts), len(weights)))
    parts[:, :rows] = response.parts
    if sample.family.is_least_squares and not precise and len(Z) <= min(rows / 3, _WIDEST_CONDENSED):
        Z, parts, weights = _condensed(Z, parts, weights)
    return Standardised(sample, Z, centre, scale, response._replace(parts=parts), weights, sample.rows[order])


def _padded(rows: int) -> int:
    return rows + -rows % _ROWS_PER_REGISTER


def _condensed(Z: Reals, y: Floats, weights: Floats) -> tuple[Reals, Floats, Floats]:
    """Least squares sees only the cross-products, so their Cholesky factor can stand in for all the rows."""
    size = len(Z) + 1
    # The small ridge lets duplicate and constant variables through.
    products = 1e-11 * np.eye(size)
    for start in range(0, len(weights), _ROWS_PER_BLOCK):
        block = slice(start, start + _ROWS_PER_BLOCK)
        both = np.vstack([Z[:, block], y[:, block]])
        both *= np.sqrt(weights[block])
        products += both @ both.T
    rows = _padded(size)
    factor = np.zeros((size, rows))
    factor[:, :size] = np.linalg.cholesky(products) * math.sqrt(rows)
    factor[:-1][products.diagonal()[:-1] < 0.5] = 0
    condensed = aligned_empty((len(Z), rows), np.float32)
    condensed[:] = factor[:-1]
    return condensed, factor[-1:], np.full(rows, 1 / rows)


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
