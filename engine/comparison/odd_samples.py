"""The samples that lie far from all the others, along the markers' principal components or off them."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from engine.preprocess.summaries import deviations
from engine.runtime.arrays import Floats

_COMPONENTS, _FALSE_ALARM, _MARGIN = 5, 0.01, 1.3


class Oddness(NamedTuple):
    along: Floats
    off: Floats
    """How far each sample lies, in robust standard deviations of all the samples' distances."""
    limit: float


def principal_components(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Of a line for each marker: those standardised, the scores, and the variances, from the largest down."""
    centred = deviations(values)[2]
    spread = centred.std(axis=1, keepdims=True)
    scaled = centred / np.where(spread > 0, spread, 1)
    variances, loadings = np.linalg.eigh(scaled @ scaled.T / values.shape[1])
    leading = loadings[:, : -_COMPONENTS - 1 : -1]
    return scaled, (leading * np.where(leading.sum(axis=0) < 0, -1, 1)).T @ scaled, variances[::-1]


def oddness(values: Floats) -> Oddness:
    scaled, scores, _ = principal_components(values)
    scores = scores[: max(1, min(len(scaled) // 2, values.shape[1] // 10))]
    squares = (
        (_robust(scores) ** 2).sum(axis=0),
        np.maximum((scaled**2).sum(axis=0) - (scores**2).sum(axis=0), 0),
    )
    # The cube root of a sum of squares is close to normal.
    along, off = _robust(np.cbrt(squares))
    return Oddness(along, off, -_MARGIN * NormalDist().inv_cdf(_FALSE_ALARM / (2 * values.shape[1])))


def _robust(lines: Floats) -> Floats:
    centred = lines - np.median(lines, axis=1, keepdims=True)
    spread = 1.4826 * np.median(np.abs(centred), axis=1, keepdims=True)
    return centred / np.where(spread > 1e-9, spread, np.inf)
