"""After the log and any batch correction: an isolated extreme is moved in, so that one cell decides nothing."""

from dataclasses import dataclass

import numpy as np

from engine.cohort.levels import MOST_CODES
from engine.runtime.arrays import Floats, Indices, Mask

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


def learn_fences(
    lowest: Floats, highest: Floats, distinct: Indices, wanted: Mask, stand_ins: Floats
) -> Fences:
    """From each marker's outer values. Its two `stand_ins` stay inside, unless NaN."""
    low, high = lowest[:, -1], highest[:, -1]
    width = high - low
    room, reach = (
        width * np.where(distinct <= MOST_CODES, _FOR_CODES, each) for each in (WIDENING, ISOLATION)
    )
    least = np.where(lowest >= (low - reach)[:, None], lowest, np.inf).min(axis=1)
    most = np.where(highest <= (high + reach)[:, None], highest, -np.inf).max(axis=1)
    wanted = wanted & (width > 0)
    low = np.where(wanted, np.fmin.reduce([low - room, least, *stand_ins.T]), -np.inf)
    high = np.where(wanted, np.fmax.reduce([high + room, most, *stand_ins.T]), np.inf)
    return Fences(low, high, (lowest < low[:, None]).sum(axis=1) + (highest > high[:, None]).sum(axis=1))
