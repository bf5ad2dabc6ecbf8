"""Starts the window, or a command that has none."""

import io
import sys
from collections.abc import Sequence

from engine.commands.parser import COMMANDS, window_parser
from engine.errors import Refusal


def main(words: Sequence[str] | None = None) -> int:
    # Marker names may hold any letter, whatever the system's code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        return _start(sys.argv[1:] if words is None else words)
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _start(words: Sequence[str]) -> int:
    # Each branch imports only what it needs: a server may have no Qt libraries, and the window must be quick.
    if words and words[0] in COMMANDS:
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
