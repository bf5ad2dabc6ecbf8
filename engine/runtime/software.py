"""The versions of the software that computes results."""

import platform
from functools import cache
from importlib.metadata import version

import engine

_LIBRARIES = ("numpy", "scipy", "numba", "pandas")

Versions = tuple[tuple[str, str], ...]


@cache
def software_versions() -> Versions:
    libraries = ((library, version(library)) for library in _LIBRARIES)
    return (("Lariat", engine.__version__), ("Python", platform.python_version()), *libraries)
