"""Running a command that has no window."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress

from engine.commands.parser import command_parser
from engine.commands.terminal import show_progress, show_status
from engine.runtime.job import Job


def run_command(words: Sequence[str]) -> int:
    add_arguments, command = _load(words[0])
    parser = command_parser(words[0])
    add_arguments(parser)
    arguments = parser.parse_args(words[1:])
    on_terminal = sys.stderr.isatty()
    job = Job(getattr(arguments, "threads", None), show_progress if on_terminal else None)
    try:
        output = command(arguments, job)
    finally:
        if on_terminal:
            show_status("")
    # A reader such as `head` may stop early.
    with suppress(BrokenPipeError):
        print(output, flush=True)
    return 0


def _load(name: str) -> tuple[Callable[[ArgumentParser], None], Callable[[Namespace, Job], str]]:
    """Only the command that is wanted, since the solver takes longer to load than most files to read."""
    if name == "inspect":
        from engine.commands import inspect

        return inspect.add_arguments, inspect.inspect
    if name == "check":
        from engine.commands import check

        return check.add_arguments, check.check
    if name == "run":
        from engine.commands import run

        return run.add_arguments, run.run
    if name == "predict":
        from engine.commands import predict

        return predict.add_arguments, predict.predict
    from engine.commands import simulate

    return simulate.add_arguments, simulate.simulate
