"""After the log and any batch correction: an isolated extreme is moved in, so that one cell decides nothing."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.cohort.blocks import count_distinct
from engine.cohort.levels import MOST_CODES
from engine.preprocess.summaries import core_range

# In widths of the core range: a value further out than the second is isolated, and none is moved in past the first.
WIDENING, ISOLATION = 0.25, 0.75
# A rare level of a short scale is no slip, though 44 on a scale of 1 to 5 is.
_FOR_CODES = 2.0


@dataclass(frozen=True, eq=False)
class Fences:
    low: Floats
    high: Floats
    """On the scale of the steps before them; infinite where nothing is moved."""
    moved: Indices
    """How many training cells lay outside."""

    def apply(self, values: Floats, markers: Indices | slice) -> Floats:
        return np.clip(values, self.low[markers, None], self.high[markers, None], out=values)


def learn_fences(ordered: Floats, wanted: Mask, stand_ins: Floats) -> Fences:
    """`ordered` has each marker's values sorted, with NaN last. Its two `stand_ins` stay inside, unless NaN."""
    low, high = core_range(ordered)
    width, is_coded = high - low, count_distinct(ordered) <= MOST_CODES
    room, reach = (width * np.where(is_coded, _FOR_CODES, each) for each in (WIDENING, ISOLATION))
    under, within = (
        np.count_nonzero(each, axis=1)
        for each in (ordered < (low - reach)[:, None], ordered <= (high + reach)[:, None])
    )
    least, most = np.take_along_axis(ordered, np.column_stack([under, within - 1]), axis=1).T
    wanted = wanted & (width > 0)
    low = np.where(wanted, np.fmin.reduce([low - room, least, *stand_ins.T]), -np.inf)
    high = np.where(wanted, np.fmax.reduce([high + room, most, *stand_ins.T]), np.inf)
    return Fences(low, high, np.count_nonzero((ordered < low[:, None]) | (ordered > high[:, None]), axis=1))
