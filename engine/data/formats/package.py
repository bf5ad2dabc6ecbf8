"""The parts of a zip file, and the relationships between those of an Office file."""

import posixpath
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from engine.data import limits
from engine.runtime.job import Job

_BLOCK_BYTES = 1 << 18


class PartLink(NamedTuple):
    kind: str
    part: str


class Package:
    """Some programs write a part's name with backslashes, or in another case than the links to it."""

    def __init__(self, path: Path, name: str, job: Job) -> None:
        self._path, self._job = path, job
        with zipfile.ZipFile(path) as archive:
            self.entries = archive.infolist()
        limits.check_bytes(name, sum(entry.file_size for entry in self.entries))
        self.parts = {_key(entry.filename): entry for entry in self.entries}

    def open(self, entry: zipfile.ZipInfo) -> IO[bytes]:
        """The file stays open only as long as this stream does."""
        with zipfile.ZipFile(self._path) as archive:
            return archive.open(entry)

    def blocks(self, part: str) -> Iterator[bytes]:
        """Unpacking fails where a part is larger than it claims."""
        with self.open(self.parts[part]) as stream:
            while block := stream.read(_BLOCK_BYTES):
                self._job.check()
                yield block

    def read(self, part: str) -> bytes:
        return b"".join(self.blocks(part))

    def links(self, part: str = "") -> dict[str, PartLink]:
        """By ID, those that lead from a part, or from the package itself, to another part."""
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self.parts:
            return {}
        links = {}
        for link in ElementTree.fromstring(self.read(listing)):
            target = link.get("Target", "").replace("\\", "/")
            spellings = (posixpath.join(folder, target), posixpath.join(folder, unquote(target)), target)
            if found := next((key for key in map(_key, spellings) if key in self.parts), None):
                links[link.get("Id", "")] = PartLink(link.get("Type", "").rpartition("/")[2], found)
        return links

    def linked(self, part: str, kind: str, usual: str) -> str | None:
        """The part of this kind, or else the one with the usual name."""
        found = [link.part for link in self.links(part).values() if link.kind == kind]
        usual = _key(posixpath.join(posixpath.dirname(part), usual))
        return next((name for name in (*found, usual) if name in self.parts), None)


def ending_with(end: bytes, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only after `end`."""
    pending: list[bytes] = []
    for block in blocks:
        whole, found, rest = block.rpartition(end)
        if found:
            yield b"".join([*pending, whole, found])
            pending.clear()
        pending.append(rest)
    yield b"".join(pending)


def _key(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/").lower()
