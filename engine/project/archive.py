"""The zip around a project: a header, one JSON document, and the bytes of its arrays."""

import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

import engine
from engine.errors import Refusal
from engine.runtime.files import written_whole
from engine.runtime.job import Job

VERSION = 2

_HEADER, _DOCUMENT, _INDEX, _ARRAYS = "lariat.json", "project.json", "arrays.json", "arrays.bin"
_MOST_BYTES = {_HEADER: 1 << 12, _DOCUMENT: 1 << 28, _INDEX: 1 << 26, _ARRAYS: 1 << 32}
# A larger member is stored as it is. That is far quicker, and no small file can unpack to a huge one.
_MOST_COMPRESSED = 1 << 23
_CHUNK, _DEEPEST_SPLIT = 1 << 22, 8
_FORMAT = "lariat-project"


class Damaged(Exception):
    """The file is not what any release of Lariat wrote."""


class _Header(msgspec.Struct):
    format: str
    version: int
    saved_by: str = ""


class _Entry(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    dtype: Literal["<f8", "<f4", "<i8", "<i4", "<i2", "|i1", "|u1", "|b1"]
    shape: tuple[Annotated[int, msgspec.Meta(ge=0)], ...]
    order: Literal["C", "F"]
    """Kept because the order of a matrix's sums, and so their last digit, depends on it."""

    @property
    def size(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize


def write_archive(path: Path, document: Any, arrays: Sequence[NDArray[Any]], job: Job) -> None:
    index = [_entry(array) for array in arrays]
    texts = {
        _HEADER: msgspec.json.encode(_Header(_FORMAT, VERSION, engine.__version__)),
        _DOCUMENT: msgspec.json.encode(document),
        _INDEX: msgspec.json.encode(index),
    }
    sizes = {name: len(text) for name, text in texts.items()} | {_ARRAYS: sum(entry.size for entry in index)}
    if any(size > _MOST_BYTES[name] for name, size in sizes.items()):
        raise Refusal("This study is too large for a project file; save its recipe and its workbook instead.")
    with written_whole(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, size in sizes.items():
            member = zipfile.ZipInfo(name)
            member.file_size = size
            member.compress_type = zipfile.ZIP_DEFLATED if size <= _MOST_COMPRESSED else zipfile.ZIP_STORED
            with archive.open(member, "w") as sink:
                if name in texts:
                    sink.write(texts[name])
                    continue
                for chunk in _chunks(arrays, index, f"Saving {path.name}", job):
                    sink.write(chunk)
        job.check()


def read_archive(path: Path, job: Job) -> tuple[int, Any, list[NDArray[Any]]]:
    """The version, the document and the arrays."""
    with path.open("rb") as stream, _noticing_damage(), zipfile.ZipFile(stream) as archive:

        def member(name: str) -> IO[bytes]:
            return archive.open(_checked(archive.getinfo(name), path))

        def parsed(name: str, type: Any) -> Any:
            with member(name) as source:
                # Never more than the size that was checked, whatever the compressed bytes hold.
                return msgspec.json.decode(source.read(archive.getinfo(name).file_size + 1), type=type)

        _check_version(header := parsed(_HEADER, _Header), path)
        index = parsed(_INDEX, list[_Entry])
        with member(_ARRAYS) as source:
            if sum(entry.size for entry in index) != archive.getinfo(_ARRAYS).file_size:
                raise Damaged
            arrays = [np.empty(entry.shape, entry.dtype, entry.order) for entry in index]
            for chunk in _chunks(arrays, index, f"Opening {path.name}", job):
                chunk[:] = source.read(len(chunk))
        return header.version, _in_pieces(parsed(_DOCUMENT, msgspec.Raw), _DEEPEST_SPLIT), arrays


def _in_pieces(text: msgspec.Raw, depth: int) -> Any:
    """One call would hold the interpreter for as long as a wide study's whole document takes."""
    if len(text) < _CHUNK or not depth:
        return msgspec.json.decode(text)
    parts = msgspec.json.decode(text, type=dict[str, msgspec.Raw] | list[msgspec.Raw])
    if isinstance(parts, list):
        return [_in_pieces(part, depth - 1) for part in parts]
    return {name: _in_pieces(part, depth - 1) for name, part in parts.items()}


def _entry(array: NDArray[Any]) -> _Entry:
    order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
    # Checked, so that nothing is saved that could not be opened.
    return msgspec.convert([array.dtype.str, array.shape, order], _Entry)


def _chunks(
    arrays: Sequence[NDArray[Any]], index: Sequence[_Entry], text: str, job: Job
) -> Iterator[memoryview]:
    done, total = 0, sum(entry.size for entry in index)
    for array, entry in zip(arrays, index, strict=True):
        flat = array.ravel(entry.order).view(np.uint8).data
        for start in range(0, len(flat), _CHUNK):
            job.progress(text, (done + start) / total)
            yield flat[start : start + _CHUNK]
        done += len(flat)


def _checked(member: zipfile.ZipInfo, path: Path) -> zipfile.ZipInfo:
    is_stored = member.compress_type == zipfile.ZIP_STORED
    if member.file_size > min(_MOST_BYTES[member.filename], math.inf if is_stored else _MOST_COMPRESSED):
        raise Refusal(
            f"“{path.name}” would unpack to more than any project that Lariat saves, so it is not opened; "
            "use a copy that Lariat saved."
        )
    if member.file_size > path.stat().st_size if is_stored else member.compress_type != zipfile.ZIP_DEFLATED:
        raise Damaged
    return member


def _check_version(header: _Header, path: Path) -> None:
    if header.format != _FORMAT or header.version < 1:
        raise Damaged
    if header.version > VERSION:
        raise Refusal(f"“{path.name}” was saved by a newer version of Lariat; update Lariat to open it.")


@contextmanager
def _noticing_damage() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    # zipfile has no one error for a bad archive: RuntimeError is for passwords, OSError for wild offsets.
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError) as error:
        raise Damaged from error
    except msgspec.DecodeError as error:
        raise Damaged from error
