"""How numba compiles the engine's kernels, and where it keeps them."""

import hashlib
import os
import pickle
import re
from collections.abc import Callable, Set
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching

from engine.runtime.processor import SHIPPED_KERNELS, shipped_processor

Function = TypeVar("Function", bound=Callable[..., Any])

ENGINE_FOLDER = Path(__file__).parents[1]

# Sums may be reordered, which lets them vectorise; NaN and infinity keep their meaning.
_FAST_SUMS = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function, liberties: Set[str] = _FAST_SUMS) -> Function:
    """Compile a function that only other kernels call. It may not allocate arrays."""
    # Without reference counting, passing tuples of arrays is free and compiling is much quicker.
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, error_model="numpy", fastmath=set(liberties), **options))


def as_written(function: Function) -> Function:
    """A kernel whose sums keep their order."""
    return kernel(function, {"contract"})


def inlined(function: Function) -> Function:
    """A step of one other kernel. Every level of calls is optimised anew, so this one is not made a level."""
    return cast(Function, numba.njit(function, inline="always"))


def entry_kernel(function: Function, counts_references: bool = False) -> Function:
    """Compile a function that Python calls. It frees the GIL, is cached, and may not allocate arrays."""
    options: dict[str, Any] = {"_nrt": counts_references, "nogil": True, "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(function, error_model="numpy", fastmath=_FAST_SUMS, **options)
    compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def random_kernel(function: Function) -> Function:
    """An entry kernel that takes a numpy Generator, which would never be freed unless references are counted."""
    return entry_kernel(function, counts_references=True)


@cache
def _source_stamp(package: Path) -> str:
    """Numba watches only an entry kernel's own file, but it calls kernels in the files beside it."""
    sources = [path.read_bytes() for path in sorted(package.glob("*.py"))]
    kernels = [source for source in sources if b"engine.runtime.compiler" in source]
    return hashlib.sha256(b"".join([Path(__file__).read_bytes(), *kernels])).hexdigest()[:16]


class _UserCacheLocator(caching._CacheLocator):
    """Keeps the engine's kernels in the user's cache folder, which is writable wherever the app is."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # In a frozen app the module knows where its file is, and the function's code does not.
        self._py_file = function.__globals__["__file__"]
        self._line = function.__code__.co_firstlineno
        self._stamp = _source_stamp(Path(self._py_file).parent)

    def get_cache_path(self) -> str:
        usual = platformdirs.user_cache_path("Lariat", appauthor=False) / "kernels"
        return str(Path(os.environ.get("NUMBA_CACHE_DIR") or usual) / self._stamp)

    def ensure_cache_path(self) -> None:
        # Numba also makes a temporary file, which Python on Windows retries endlessly in a closed folder.
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return str(self._line)

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_file: str) -> "_UserCacheLocator":
        return cls(function)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Takes whatever is damaged for absent, so that it is compiled and saved again."""

    def save(self, key: Any, data: Any) -> None:
        # Damaged machine code would crash the process, and a rebuilt index may name another kernel's file.
        packed = self._dump((key, data))
        super().save(key, (hashlib.sha256(packed).digest(), packed))

    def load(self, key: Any) -> Any:
        # Unpickling damaged bytes can raise anything.
        with suppress(Exception):
            digest, packed = super().load(key)
            if digest == hashlib.sha256(packed).digest():
                saved_key, data = pickle.loads(packed)
                return data if saved_key == key else None
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}


class _KernelCache(caching.FunctionCache):
    """Looks among the installer's kernels first, and never writes there."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes: Any = (_UserCacheLocator,)

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name, stamp = self._impl.filename_base, self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, name, stamp)
        self._shipped = _CheckedFiles(str(SHIPPED_KERNELS / stamp), name, stamp)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # A read-only or full disk only means compiling again next time.
        with suppress(OSError):
            super().save_overload(signature, compiled)

    def _load_overload(self, signature: Any, context: Any) -> Any:
        if (found := self._shipped.load(self._index_key(signature, context.codegen()))) is not None:
            return self._impl.rebuild(context, found)
        return super()._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        signature, (triple, *processor), code = super()._index_key(signature, codegen)
        # On a Mac the triple ends in the running system's version, which differs from the builder's.
        return signature, (re.sub(r"[\d.]+$", "", triple), *processor), code


if (_model := shipped_processor()) is not None:
    os.environ.update(NUMBA_CPU_NAME=_model, NUMBA_CPU_FEATURES="")
    numba.config.reload_config()
