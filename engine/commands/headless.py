"""Running a command that has no window."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from engine.commands.parser import command_parser
from engine.commands.terminal import show_progress, show_status
from engine.runtime.job import Job


def run_command(words: Sequence[str]) -> int:
    """The first word names a module of this package, and the function in it that does the work."""
    # Only the command that is wanted, since the solver takes longer to load than most files to read.
    name = words[0]
    module, parser = import_module(f"engine.commands.{name}"), command_parser(name)
    module.add_arguments(parser)
    arguments = parser.parse_args(words[1:])
    on_terminal = sys.stderr.isatty()
    job = Job(getattr(arguments, "threads", None), show_progress if on_terminal else None)
    try:
        output = getattr(module, name)(arguments, job)
    finally:
        if on_terminal:
            show_status("")
    # A reader such as `head` may stop early.
    with suppress(BrokenPipeError):
        print(output, flush=True)
    return 0
