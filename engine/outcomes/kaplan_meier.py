"""Kaplan and Meier's (1958) estimate of the share that is still free of the event.

An outcome's columns are the time, the status, and perhaps the stratum and then the time of entry.
Those with a competing event stay in the later risk sets, weighted, which makes one minus the curve
Aalen and Johansen's cumulative incidence (Geskus 2011).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.runtime.arrays import Floats, Indices

CENSORED, EVENT, COMPETING = range(3)
STRATUM, ENTRY = 2, 3


def has_entry(y: Floats) -> bool:
    return y.shape[1] > ENTRY


def strata_of(y: Floats) -> Indices:
    return y[:, STRATUM].astype(np.intp) if y.shape[1] > STRATUM else np.zeros(len(y), np.intp)


def each_stratum(y: Floats) -> list[Indices]:
    strata = strata_of(y)
    order = np.argsort(strata, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(strata[order])) + 1)


def laid_out(y: Floats, strata: Indices | None, entry: Floats | None) -> Floats:
    if entry is not None:
        return np.column_stack([y, np.zeros(len(y)) if strata is None else strata, entry])
    return y if strata is None else np.column_stack([y, strata])


@dataclass(frozen=True, eq=False)
class Curve:
    times: Floats
    """Those with an event."""
    survival: Floats
    variance: Floats
    """Greenwood's, of the log of `survival`. Both have an entry for the start, and then one for each time."""

    def at(self, times: ArrayLike) -> tuple[Floats, Floats]:
        """The survival and the variance of its log."""
        places = self.times.searchsorted(np.asarray(times), "right")
        return self.survival[places], self.variance[places]

    def just_before(self, times: ArrayLike) -> Floats:
        return self.survival[self.times.searchsorted(np.asarray(times), "left")]


def at_risk(y: Floats, times: Floats) -> Indices:
    entered = np.sort(y[:, ENTRY]).searchsorted(times, "left") if has_entry(y) else len(y)
    return entered - np.sort(y[:, 0]).searchsorted(times, "left")


def kaplan_meier(y: Floats) -> Curve:
    times, events = np.unique(y[y[:, 1] == EVENT, 0], return_counts=True)
    if not len(others := np.sort(y[y[:, 1] == COMPETING, 0])):
        return _curve(times, events, at_risk(y, times))
    followed = still_followed(y).just_before
    lingering = np.append(0, np.cumsum(1 / followed(others)))[others.searchsorted(times, "left")]
    return _curve(times, events, at_risk(y, times) + followed(times) * lingering)


def still_followed(y: Floats) -> Curve:
    """The curve of censoring. At a tie the events come first, and so are not at risk of being censored."""
    times, censored = np.unique(y[y[:, 1] == CENSORED, 0], return_counts=True)
    return _curve(times, censored, len(y) - np.sort(y[:, 0]).searchsorted(times, "right") + censored)


def median_follow_up(y: Floats) -> float:
    """By the reverse Kaplan–Meier method (Schemper and Smith 1996). NaN where the curve stays above a half."""
    lengths = y[:, 0] - np.maximum(y[:, ENTRY], 0) if has_entry(y) else y[:, 0]
    curve = kaplan_meier(np.column_stack([lengths, y[:, 1] == CENSORED]))
    # Where the curve rests on a half, the median is the middle of that stretch.
    ends = [curve.times[curve.survival[1:] < 0.5 + nudge][:1] for nudge in (1e-9, -1e-9)]
    return float(np.concatenate(ends).mean()) if len(ends[0]) else np.nan


def _curve(times: Floats, leaving: Indices, exposed: Indices | Floats) -> Curve:
    with np.errstate(divide="ignore"):
        variance = np.cumsum(leaving / (exposed * (exposed - leaving)))
    return Curve(times, np.append(1, np.cumprod(1 - leaving / exposed)), np.append(0, variance))
