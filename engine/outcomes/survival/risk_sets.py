"""Who is at risk at each event, and sums over them, for many lines of numbers at once."""

import numpy as np

from engine.cohort.design import Ties
from engine.outcomes.survival.kaplan_meier import COMPETING, EVENT, still_followed
from engine.runtime.arrays import Floats, Indices, Mask


def status_at(y: Floats, horizon: float) -> tuple[Mask, Mask]:
    """Who has had the event, and who is known to be free of it. One censored just then is free of it."""
    has_event = (y[:, 0] <= horizon) & (y[:, 1] == EVENT)
    return has_event, ((y[:, 0] >= horizon) & ~has_event) | (y[:, 1] == COMPETING)


def latest_first(y: Floats) -> Indices:
    return np.lexsort((y[:, 1] == EVENT, -y[:, 0]))


class RiskSets:
    """Of rows in the order of `latest_first`. An event's set lies between two prefixes of them.

    One ends `after` its tied events, and one `before` them. Under Efron's rule, those leave by the shares `mix`.
    Past those prefixes, a row with a competing event counts by its `lingers` times the event's `followed`.
    """

    def __init__(self, y: Floats, ties: Ties) -> None:
        self.y, self.events = y, np.flatnonzero(y[:, 1] == EVENT)
        starts_tie = np.diff(y[self.events, 0], prepend=np.nan) != 0
        self._tie, self._starts = starts_tie.cumsum() - 1, np.flatnonzero(starts_tie)
        self._count, self.before = np.bincount(self._tie)[self._tie], self.events[starts_tie][self._tie]
        self.after = self.before + self._count
        shares = (self.events - self.before) / self._count
        self.mix = shares if ties == "efron" else np.zeros(len(shares))
        self.competes = bool((is_competing := y[:, 1] == COMPETING).any())
        if self.competes:
            followed = still_followed(y).just_before(y[:, 0])
            self.lingers, self._followed = is_competing / followed, followed[self.events]

    def parts(self, weights: Floats) -> Floats:
        """As the solver's kernels take them."""
        mass, parts = (
            self.among_ties(weights[self.events]),
            np.zeros((8 if self.competes else 6, len(weights))),
        )
        parts[0, self.events] = weights[self.events]
        if self.competes:
            parts[6], parts[7, : len(mass)] = self.lingers, self._followed
        parts[1:6, : len(mass)] = mass, self.mix, self.after, self.before, mass * self._count * (1 - self.mix)
        return parts

    def over(self, values: Floats) -> Floats:
        """For each event, the sum over the rows at risk."""
        prefix = _running(values)
        total = (1 - self.mix) * prefix.take(self.after, -1) + self.mix * prefix.take(self.before, -1)
        if self.competes:
            total += self._followed * _running((self.lingers * values)[..., ::-1]).take(
                len(self.y) - self.after, -1
            )
        return total

    def highest(self, x: Floats) -> Floats:
        """For each event, among the rows at risk."""
        highest = np.maximum.accumulate(x, axis=1).take(self.after - 1, axis=1)
        return (
            np.maximum(highest, x[:, self.lingers > 0].max(axis=1, keepdims=True))
            if self.competes
            else highest
        )

    def log_over(self, logs: Floats) -> Floats:
        """The same for one line, on the log scale throughout, so that it need not be centred."""
        prefix = np.logaddexp.accumulate(np.append(-np.inf, logs))
        total = prefix[self.after] + np.log1p(self.mix * np.expm1(prefix[self.before] - prefix[self.after]))
        if not self.competes:
            return total
        with np.errstate(divide="ignore"):
            suffix = np.logaddexp.accumulate(np.append(-np.inf, (logs + np.log(self.lingers))[::-1]))
        return np.logaddexp(total, np.log(self._followed) + suffix[len(logs) - self.after])

    def given(self, values: Floats) -> Floats:
        """For each row, the sum over the events at which it is at risk."""
        rows = np.arange(len(self.y))
        later = (
            _running((share * values)[..., ::-1]).take(len(ends) - ends.searchsorted(rows, "right"), -1)
            for share, ends in ((1 - self.mix, self.after), (self.mix, self.before))
        )
        total = next(later) + next(later)
        if self.competes:
            total += self.lingers * _running(self._followed * values).take(
                self.after.searchsorted(rows, "right"), -1
            )
        return total

    def by_row(self, x: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's part in the score (Lin and Wei 1989) and in the information, for each line of x."""
        hazard = np.exp(eta - eta.max(axis=-1, keepdims=True))
        total = self.over(hazard)
        mean = self.over(hazard * x) / total
        exposure, first, second = (hazard * self.given(mean**power / total) for power in range(3))
        scores = first - x * exposure
        scores[:, self.events] += x.take(self.events, axis=1) - self.among_ties(mean)
        return scores, x * x * exposure - 2 * x * first + second

    def among_ties(self, values: Floats) -> Floats:
        """For each event, the mean over the events at its time."""
        return np.add.reduceat(values, self._starts, -1).take(self._tie, -1) / self._count


def _running(values: Floats) -> Floats:
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, -1, out=sums[..., 1:])
    return sums
