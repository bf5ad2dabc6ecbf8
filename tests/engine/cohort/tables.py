"""Small datasets for tests, built without a file."""

import numpy as np

from engine.cohort.design import Design, Outcome
from engine.data.dataset import Column, Dataset, Status
from engine.data.reading import Reading


def numbers(name, cells, **fields):
    """Cells are numbers, None, or text such as "<2", ">9" and "<" (a limit that is not stated)."""
    values, status = np.full(len(cells), np.nan), np.zeros(len(cells), np.uint8)
    for row, cell in enumerate(cells):
        if isinstance(cell, str):
            status[row] = Status.BELOW_LIMIT if cell[0] == "<" else Status.ABOVE_LIMIT
            values[row] = float(cell[1:] or "nan")
        elif cell is None or np.isnan(cell):
            status[row] = Status.MISSING
        else:
            values[row] = cell
    return Column(name, "numeric", values, status, **fields)


def labels(name, cells, kind="categorical"):
    levels = {cell: index for index, cell in enumerate(dict.fromkeys(c for c in cells if c is not None))}
    coded = numbers(name, [levels.get(cell) for cell in cells])
    return Column(name, kind, coded.values, coded.status, tuple(map(str, levels)))


def table(*columns, **fields):
    return Dataset("study.csv", columns, Reading(), **fields)


def noise(name, rows, seed=0):
    return numbers(name, np.random.default_rng(seed).normal(size=rows))


def alternating(rows):
    return numbers("y", np.arange(rows) % 2)


def design(outcome="y", **fields):
    return Design(outcome=Outcome(column=outcome) if isinstance(outcome, str) else outcome, **fields)
