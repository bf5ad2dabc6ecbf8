"""Checks on the files that a command will write, made before any work is done."""

from collections.abc import Collection, Sequence
from pathlib import Path

from engine.data.reading import Reading
from engine.errors import Refusal
from engine.runtime.files import check_writable, is_same_file


def check_targets(
    paths: Sequence[Path], option: str, suffixes: Collection[str], inputs: Sequence[Path | None]
) -> None:
    for path in paths:
        check_writable(path)
        require_no_input(path, inputs)
        require_suffix(path, option, suffixes)


def require_no_input(path: Path, inputs: Sequence[Path | None]) -> None:
    if any(each and is_same_file(path, each) for each in inputs):
        raise Refusal(f"“{path}” is one of your input files, which are never changed; choose another name.")


def require_suffix(path: Path, option: str, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise Refusal(f"“{path}” is not a kind of file that {option} writes; use {' or '.join(suffixes)}.")


def files_read(data: Path, reading: Reading) -> list[Path]:
    """The data file, and those that are stacked under it or joined to it."""
    own = [data, *(data.parent / part.path for part in reading.stack if part.path)]
    if reading.join is None:
        return own
    return [*own, *files_read(data.parent / (reading.join.path or data.name), reading.join.reading)]
