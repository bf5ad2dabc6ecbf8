"""Starts the window, or a command that has none."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from engine.commands.parser import COMMANDS, window_parser
from engine.errors import Refusal
from engine.runtime.warmup import COMPILE_FLAG, compile_kernels_aloud


def main(words: Sequence[str] | None = None) -> int:
    _prepare_streams()
    # Lariat's own threads use the cores. BLAS's would only spin beside them.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        return _start(sys.argv[1:] if words is None else words)
    except Refusal as refusal:
        print(refusal.with_flags, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _prepare_streams() -> None:
    # A windowed program on Windows has none.
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        # Marker names may hold any letter, whatever the system's code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _start(words: Sequence[str]) -> int:
    if list(words) == [COMPILE_FLAG]:
        compile_kernels_aloud()
        return 0
    # Each branch imports only what it needs: a server may have no Qt libraries, and the window must be quick.
    if words and words[0] in COMMANDS:
        # A command makes few cycles and many objects that last, which the collector would go through again and again.
        gc.set_threshold(100_000, 50)
        atexit.register(gc.freeze)
        from engine.commands.headless import run_command

        return run_command(words)
    arguments = window_parser().parse_args(words)
    if arguments.self_test:
        from gui.self_test import run_self_test

        return run_self_test(arguments.screenshot)
    from gui.app import run_window

    return run_window(arguments.file)


if __name__ == "__main__":
    sys.exit(main())
