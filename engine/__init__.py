"""Lariat's engine: from a data file to selected markers and their tables. It imports no Qt."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["analyse", "cross_validate", "select"]

if TYPE_CHECKING:
    from engine.api import cross_validate, select
    from engine.commands.frames import analyse


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the window does not wait for the compiler's import.
    if name in __all__:
        return getattr(import_module("engine.commands.frames" if name == "analyse" else "engine.api"), name)
    raise AttributeError(f"module 'engine' has no attribute {name!r}")
