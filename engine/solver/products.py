"""Least squares sees only means and cross-products, so these can stand in for many rows.

With Q the variables' correlations and c theirs with the outcome, the loss is (1 - c'b)^2 / 2 + b'(Q - cc')b / 2:
that of one row, and a quadratic form.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.runtime.compiler import entry_kernel
from engine.runtime.job import Job
from engine.solver.sample import Sample
from engine.solver.scaling import scale_columns, varies
from engine.solver.state import Reals

_WIDEST = 1000
_ROWS_PER_BLOCK = 8192


class Products(NamedTuple):
    """Of blocks of rows, each standardised on its own. The outcome follows the variables."""

    sizes: Floats
    centres: Floats
    scales: Floats
    correlations: Floats


NO_PRODUCTS = Products(np.empty(0), np.empty((0, 0)), np.empty((0, 0)), np.empty((0, 0, 0)))


def can_condense(sample: Sample) -> bool:
    return sample.family.is_least_squares and sample.variables < min(len(sample.rows) / 2, _WIDEST)


def products_of(sample: Sample, job: Job, labels: Indices | None = None) -> Products:
    """With a block for each label."""
    labels = np.arange(len(sample.rows)) // _ROWS_PER_BLOCK if labels is None else labels
    sizes, lines = np.bincount(labels, sample.weights).astype(float), sample.variables + 1
    centres, scales = np.empty((2, len(sizes), lines))
    correlations, outcome = np.empty((len(sizes), lines, lines)), np.array(sample.target.y[None], float)

    def fill(block: int) -> None:
        own = labels == block
        rows, weights = sample.rows[own], sample.weights[own] / sizes[block]
        Z, scratch, centre, scale = (
            np.empty((lines, len(rows))),
            np.empty(len(rows)),
            centres[block],
            scales[block],
        )
        scale_columns(sample.columns, rows, weights, scratch, Z, centre, scale)
        scale_columns(outcome, rows, weights, scratch, Z[-1:], centre[-1:], scale[-1:])
        Z *= np.sqrt(weights)
        np.matmul(Z, Z.T, out=correlations[block])

    list(job.map(fill, range(len(sizes))))
    return Products(sizes, centres, scales, correlations)


@entry_kernel
def condense(
    products: Products, left_out: int, Z: Reals, quadratic: Floats, centre: Floats, scale: Floats
) -> None:
    """Pool the blocks. Nothing is subtracted, so the one that is left out leaves no trace, however wild it is."""
    sizes, centres, scales, correlations = products
    lines, origin, total = len(centre), centres[int(left_out == 0)], 0.0
    for block in range(len(sizes)):
        total += sizes[block] * (block != left_out)
    for j in range(lines):
        centre[j] = 0.0
        for block in range(len(sizes)):
            centre[j] += sizes[block] / total * (centres[block, j] - origin[j]) if block != left_out else 0.0
        centre[j] += origin[j]
    for j in range(lines):
        line = quadratic[j, : j + 1]
        for k in range(j + 1):
            line[k] = 0.0
        for block in range(len(sizes)):
            if block != left_out:
                share, own, spread, mean = (
                    sizes[block] / total,
                    correlations[block, j],
                    scales[block],
                    centres[block],
                )
                within, between = share * spread[j], share * (mean[j] - centre[j])
                for k in range(j + 1):
                    line[k] += within * spread[k] * own[k] + between * (mean[k] - centre[k])
        deviation = math.sqrt(line[j])
        # Until the end, this holds the reciprocal, which is zero for a constant.
        scale[j] = 1 / deviation if varies(deviation, centre[j]) else 0.0
    # The outcome's place becomes the intercept's, which is tied to no variable.
    last = lines - 1
    for j in range(lines):
        with_outcome = np.float32(quadratic[last, j] * scale[j] * scale[last] if j < last else 0.0)
        for i in range(Z.shape[1]):
            Z[j, i] = with_outcome
        for k in range(j + 1):
            correlation = quadratic[j, k] * scale[j] * scale[k] if j < last else 1.0 * (k == last)
            quadratic[j, k] = quadratic[k, j] = correlation - np.float64(with_outcome) * np.float64(Z[k, 0])
    for j in range(lines):
        scale[j] = 1 / scale[j] if scale[j] else 1.0
