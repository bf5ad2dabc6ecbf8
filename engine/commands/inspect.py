"""`lariat inspect`: how a file is read."""

from typing import Any

import numpy as np

from engine.data.dataset import Column, Dataset, Status


def describe(dataset: Dataset) -> dict[str, Any]:
    return {
        "rows": dataset.rows,
        "columns": [_describe_column(column) for column in dataset.columns],
        "notes": [*dataset.notes, *(question.text for question in dataset.questions)],
    }


def _describe_column(column: Column) -> dict[str, Any]:
    counts = np.bincount(column.status, minlength=len(Status)).tolist()
    described = {"name": column.name, "kind": column.kind, "missing": counts[Status.MISSING]}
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
