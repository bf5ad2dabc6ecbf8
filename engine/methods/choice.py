"""The user's choice of one method."""

import msgspec

from engine.runtime.options import Value


class MethodChoice(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    options: dict[str, Value] = {}
    """Only the options that differ from their defaults."""


FIND_METHODS = (MethodChoice("lasso"), MethodChoice("bayesian-panel"))
"""The window's default. It is needed at the start, before the methods themselves are loaded."""
