"""The user's choices about preprocessing."""

from typing import Literal

import msgspec


class Plan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    preset: Literal["continuous", "vasquez2016"] = "continuous"
