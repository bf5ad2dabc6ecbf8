"""Lariat's engine: from a data file to selected markers and their tables. It imports no Qt."""

from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["cross_validate", "select"]

if TYPE_CHECKING:
    from engine.api import cross_validate, select


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the window does not wait for the compiler's import.
    if name in __all__:
        from engine import api

        return getattr(api, name)
    raise AttributeError(f"module 'engine' has no attribute {name!r}")
