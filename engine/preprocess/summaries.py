"""Statistics of each line of a block, ignoring NaN. They are NaN where a line has too few values."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from engine.arrays import Floats, Indices

Part = TypeVar("Part")


def joined(parts: Sequence[Part]) -> Part:
    """One record of per-marker arrays from those of the blocks."""
    return type(parts[0])(
        **{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])}
    )


def count_present(values: Floats) -> Indices:
    return values.shape[1] - np.count_nonzero(np.isnan(values), axis=1)


def middle_values(ordered: Floats) -> Floats:
    """The two values either side of the median, for lines sorted with NaN last."""
    present = count_present(ordered)
    return np.take_along_axis(ordered, np.column_stack([(present - 1) // 2, present // 2]), axis=1)


def median(values: Floats) -> Floats:
    return middle_values(np.sort(values, axis=1)).mean(axis=1)


def outer_values(ordered: Floats) -> tuple[Floats, Floats]:
    """Of lines sorted with NaN last: from each end inwards, the outer 1%, or else two values, and then the next."""
    present = count_present(ordered)[:, None]
    outer = np.minimum(np.maximum(2, present // 100), (present - 1) // 2)
    places = np.minimum(np.arange(outer.max(initial=0) + 1), outer)
    return np.take_along_axis(ordered, places, axis=1), np.take_along_axis(
        ordered, present - 1 - places, axis=1
    )


def core_range(ordered: Floats) -> tuple[Floats, Floats]:
    """The ends of each line, once its outer values are set aside."""
    lowest, highest = outer_values(ordered)
    return lowest[:, -1], highest[:, -1]


def deviations(values: Floats) -> tuple[Indices, Floats, Floats]:
    """The count, the mean, and each value's distance from the mean with 0 for NaN."""
    absent = np.isnan(values)
    count = values.shape[1] - np.count_nonzero(absent, axis=1)
    centred = values.copy()
    centred[absent] = 0
    with np.errstate(invalid="ignore"):
        mean = centred.sum(axis=1) / count
    centred -= mean[:, None]
    centred[absent] = 0
    return count, mean, centred


def skewness(values: Floats) -> Floats:
    count, _, centred = deviations(values)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        squares = centred * centred
        return np.sqrt(count) * (squares * centred).sum(axis=1) / squares.sum(axis=1) ** 1.5
