"""`lariat inspect`: how a file is read."""

from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from engine.commands.arguments import add_data_arguments, reading_recipe
from engine.commands.terminal import as_json
from engine.data.dataset import Column, Dataset, Status
from engine.data.read import read_dataset
from engine.errors import Refusal
from engine.runtime.job import Job


def add_arguments(parser: ArgumentParser) -> None:
    parser.description = "Print how a file is read, as JSON."
    add_data_arguments(parser)


def inspect(arguments: Namespace, job: Job) -> str:
    if arguments.data.suffix.lower() == ".lariat":
        raise Refusal(
            f"“{arguments.data.name}” is a project", "open it in the window, or repeat it with “lariat run”"
        )
    return as_json(describe(read_dataset(arguments.data, reading_recipe(arguments).reading, job)))


def describe(dataset: Dataset) -> dict[str, Any]:
    unsettled = {name for question in dataset.questions for name in question.columns}
    return {
        "rows": dataset.rows,
        "columns": [_describe_column(column, column.name in unsettled) for column in dataset.columns],
        "notes": [*dataset.notes, *(question.text for question in dataset.questions)],
    }


def _describe_column(column: Column, is_unsettled: bool) -> dict[str, Any]:
    counts = np.bincount(column.status, minlength=len(Status)).tolist()
    described = {"name": column.name, "kind": column.kind, "missing": counts[Status.MISSING]}
    described |= {key: text for key, text in (("label", column.label), ("unit", column.unit)) if text}
    if is_unsettled:
        described["open_question"] = True
    if column.kind == "numeric":
        measured = column.values[(column.status == Status.MEASURED) | (column.status == Status.EXTRAPOLATED)]
        described["below_limit"] = counts[Status.BELOW_LIMIT]
        described["above_limit"] = counts[Status.ABOVE_LIMIT]
        described["mean"] = float(measured.mean()) if len(measured) else None
        rare = {"extrapolated": counts[Status.EXTRAPOLATED], "under_lod": column.under_lod}
        described |= {name: count for name, count in rare.items() if count}
    elif column.kind == "categorical":
        rows = np.bincount(column.values[column.status != Status.MISSING].astype(np.intp))
        described["levels"] = dict(zip(column.levels, rows.tolist(), strict=True))
    return described
