"""From a pandas DataFrame to results whose tables are DataFrames, by the same route as `lariat run`."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from engine.commands import run
from engine.commands.arguments import reading_recipe
from engine.commands.description import described
from engine.commands.parser import command_parser
from engine.commands.targets import check_targets
from engine.data.read import read_pasted
from engine.export.files import WRITERS
from engine.project.project import SUFFIX
from engine.report.blocks.table import Table
from engine.report.labelled import labelled
from engine.report.paper.summary import cautions, notes
from engine.report.sections import workbook_sections
from engine.results import Results
from engine.runtime.job import Job


@dataclass(frozen=True, eq=False)
class Analysis:
    results: Results

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `lariat run --json` prints."""
        return described(self.results, [*cautions(self.results), *notes(self.results)])

    @cached_property
    def tables(self) -> dict[str, dict[str, pd.DataFrame]]:
        """By the workbook's sheet, and then by title."""
        return {
            section.title: {each.title: _frame(each) for each in section.blocks if isinstance(each, Table)}
            for section in workbook_sections(labelled(self.results))
        }

    @property
    def coefficients(self) -> pd.DataFrame:
        """The primary method's."""
        return next(iter(self.tables[self.results.finished[0][0].method.name].values()))

    def save(self, path: Path | str) -> None:
        """As `--out` does."""
        check_targets([Path(path)], "save", (*WRITERS, SUFFIX), [])
        run.write(self.results, Path(path), Job())


def analyse(data: pd.DataFrame, outcome: str, **options: Any) -> Analysis:
    """The options are `lariat run`'s, with underscores. One that repeats takes a list, and a file a DataFrame."""
    parser = command_parser("run")
    run.add_arguments(parser)
    with TemporaryDirectory() as folder:
        arguments = parser.parse_args(["data", f"--outcome={outcome}", *_words(options, Path(folder))])
        job, read = Job(arguments.threads), partial(read_pasted, _as_text(data))
        analysis = Analysis(run.analysed(read, reading_recipe(arguments), arguments, job))
    for path in arguments.out:
        analysis.save(path)
    return analysis


def _words(options: dict[str, Any], folder: Path) -> list[str]:
    words = []
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, pd.DataFrame):
            text, value = _as_text(value), folder / f"{name}.tsv"
            value.write_text(text, "utf-8")
        if isinstance(value, dict):
            value = [f"{key}={each}" for key, each in value.items()]
        if isinstance(value, bool) or value is None:
            words += [flag] * bool(value)
        elif name == "order" and not isinstance(value, str):
            words.append(f"{flag}={pd.DataFrame([list(value)]).to_csv(index=False, header=False).strip()}")
        else:
            words += [f"{flag}={each}" for each in (value if isinstance(value, list | tuple) else [value])]
    return words


def _as_text(data: pd.DataFrame) -> str:
    """A named index is a column, such as the IDs."""
    return data.to_csv(
        sep="\t", index=any(name is not None for name in data.index.names), lineterminator="\n"
    )


def _frame(table: Table) -> pd.DataFrame:
    frame = pd.DataFrame({place: list(each.cells) for place, each in enumerate(table.fields)})
    return frame.set_axis([each.header for each in table.fields], axis=1)
