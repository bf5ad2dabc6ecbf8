"""A missing amount is estimated from the markers that go with it, as a normal variable's mean given those known."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job

HELPERS, MOST_POOLED, IMPUTATIONS = 10, 600, 20
_SUBJECTS_PER_HELPER, _LEAST_EIGENVALUE, _CELLS_AT_ONCE = 8, 0.02, 1 << 17
# Below this share of its variance explained, estimates would be so alike as to mark the gaps.
_TO_HIDE_GAPS = 0.3


class Fills(NamedTuple):
    terms: Indices
    rows: Indices
    values: Floats
    doubt: Floats
    """The share of the marker's variance that the known helpers leave unexplained."""


@dataclass(frozen=True, eq=False)
class Imputer:
    members: Indices
    """A line for each marker that is estimated: itself, then its helpers, then -1."""
    centre: Floats
    scale: Floats
    correlations: Floats
    """Of each line's members."""

    def line_of(self, marker: int) -> int | None:
        return next(iter(np.flatnonzero(self.members[:, 0] == marker).tolist()), None)

    def estimates(self, prepared: Floats, places: Indices, gaps: Mask, job: Job | None) -> Iterator[Fills]:
        """`prepared` and `gaps` have a line for each term, and `places` gives each marker's, or -1."""
        if not len(gaps):
            return
        terms = np.append(places, -1)[self.members]
        lines, rows = np.nonzero(gaps[terms[:, 0]] & (terms[:, :1] >= 0))
        for start in range(0, len(rows), _CELLS_AT_ONCE):
            if job is not None:
                job.check()
            own, at = lines[start : start + _CELLS_AT_ONCE], rows[start : start + _CELLS_AT_ONCE]
            helpers = terms[own, 1:]
            known = (helpers >= 0) & ~gaps[helpers, at[:, None]]
            z = (prepared[helpers, at[:, None]] - self.centre[own, 1:]) / self.scale[own, 1:]
            _, first, pattern = np.unique(
                (own << HELPERS) + known @ (1 << np.arange(HELPERS)), return_index=True, return_inverse=True
            )
            among = self.correlations[own[first]]
            weights = _weights(among, known[first])
            values = self.centre[own, 0] + self.scale[own, 0] * np.vecdot(weights[pattern], z)
            doubt = 1 - (np.vecdot(weights, among[:, 0, 1:]) / among[:, 0, 0])[pattern]
            # With no helper known, the usual stand-in stays.
            some = known.any(axis=1)
            yield Fills(terms[own, 0][some], at[some], values[some], doubt[some])


def learn_imputer(
    values: Floats, markers: Indices, wanted: Mask, are_telling: Mask, subjects: int
) -> Imputer | None:
    """`values` has a line for each of `markers`, with NaN in its gaps. Those that `are_telling` follow the outcome."""
    known = ~np.isnan(values)
    count = np.maximum(known.sum(axis=1), 1)
    centre = np.nansum(values, axis=1) / count
    z = np.where(known, values - centre[:, None], 0)
    z /= (scale := np.sqrt(np.vecdot(z, z) / count) + 1e-300)[:, None]
    # Each pair is judged on the rows that have both, about its means there.
    pairs = np.maximum((flags := known.astype(np.float64)) @ flags.T, 1)
    means = z @ flags.T / pairs
    variances = np.maximum(z**2 @ flags.T / pairs - means**2, 1e-12)
    correlations = (z @ z.T / pairs - means * means.T) / np.sqrt(variances * variances.T)
    np.fill_diagonal(correlations, 0)
    people = pairs * subjects / values.shape[1]
    strength = np.abs(correlations) * (
        np.abs(correlations) * people**0.5 > (2 * np.log(1 + len(z))) ** 0.5 + 0.3
    )
    lines = np.flatnonzero(wanted & strength.any(axis=1))
    if not len(lines):
        return None
    strength, each = strength[lines], np.arange(len(lines))
    closest, is_real = np.zeros((len(lines), HELPERS), np.intp), np.zeros((len(lines), HELPERS), bool)
    for place in range(min(HELPERS, math.ceil(subjects / _SUBJECTS_PER_HELPER))):
        closest[:, place] = best = strength.argmax(axis=1)
        is_real[:, place], strength[each, best] = strength[each, best] > 0, 0
    members, is_real = (
        np.column_stack([lines, closest * is_real]),
        np.column_stack([np.ones(len(lines), bool), is_real]),
    )
    among = correlations[members[:, :, None], members[:, None]] * (is_real[:, :, None] & is_real[:, None])
    noise = (is_real.sum(axis=1) / people[lines, lines])[:, None]
    amounts, turns = np.linalg.eigh(among + np.eye(HELPERS + 1))
    among = (turns * (np.maximum(amounts, _LEAST_EIGENVALUE) + noise)[:, None]) @ turns.mT
    weights, centres = _weights(among, is_real[:, 1:]), centre[members]
    # Where gaps depend on a helper, the marker's own mean is that of the wrong rows.
    centres[:, 0] -= scale[lines] * np.vecdot(weights, means[members[:, 1:], lines[:, None]])
    kept = ~are_telling[lines] | (np.vecdot(weights, among[:, 0, 1:]) > _TO_HIDE_GAPS)
    return (
        Imputer(
            np.where(is_real, markers[members], -1)[kept], centres[kept], scale[members][kept], among[kept]
        )
        if kept.any()
        else None
    )


def _weights(correlations: Floats, known: Mask) -> Floats:
    among = np.where(known[:, :, None] & known[:, None], correlations[:, 1:, 1:], np.eye(HELPERS))
    return np.asarray(np.linalg.solve(among, (correlations[:, 0, 1:] * known)[..., None])[..., 0], float)
