"""Round values along a scale."""

import math


def round_step(width: float) -> float:
    """A round step that cuts `width` into ten parts at most."""
    power = 10.0 ** math.floor(math.log10(width / 10))
    return next(multiple * power for multiple in (1, 2, 5, 10) if multiple * power * 10.001 >= width)


def even_values(low: float, high: float) -> list[float]:
    step = round_step(high - low)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{multiple * step:.10g}") for multiple in multiples]
