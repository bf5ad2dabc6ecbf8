"""How alike rows are, and so whether some of them are one person's."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from engine.cohort.blocks import evenly_spaced, midranks, rank_shares
from engine.cohort.chance import special
from engine.cohort.vocabulary import names_sex
from engine.data.dataset import Column
from engine.runtime.arrays import Floats, Indices, Mask

FEWEST_VALUES = FEWEST_REPEATS = 8
LEAST_LIKENESS = 0.7
CHANCE = 1e-4
MOST_ROWS = 2000
_MOST_COLUMNS, _FEWEST_FOR_COPIES = 60, 4
_PAIRS_PER_VALUE = 3
_CLOSE = 0.9
_SAME_OUTCOME, _NEARLY_ALL = 0.9, 0.97
# With no column to go by: a row's near neighbours are those well inside its distance from this many others.
_NEIGHBOURS, _NEAR, _FEWEST_COLUMNS, _LEAST_SHARE_LINKED = 12, 0.75, 8, 0.2


class Likeness:
    """Of some rows, by a spread of the columns and by the outcome's signal, if there is one."""

    def __init__(self, columns: Sequence[Column], rows: Indices, signal: Floats | None) -> None:
        self._columns = [columns[index] for index in evenly_spaced(len(columns), _MOST_COLUMNS)]
        self._rows, self._signal = rows, signal
        # Samples that are alike for being run together differ in sex, and one person's do not.
        edges = (*columns[:_MOST_COLUMNS], *columns[-_MOST_COLUMNS:])
        self._sexes = [
            each.values[rows]
            for each in edges
            if names_sex(each.name, each.levels) and len(np.unique(each.values)) <= 3
        ]

    def of_equals(self, values: Floats, name: str, chance: float = CHANCE) -> float:
        """How often rows of equal value are more alike than rows of neighbouring values; 0 if by chance.

        For a measurement it is about a half, since near values are as alike as equal ones.
        """
        # Shuffled, since rows that lie together in a sorted file are alike for other reasons.
        order = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(values)))
        order = order[np.argsort(values[order], kind="stable")]
        same, neighbouring = _pairs(values[order])
        if min(len(same), len(neighbouring) + 1) < FEWEST_REPEATS:
            return 0.0
        first = np.append(same, neighbouring)
        pairs, is_same = order[[first, first + 1]], np.arange(len(first)) < len(same)
        distances = self._distances(pairs, name)
        # Any column is equal in a row and its copy. Copies are found on their own.
        if len(self._columns) > _FEWEST_FOR_COPIES:
            differ = distances > 0
            pairs, is_same, distances = pairs[:, differ], is_same[differ], distances[differ]
        count, rivals = int(is_same.sum()), int((~is_same).sum())
        if min(count, rivals + 1) < FEWEST_REPEATS:
            return 0.0
        score = float(1 - (midranks(distances[None])[0, :count].mean() - count / 2) / rivals)
        error = np.sqrt((count + rivals + 1) / (12 * count * rivals))
        if score >= LEAST_LIKENESS and special().ndtr((0.5 - score) / error) < chance:
            return score
        agree = self._signal is not None and _agree(self._share_outcome(*pairs), count, chance)
        return LEAST_LIKENESS if agree else 0.0

    def shares_outcome(self, values: Floats) -> bool:
        """Whether rows of equal value nearly always have the same outcome."""
        order = np.argsort(values, kind="stable")
        is_same = np.diff(values[order]) == 0
        if self._signal is None or not is_same.any():
            return False
        return bool(self._share_outcome(order[:-1], order[1:])[is_same].mean() >= _SAME_OUTCOME)

    def near_twins(self) -> Iterator[Indices]:
        """Pairs of rows, as two lines, that stand apart from all others and share their outcome; ever fewer."""
        rows, is_amount = len(self._rows), ~self._is_category
        is_sized = is_amount.sum() >= _FEWEST_COLUMNS and 3 * _NEIGHBOURS <= rows <= MOST_ROWS
        if self._signal is None or not is_sized:
            return
        scores = self._scores[is_amount]
        # By angle, since a row that is average in everything lies near all the others.
        scores = scores / np.maximum(np.linalg.norm(scores, axis=0), 1e-300)
        distances = 1 - scores.T @ scores
        farther = np.argpartition(distances, _NEIGHBOURS, axis=1)[:, _NEIGHBOURS]
        ratios = distances / np.maximum(distances[np.arange(rows), farther], 1e-300)[:, None]
        ratios = np.maximum(ratios, ratios.T) + np.eye(rows)
        nearest = ratios.min(axis=1)
        # No looser than the rows need, or people who are merely alike would be chained together.
        for loosest in min(_NEAR, 1.5 * np.quantile(nearest, 0.9)) * 0.96 ** np.arange(30):
            if np.mean(nearest < loosest) < _LEAST_SHARE_LINKED:
                return
            pairs = np.array(np.nonzero(np.triu(ratios < loosest, 1)))
            agrees = np.append(self._share_outcome(*pairs), self._share_outcome(np.arange(rows), farther))
            is_steady = all(
                (np.abs(np.subtract(*sex[pairs])) > 0).mean() < 1 - _NEARLY_ALL for sex in self._sexes
            )
            if (
                is_steady
                and agrees[: pairs.shape[1]].mean() > _NEARLY_ALL
                and _agree(agrees, pairs.shape[1], CHANCE**2)
            ):
                yield pairs

    def _share_outcome(self, one: Indices, other: Indices) -> Mask:
        """A continuous outcome varies a little between one person's visits."""
        assert self._signal is not None
        return np.abs(self._signal[one] - self._signal[other]) < _CLOSE * self._signal.std()

    def _distances(self, pairs: Indices, left_out: str) -> Floats:
        if len(self._rows) <= MOST_ROWS:
            one, other = self._scores.T[pairs]
        else:
            one, other = np.split(self._scored(self._rows[pairs.ravel()]).T, 2)
        squares = np.where(self._is_category, one != other, (one - other) ** 2 / 2)
        return squares @ np.array([column.name != left_out for column in self._columns], float)

    @cached_property
    def _is_category(self) -> np.ndarray:
        return np.array([column.kind != "numeric" for column in self._columns], bool)

    @cached_property
    def _scores(self) -> Floats:
        return self._scored(self._rows)

    def _scored(self, rows: Indices) -> Floats:
        values = np.reshape([column.values[rows] for column in self._columns], (-1, len(rows)))
        return np.nan_to_num(special().ndtri(rank_shares(values)))


def _pairs(ordered: Floats) -> tuple[Indices, Indices]:
    """The first places of adjacent pairs: those of one value, and those that lead into or out of its rows."""
    is_same = np.diff(ordered) == 0
    starts = np.flatnonzero(np.append(True, ~is_same))
    # A few pairs to a value, so that one common value, such as zero, does not speak for the column.
    places = np.flatnonzero(is_same)
    same = places[places - starts[starts.searchsorted(places, "right") - 1] < _PAIRS_PER_VALUE]
    beside = np.append(is_same[1:], False) | np.append(False, is_same[:-1]) if len(is_same) else is_same
    neighbouring = np.flatnonzero(~is_same & beside)
    most = MOST_ROWS // 4
    return same[evenly_spaced(len(same), most)], neighbouring[evenly_spaced(len(neighbouring), most)]


def _agree(has_same_outcome: np.ndarray, count: int, chance: float) -> bool:
    """Whether the first `count` pairs nearly all do, and far more often than the rest."""
    agreeing, others = int(has_same_outcome[:count].sum()), has_same_outcome[count:]
    # The rest's share is itself uncertain, so it is taken on the high side.
    usual = min(1.0, (others.sum() + 1) / (len(others) + 1) + 1 / np.sqrt(len(others)))
    return bool(agreeing >= _SAME_OUTCOME * count and special().bdtrc(agreeing - 1, count, usual) < chance)
