"""The time of a time-to-event outcome: which columns could be it, and which others tell it."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.cohort import vocabulary
from engine.cohort.blocks import at_limits, count_distinct, read_blocks
from engine.data.dataset import Column, Dataset
from engine.errors import Refusal
from engine.wording import counted


def time_columns(dataset: Dataset, event_column: str = "") -> tuple[str, ...]:
    """The columns that could be the follow-up time; first those whose names say so."""
    columns = [c for c in dataset.columns if c.kind == "numeric" and c.name != event_column]
    possible, named = [], []
    for block in read_blocks(columns, np.arange(dataset.rows)):
        is_amount = (count_distinct(np.sort(block.values, axis=1)) > 2) & ~(block.values < 0).any(axis=1)
        for column, fits in zip(columns[block.span], is_amount.tolist(), strict=True):
            # A named one is offered whatever it holds, so that choosing it says what is wrong with it.
            if vocabulary.names_time(column.name):
                named.append(column.name)
            elif fits:
                possible.append(column.name)
    return (*named, *possible)


def follow_up_times(column: Column, rows: Indices) -> Floats:
    """For every row of the dataset, checked on `rows`."""
    if column.kind != "numeric":
        held = "dates" if column.kind == "date" else "something other than numbers"
        raise Refusal(
            f"“{column.name}” holds {held}; the follow-up time must be a number, such as the days "
            "from the sample to the event or the last contact."
        )
    times = at_limits(column)
    negative = rows[times[rows] < 0]
    if len(negative):
        raise Refusal(
            f"The follow-up time “{column.name}” is negative in {counted(len(negative), 'row')} (the first "
            f"is {times[negative[0]]:g}, in data row {negative[0] + 1:,}); correct such cells or empty them."
        )
    return times
