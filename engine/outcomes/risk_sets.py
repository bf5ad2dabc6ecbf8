"""Who is at risk at each event, and sums over them, for many lines of numbers at once."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.cohort.design import Ties
from engine.outcomes.kaplan_meier import (
    COMPETING,
    ENTRY,
    EVENT,
    STRATUM,
    each_stratum,
    has_entry,
    still_followed,
    strata_of,
)
from engine.runtime.arrays import Floats, Indices, Mask


def status_at(y: Floats, horizon: float) -> tuple[Mask, Mask]:
    """Who has had the event, and who is known to be free of it. One censored just then is free of it."""
    has_event = (y[:, 0] <= horizon) & (y[:, 1] == EVENT)
    is_free = ((y[:, 0] >= horizon) & ~has_event) | (y[:, 1] == COMPETING)
    return has_event, is_free & (y[:, ENTRY] < horizon) if has_entry(y) else is_free


def latest_first(y: Floats) -> Indices:
    return np.lexsort((y[:, 1] == EVENT, -y[:, 0], *y.T[STRATUM:ENTRY]))


def _changes(values: Floats | Indices) -> Mask:
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes


class _Runs:
    """Of equal labels, within which totals run."""

    def __init__(self, labels: Indices) -> None:
        self.continues = ~_changes(labels)
        self._bounds, run = (
            np.append(np.flatnonzero(~self.continues), len(labels)),
            np.cumsum(~self.continues) - 1,
        )
        self.start, self.end = self._bounds[run], self._bounds[run + 1]

    def totals(self, values: Floats, add: np.ufunc = np.add) -> Floats:
        """The empty total, and then that up to each place."""
        totals = np.full((*values.shape[:-1], values.shape[-1] + 1), add.identity, float)
        if len(self._bounds) <= (longest := np.diff(self._bounds).max(initial=0)):
            for start, end in pairwise(self._bounds.tolist()):
                add.accumulate(values[..., start:end], -1, out=totals[..., start + 1 : end + 1])
            return totals
        totals[..., 1:], depths = values, np.arange(len(self.start)) - self.start
        for places in (np.flatnonzero(depths == depth) for depth in range(1, longest)):
            totals[..., places + 1] = add(totals[..., places], values[..., places])
        return totals


class _SecondSum(NamedTuple):
    """Over the `rows` in this order, times their weights; for each event, up to its end and times its factor."""

    rows: Indices
    weights: Floats
    ends: Indices
    factors: Floats


class RiskSets:
    """Of rows in the order of `latest_first`. An event's set lies between two prefixes of its stratum.

    One ends `after` its tied events, and one `before` them. Under Efron's rule, those leave by the shares `mix`.
    A second sum adds the rows that linger after a competing event, or takes off those that have not yet entered.
    """

    def __init__(self, y: Floats, ties: Ties) -> None:
        self.y, self._strata = y, strata_of(y)
        self.events = events = np.flatnonzero(y[:, 1] == EVENT)
        self._runs, self._lingers = _Runs(self._strata), np.zeros(0)
        starts_tie = _changes(y[events, 0]) | _changes(self._strata[events])
        self._tie, self._starts = starts_tie.cumsum() - 1, np.flatnonzero(starts_tie)
        self._count, before = np.bincount(self._tie)[self._tie], events[starts_tie][self._tie]
        self._before, self._after = self._or_empty(before), before + self._count
        self._mix = (events - before) / self._count if ties == "efron" else np.zeros(len(events))
        self._second = self._not_entered() if has_entry(y) else self._lingering()

    def _or_empty(self, ends: Indices) -> Indices:
        return np.where(ends > self._runs.start[self.events], ends, 0)

    def _lingering(self) -> _SecondSum | None:
        if not (is_competing := self.y[:, 1] == COMPETING).any():
            return None
        parts = (still_followed(self.y[rows]).just_before(self.y[rows, 0]) for rows in each_stratum(self.y))
        followed, mirror = np.concatenate(list(parts)), self._runs.start + self._runs.end
        self._lingers, rows = is_competing / followed, mirror - 1 - np.arange(len(self.y))
        ends = self._or_empty(mirror[self.events] - self._after)
        return _SecondSum(rows, self._lingers[rows], ends, followed[self.events])

    def _not_entered(self) -> _SecondSum:
        times, entries = self._places
        rows = np.argsort(entries, kind="stable")
        ends = self._or_empty(entries[rows].searchsorted(times, "right"))
        return _SecondSum(rows, np.ones(len(rows)), ends, -np.ones(len(ends)))

    @cached_property
    def _places(self) -> tuple[Indices, Indices]:
        """Of the events' times and the rows' entries, on one line that runs back through each stratum in turn."""
        ranks = (
            np.unique(-self.y[:, [0, ENTRY]], return_inverse=True)[1]
            + 2 * len(self.y) * self._strata[:, None]
        )
        return ranks[self.events, 0], ranks[:, 1]

    @cached_property
    def _exposure(self) -> tuple[Indices, Indices, Indices, Indices]:
        """For each row, among the events: its stratum's start, its own first and its end, and its stratum's end."""
        start, end = (self.events.searchsorted(each) for each in (self._runs.start, self._runs.end))
        first = self._after.searchsorted(np.arange(len(self.y)), "right")
        return start, first, np.searchsorted(*self._places) if has_entry(self.y) else end, end

    def parts(self, weights: Floats) -> Floats:
        """As the solver's kernels take them."""
        mass = self.among_ties(weights[self.events])
        parts = np.zeros((11 if self._second else 7, len(weights)))
        parts[0, self.events], parts[1] = weights[self.events], self._runs.continues
        parts[2:7, : len(mass)] = (
            mass,
            self._mix,
            self._after,
            self._before,
            mass * self._count * (1 - self._mix),
        )
        if self._second:
            parts[7:9], parts[9:, : len(mass)] = self._second[:2], self._second[2:]
        return parts

    def over(self, values: Floats) -> Floats:
        """For each event, the sum over the rows at risk."""
        prefix = self._runs.totals(values)
        total = (1 - self._mix) * prefix.take(self._after, -1) + self._mix * prefix.take(self._before, -1)
        if second := self._second:
            total += second.factors * self._runs.totals(values.take(second.rows, -1) * second.weights).take(
                second.ends, -1
            )
        return total

    @np.errstate(divide="ignore", invalid="ignore")
    def log_over(self, logs: Floats) -> Floats:
        """The same for one line, on the log scale throughout, so that it need not be centred."""
        prefix = self._runs.totals(logs, np.logaddexp)
        total = prefix[self._after] + np.log1p(
            self._mix * np.expm1(prefix[self._before] - prefix[self._after])
        )
        if not (second := self._second):
            return total
        other = self._runs.totals(logs[second.rows] + np.log(second.weights), np.logaddexp)[second.ends]
        if not has_entry(self.y):
            return np.logaddexp(total, np.log(second.factors) + other)
        share, (_, first, end, _) = np.log1p(-np.exp(other - total)), self._exposure
        total += share
        # Where those yet to enter swamp the sum, the set is summed on its own.
        for event in np.flatnonzero(~(share > -15)).tolist():
            weights = ((first <= event) & (event < end)) * 1.0
            weights[self._after[event] - self._count[event] : self._after[event]] -= self._mix[event]
            total[event] = np.logaddexp.reduce(logs + np.log(weights))
        return total

    def are_topped(self, x: Floats) -> Mask:
        """For each line, whether every event has the highest value of those at risk."""
        start, first, end, _ = self._exposure
        first = np.where(self._lingers > 0, start, first) if len(self._lingers) else first
        lines, least, span = np.arange(len(x)), x.take(self.events, axis=1), 1
        # Each row is set against the least of its events, which two runs of a power of two cover.
        while span <= len(self.events) and len(lines):
            rows = np.flatnonzero((span <= end - first) & (end - first < 2 * span))
            holds = (
                x[np.ix_(lines, rows)] <= np.minimum(least[:, first[rows]], least[:, end[rows] - span])
            ).all(axis=1)
            lines, least, span = lines[holds], np.minimum(least[holds, :-span], least[holds, span:]), 2 * span
        return np.isin(np.arange(len(x)), lines)

    def given(self, values: Floats) -> Floats:
        """For each row, the sum over the events at which it is at risk."""
        (start, first, own_end, end), strata = self._exposure, self._strata[self.events]
        later = _Runs(strata[::-1]).totals(values[..., ::-1])

        def from_event(places: Indices) -> Floats:
            return later.take(np.where(places < end, len(strata) - places, 0), -1)

        total = from_event(first) - from_event(own_end) if has_entry(self.y) else from_event(first)
        total[..., self.events] -= self.among_ties(self._mix * values) * self._count
        if self._second and len(self._lingers):
            earlier = _Runs(strata).totals(self._second.factors * values)
            total += self._lingers * earlier.take(np.where(first > start, first, 0), -1)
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
