"""Sums over Cox's risk sets, for many lines of numbers at once."""

import numpy as np

from engine.arrays import Floats
from engine.solver import risk_sets


class RiskSums:
    """Rows are in the order `order`, the latest first. Under Efron's rule, tied events leave by shares."""

    def __init__(self, y: Floats, efron: bool) -> None:
        self.order = risk_sets.latest_first(y)
        self.y, self.efron = y[self.order], efron
        self.events = np.flatnonzero(self.y[:, 1])
        parts = risk_sets.lay_out(self.y, np.ones(len(y)), efron)[:, : len(self.events)]
        self._mix = parts[risk_sets.MIX]
        self.after, self._before = parts[[risk_sets.AFTER, risk_sets.BEFORE]].astype(np.intp)

    def over(self, values: Floats) -> Floats:
        """For each event, the sum over the rows at risk."""
        prefix = _running(values)
        return (1 - self._mix) * prefix.take(self.after, -1) + self._mix * prefix.take(self._before, -1)

    def given(self, values: Floats) -> Floats:
        """For each row, the sum over the events at which it is at risk."""
        rows = np.arange(len(self.y))
        later = (
            _running((share * values)[..., ::-1]).take(len(ends) - ends.searchsorted(rows, "right"), -1)
            for share, ends in ((1 - self._mix, self.after), (self._mix, self._before))
        )
        return next(later) + next(later)

    def among_ties(self, values: Floats) -> Floats:
        """For each event, the mean over the events at its time."""
        _, starts, tie, sizes = np.unique(self.after, True, True, True)
        return (np.add.reduceat(values, starts, -1) / sizes).take(tie, -1)


def _running(values: Floats) -> Floats:
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, -1, out=sums[..., 1:])
    return sums
