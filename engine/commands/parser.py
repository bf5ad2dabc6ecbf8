"""The command line's grammar. It is light to import, because the window starts through it too."""

import argparse
from pathlib import Path
from typing import NoReturn

from engine import __version__
from engine.errors import Refusal

COMMANDS = ("inspect", "check", "run", "predict", "simulate")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message[0].upper()}{message[1:]}; see “{self.prog} --help”.")


def window_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "lariat",
        description="Choose biomarkers with the lasso and its relatives. With no command, opens the window.",
        epilog=f"Commands without a window: {', '.join(COMMANDS)}. See “lariat COMMAND --help”.",
    )
    add = parser.add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help="a data file or a .lariat project to open")
    add("--version", action="version", version=f"Lariat {__version__}")
    add("--self-test", action="store_true", help="run an example in the window, and exit")
    add("--screenshot", type=Path, metavar="FILE.png", help="with --self-test: save a picture")
    return parser


def command_parser(command: str) -> argparse.ArgumentParser:
    """With no arguments yet: each command's module adds its own."""
    return _Parser(f"lariat {command}", formatter_class=argparse.RawDescriptionHelpFormatter)
