"""Table 1: which variables it holds, whom it counts, and how each variable is summarised."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.cohort.cohort import Cohort, is_category
from engine.comparison.characteristics import Characteristic, Units, count_levels, summarise_amount
from engine.comparison.protocol import comparison_for
from engine.data.dataset import Column
from engine.preprocess.logarithm import MOST_SKEWNESS
from engine.preprocess.preprocessor import Preprocessor
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job

MOST_PREDICTORS = 500


@dataclass(frozen=True, eq=False)
class TableOne:
    groups: tuple[str, ...]
    sizes: tuple[int, ...]
    in_both_groups: int
    """How many subjects have rows in each."""
    characteristics: tuple[Characteristic, ...]
    omitted: int
    """The predictors that did not fit."""


def make_table_one(cohort: Cohort, preprocessor: Preprocessor, p: Floats, job: Job) -> TableOne:
    """`p` is each term's univariable p."""
    comparison = comparison_for(cohort.target)
    labels, group = comparison.groups()
    units = _units(cohort, group, len(labels))
    in_both = 0 if cohort.subjects is None else units.count - int(cohort.subjects.max() + 1)
    columns = _chosen_columns(cohort, preprocessor, p)
    characteristics = list(_characteristics(cohort, preprocessor, columns, units, job))
    if in_both or comparison.needs_regression or cohort.uneven_batches is not None:
        characteristics = _tested_by_regression(characteristics, preprocessor, p)
    characteristics[:0] = comparison.characteristics(cohort.dataset, units)
    sizes, omitted = tuple(map(len, units.members)), len(cohort.predictors) - len(columns)
    return TableOne(labels, sizes, in_both, tuple(characteristics), omitted)


def _units(cohort: Cohort, group: Indices, groups: int) -> Units:
    of_row = None
    if cohort.subjects is not None:
        pairs, of_row = np.unique(cohort.subjects * groups + group, return_inverse=True)
        group = pairs % groups
    return Units(cohort.rows, of_row, tuple(np.flatnonzero(group == code) for code in range(groups)))


def _chosen_columns(cohort: Cohort, preprocessor: Preprocessor, p: Floats) -> list[Column]:
    """In the file's order. Of too many, the always-included and then those with the smallest p."""
    if len(cohort.predictors) <= MOST_PREDICTORS:
        return list(cohort.predictors)
    chosen = set(preprocessor.forced)
    for index in np.argsort(p, kind="stable"):
        if len(chosen) >= MOST_PREDICTORS:
            break
        chosen.add(preprocessor.terms[index].column)
    return [column for column in cohort.predictors if column.name in chosen]


def _characteristics(
    cohort: Cohort, preprocessor: Preprocessor, columns: list[Column], units: Units, job: Job
) -> Iterator[Characteristic]:
    profile, logarithm = preprocessor.profile, preprocessor.logarithm
    place = {name: index for index, name in enumerate(preprocessor.markers)}
    is_code = (profile.distinct == 2) & profile.whole & (profile.below_limit + profile.above_limit == 0)
    is_skewed = logarithm.logged | (np.abs(logarithm.skewness) > MOST_SKEWNESS)
    # The table is of the values as read, so a mean would take in the extremes that the model does not.
    is_skewed |= preprocessor.fences.moved > 0 if preprocessor.fences else False
    for done, column in enumerate(columns):
        job.progress("Making Table 1", done / len(columns))
        if is_category(column, cohort.design) or is_code[place[column.name]]:
            yield count_levels(column, units)
        else:
            yield summarise_amount(column, units, is_skewed[place[column.name]])


def _tested_by_regression(
    characteristics: list[Characteristic], preprocessor: Preprocessor, p: Floats
) -> list[Characteristic]:
    """Only the regression allows for subjects in both groups, for unequal follow-up, or for uneven batches."""
    by_column: dict[str, list[float]] = {}
    for term, value in zip(preprocessor.terms, p.tolist(), strict=True):
        by_column.setdefault(term.column, []).append(value)
    tested = []
    for characteristic in characteristics:
        found = [value for value in by_column.get(characteristic.name, ()) if not np.isnan(value)]
        # Bonferroni's bound makes one p of a category's several levels.
        value = min(1.0, min(found) * len(found)) if found else np.nan
        tested.append(replace(characteristic, test="Regression" if found else "", p=value))
    return tested
