"""Which rows take part, and why the others do not."""

from dataclasses import dataclass

import numpy as np

from engine.cohort.design import Design
from engine.cohort.levels import in_group
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.runtime.arrays import Indices, Mask


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Indices
    left_out: tuple[tuple[str, int], ...] = ()
    """Reason and count. A row is counted under the first reason that applies to it."""

    def without(self, leaving: Mask, reason: str) -> "Selection":
        """`leaving` covers every row of the dataset."""
        kept = self.rows[~leaving[self.rows]]
        count = len(self.rows) - len(kept)
        return Selection(kept, (*self.left_out, (reason, count))) if count else self


def filter_rows(dataset: Dataset, design: Design) -> Selection:
    selection = Selection(np.arange(dataset.rows))
    for row_filter in design.filters:
        inside = in_group(dataset.column(row_filter.column), row_filter.group)
        verb = "is not" if row_filter.keep else "is"
        reason = f"“{row_filter.column}” {verb} {row_filter.group.describe()}"
        selection = selection.without(inside != row_filter.keep, reason)
        if not len(selection.rows):
            raise Refusal(f"No row is left after the filter on “{row_filter.column}”; widen or remove it.")
    return selection
