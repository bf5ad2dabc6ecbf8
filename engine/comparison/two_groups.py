"""Two-sided tests of a difference between two groups. Each p is NaN where there is nothing to test."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from engine.runtime.arrays import Floats, Indices

FEWEST_EXPECTED = 5
EXACT_WILCOXON_UNDER = 50
SIMULATED_TABLES = 20_000
_MOST_TABLES = 300_000
# Tables as likely as the one seen must count, whatever the rounding.
_TIE = 1e-7


def welch(first: Floats, second: Floats) -> float:
    if min(len(first), len(second)) < 2 or not (np.ptp(first) or np.ptp(second)):
        return math.nan
    a, b = first.var(ddof=1) / len(first), second.var(ddof=1) / len(second)
    freedom = 1 / ((a / (a + b)) ** 2 / (len(first) - 1) + (b / (a + b)) ** 2 / (len(second) - 1))
    return float(2 * special.stdtr(freedom, -abs(first.mean() - second.mean()) / math.sqrt(a + b)))


def wilcoxon(first: Floats, second: Floats) -> float:
    """For sorted values. Exact for small groups without ties, else normal with a continuity correction."""
    m, n = len(first), len(second)
    ties = np.unique_counts(np.concatenate([first, second])).counts.astype(float)
    if not m or not n or len(ties) == 1:
        return math.nan
    wins = (second.searchsorted(first, "left").sum() + second.searchsorted(first, "right").sum()) / 2
    fewer = min(wins, m * n - wins)
    if len(ties) == m + n and max(m, n) < EXACT_WILCOXON_UNDER:
        return min(1.0, 2 * float(_wins_at_most(m, n)[int(fewer)]))
    variance = m * n / 12 * (m + n + 1 - (ties * (ties * ties - 1)).sum() / ((m + n) * (m + n - 1)))
    return float(2 * special.ndtr(min(0, fewer + 0.5 - m * n / 2) / math.sqrt(variance)))


def compare_counts(counts: Indices) -> tuple[str, float]:
    """The test that suits a table of levels by two groups, and its p."""
    counts = counts[counts.any(axis=1)]
    if len(counts) < 2 or not counts.any(axis=0).all():
        return "", math.nan
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    if expected.min() < FEWEST_EXPECTED:
        return _fisher(counts)
    return "Chi-squared", float(special.chdtrc(len(counts) - 1, ((counts - expected) ** 2 / expected).sum()))


@lru_cache(maxsize=64)
def _wins_at_most(m: int, n: int) -> Floats:
    """From the Gaussian binomial coefficient, in whole numbers so that the subtractions are exact."""
    ways = np.zeros(m * n + 1, object)
    ways[0] = 1
    for size in range(1, m + 1):
        ways[n + size :] = ways[n + size :] - ways[: -n - size]
        for start in range(size):
            ways[start::size] = ways[start::size].cumsum()
    return (ways.cumsum() / math.comb(m + n, m)).astype(float)


def _fisher(counts: Indices) -> tuple[str, float]:
    """The chance of a table no likelier than this one, among those with its margins."""
    totals, in_smaller = counts.sum(axis=1), counts[:, counts.sum(axis=0).argmin()]
    seen, size = _log_choose(totals, in_smaller).sum() + _TIE, int(in_smaller.sum())
    totals = np.sort(totals)
    # Each half of the levels is listed alone, which takes about the square root of the work.
    first, second = _allocations(totals[::2], size), _allocations(totals[1::2], size)
    if first is None or second is None:
        return "Fisher, simulated", _simulated_fisher(totals, size, seen)
    p, log_all = 0.0, _log_choose(totals.sum(), np.array(size))
    for placed, log_ways in first.items():
        if (rest := second.get(size - placed)) is not None:
            cumulative = np.append(-np.inf, np.logaddexp.accumulate(rest))
            p += np.exp(log_ways + cumulative[rest.searchsorted(seen - log_ways, "right")] - log_all).sum()
    return "Fisher", min(1.0, float(p))


def _allocations(totals: Indices, size: int) -> dict[int, Floats] | None:
    """For each number of rows up to `size`, the sorted log counts of its spreads over these levels."""
    placed, log_ways = np.zeros(1, np.intp), np.zeros(1)
    for total in totals:
        options = np.arange(min(total, size) + 1)
        if len(placed) * len(options) > _MOST_TABLES:
            return None
        placed = np.add.outer(placed, options).ravel()
        log_ways = np.add.outer(log_ways, _log_choose(total, options)).ravel()[placed <= size]
        placed = placed[placed <= size]
    parts = np.split(log_ways[placed.argsort()], np.bincount(placed).cumsum()[:-1])
    return dict(enumerate(map(np.sort, parts)))


def _simulated_fisher(totals: Indices, size: int, seen: float) -> float:
    # A fixed seed: a description of the data must not change with the analysis's seed.
    random, log_ways = np.random.default_rng(0), np.zeros(SIMULATED_TABLES)
    left, others = np.full(SIMULATED_TABLES, size), totals.sum()
    for total in totals:
        others -= total
        drawn = random.hypergeometric(total, others, left)
        log_ways += _log_choose(total, drawn)
        left -= drawn
    return (1 + int((log_ways <= seen).sum())) / (1 + SIMULATED_TABLES)


def _log_choose(total: Indices, chosen: Indices) -> Floats:
    return special.gammaln(total + 1) - special.gammaln(chosen + 1) - special.gammaln(total - chosen + 1)
