"""Likelihood-ratio tests and profile intervals for logistic regression, which hold up under separation.

An indicator gets Firth's penalty (Heinze and Schemper 2002). An amount does not: with one outlier, the
penalty pulls even a perfectly separating marker to no effect. Its slope and far limit are then infinite.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from engine.comparison.estimates import CONFIDENCE, Basis, Estimates, not_estimable
from engine.outcomes.binary.regressions import Point, Regressions
from engine.runtime.arrays import Floats, Indices

_MOST_STEPS = 100
_TOLERANCE = 1e-6


def profile_estimates(likelihood: Regressions, basis: Indices) -> Estimates:
    x = likelihood.x
    is_top = x == x.max(axis=1, keepdims=True)
    two_valued = (is_top | (x == x.min(axis=1, keepdims=True))).all(axis=1)
    estimates = not_estimable(len(x))
    if two_valued.any():
        tables = replace(_as_four_cells(likelihood.take(two_valued)), firth=True)
        estimates.put(two_valued, _profiled(tables, basis[two_valued]))
    if not two_valued.all():
        estimates.put(~two_valued, _profiled(likelihood.take(~two_valued), basis[~two_valued]))
    return estimates


def _as_four_cells(likelihood: Regressions) -> Regressions:
    """The same likelihood from each 2 × 2 table, which is quick where thousands of indicators are rare."""
    x, y, weights = likelihood.x, likelihood.y, likelihood.weights
    ends = x.min(axis=1), x.max(axis=1)
    cells = [(x == end[:, None]) @ (weights * (y == outcome)) for outcome in (0, 1) for end in ends]
    return replace(
        likelihood, x=np.column_stack(ends * 2), y=np.array([0.0, 0, 1, 1]), weights=np.column_stack(cells)
    )


def _profiled(likelihood: Regressions, basis: Indices) -> Estimates:
    x, y, weights = likelihood.x, likelihood.y, np.broadcast_to(likelihood.weights, likelihood.x.shape)
    events, rows, added = np.vecdot(weights, y), weights.sum(axis=1), int(likelihood.firth)
    null = likelihood.at(special.logit((events + added) / (rows + 2 * added)), np.zeros(len(x)))
    best, converged = likelihood.maximised(null.intercept, null.slope)
    p = special.chdtrc(1, np.maximum(0, 2 * (best.height - null.height)))
    outwards = np.copysign(1, best.slope)
    is_finite = likelihood.firth | (basis != Basis.SEPARATED)
    near = _limit(likelihood, best, -outwards, np.arange(len(x)))
    far = _limit(likelihood, best, outwards, np.flatnonzero(is_finite))
    slope, far = (np.where(is_finite, values, outwards * np.inf) for values in (best.slope, far))
    estimates = Estimates(slope, np.minimum(near, far), np.maximum(near, far), p, basis)
    # With a rare event and a rare marker, the penalty can outweigh the data and reverse the direction.
    direction = np.vecdot(weights * x, y - (events / rows)[:, None])
    unsound = ~converged | (direction * best.slope < 0)
    estimates.put(unsound, not_estimable(int(unsound.sum())))
    return estimates


def _limit(likelihood: Regressions, best: Point, side: Floats, lines: Indices) -> Floats:
    """Newton's method on the root of the likelihood ratio, kept within what is known to bracket the limit."""
    wanted = special.ndtri((1 + CONFIDENCE) / 2)
    distance = np.minimum(wanted / np.sqrt(best.slope_information), np.maximum(1, np.abs(best.slope)))
    inside, outside = np.zeros(len(distance)), np.full(len(distance), np.inf)
    intercept, centre = best.intercept.copy(), best.centre.copy()
    for _ in range(_MOST_STEPS):
        if not len(lines):
            break
        tried, way = distance[lines], side[lines]
        start = intercept[lines] - centre[lines] * way * (tried - inside[lines])
        point, _ = likelihood.take(lines).maximised(start, best.slope[lines] + way * tried, True)
        root = np.sqrt(2 * np.maximum(0, best.height[lines] - point.height))
        is_inside = root < wanted
        within = lines[is_inside]
        inside[within], outside[lines[~is_inside]] = tried[is_inside], tried[~is_inside]
        intercept[within], centre[within] = point.intercept[is_inside], point.centre[is_inside]
        near, far = inside[lines], np.minimum(outside[lines], 3 * tried)
        newton = tried - (wanted - root) * root / (way * point.slope_score)
        is_open = ~(np.abs(root - wanted) < _TOLERANCE) & (far - near > _TOLERANCE**2 * tried)
        lines = lines[is_open]
        distance[lines] = np.where((near < newton) & (newton < far), newton, (near + far) / 2)[is_open]
    return best.slope + side * distance
