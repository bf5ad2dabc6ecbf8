"""A short model as whole points that can be added up by hand (after Sullivan et al. 2004)."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.preprocess.preprocessor import Preprocessor
from engine.preprocess.step import through
from engine.runtime.arrays import Floats, Indices, Mask
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.text.numbers import in_full, rounded, to_digits

MOST_INPUTS, MOST_POINTS = 10, 10
# Five bands that lose the least of a normal variable (Cox 1957).
_QUANTILES = (0.11, 0.35, 0.65, 0.89)


class Scored(NamedTuple):
    column: str
    terms: Indices
    cuts: Floats | None
    """The first term's values from which each later band begins. None for a category, whose bands are its levels."""
    labels: tuple[str, ...]
    points: Indices
    if_missing: int
    knot: float | None = None

    def are_filled(self, X: Floats) -> Mask:
        """For a marker that bends: a filled value's second term lies off the curve."""
        if self.knot is None:
            return np.zeros(len(X), bool)
        return X[:, self.terms[1]] > np.maximum(X[:, self.terms[0]] - self.knot, 0)

    def bands(self, X: Floats) -> Indices:
        if self.cuts is None:
            return (X[:, self.terms] @ np.arange(1, len(self.terms) + 1)).astype(np.intp)
        own = self.cuts.searchsorted(X[:, self.terms[0]] + 1e-9 * np.abs(X[:, self.terms[0]]), "right")
        return np.where(self.are_filled(X), self.if_missing, own)


@dataclass(frozen=True, eq=False)
class PointsScore:
    items: tuple[Scored, ...]
    model: Model
    """Its one term is the total."""

    def totals(self, X: Floats) -> Floats:
        """As a matrix of one column, from prepared rows."""
        return np.sum([np.zeros(len(X)), *(item.points[item.bands(X)] for item in self.items)], axis=0)[
            :, None
        ]

    def sample_of(self, sample: Sample) -> Sample:
        return replace(
            sample.only(np.zeros(1, np.intp)),
            columns=self.totals(sample.columns.T).T,
            forced=np.ones(1, bool),
        )


def points_score(model: Model, sample: Sample, learned: Preprocessor) -> PointsScore:
    X, items, parts = sample.columns.T, list[Scored](), list[Floats]()
    for group in np.unique(sample.groups[model.selected]).tolist():
        item = _banded(np.flatnonzero(sample.groups == group), X, learned)
        known, count = ~item.are_filled(X), len(item.labels)
        bands, effects = item.bands(X)[known], (X[:, item.terms] @ model.coef[item.terms])[known]
        means = np.bincount(bands, effects, count) / np.bincount(bands, None, count).clip(1)
        if item.knot is not None:
            # The median's band may be the bottom of a U.
            item = item._replace(if_missing=int(np.abs(means - effects.mean()).argmin()))
        items.append(item)
        parts.append(means - means.min())
    unit = max(map(np.max, parts), default=0) / MOST_POINTS or 1.0
    scored = (
        item._replace(points=np.rint(part / unit).astype(np.intp))
        for item, part in zip(items, parts, strict=True)
    )
    score = PointsScore(tuple(item for item in scored if item.points.any()), model)
    baseline = model.baseline + np.mean(
        X[:, model.selected] @ model.coef[model.selected] - unit * score.totals(X)[:, 0]
    )
    return replace(score, model=Model(model.family, baseline, np.array([unit])))


def rows_of(item: Scored) -> list[tuple[str, int]]:
    """As printed: neighbouring bands of a marker that earn the same are one."""
    points = item.points.tolist()
    if item.cuts is None or len(points) < 3:
        return [*zip(item.labels, points, strict=True), ("Missing", points[item.if_missing])]
    starts = [0, *(np.flatnonzero(np.diff(points)) + 1).tolist()]
    ends = ["", *(item.labels[start].split()[0] for start in starts[1:]), ""]
    return [
        *zip(_ranges(ends), (points[start] for start in starts), strict=True),
        ("Missing", points[item.if_missing]),
    ]


def _banded(terms: Indices, X: Floats, learned: Preprocessor) -> Scored:
    column, none = learned.terms[terms[0]].column, np.empty(0, np.intp)
    if category := next((each for each in learned.categories if each.name == column), None):
        levels = (category.reference, *category.compared)
        return Scored(column, terms, None, levels, none, levels.index(category.fill))
    index, values = learned.markers.index(column), X[:, terms[0]]
    if (rule := learned.rule(index)).cut is not None:
        words = ("Under {}", "{} or more") if rule.comparison == "≥" else ("{} or less", "Over {}")
        cuts, labels = np.array([0.5]), [each.format(rounded(rule.cut)) for each in words]
    else:
        amounts = _round_cuts(values, index, learned, rule.is_whole)
        cuts = through(learned.steps, amounts, index)
        # A band that holds no row could earn no points.
        is_real = np.diff(np.sort(values).searchsorted(cuts - 1e-9 * np.abs(cuts)), prepend=0) > 0
        is_real &= cuts <= values.max() + 1e-9 * abs(values.max())
        cuts, labels = cuts[is_real], _ranges(["", *map(in_full, np.array(amounts)[is_real]), ""])
        if rule.is_whole and learned.profile.distinct[index] == 2 and len(cuts) == 1:
            labels = list(map(in_full, rule.span))
    filled = cuts.searchsorted(through(learned.steps, [math.nan], index)[0], "right")
    return Scored(column, terms, cuts, tuple(labels), none, int(filled), rule.knot if rule.reach else None)


def _round_cuts(values: Floats, index: int, learned: Preprocessor, is_whole: bool) -> list[float]:
    """In the file's units, with as few digits as leave the bands much as they are."""
    distinct = np.unique(values)
    places = (
        distinct[1:] if len(distinct) <= len(_QUANTILES) + 1 else np.unique(np.quantile(values, _QUANTILES))
    )
    low, *exact, high = (
        learned.in_file_units(each, index, learned.steps[-1]) for each in (distinct[0], *places, distinct[-1])
    )
    gaps = np.diff([low, *exact, high])
    cuts = []
    for cut, room in zip(exact, np.minimum(gaps[:-1], gaps[1:]), strict=True):
        options = (to_digits(cut, digits) for digits in range(1, 13))
        cut = next((each for each in options if abs(each - cut) <= room / 5), to_digits(cut, 12))
        cuts.append(math.ceil(cut) if is_whole else cut)
    return sorted(set(cuts))


def _ranges(ends: list[str]) -> list[str]:
    return [
        f"{low} to under {high}" if low and high else f"{low} or more" if low else f"Under {high}"
        for low, high in pairwise(ends)
    ]
