"""The value that stands in for a cell below a detection limit."""

import numpy as np
from numpy.typing import ArrayLike

from engine.runtime.arrays import Floats


def below_limit_value(lower: ArrayLike, is_stated: ArrayLike, is_log2: ArrayLike) -> Floats:
    """A stated limit over the root of 2, or else half of `lower`, the smallest measured value."""
    # Dividing a negative number would raise it, so such a limit stands as it is.
    divided = np.minimum(lower, np.divide(lower, np.where(is_stated, np.sqrt(2), 2)))
    return np.where(is_log2, np.subtract(lower, np.where(is_stated, 0.5, 1)), divided)
