"""The rows that are kept apart from the whole analysis, for one final test."""

import re
from datetime import date

import numpy as np

from engine.cohort.design import Group, Holdout
from engine.cohort.levels import in_group
from engine.cohort.target import Target
from engine.data.cells import typed_number
from engine.data.dataset import Column, Dataset
from engine.data.intervals import days_of
from engine.errors import Flag, Refusal
from engine.runtime.arrays import Indices, Mask

REASON = "It was held out for the final test"
_FEWEST = 10


def typed_holdout(text: str) -> Holdout:
    """From “0.3”, “30%”, “Site=B,C”, “Year>=2020” or “Date>=2020-06-01”."""
    if not (found := re.fullmatch(r"(.+?)(>=|=)(.+)", text)):
        share = typed_number(text.strip().removesuffix("%"))
        return Holdout(share=share / 100 if share and share >= _FEWEST else share)
    column, sign, value = (part.strip() for part in found.groups())
    if sign == "=":
        return Holdout(column=column, group=Group(levels=tuple(each.strip() for each in value.split(","))))
    is_date = re.search(r"\d[-/]\d", value)
    return (
        Holdout(column=column, since=value)
        if is_date
        else Holdout(column=column, group=Group(low=typed_number(value)))
    )


def held_out(
    holdout: Holdout, dataset: Dataset, rows: Indices, target: Target, subjects: Indices | None
) -> Indices:
    """Of these rows. A subject or a matched set goes whole."""
    units = target.units(subjects)
    units = np.arange(len(rows)) if units is None else np.unique(units, return_inverse=True)[1]
    if holdout.column is None:
        is_held = _by_chance(holdout.share or 0, dataset.rows, rows, target, units)
    else:
        column = dataset.column(holdout.column)
        is_held = (
            in_group(column, holdout.group) if holdout.group else _from_date(column, holdout.since or "")
        )[rows]
    is_held = (np.bincount(units, is_held) > 0)[units]
    if not _FEWEST <= is_held.sum() <= len(rows) - _FEWEST:
        cause = f"The hold-out takes {is_held.sum():,} of {len(rows):,} rows, but both parts need at least {_FEWEST}"
        raise Refusal(cause, "choose another", Flag("--hold-out"))
    return rows[is_held]


def _by_chance(share: float, total: int, rows: Indices, target: Target, units: Indices) -> Mask:
    """Of each class alike. The lots go by the file's rows, so no seed or other choice can deal them again."""
    if not 0.1 <= share <= 0.5:
        raise Refusal("The share to hold out must be from 10% to 50%.")
    first, is_held = np.unique(units, return_index=True)[1], np.zeros(len(rows), bool)
    lots = np.random.default_rng(0).random(total)[rows]
    for members in target.classes:
        own = first[members[first]]
        is_held[own[np.argsort(lots[own])[: round(share * len(own))]]] = True
    return is_held


def _from_date(column: Column, since: str) -> Mask:
    try:
        first = (date.fromisoformat(since) - date(1970, 1, 1)).days
    except ValueError:
        raise Refusal(f"“{since}” is not a date; write it as 2024-03-31.") from None
    found = [days >= first for order in (True, False) if (days := days_of(column, order)) is not None]
    if not found or (found[0] != found[-1]).any():
        raise Refusal(f"The cells of “{column.name}” are not all plain dates; write them as 2024-03-31.")
    return found[0]
