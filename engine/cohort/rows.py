"""Which rows take part, and why the others do not."""

import re
from dataclasses import dataclass

import numpy as np

from engine.cohort.design import Design, Group, Omission
from engine.cohort.levels import in_group, levels_of, match_labels
from engine.cohort.quality import control_rows
from engine.cohort.vocabulary import names_subject, words_of
from engine.data.dataset import Column, Dataset, cell_text
from engine.errors import Refusal
from engine.runtime.arrays import Indices, Mask


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Indices
    left_out: tuple[tuple[str, int], ...] = ()
    """Reason and count. A row is counted under the first reason that applies to it."""

    def without(self, leaving: Mask, reason: str) -> "Selection":
        """`leaving` covers every row of the dataset."""
        kept = self.rows[~leaving[self.rows]]
        count = len(self.rows) - len(kept)
        return Selection(kept, (*self.left_out, (reason, count))) if count else self


def filter_rows(dataset: Dataset, design: Design) -> Selection:
    selection = Selection(np.arange(dataset.rows))
    if design.quality:
        selection = selection.without(control_rows(dataset, design.quality), "a QC sample")
    for reason in dict.fromkeys(each.reason for each in design.omitted):
        rows = [_rows_of(dataset, each) for each in design.omitted if each.reason == reason]
        selection = selection.without(np.any(rows, axis=0), reason)
    for row_filter in design.filters:
        inside = in_group(dataset.column(row_filter.column), row_filter.group)
        verb = "is not" if row_filter.keep else "is"
        reason = f"“{row_filter.column}” {verb} {row_filter.group.describe()}"
        selection = selection.without(inside != row_filter.keep, reason)
        if not len(selection.rows):
            raise Refusal(f"No row is left after the filter on “{row_filter.column}”; widen or remove it.")
    return selection


def omission_of(dataset: Dataset, name: str, reason: str) -> Omission:
    """Of the sample with this ID, or of “row 12”."""
    if not (reason := " ".join(reason.split())):
        raise Refusal(f"Leaving out “{name}” needs a reason, which the methods text will give.")
    for column in _labelling(dataset):
        if match_labels([name], levels_of(column).labels)[0] >= 0:
            return Omission(column.name, name, reason)
    if number := re.fullmatch(r"row (\d{1,9})", name.strip().casefold()):
        return Omission(None, number[1], reason)
    raise Refusal(f"No sample has the ID “{name}”; give one that the file has, or its data row, as “row 12”.")


def sample_names(dataset: Dataset, rows: Indices) -> list[str]:
    """As `omission_of` takes them."""
    own = (
        each
        for each in _labelling(dataset)
        if len(np.unique(each.values)) == dataset.rows and not np.isnan(each.values).any()
    )
    column = next(own, None)
    return [cell_text(column, row) if column else f"row {row + 1}" for row in rows.tolist()]


def _labelling(dataset: Dataset) -> list[Column]:
    edges = (*dataset.columns[:20], *dataset.columns[20:][-20:])
    return [
        each
        for each in edges
        if each.kind == "identifier"
        or names_subject(each.name)
        or words_of(each.name) in ({"id"}, {"sample", "id"}, {"sample"})
    ]


def _rows_of(dataset: Dataset, omission: Omission) -> Mask:
    if omission.column is not None:
        return in_group(dataset.column(omission.column), Group(levels=(omission.value,)))
    if not (omission.value.isdecimal() and 1 <= int(omission.value) <= dataset.rows):
        raise Refusal(
            f"{dataset.name} has no data row {omission.value} to leave out; it has {dataset.rows:,}."
        )
    return np.arange(dataset.rows) == int(omission.value) - 1
