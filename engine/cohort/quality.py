"""The markers whose assays are unsteady in the QC samples. Those are no part of the study, so nothing leaks."""

from collections.abc import Sequence

import numpy as np

from engine.cohort.blocks import read_blocks
from engine.cohort.design import Design, QualityControl
from engine.cohort.levels import as_batches, levels_of
from engine.data.dataset import Column, Dataset
from engine.errors import Flag, Refusal
from engine.runtime.arrays import Floats, Mask
from engine.runtime.job import Job

_FEWEST = 3


def control_rows(dataset: Dataset, quality: QualityControl) -> Mask:
    levels, text = levels_of(dataset.column(quality.column)), quality.text.strip().casefold()
    labels = [label.casefold() for label in levels.labels]
    is_control = np.array([*(label == text if text in labels else text in label for label in labels), False])[
        levels.codes
    ]
    if not text or not _FEWEST <= is_control.sum() < len(is_control):
        cause = (
            f"“{quality.column}” says “{quality.text}” in {is_control.sum():,} rows, but a CV needs "
            f"{_FEWEST} QC samples beside the study's own"
        )
        raise Refusal(
            cause, "check the column and its text, and that the file's controls were kept", Flag("--qc")
        )
    if not 0 < quality.most_cv <= 1:
        raise Refusal("The highest CV must be a share between 0 and 1, such as 0.3.")
    return is_control


def variations(dataset: Dataset, design: Design, markers: Sequence[Column], job: Job | None = None) -> Floats:
    """Each one's coefficient of variation, within any batches. NaN where too few were measured."""
    assert design.quality is not None
    rows, found = np.flatnonzero(control_rows(dataset, design.quality)), np.full(len(markers), np.nan)
    batch = next(
        (as_batches(dataset.column(name)) for name, role in design.roles.items() if role == "batch"), None
    )
    codes = levels_of(batch, rows).codes if batch else np.zeros(len(rows), np.intp)
    # Pools of different concentrations, such as “QC low” and “QC high”, are each judged on their own.
    pools = levels_of(dataset.column(design.quality.column), rows)
    codes = codes * len(rows) + pools.codes * (pools.counts.min() > 1)
    members = (codes[:, None] == np.unique(codes)) * 1.0
    # With one QC sample to a batch, nothing can be told within them.
    members = members if len(rows) - members.shape[1] >= _FEWEST - 1 else np.ones((len(rows), 1))
    for block in read_blocks(markers, rows, job):
        known, values = ~(block.missing | block.beyond), block.values
        for place, column in enumerate(markers[block.span]):
            values[place] = 2 ** values[place] if column.already_log2 else values[place]
        counts, values = known @ members, np.where(known, values, 0)
        means, freedom = (
            values @ members / np.maximum(counts, 1) @ members.T,
            np.maximum(counts - 1, 0).sum(axis=1),
        )
        squares = np.where(known & (means > 0), values / np.where(means > 0, means, 1) - 1, 0) ** 2
        found[block.span] = np.sqrt(squares.sum(axis=1) / np.where(freedom >= _FEWEST - 1, freedom, np.nan))
    # A ratio to the mean says nothing on a scale without a true zero.
    return np.where(
        [np.fmin.reduce(each.values) < 0 and not each.already_log2 for each in markers], np.nan, found
    )
