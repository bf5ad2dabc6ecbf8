"""Firth's logistic regression, with profile intervals and likelihood ratios (Heinze and Schemper 2002)."""

from dataclasses import replace

import numpy as np
from scipy import special

from engine.arrays import Floats, Indices
from engine.comparison.estimates import CONFIDENCE, Estimates, not_estimable
from engine.comparison.likelihood import Likelihood, Point

_MOST_STEPS = 60
_TOLERANCE = 1e-6


def firth_estimates(likelihood: Likelihood, basis: Indices) -> Estimates:
    likelihood, x = replace(likelihood, firth=True), likelihood.x
    is_top = x == x.max(axis=1, keepdims=True)
    two_valued = (is_top | (x == x.min(axis=1, keepdims=True))).all(axis=1)
    estimates = not_estimable(len(x))
    if two_valued.any():
        estimates.put(two_valued, _profiled(_as_four_cells(likelihood.take(two_valued)), basis[two_valued]))
    if not two_valued.all():
        estimates.put(~two_valued, _profiled(likelihood.take(~two_valued), basis[~two_valued]))
    return estimates


def _as_four_cells(likelihood: Likelihood) -> Likelihood:
    """The same likelihood from each 2 × 2 table, which is quick where thousands of indicators are rare."""
    x, y, weights = likelihood.x, likelihood.y, likelihood.weights
    ends = x.min(axis=1), x.max(axis=1)
    cells = [(x == end[:, None]) @ (weights * (y == outcome)) for outcome in (0, 1) for end in ends]
    return replace(
        likelihood, x=np.column_stack(ends * 2), y=np.array([0.0, 0, 1, 1]), weights=np.column_stack(cells)
    )


def _profiled(likelihood: Likelihood, basis: Indices) -> Estimates:
    x, y, weights = likelihood.x, likelihood.y, np.broadcast_to(likelihood.weights, likelihood.x.shape)
    events, rows = np.vecdot(weights, y), weights.sum(axis=1)
    null = likelihood.at(special.logit((events + 1) / (rows + 2)), np.zeros(len(x)))
    best, converged = likelihood.maximised(null.intercept, null.slope)
    p = special.chdtrc(1, np.maximum(0, 2 * (best.height - null.height)))
    low, high = (_limit(likelihood, best, side) for side in (-1, 1))
    estimates = Estimates(best.slope, low, high, p, basis)
    # With a rare event and a rare marker, the penalty can outweigh the data and reverse the direction.
    direction = np.vecdot(weights * x, y - (events / rows)[:, None])
    unsound = ~converged | (direction * best.slope < 0)
    estimates.put(unsound, not_estimable(int(unsound.sum())))
    return estimates


def _limit(likelihood: Likelihood, best: Point, side: int) -> Floats:
    """Newton's method on the root of the likelihood ratio, kept within what is known to bracket the limit."""
    wanted = special.ndtri((1 + CONFIDENCE) / 2)
    distance = wanted / np.sqrt(best.slope_information)
    inside, outside = np.zeros(len(distance)), np.full(len(distance), np.inf)
    intercept, centre = best.intercept.copy(), best.centre.copy()
    lines = np.arange(len(distance))
    for _ in range(_MOST_STEPS):
        tried = distance[lines]
        start = intercept[lines] - centre[lines] * side * (tried - inside[lines])
        point, _ = likelihood.take(lines).maximised(start, best.slope[lines] + side * tried, True)
        root = np.sqrt(2 * np.maximum(0, best.height[lines] - point.height))
        is_inside = root < wanted
        within = lines[is_inside]
        inside[within], outside[lines[~is_inside]] = tried[is_inside], tried[~is_inside]
        intercept[within], centre[within] = point.intercept[is_inside], point.centre[is_inside]
        near, far = inside[lines], np.minimum(outside[lines], 3 * tried)
        newton = tried - (wanted - root) * root / (side * point.slope_score)
        is_open = ~(np.abs(root - wanted) < _TOLERANCE) & (far - near > _TOLERANCE * tried)
        lines = lines[is_open]
        distance[lines] = np.where((near < newton) & (newton < far), newton, (near + far) / 2)[is_open]
        if not len(lines):
            break
    return best.slope + side * distance
