"""Replicate wells to one row for each sample."""

from dataclasses import replace

import numpy as np

from engine.data.dataset import Column, Status
from engine.data.findings import Findings
from engine.data.substitution import below_limit_value
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.wording import counted


def average_replicates(columns: list[Column], findings: Findings, job: Job) -> list[Column]:
    """The first column names each well's sample. Samples keep the order in which they first appear."""
    _, firsts, inverse = np.unique(columns[0].values, return_index=True, return_inverse=True)
    if len(firsts) == len(inverse):
        return columns
    sample_of = firsts.argsort().argsort()[inverse]
    repeated = int((np.bincount(sample_of) > 1).sum())
    findings.notes.append(f"Replicates were averaged for {counted(repeated, 'sample')} of {len(firsts):,}.")
    merged = []
    for column in columns:
        job.check()
        merged.append((_averaged if column.kind == "numeric" else _combined)(column, sample_of, len(firsts)))
    return merged


def _averaged(column: Column, sample_of: Indices, samples: int) -> Column:
    def count(wells: Mask) -> np.ndarray:
        return np.bincount(sample_of[wells], minlength=samples)

    def mean(values: np.ndarray) -> np.ndarray:
        known = ~np.isnan(values)
        with np.errstate(invalid="ignore"):
            return np.bincount(sample_of[known], values[known], samples) / count(known)

    below, above = column.status == Status.BELOW_LIMIT, column.status == Status.ABOVE_LIMIT
    values = mean(_substituted(column, below, above, sample_of))
    status = np.where(count(column.status == Status.EXTRAPOLATED), Status.EXTRAPOLATED, Status.MEASURED)
    status[np.isnan(values)] = Status.MISSING
    present = count(column.status != Status.MISSING)
    for wells, beyond in ((below, Status.BELOW_LIMIT), (above, Status.ABOVE_LIMIT)):
        in_all = (count(wells) == present) & (present > 0)
        status[in_all], values[in_all] = beyond, mean(column.values)[in_all]
    return replace(column, values=values, status=status.astype(np.uint8))


def _substituted(column: Column, below: Mask, above: Mask, sample_of: Indices) -> Floats:
    """Each well's amount, from its own sample alone: other samples may be held out to judge the model."""
    if not (below.any() or above.any()):
        return column.values
    measured = np.where(below | above, np.nan, column.values)
    smallest, largest = np.full((2, sample_of.max() + 1), np.nan)
    np.fmin.at(smallest, sample_of, measured)
    np.fmax.at(largest, sample_of, measured)
    is_stated, smallest, largest = ~np.isnan(column.values), smallest[sample_of], largest[sample_of]
    lower = below_limit_value(np.where(is_stated, column.values, smallest), is_stated, column.already_log2)
    # At another dilution, a well can be measured beyond this one's limit, and is then the better estimate.
    return np.select([below, above], [np.fmin(lower, smallest), np.fmax(column.values, largest)], measured)


def _combined(column: Column, sample_of: Indices, samples: int) -> Column:
    """Wells that disagree, such as those on two plates, have their texts named together."""
    found: list[set[int]] = [set() for _ in range(samples)]
    for well in np.flatnonzero(column.status != Status.MISSING):
        found[sample_of[well]].add(int(column.values[well]))
    groups = [tuple(sorted(levels)) for levels in found]
    position = {group: index for index, group in enumerate(sorted(set(groups) - {()}))}
    values = np.array([position.get(group, np.nan) for group in groups], float)
    status = np.where(np.isnan(values), Status.MISSING, Status.MEASURED).astype(np.uint8)
    levels = tuple(" + ".join(column.levels[level] for level in group) for group in position)
    return replace(column, values=values, status=status, levels=levels)
