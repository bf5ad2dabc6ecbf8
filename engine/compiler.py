"""How numba compiles the engine's kernels, and where it keeps them."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching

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
    options: dict[str, Any] = {"_nrt": False, "nogil": True, "cache": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, error_model="numpy", fastmath=_FAST_SUMS, **options))


@cache
def _source_stamp(package: Path) -> str:
    """Numba watches only an entry kernel's own file, but it calls kernels in the files beside it."""
    sources = [path.read_bytes() for path in sorted(package.glob("*.py"))]
    kernels = [source for source in sources if b"engine.compiler" in source]
    return hashlib.sha256(b"".join([Path(__file__).read_bytes(), *kernels])).hexdigest()[:16]


class UserCacheLocator(caching._CacheLocator):
    """Keeps the engine's kernels in the user's cache folder, which is writable wherever the app is."""

    def __init__(self, function: Callable[..., Any], source_file: str) -> None:
        self._py_file = source_file
        self._line = function.__code__.co_firstlineno
        self._stamp = _source_stamp(Path(source_file).parent)

    def get_cache_path(self) -> str:
        return str(platformdirs.user_cache_path("Lariat", appauthor=False) / "kernels" / self._stamp)

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return str(self._line)

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_file: str) -> "UserCacheLocator | None":
        return cls(function, source_file) if Path(source_file).is_relative_to(ENGINE_FOLDER) else None


# Numba's own locators follow, for any other code in the process.
os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = ",".join(
    [f"{__name__}.UserCacheLocator", *(locator.__name__ for locator in caching.CacheImpl._locator_classes)]
)
numba.config.reload_config()
