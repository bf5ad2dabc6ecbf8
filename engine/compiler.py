"""How numba compiles the engine's kernels, and where it keeps them."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching

from engine.processor import SHIPPED_KERNELS, shipped_processor

Function = TypeVar("Function", bound=Callable[..., Any])

ENGINE_FOLDER = Path(__file__).parent

# Sums may be reordered, which lets them vectorise; NaN and infinity keep their meaning.
_FAST_SUMS = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call. It may not allocate arrays."""
    # Without reference counting, passing tuples of arrays is free and compiling is much quicker.
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, error_model="numpy", fastmath=_FAST_SUMS, **options))


def inlined(function: Function) -> Function:
    """A step of one other kernel. Every level of calls is optimised anew, so this one is not made a level."""
    return cast(Function, numba.njit(function, inline="always"))


def entry_kernel(function: Function) -> Function:
    """Compile a function that Python calls. It frees the GIL, is cached, and may not allocate arrays."""
    options: dict[str, Any] = {"_nrt": False, "nogil": True, "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(function, error_model="numpy", fastmath=_FAST_SUMS, **options)
    compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


@cache
def _source_stamp(package: Path) -> str:
    """Numba watches only an entry kernel's own file, but it calls kernels in the files beside it."""
    sources = [path.read_bytes() for path in sorted(package.glob("*.py"))]
    kernels = [source for source in sources if b"engine.compiler" in source]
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

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return str(self._line)

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_file: str) -> "_UserCacheLocator":
        return cls(function)


class _KernelCache(caching.FunctionCache):
    """Looks among the installer's kernels first, and never writes there."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes: Any = (_UserCacheLocator,)

    def _load_overload(self, signature: Any, context: Any) -> Any:
        stamp = self._impl.locator.get_source_stamp()
        shipped = caching.IndexDataCacheFile(str(SHIPPED_KERNELS / stamp), self._impl.filename_base, stamp)
        if (found := shipped.load(self._index_key(signature, context.codegen()))) is not None:
            return self._impl.rebuild(context, found)
        return super()._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        signature, (triple, *processor), code = super()._index_key(signature, codegen)
        # On a Mac the triple ends in the running system's version, which differs from the builder's.
        return signature, (re.sub(r"[\d.]+$", "", triple), *processor), code


if (_model := shipped_processor()) is not None:
    os.environ.update(NUMBA_CPU_NAME=_model, NUMBA_CPU_FEATURES="")
    numba.config.reload_config()
