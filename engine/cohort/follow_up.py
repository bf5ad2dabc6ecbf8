"""The time of a time-to-event outcome, and what it may hold."""

from engine.arrays import Floats, Indices
from engine.cohort.blocks import at_limits
from engine.data.dataset import Column
from engine.errors import Refusal
from engine.wording import counted


def follow_up_times(column: Column, rows: Indices) -> Floats:
    """For every row of the dataset, checked on `rows`."""
    if column.kind != "numeric":
        held = "dates" if column.kind == "date" else "something other than numbers"
        raise Refusal(
            f"“{column.name}” holds {held}; the follow-up time must be a number, such as the days "
            "from the sample to the event or the last contact, or a date that follows another column's."
        )
    times = at_limits(column)
    negative = rows[times[rows] < 0]
    if len(negative):
        raise Refusal(
            f"The follow-up time “{column.name}” is negative in {counted(len(negative), 'row')} (the first "
            f"is {times[negative[0]]:g}, in data row {negative[0] + 1:,}); correct such cells or empty them."
        )
    return times
