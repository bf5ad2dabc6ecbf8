"""Choices saved as JSON, for a person to read and edit."""

from pathlib import Path
from typing import TypeVar

import msgspec

from engine.errors import Refusal
from engine.files import written_whole

Choices = TypeVar("Choices", bound=msgspec.Struct)


def save_json(choices: msgspec.Struct, path: Path) -> None:
    with written_whole(path) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(choices)))


def load_json(path: Path, kind: type[Choices], noun: str) -> Choices:
    """`noun` is what a refusal calls the file."""
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=kind)
    except OSError as error:
        raise Refusal(f"The {noun} “{path}” cannot be opened: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refusal(f"“{path}” is not a {noun} that Lariat can use: {str(error).rstrip('.')}.") from None
