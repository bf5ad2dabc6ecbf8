"""The rows that one fit sees. Folds and resamples are views on the same matrix, never copies of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.cohort.target import Target
from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.compiler import entry_kernel
from engine.solver.family import Family, family_named

_LARGEST_VALUE = 1e150
_CELLS_PER_BLOCK = 1 << 17


@dataclass(frozen=True, eq=False)
class Remeasured:
    """What is known about some variables' measurement error."""

    variables: Indices
    values: Floats
    """For each, a second measurement over all rows; NaN where there is none."""
    variances: Floats
    """For each, the error variance where it was given and is not to be estimated; otherwise NaN."""


@dataclass(frozen=True, eq=False)
class TermGroups:
    """Runs of neighbouring variables."""

    starts: Indices
    sizes: Indices

    @classmethod
    def of(cls, labels: Indices) -> "TermGroups":
        starts = np.flatnonzero(np.diff(labels, prepend=labels[:1] - 1))
        return cls(starts, np.diff(starts, append=len(labels)))

    @cached_property
    def first(self) -> Indices:
        """For each variable, its group's first."""
        return self.spread(self.starts)

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self.starts, -1)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """From one for each group to one for each variable."""
        return values.repeat(self.sizes, -1)

    def members(self, groups: Indices | Mask | list[int]) -> Indices:
        chosen = np.zeros(len(self.starts), bool)
        chosen[groups] = True
        return np.flatnonzero(self.spread(chosen))


@dataclass(frozen=True, eq=False)
class Sample:
    columns: Floats
    """X transposed, over all rows."""
    target: Target
    """Over all rows."""
    family: Family
    forced: Mask
    """Per variable: always included, and never penalised."""
    groups: Indices
    """Per variable: its column. A category's indicators are neighbours, as are a marker and its bend."""
    rows: Indices
    weights: Floats
    """One for each of `rows`: how many times it counts."""
    all_subjects: Indices | None = None
    remeasured: Remeasured | None = None
    case_mix: Floats | None = None
    """Over all rows, where batches follow the outcome: the batch's outcome, or NaN if it allows no comparison.
    Several classes have a column for each contrast."""
    bends: Mask | None = None
    """Per variable: whether it only lets the slope of the one before it change."""
    costs: Floats | None = None
    """Per variable: what its column costs to measure."""
    gaps: Indices | None = None
    """The variables, and under them the rows, of the cells that were filled."""
    imputations: int = 0
    """How many times those are drawn, for estimates that allow for them."""

    @property
    def markers(self) -> TermGroups:
        """The variables by column."""
        return TermGroups.of(self.groups)

    @property
    def candidates(self) -> Indices:
        """The markers that can be selected, each by its first variable."""
        starts = self.markers.starts
        return starts[~self.forced[starts]]

    @property
    def categories(self) -> TermGroups | None:
        """With each penalised category as one group, and all else alone. None where there is no such category."""
        joins = (self.groups[1:] == self.groups[:-1]) & ~self.forced[1:]
        if self.bends is not None:
            joins &= ~self.bends[1:]
        return TermGroups.of(np.append(0, np.cumsum(~joins))) if joins.any() else None

    def whole(self, variables: Indices) -> Indices:
        """With all the others of their columns."""
        return np.flatnonzero(np.isin(self.groups, self.groups[variables]))

    @property
    def y(self) -> Floats:
        return self.target.y.take(self.rows, axis=0)

    @property
    def size(self) -> float:
        return float(self.weights.sum())

    @property
    def variables(self) -> int:
        return len(self.columns)

    @property
    def cells(self) -> int:
        return len(self.rows) * self.variables

    @property
    def subjects(self) -> Indices | None:
        return None if self.all_subjects is None else self.all_subjects[self.rows]

    @property
    def subject_count(self) -> float:
        subjects = self.subjects
        return self.size if subjects is None else len(np.unique(subjects))

    @property
    def is_informative(self) -> bool:
        return self.family.is_informative(self.y)

    def take(self, positions: Indices | Mask, weights: Floats | None = None) -> "Sample":
        """Some of this sample's rows, by their position in it."""
        weights = self.weights[positions] if weights is None else weights
        rows = self.rows[positions]
        return Sample(
            self.columns,
            self.target,
            self.family,
            self.forced,
            self.groups,
            rows,
            weights,
            self.all_subjects,
            self.remeasured,
            self.case_mix,
            self.bends,
            self.costs,
            self.gaps,
            self.imputations,
        )

    def only(self, variables: Indices) -> "Sample":
        """The sample with just these variables, given in increasing order."""
        if len(variables) == self.variables:
            return self
        return replace(
            self,
            columns=self.columns[variables],
            forced=self.forced[variables],
            groups=self.groups[variables],
            remeasured=None,
            gaps=None,
            bends=None if self.bends is None else self.bends[variables],
            costs=None if self.costs is None else self.costs[variables],
        )

    def adjusted_for(self, values: Floats) -> "Sample":
        """With more always-included variables, each a line of a value for every row."""
        added = np.ones(len(values), bool)
        return replace(
            self,
            columns=np.vstack([self.columns, values]),
            forced=np.append(self.forced, added),
            groups=np.append(self.groups, -added.astype(np.intp)),
            bends=None if self.bends is None else np.append(self.bends, ~added),
            costs=None if self.costs is None else np.append(self.costs, ~added),
        )

    def values(self, variables: Indices) -> Floats:
        """One row per variable, over this sample's rows."""
        values = np.empty((len(variables), len(self.rows)))
        _gather(self.columns, np.ascontiguousarray(variables, np.intp), self.rows.view(np.uintp), values)
        return values


@entry_kernel
def _gather(columns: Floats, variables: Indices, rows: Indices, out: Floats) -> None:
    for k in range(len(variables)):
        for i in range(len(rows)):
            out[k, i] = columns[variables[k], rows[i]]


def make_sample(
    X: ArrayLike,
    y: ArrayLike | Target,
    family: str,
    *,
    forced: ArrayLike = (),
    weights: ArrayLike | None = None,
    subjects: ArrayLike | None = None,
    gold: ArrayLike | None = None,
    error_variances: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    entry: ArrayLike | None = None,
) -> Sample:
    """Check the arrays. `forced` holds column indices; `subjects` labels the rows, and `groups` the columns."""
    target = y if isinstance(y, Target) else None
    X, y = numeric_array(X, "X"), y.y if isinstance(y, Target) else numeric_array(y, "y")
    kind = family_named(family).suited_to(y)
    if X.ndim != 2 or y.shape[:1] != (len(X),):
        raise Refusal(
            f"X must be a matrix with a row for each value of y, but they are {X.shape} and {y.shape}."
        )
    rows, variables = X.shape
    entries = None if entry is None else numeric_array(entry, "entry")
    if entries is not None and entries.shape != (rows,):
        raise Refusal(f"entry must give one time for each of the {rows} rows.")
    if target is None:
        y = kind.laid_out(y, None if strata is None else label_codes(strata, rows, "strata"), entries)
    weights = np.ones(rows) if weights is None else numeric_array(weights, "weights")
    if weights.shape != (rows,) or (weights < 0).any():
        raise Refusal("The weights must be one number for each row, none of them negative.")
    counted = np.flatnonzero(weights)
    if len(counted) < 3:
        raise Refusal(f"An analysis needs at least 3 rows, and there are {len(counted)}.")
    kind.checked(y[counted])
    forced = np.asarray(forced)
    if forced.size and (forced.dtype.kind not in "iu" or forced.min() < 0 or forced.max() >= variables):
        raise Refusal(f"Always-included columns are given by their indices, from 0 to {variables - 1}.")
    is_forced = np.zeros(variables, bool)
    is_forced[forced.astype(np.intp)] = True
    codes = None if subjects is None else label_codes(subjects, rows, "subjects")
    remeasured = _remeasured(X, gold, error_variances)
    return Sample(
        _transposed(X),
        target or kind.target(y),
        kind,
        is_forced,
        _group_codes(groups, is_forced),
        counted,
        weights[counted],
        codes,
        remeasured,
        costs=None if costs is None else _costs(costs, variables),
    )


def _group_codes(groups: ArrayLike | None, is_forced: Mask) -> Indices:
    if groups is None:
        return np.arange(len(is_forced))
    if np.shape(groups) != is_forced.shape:
        raise Refusal(f"groups must give one label for each of the {len(is_forced)} columns.")
    codes = np.unique(np.asarray(groups), return_inverse=True)[1]
    runs = TermGroups.of(codes)
    if len(runs.starts) > codes.max(initial=-1) + 1 or (is_forced != is_forced[runs.first]).any():
        raise Refusal("A group's columns must be neighbours, and either all always included or none.")
    return runs.spread(np.arange(len(runs.starts)))


def _costs(costs: ArrayLike, variables: int) -> Floats:
    costs = numeric_array(costs, "costs")
    if costs.shape != (variables,) or (costs < 0).any():
        raise Refusal(f"costs must be {variables} numbers, none of them negative.")
    return costs


def _remeasured(X: Floats, gold: ArrayLike | None, error_variances: ArrayLike | None) -> Remeasured | None:
    if gold is None and error_variances is None:
        return None
    gold = np.broadcast_to(np.nan, X.shape) if gold is None else np.asarray(gold, np.float64)
    if gold.shape != X.shape or np.isinf(gold).any():
        raise Refusal("gold must be shaped like X, with NaN wherever there is no gold-standard value.")
    variances = (
        np.zeros(X.shape[1]) if error_variances is None else numeric_array(error_variances, "error_variances")
    )
    if variances.shape != X.shape[1:] or (variances < 0).any():
        raise Refusal("error_variances must be one number for each column, 0 where there is no error.")
    variables = np.flatnonzero(~np.isnan(gold).all(axis=0) | (variances > 0))
    return Remeasured(variables, gold.T[variables], np.where(variances > 0, variances, np.nan)[variables])


def numeric_array(values: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise Refusal(f"{name} must hold only numbers.") from None
    if array.size and not (array.min() > -_LARGEST_VALUE and array.max() < _LARGEST_VALUE):
        raise Refusal(f"{name} holds missing or infinite values; fill or remove them first.")
    return array


def label_codes(labels: ArrayLike, rows: int, name: str) -> Indices:
    if np.shape(labels) != (rows,):
        raise Refusal(f"{name} must give one label for each of the {rows} rows.")
    return np.unique(np.asarray(labels), return_inverse=True)[1]


def _transposed(X: Floats) -> Floats:
    if X.flags.f_contiguous and X.flags.writeable:
        return X.T
    # Block by block, so that both sides of the copy stay in the cache.
    columns, step = np.empty(X.shape[::-1]), max(16, _CELLS_PER_BLOCK // max(X.shape[1], 1))
    for start in range(0, len(X), step):
        columns[:, start : start + step] = X[start : start + step].T
    return columns
