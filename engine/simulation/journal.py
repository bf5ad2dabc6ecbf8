"""Finished replicates on disk, so that a stopped or crashed study goes on where it was.

Each method at each sample size has a file, named by a hash of everything that its numbers depend on. The
files hold scores and the places of selected markers, never a subject's values.
"""

import hashlib
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
import platformdirs

import engine
from engine.results import Results
from engine.runtime.compiler import ENGINE_FOLDER

_DAYS_KEPT = 90
_CODE_BEHIND_THE_NUMBERS = (
    "outcomes/**/*.py",
    "solver/*.py",
    "tuning/*.py",
    "methods/*.py",
    "preprocess/*.py",
    "simulation/designs/*.py",
    "simulation/scoring.py",
    "simulation/runner.py",
)


class Record(msgspec.Struct, frozen=True, array_like=True):
    replicate: int
    scores: dict[str, float] = {}
    selected: list[int] = []
    problem: str = ""


def usual_folder() -> Path:
    return platformdirs.user_cache_path("Lariat", appauthor=False) / "simulations"


@cache
def software_stamp() -> str:
    digest = hashlib.sha256(
        " ".join([engine.__version__, *map(version, ("numpy", "scipy", "numba"))]).encode()
    )
    for pattern in _CODE_BEHIND_THE_NUMBERS:
        for path in sorted(ENGINE_FOLDER.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def data_stamp(data: Results) -> str:
    cohort, sample, recipe = data.cohort, data.sample, data.recipe
    digest = hashlib.sha256(msgspec.json.encode([recipe.design, recipe.preprocessing, data.terms]))
    arrays = [cohort.rows, sample.target.y, *sample.columns]
    for column in (*cohort.predictors, *filter(None, [cohort.batch])):
        arrays += [column.values, column.status]
    arrays += [] if cohort.subjects is None else [cohort.subjects]
    arrays += [] if sample.remeasured is None else [sample.remeasured.values]
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def forget_old(folder: Path) -> None:
    for path in folder.glob("*.replicates"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _DAYS_KEPT * 86400:
                path.unlink()


class Journal:
    def __init__(self, folder: Path, identity: object) -> None:
        described = msgspec.json.encode([software_stamp(), identity], order="sorted")
        self._path = folder / f"{hashlib.sha256(described).hexdigest()[:32]}.replicates"

    def records(self) -> Iterator[Record]:
        """Replicates 0, 1, 2 and so on. Lines that a crash damaged, or that two runs both wrote, are passed over."""
        wanted = 0
        with suppress(OSError), self._path.open("rb") as stream:
            for line in stream:
                checksum, _, text = line.rstrip(b"\n").partition(b" ")
                if checksum == _checksum(text):
                    record = msgspec.json.decode(text, type=Record)
                    if record.replicate == wanted:
                        wanted += 1
                        yield record

    def append(self, record: Record) -> None:
        text = msgspec.json.encode(record)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as stream:
            # The line break comes first, to part this record from one that was cut short.
            stream.write(b"\n" + _checksum(text) + b" " + text)


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
