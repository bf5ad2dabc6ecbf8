"""Keeps the first export from hanging a program with several threads on Windows."""

import sys


def load_plotting_libraries() -> None:
    """Call this before any thread starts.

    These two wait for the GIL as they load, while holding Windows' loader lock. A thread that has the GIL needs
    that lock for as little as starting a timer, and then each waits for the other for ever.
    """
    if sys.platform == "win32":
        from matplotlib import _image, ft2font  # noqa: F401
