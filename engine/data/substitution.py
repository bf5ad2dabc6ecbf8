"""The one value that stands in for a marker's cells beyond a detection limit."""

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.data.dataset import Column, Status


def below_limit_value(lower: ArrayLike, is_stated: ArrayLike, is_log2: ArrayLike) -> Floats:
    """A stated limit over the root of 2, or else half of `lower`, the smallest measured value."""
    # Dividing a negative number would raise it, so such a limit stands as it is.
    divided = np.minimum(lower, np.divide(lower, np.where(is_stated, np.sqrt(2), 2)))
    return np.where(is_log2, np.subtract(lower, np.where(is_stated, 0.5, 1)), divided)


def substitutes(column: Column) -> tuple[float, float]:
    """What a cell below the limit becomes, and one above it."""
    known = ~np.isnan(column.values)
    below, above = column.status == Status.BELOW_LIMIT, column.status == Status.ABOVE_LIMIT
    measured, lowers, uppers = (column.values[rows & known] for rows in (~below & ~above, below, above))
    lower = np.median(lowers) if len(lowers) else np.fmin.reduce(measured, initial=np.nan)
    upper = np.median(uppers) if len(uppers) else np.fmax.reduce(measured, initial=np.nan)
    return float(below_limit_value(lower, len(lowers) > 0, column.already_log2)), float(upper)
