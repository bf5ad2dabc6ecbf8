"""Values to plain JSON and back. The format says which records there are; this says how each is written.

A record is `{"record": name, field: value, ...}`, a tuple is a list, and anything else that JSON lacks is
an object with one key: `array`, `float`, `mapping`, `method`, `family` or `shared`.
"""

import math
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.methods.catalogue import METHODS
from engine.methods.method import Method
from engine.project.archive import Damaged
from engine.project.format import RECORDS, SHARED, fits
from engine.runtime.job import Job
from engine.solver.family import Family, families


class Encoder:
    def __init__(self, job: Job) -> None:
        self.arrays: list[NDArray[Any]] = []
        self.shared: list[Any] = []
        self._places: dict[int, int] = {}
        self._by_content: dict[object, int] = {}
        self._names = {record.kind: name for name, record in RECORDS.items()}
        self._job = job

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": str(value)}
        if isinstance(value, np.ndarray):
            if id(value) not in self._places:
                # Analyses that read the file apart still hold the same cells.
                key = (
                    value.dtype.str,
                    value.shape,
                    value.flags.c_contiguous,
                    sha256(value.ravel("K").data).digest(),
                )
                self._places[id(value)] = place = self._by_content.setdefault(key, len(self.arrays))
                self.arrays += [value] * (place == len(self.arrays))
            return {"array": self._places[id(value)]}
        if isinstance(value, SHARED):
            if id(value) not in self._places:
                self.shared.append(self._record(value))
                self._places[id(value)] = len(self.shared) - 1
            return {"shared": self._places[id(value)]}
        if type(value) in self._names:
            return self._record(value)
        if type(value) is tuple:
            return [self.encode(item) for item in value]
        if isinstance(value, Mapping):
            return {"mapping": [self.encode(pair) for pair in value.items()]}
        if isinstance(value, Method):
            return {"method": value.id}
        if isinstance(value, Family):
            return {"family": value.name}
        raise TypeError(f"{type(value).__name__} is not among the records of engine.project.format.")

    def _record(self, value: Any) -> msgspec.Raw:
        """Written at once: a wide study's records, in one call, would hold the interpreter long enough to notice."""
        self._job.check()
        name = self._names[type(value)]
        attributes = RECORDS[name].attributes.items()
        fields = {field: self.encode(getattr(value, attribute)) for field, attribute in attributes}
        return msgspec.Raw(msgspec.json.encode({"record": name} | fields))


class Decoder:
    """Makes only the format's records, and only from exactly their fields, of the types that they declare."""

    def __init__(self, arrays: Sequence[NDArray[Any]], shared: Sequence[Any], job: Job) -> None:
        self._job = job
        self._known: dict[str, Any] = {"array": arrays, "shared": [], "method": METHODS, "family": families()}
        # Each refers only to those before it.
        for record in shared:
            self._known["shared"].append(self._record(record))

    def decode(self, stored: Any) -> Any:
        if isinstance(stored, list):
            return tuple(map(self.decode, stored))
        if not isinstance(stored, dict):
            return stored
        if "record" in stored:
            return self._record(stored)
        ((kind, content),) = stored.items()
        if kind == "float":
            return float(content)
        return dict(self.decode(content)) if kind == "mapping" else self._known[kind][content]

    def _record(self, stored: dict[str, Any]) -> Any:
        self._job.check()
        record, values = RECORDS[stored["record"]], {}
        if len(stored) != 1 + len(record.attributes):
            raise Damaged(stored["record"])
        for name, attribute in record.attributes.items():
            values[attribute] = self.decode(stored[name])
            if not fits(record.types[name])(values[attribute]):
                raise Damaged(f"{stored['record']}.{name}")
        return record.kind(**values)
