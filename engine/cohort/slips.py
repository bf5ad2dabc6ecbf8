"""Warnings about slips made while a sheet was typed or pasted together."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Indices
from engine.cohort.blocks import read_blocks
from engine.data.dataset import Column
from engine.job import Job
from engine.wording import counted

# With fewer measurements that have decimals, two people could well agree in all of them.
FEWEST_TELLING = 3
_OFTEN_SHORTENED = ("male", "female", "yes", "no", "positive", "negative")


def copied_rows(predictors: Sequence[Column], rows: Indices, job: Job) -> list[str]:
    fingerprints, telling = np.zeros((2, len(rows)))
    weights = np.random.default_rng(0).uniform(1, 2, (len(predictors), 1))
    for block in read_blocks(predictors, rows, job):
        fingerprints += np.nansum(block.values * weights[block.span], axis=0)
        telling += ((block.values > np.floor(block.values)) & ~block.beyond).sum(axis=0)
    fingerprints = fingerprints[telling >= FEWEST_TELLING]
    if not (copies := len(fingerprints) - len(np.unique(fingerprints))):
        return []
    return [
        f"In {counted(copies, 'row')}, every predictor is the same as in an earlier row; remove any that "
        "was entered twice, since it counts double and can flatter the validation."
    ]


def levels_spelled_twice(predictors: Sequence[Column]) -> list[str]:
    return [
        f"“{column.name}” has both “{short}” and “{full}”, which count as different levels; "
        "if they mean the same, spell them alike in the file."
        for column in predictors
        for full in column.levels
        if full.casefold() in _OFTEN_SHORTENED
        for short in column.levels
        if short != full and full.casefold().startswith(short.casefold())
    ]
