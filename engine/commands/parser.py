"""The command line's grammar. It is light to import, because the window starts through it too."""

import argparse
from pathlib import Path
from typing import NoReturn

from engine import __version__
from engine.errors import Refusal

COMMANDS = ("inspect", "run")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message[0].upper()}{message[1:]}; see “{self.prog} --help”.")


def window_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "lariat",
        description="Choose biomarkers with the lasso and its relatives. With no command, opens the window.",
        epilog=f"Commands without a window: {', '.join(COMMANDS)}. See “lariat COMMAND --help”.",
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a data file to open")
    parser.add_argument("--version", action="version", version=f"Lariat {__version__}")
    parser.add_argument("--self-test", action="store_true", help="run an example in the window, and exit")
    parser.add_argument(
        "--screenshot", type=Path, metavar="FILE.png", help="with --self-test: save a picture"
    )
    return parser


def command_parser() -> argparse.ArgumentParser:
    # Imported here, since the window must not wait for the solver.
    from engine.methods.catalogue import METHODS

    parser = _Parser("lariat")
    commands = parser.add_subparsers(dest="command", required=True)

    inspect = commands.add_parser("inspect", description="Print how a file is read, as JSON.")
    _add_data(inspect)

    run = commands.add_parser(
        "run",
        description="Select markers. Options given here replace those of --recipe.",
        epilog="methods:\n" + "\n".join(f"  {method.id:22}{method.advice}" for method in METHODS.values()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    _add_data(run)
    add = run.add_argument
    add("--outcome", metavar="COLUMN", help="what to predict")
    add("--event", metavar="LEVEL", help="the outcome's level that counts as the event")
    add("--reference", metavar="LEVEL", help="the level it is compared with; any other is left out")
    add("--family", metavar="NAME", help="binomial or gaussian (default: from the outcome)")
    add("--exclude", metavar="COLUMN", action="append", default=[], help="ignore a column (repeats)")
    add("--adjust", metavar="COLUMN", action="append", default=[], help="always include a column (repeats)")
    add("--batch", metavar="COLUMN", help="correct for this plate or batch")
    add("--subject", metavar="COLUMN", help="rows that share this value always stay together")
    add(
        "--gold",
        metavar="MARKER=COLUMN",
        action="append",
        default=[],
        help="a marker's gold-standard measurement, for corrected-lasso (repeats)",
    )
    add(
        "--method",
        metavar="ID",
        action="append",
        default=[],
        help="default: lasso (repeats; the first is primary)",
    )
    add("--seed", metavar="N", type=int, help="default: 0")
    add("--threads", metavar="N", type=int, help="default: one per core; it changes no number")
    add("--out", metavar="FILE", type=Path, action="append", default=[], help="an .xlsx workbook (repeats)")
    add("--prepared", metavar="FILE.csv", type=Path, help="write the predictors after preprocessing")
    add("--json", action="store_true", help="print the result as JSON")
    return parser


def _add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a spreadsheet, text or statistics file")
    parser.add_argument("--sheet", metavar="NAME", help="the workbook's sheet to read")
    parser.add_argument(
        "--recipe", metavar="FILE.json", type=Path, help="every choice, as the window saves it"
    )
