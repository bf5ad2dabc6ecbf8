"""As much of a cohort as the questions about its columns need, so that a large study is checked as fast."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from engine.cohort.blocks import (
    count_distinct,
    evenly_spaced,
    is_whole,
    midranks,
    rank_shares,
    read_blocks,
    squared_correlation,
)
from engine.cohort.cohort import Cohort, is_category
from engine.cohort.levels import MOST_CODES
from engine.cohort.target import Target
from engine.data.dataset import Column, Status
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job

_MOST_ROWS = 3000
# Of a wide table: the columns at each edge, where the clinical ones are, and those closest to the outcome.
_AT_EACH_EDGE, _STRONGEST = 150, 100


@dataclass(frozen=True, eq=False)
class Survey:
    """Each array has a line for each of `columns`, over `rows`."""

    cohort: Cohort
    rows: Indices
    """Of the dataset, in its order."""
    target: Target
    columns: tuple[Column, ...]
    values: Floats
    """A cell beyond a limit lies beyond all measured ones."""
    has_limits: Mask
    subjects: Indices | None

    @cached_property
    def one_each(self) -> Indices:
        """The place of one row of each subject. A subject's other rows are no further evidence about people."""
        if self.subjects is None:
            return np.arange(len(self.rows))
        shuffled = np.random.default_rng(0).permutation(len(self.rows))
        return np.sort(shuffled[np.unique(self.subjects[shuffled], return_index=True)[1]])

    @cached_property
    def of_people(self) -> "Survey":
        some = self.one_each
        if self.subjects is None or np.ptp(self.observed[some]) == 0:
            return self
        rows, target = self.rows[some], self.target.take(some)
        return replace(self, rows=rows, target=target, values=self.values[:, some], subjects=None)

    @property
    def observed(self) -> Floats:
        return self.target.observed

    @property
    def signal(self) -> Floats:
        return self.target.signal

    @cached_property
    def distinct(self) -> Indices:
        return count_distinct(np.sort(self.values, axis=1))

    @cached_property
    def is_numeric(self) -> Mask:
        return np.array([not is_category(column, self.cohort.design) for column in self.columns])

    @cached_property
    def is_whole(self) -> Mask:
        return is_whole(self.values) & ~self.has_limits

    @cached_property
    def is_coded(self) -> Mask:
        return ~self.is_numeric | (self.is_whole & (self.distinct <= MOST_CODES))

    @cached_property
    def ranks(self) -> Floats:
        return rank_shares(self.values)

    def is_settled(self, index: int) -> bool:
        """Whether the user has said outright that the column is a predictor."""
        return self.cohort.design.roles.get(self.columns[index].name) == "predictor"

    def codes(self, index: int) -> Indices:
        return codes_of(self.values[index])


def survey_of(cohort: Cohort, job: Job) -> Survey:
    classes = [np.arange(len(cohort.rows))]
    if len(cohort.rows) > _MOST_ROWS:
        classes = list(map(np.flatnonzero, cohort.target.classes))
    most = _MOST_ROWS // len(classes)
    some = np.sort(np.concatenate([each[evenly_spaced(len(each), most)] for each in classes]))
    rows, target, columns = cohort.rows[some], cohort.target.take(some), cohort.predictors
    if len(columns) > 2 * _AT_EACH_EDGE + _STRONGEST:
        inner, signal = columns[_AT_EACH_EDGE:-_AT_EACH_EDGE], target.signal
        blocks = (block.values for block in read_blocks(inner, rows, job))
        shares = [squared_correlation(values, ~np.isnan(values), signal) for values in blocks]
        strongest = (inner[at] for at in np.sort(np.argsort(-np.concatenate(shares))[:_STRONGEST]))
        columns = (*columns[:_AT_EACH_EDGE], *strongest, *columns[-_AT_EACH_EDGE:])
    values = np.array([column.values[rows] for column in columns])
    status = np.array([column.status[rows] for column in columns])
    below, above = status == Status.BELOW_LIMIT, status == Status.ABOVE_LIMIT
    values[below], values[above] = -np.inf, np.inf
    subjects = None if cohort.subjects is None else cohort.subjects[some]
    return Survey(cohort, rows, target, columns, values, (below | above).any(axis=1), subjects)


def codes_of(values: Floats) -> Indices:
    """-1 for NaN."""
    return np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1])


def area_under(values: Floats, is_event: Mask) -> tuple[Floats, Floats]:
    """For each line, how often an event has the higher value, and the two-sided p. NaN without both classes."""
    ranks = midranks(values)
    events, others = (np.count_nonzero(~np.isnan(ranks[:, side]), axis=1) for side in (is_event, ~is_event))
    with np.errstate(invalid="ignore", divide="ignore"):
        area = (np.nansum(ranks[:, is_event], axis=1) / events - events / 2) / others
        return area, 2 * ndtr(-np.abs(area - 0.5) * np.sqrt(12 * events * others / (events + others + 1)))


def has_sharp_end(values: Floats) -> bool:
    """Whether they stop short at their top, as times of censoring do, where a measurement would tail off."""
    low, high, top = np.quantile(values, [0.1, 0.9, 0.99])
    return bool(top - high <= 0.2 * (high - low))
