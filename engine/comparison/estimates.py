"""Slopes with their intervals and p-values, and the cluster-robust errors that every family shares."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy import special

from engine.runtime.arrays import Floats, Indices, Mask

CONFIDENCE = 0.95
# A robust error that rests on fewer subjects than this can be far too small.
FEWEST_EFFECTIVE_SUBJECTS = 5
# Still significant among 50,000 tests, so it does no harm if Wald's test understates it.
_CONCLUSIVE_P = 1e-6


class Basis(IntEnum):
    """How an estimate was made."""

    USUAL = 0
    SEPARATED = 1
    NEARLY_SEPARATED = 2
    FEW_SUBJECTS = 3
    NOT_ESTIMABLE = 4


@dataclass(frozen=True, eq=False)
class Estimates:
    """An entry for each term. The numbers are NaN where it is not estimable.

    An amount that separates the groups has an infinite slope, one infinite limit, and a p.
    """

    slope: Floats
    low: Floats
    high: Floats
    p: Floats
    basis: Indices

    def put(self, places: Indices | Mask | slice, others: "Estimates") -> None:
        for name, values in vars(self).items():
            values[places] = vars(others)[name]

    def per_unit(self, scale: Floats) -> "Estimates":
        return Estimates(self.slope / scale, self.low / scale, self.high / scale, self.p, self.basis)


def not_estimable(terms: int) -> Estimates:
    slope, low, high, p = np.full((4, terms), np.nan)
    return Estimates(slope, low, high, p, np.full(terms, Basis.NOT_ESTIMABLE))


def wald(slope: Floats, error: Floats, freedom: float = np.inf, basis: Basis = Basis.USUAL) -> Estimates:
    reach = special.stdtrit(freedom, (1 + CONFIDENCE) / 2) * error
    p = 2 * special.stdtr(freedom, -np.abs(slope / error))
    return Estimates(slope, slope - reach, slope + reach, p, np.full(len(slope), basis))


def trusted_wald(
    slope: Floats,
    information: Floats,
    likelihood_ratio: Floats,
    converged: Mask,
    subjects: "Subjects | None",
    by_row: Callable[[], tuple[Floats, Floats]],
) -> Estimates:
    """The basis marks where Wald's test cannot be trusted. `by_row` gives what a robust error needs."""
    if subjects is None:
        estimates = wald(slope, information**-0.5)
    else:
        error, too_few = subjects.robust_error(*by_row())
        estimates = wald(slope, error, subjects.count - 1)
        estimates.basis[too_few] = Basis.FEW_SUBJECTS
    # Near separation, Wald's statistic falls as the evidence grows (Hauck and Donner 1977).
    understated = (slope**2 * information < likelihood_ratio / 2) & (likelihood_ratio > 1)
    estimates.basis[~converged | (understated & (estimates.p > _CONCLUSIVE_P))] = Basis.NEARLY_SEPARATED
    return estimates


class Subjects:
    """Whose each row is."""

    def __init__(self, labels: Indices) -> None:
        _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.count = len(sizes)
        self.shares = 1 / sizes[codes]
        """Row weights under which each subject counts once."""
        self._order = np.argsort(codes, kind="stable")
        self._starts = np.cumsum(sizes) - sizes

    def robust_error(self, scores: Floats, information: Floats) -> tuple[Floats, Mask]:
        """Liang and Zeger's sandwich error, from each row's part in the slope's score and information.

        Also whether it rests on too few subjects, by Kish's effective count of their information.
        """
        scores, information = self.totals(scores), self.totals(information)
        total = information.sum(axis=1)
        error = np.sqrt(np.vecdot(scores, scores) * self.count / (self.count - 1)) / total
        return error, total**2 < FEWEST_EFFECTIVE_SUBJECTS * np.vecdot(information, information)

    def totals(self, values: Floats) -> Floats:
        return np.add.reduceat(values.take(self._order, axis=1), self._starts, axis=1)


def benjamini_hochberg(p: Floats) -> Floats:
    """q-values. A NaN is no test, and stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q
