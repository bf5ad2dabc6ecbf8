"""The user's choices about how a file is read. None means: take it from the file."""

import msgspec


class Reading(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    sheet: str | None = None
