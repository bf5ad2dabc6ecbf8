"""Tails and quantiles of distributions. SciPy is slow to load, and describing a table should not wait for it."""

from types import ModuleType


def special() -> ModuleType:
    from scipy import special

    return special
