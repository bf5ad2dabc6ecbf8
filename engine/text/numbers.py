"""Numbers as people read them."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal

Format = Literal["text", "count", "number", "score", "percent", "p-value"]


_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def format_cell(cell: Any, format: Format = "number") -> str:
    """A cell as people read it. Numbers keep three significant digits, and scores three decimals."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if math.isnan(cell):
        return ""
    if format == "count":
        return f"{cell:,.0f}"
    if format == "percent":
        # A small risk is not none. The margin is for a double's noise.
        is_near_an_end = 1e-12 < min(cell, 1 - cell) < 0.0005
        return ("<0.1%" if cell < 0.5 else ">99.9%") if is_near_an_end else f"{cell:.1%}"
    if format == "score":
        return f"{cell:z.3f}"
    if format == "p-value":
        return "<0.001" if cell < 0.001 else f"{cell:.3f}"
    if format == "text" or cell == 0 or math.isinf(cell):
        return in_full(cell)
    places = decimal_places(cell)
    return f"{cell:.2e}" if places is None else f"{cell:,.{places}f}"


def typeset(cell: Any, format: Format = "number") -> str:
    """For print, where a number has a true minus sign and power of ten."""
    text = format_cell(cell, format)
    if isinstance(cell, str):
        return text
    digits, _, power = text.partition("e")
    return digits.replace("-", "−") + (power and f"\u00a0×\u00a010{str(int(power)).translate(_RAISED)}")


def typeset_alike(numbers: Sequence[float]) -> list[str]:
    """An estimate and its limits, all to the decimals that give the largest of them three digits."""
    largest = max((abs(each) for each in numbers if math.isfinite(each)), default=0)
    if not 1e-4 <= largest < 1e7:
        return [typeset(each) for each in numbers]
    places = max(0, 2 - math.floor(math.log10(to_digits(largest, 3))))
    return ["" if math.isnan(each) else f"{each:z,.{places}f}".replace("-", "−") for each in numbers]


def ratio(value: float) -> str:
    """An odds or hazard ratio in a paper. One beyond a thousandfold says only that the data set it no bound."""
    if math.isnan(value):
        return ""
    if not 0.001 <= value <= 1000:
        return "<0.001" if value < 1 else ">1,000"
    # A limit of 0.996 leaves out "no effect", which 1.00 would not show.
    is_fine = value < 0.0995 or 0.0005 < abs(value - 1) < 0.005
    return f"{value:,.{3 if is_fine else 2 if value < 9.995 else 1 if value < 99.95 else 0}f}"


def decimal_places(number: float) -> int | None:
    """How many show three significant digits; None where scientific notation reads better."""
    size = abs(number)
    if not 1e-4 <= size < 1e7:
        return None
    # A ratio such as 1.004 per unit must not be rounded to "no effect".
    if 0 < abs(size - 1) < 0.01:
        return min(8, 1 - math.floor(math.log10(abs(size - 1))))
    # By its size once rounded, so that 9.998 is 10.0 and not 10.00.
    return max(0, 2 - math.floor(math.log10(float(f"{size:.2e}"))))


def percent(share: float) -> str:
    return f"{in_full(to_digits(100 * share, 3))}%"


def decimals(score: float) -> str:
    """Two, unless that would pass off a score as perfect, or as nothing."""
    places = 3 if 0.99 < score < 1 or 0 < abs(score) < 0.005 else 2
    return f"{score:z.{places}f}".replace("-", "−")


def rounded(amount: float) -> str:
    """To four significant digits, without an exponent at the sizes that assays report."""
    return in_full(to_digits(amount, 4))


def significant(value: float, digits: int) -> str:
    is_plain = 1e-9 <= abs(value) < 1e12
    text = f"{Decimal(in_full(to_digits(value, digits))):f}" if is_plain else f"{value:z.{digits}g}"
    return text.replace("-", "−", value < 0)


def round_step(width: float) -> float:
    """A round step that cuts `width` into ten parts at most."""
    power = 10.0 ** math.floor(math.log10(width / 10))
    return next(multiple * power for multiple in (1, 2, 5, 10) if multiple * power * 10.001 >= width)


def even_values(low: float, high: float) -> list[float]:
    step = round_step(high - low)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [to_digits(multiple * step, 10) for multiple in multiples]


def in_full(number: float) -> str:
    """As it would be typed: every digit, but none of a double's noise."""
    return f"{number:.15g}"


def with_commas(number: float) -> str:
    return f"{number:,.10g}"


def to_digits(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
