"""The user's choices about what each column is for, and which rows take part."""

from typing import Literal

import msgspec

Role = Literal["predictor", "always-included", "batch", "subject", "identifier", "ignored"]


class Outcome(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    column: str
    family: str | None = None
    event: str | None = None
    reference: str | None = None


class Design(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    outcome: Outcome | None = None
    roles: dict[str, Role] = {}
    """Only the roles that the user set; every other column keeps its suggested role."""
    gold: dict[str, str] = {}
    """Marker to the column that holds its gold-standard measurement."""
