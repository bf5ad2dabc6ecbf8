"""Tables in which most of the markers would be lost: a record spread over rows, or markers for some rows only."""

import numpy as np

from engine.check.finding import Finding, Reply, keeping_rows, with_reading
from engine.cohort.blocks import evenly_spaced, is_missing, read_blocks
from engine.cohort.cohort import Cohort
from engine.cohort.design import Group
from engine.cohort.roles import MOST_MISSING
from engine.cohort.target import FEWEST_ROWS
from engine.data.dataset import Dataset, Status
from engine.recipe import Recipe
from engine.runtime.job import Job
from engine.text.wording import counted, quoted

_COLUMNS_SAMPLED = 200
_KEYS_TRIED = 10
_NEARLY_ALL = 0.9


def records(dataset: Dataset, recipe: Recipe) -> list[Finding]:
    """Columns that have values only in rows without an outcome, and a column that ties those rows to the rest."""
    if (outcome := recipe.design.outcome) is None or dataset.reading.record_key is not None:
        return []
    lacks_outcome = is_missing(dataset.column(outcome.column), np.arange(dataset.rows))
    if not 0.2 <= lacks_outcome.mean() < 1:
        return []
    some = [dataset.columns[index] for index in evenly_spaced(len(dataset.columns), _COLUMNS_SAMPLED)]
    stranded = [
        column.name
        for column in some
        if (is_present := column.status != Status.MISSING).sum() >= FEWEST_ROWS
        and lacks_outcome[is_present].mean() >= _NEARLY_ALL
        and column.kind == "numeric"
        and np.fmin.reduce(column.values) < np.fmax.reduce(column.values)
    ]
    for key in dataset.columns[:_KEYS_TRIED] if stranded else ():
        own, others = key.values[~lacks_outcome], key.values[lacks_outcome]
        if len(np.unique(own)) == len(own) and np.isin(others, own).mean() >= MOST_MISSING:
            merge = Reply("merge", "Merge into one row per record", _merge)
            replies = merge, Reply("keep", "Leave the rows apart")
            evidence = (
                f"The rows with the outcome have no value of {quoted(stranded, 3)}; those stand in other rows with "
                f"the same “{key.name}”, and would all be lost."
            )
            question = "Is each record spread over several rows, tied by {}?"
            return [Finding("records", (key.name,), question, evidence, replies)]
    return []


def _merge(recipe: Recipe, name: str) -> Recipe:
    return with_reading(recipe, record_key=name)


def sparse_markers(cohort: Cohort, recipe: Recipe, job: Job) -> list[Finding]:
    """Most markers would be dropped as over half missing, though they were all measured in the same rows."""
    if any("sparse" in topics for topics in recipe.design.checked.values()):
        return []
    markers = [column for column in cohort.predictors if column.kind == "numeric"]
    markers = [markers[index] for index in evenly_spaced(len(markers), _COLUMNS_SAMPLED)]
    if not markers:
        return []
    missing = np.vstack([block.missing for block in read_blocks(markers, cohort.rows, job)])
    has_enough = missing.sum(axis=1) <= len(cohort.rows) - FEWEST_ROWS
    sparse = np.flatnonzero((missing.mean(axis=1) > MOST_MISSING) & has_enough)
    if len(sparse) < max(2, len(markers) / 2):
        return []
    fullest = sparse[missing[sparse].sum(axis=1).argmin()]
    measured = ~missing[fullest]
    if missing[sparse][:, measured].mean() > MOST_MISSING:
        return []

    evidence = (
        f"Most markers were measured in only {measured.sum():,} of {len(measured):,} rows. With the other rows in, "
        "they are over half missing and would be dropped."
    )
    replies = (
        Reply("subset", f"Analyse those {counted(int(measured.sum()), 'row')}", keeping_rows(Group())),
        Reply("keep", "Keep all rows, and lose the markers"),
    )
    question = "Should only the rows that have {} be analysed?"
    return [Finding("sparse", (markers[fullest].name,), question, evidence, replies)]
