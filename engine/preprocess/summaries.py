"""Statistics of each line of a block, ignoring NaN. They are NaN where a line has too few values."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from engine.runtime.arrays import Floats, Indices

Joinable = TypeVar("Joinable")


def joined(parts: Sequence[Joinable]) -> Joinable:
    """One record of per-marker arrays from those of the blocks."""
    return type(parts[0])(
        **{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])}
    )


# A wide gap is this many times the range of the rest, which is itself at most so many times its middle half.
_GAP, _COMPACT, _MOST_BEYOND_GAP = 3.0, 5.0, 0.15


def count_present(values: Floats) -> Indices:
    return values.shape[1] - np.count_nonzero(np.isnan(values), axis=1)


def middle_values(ordered: Floats) -> Floats:
    """The two values either side of the median, for lines sorted with NaN last."""
    present = count_present(ordered)
    return np.take_along_axis(ordered, np.column_stack([(present - 1) // 2, present // 2]), axis=1)


def median(values: Floats) -> Floats:
    return middle_values(np.sort(values, axis=1)).mean(axis=1)


def outer_values(ordered: Floats) -> tuple[Floats, Floats]:
    """Of lines sorted with NaN last: from each end inwards, the outer values, and then the next.

    They are the outer 1%, or else two values; or as many as lie beyond a wide gap, as slips of a decimal point do.
    """
    present = count_present(ordered)[:, None]
    usual = np.minimum(np.maximum(2, present // 100), (present - 1) // 2)

    def inwards(places: Indices) -> tuple[Floats, Floats]:
        return np.take_along_axis(ordered, places, 1), np.take_along_axis(ordered, present - 1 - places, 1)

    middle = np.subtract(*inwards(present // 4)[::-1])
    outer = [usual.copy(), usual.copy()]
    # Few lines reach far enough to hold such a gap.
    reach = np.subtract(*inwards(usual)[::-1])
    if len(lines := np.flatnonzero((reach > (_GAP + 2) * middle) & (middle > 0))):
        most = (_MOST_BEYOND_GAP * present[lines]).astype(np.intp)
        places = np.minimum(np.arange(most.max() + 1), most)
        rising, falling = (
            ordered[lines[:, None], places],
            ordered[lines[:, None], present[lines] - 1 - places],
        )
        for counts, ends, far in ((outer[0], -rising, -falling[:, -1:]), (outer[1], falling, rising[:, -1:])):
            counts[lines, 0] = np.maximum(counts[lines, 0], _beyond_gap(ends, far, middle[lines]))
    low, high = (np.minimum(np.arange(counts.max(initial=0) + 1), counts) for counts in outer)
    return inwards(low)[0], inwards(high)[1]


def _beyond_gap(falling: Floats, far_end: Floats, middle_half: Floats) -> Indices:
    widths = falling[:, 1:] - far_end
    is_gap = (-np.diff(falling) > _GAP * widths) & (widths < _COMPACT * middle_half)
    return (is_gap * np.arange(1, falling.shape[1])).max(axis=1, initial=0)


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
        return np.sqrt(count) * np.vecdot(squares, centred) / squares.sum(axis=1) ** 1.5
