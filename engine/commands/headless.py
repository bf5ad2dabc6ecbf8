"""Running a command that has no window."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from engine.commands.arguments import reading_recipe
from engine.commands.inspect import describe
from engine.commands.parser import command_parser
from engine.commands.run import run
from engine.commands.terminal import as_json, show_progress, show_status
from engine.data.read import read_dataset
from engine.job import Job


def _inspect(arguments: Namespace, job: Job) -> str:
    return as_json(describe(read_dataset(arguments.data, reading_recipe(arguments).reading, job)))


_COMMANDS = {"inspect": _inspect, "run": run}


def run_command(words: Sequence[str]) -> int:
    arguments = command_parser().parse_args(words)
    on_terminal = sys.stderr.isatty()
    job = Job(getattr(arguments, "threads", None), show_progress if on_terminal else None)
    try:
        output = _COMMANDS[arguments.command](arguments, job)
    finally:
        if on_terminal:
            show_status("")
    # A reader such as `head` may stop early.
    with suppress(BrokenPipeError):
        print(output, flush=True)
    return 0
