"""Whether a column goes with the outcome, for every kind of outcome alike."""

import numpy as np

from engine.cohort.blocks import squared_correlation
from engine.cohort.chance import special
from engine.runtime.arrays import Floats, Indices, Mask

# The accepted chance of taking an unrelated column to be tied to the outcome.
FALSE_ALARM = 0.01
# Under this share of the outcome's variance, a link is too weak to matter however certain it is.
NOTICEABLE = 0.02


def tracks(values: Floats | Mask, signal: Floats, used: Mask | None = None) -> Mask:
    """For each line, whether its used cells rise or fall with any signal, noticeably and beyond chance."""
    used = np.ones(values.shape, bool) if used is None else used
    values, signals = values.astype(np.float64, copy=False), np.atleast_2d(signal)
    share = np.fmax.reduce([squared_correlation(values, used, each) for each in signals])
    return (share > NOTICEABLE) & (
        special().chdtrc(1, share * (used.sum(axis=1) - 1)) < FALSE_ALARM / len(signals)
    )


def explained_by(codes: Indices, values: Floats) -> tuple[Floats, Floats]:
    """For each line, the share of its variance that lies between the levels, net of chance; and its p.

    Rows whose code is -1 are left out. The values have no NaN.
    """
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    _, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
    rows, levels = len(order), len(sizes)
    if not 1 < levels < rows:
        return np.zeros(len(values)), np.ones(len(values))
    centred = values.take(order, axis=1)
    centred = centred - centred.mean(axis=1, keepdims=True)
    between, total = np.add.reduceat(centred, starts, axis=1) ** 2 @ (1 / sizes), np.vecdot(centred, centred)
    share = between / np.where(np.ptp(centred, axis=1) > 0, total, np.inf)
    return 1 - (1 - share) * (rows - 1) / (rows - levels), special().chdtrc(levels - 1, (rows - 1) * share)


def follows_outcome(codes: Indices, signal: Floats) -> bool:
    """Whether the levels differ in their outcomes, noticeably and beyond chance."""
    shares, p = explained_by(codes, np.atleast_2d(signal))
    return bool(((shares > NOTICEABLE) & (p < FALSE_ALARM / len(p))).any())


def level_means(codes: Indices, values: Floats) -> Floats:
    """For each row, the mean of its level. The code -1 is a level too."""
    sums = np.reshape(
        [np.bincount(codes + 1, line)[codes + 1] for line in np.atleast_2d(values)], values.shape
    )
    return sums / np.bincount(codes + 1)[codes + 1]
