"""Files are written whole or not at all."""

import errno
import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from engine.errors import Refusal

Saved = TypeVar("Saved", bound=msgspec.Struct)

# Far longer than any save takes, since another process may be writing in the same folder.
SECONDS_UNTIL_ABANDONED = 3600
# On Windows, virus scanners and OneDrive hold a new file for a moment.
_SECONDS_BETWEEN_RENAMES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)

_NO_FOLDER = "its folder does not exist; choose another folder"
_FOLDER_CLOSED = "you may not write in its folder; choose another folder"
_DISK_FULL = "the disk is full; free some space or choose another disk"
_IN_USE = "it is open in another program, such as Excel, or is protected; close it or choose another name"
_REASONS = {
    errno.ENOENT: _NO_FOLDER,
    errno.ENOTDIR: _NO_FOLDER,
    errno.EACCES: _FOLDER_CLOSED,
    errno.EPERM: _FOLDER_CLOSED,
    errno.EROFS: _FOLDER_CLOSED,
    errno.ENOSPC: _DISK_FULL,
    errno.EDQUOT: _DISK_FULL,
    errno.ENAMETOOLONG: "its name is too long; choose a shorter one",
}


@contextmanager
def written_whole(path: Path | str) -> Iterator[BinaryIO]:
    """A binary stream that replaces `path` when the block ends. After any failure, `path` is as it was."""
    with _draft_beside(path) as (draft, target):
        _remove_abandoned_drafts(target.parent)
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        # Some drives, such as memory sticks, have no permissions to keep.
        with suppress(OSError):
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        try:
            _replace_patiently(draft, target)
        except PermissionError as error:
            raise _refusal(path, _IN_USE) from error


def _replace_patiently(draft: Path, target: Path) -> None:
    for seconds in _SECONDS_BETWEEN_RENAMES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def is_same_file(path: Path, other: Path) -> bool:
    with suppress(OSError):
        return path.samefile(other)
    return False


def check_writable(path: Path | str) -> None:
    """Refuse now what `written_whole` would refuse after the work is done."""
    with _draft_beside(path):
        pass


@contextmanager
def _draft_beside(path: Path | str) -> Iterator[tuple[Path, Path]]:
    """An empty file in the target's folder, where renaming is atomic, and the target behind any link."""
    try:
        target = Path(os.path.realpath(path))
        _check_replaceable(target, path)
        draft = target.with_name(f".lariat-{secrets.token_hex(6)}.tmp")
        draft.touch(exist_ok=False)
        try:
            yield draft, target
        finally:
            # A scanner may hold it still; a later save then clears it away.
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        other = f"the system reported “{error.strerror or error}”; choose another name or folder"
        raise _refusal(path, _REASONS.get(error.errno or 0, other)) from error


def _remove_abandoned_drafts(folder: Path) -> None:
    """A save that is killed leaves its draft beside the target."""
    with suppress(OSError):
        for draft in folder.glob(f".lariat-{'[0-9a-f]' * 12}.tmp"):
            if time.time() - draft.stat().st_mtime > SECONDS_UNTIL_ABANDONED:
                draft.unlink()


def _check_replaceable(target: Path, path: Path | str) -> None:
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return
    if stat.S_ISDIR(mode):
        raise _refusal(path, "it is a folder; give a file name")
    if not stat.S_ISREG(mode):
        raise _refusal(path, "it is not an ordinary file; choose another name")
    if not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise _refusal(path, "it is read-only; choose another name")
    try:
        # Windows denies this while Excel or Word holds the file.
        target.open("r+b").close()
    except PermissionError as error:
        raise _refusal(path, _IN_USE) from error


def _refusal(path: Path | str, reason: str) -> Refusal:
    return Refusal(f"“{path}” cannot be saved because {reason}.")


def save_json(choices: msgspec.Struct, path: Path) -> None:
    """For a person to read and edit."""
    with written_whole(path) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(choices)))


def load_json(path: Path, kind: type[Saved], noun: str) -> Saved:
    """`noun` is what a refusal calls the file."""
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=kind)
    except OSError as error:
        raise Refusal(f"The {noun} “{path}” cannot be opened: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refusal(f"“{path}” is not a {noun} that Lariat can use: {str(error).rstrip('.')}.") from None
