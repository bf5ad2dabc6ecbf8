"""Keeps the first export from hanging a program with several threads on Windows."""

import ctypes
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import cast


def load_plotting_libraries() -> None:
    """Call this before any thread starts. It imports nothing, so it is quick, and only Windows has such files.

    Matplotlib's libraries wait for the GIL as they load, while holding Windows' loader lock. A thread that has
    the GIL needs that lock for as little as starting a timer, and then each waits for the other for ever.
    """
    for folder in cast(ModuleSpec, find_spec("matplotlib")).submodule_search_locations or ():
        for library in Path(folder).glob("*.pyd"):
            ctypes.CDLL(str(library))
