"""The streams of a compound file, which is what holds an xls, a Word document or an encrypted xlsx."""

from struct import unpack_from

import numpy as np

_SMALL_SECTOR, _SMALLEST_LARGE_STREAM, _ENTRY = 64, 4096, 128


class Compound:
    def __init__(self, data: bytes) -> None:
        self._size = size = 1 << unpack_from("<H", data, 30)[0]
        self._sectors = memoryview(data)[size:]
        directory, _, _, self._small_table, more = unpack_from("<5I", data, 48)
        count = -(-len(self._sectors) // size)
        places = _numbers(data[76:512])
        while more < count and len(places) < count + 109:
            *found, more = _numbers(self._sectors[more * size :][:size])
            places += found
        self._table = _numbers(b"".join(self._sectors[at * size :][:size] for at in places if at < count))
        entries = self._large(directory)
        self.streams: dict[str, tuple[int, int]] = {}
        """By name in lower case: the first sector and the length."""
        for at in range(0, len(entries) - _ENTRY + 1, _ENTRY):
            name = entries[at : at + 64].decode("utf-16-le", "replace").partition("\0")[0]
            self.streams.setdefault(name.lower() if at else "/", unpack_from("<II", entries, at + 116))

    def read(self, name: str) -> bytes:
        first, length = self.streams[name]
        if length >= _SMALLEST_LARGE_STREAM:
            return self._large(first)[:length]
        sectors, table = self._large(self.streams["/"][0]), _numbers(self._large(self._small_table))
        return _chain(memoryview(sectors), _SMALL_SECTOR, table, first)[:length]

    def _large(self, first: int) -> bytes:
        return _chain(self._sectors, self._size, self._table, first)


def _chain(sectors: memoryview, size: int, table: list[int], at: int) -> bytes:
    found: dict[int, memoryview] = {}
    while at < len(table) and at not in found:
        found[at], at = sectors[at * size :][:size], table[at]
    return b"".join(found.values())


def _numbers(data: bytes | memoryview) -> list[int]:
    return list(np.frombuffer(data, "<u4", len(data) // 4).tolist())
