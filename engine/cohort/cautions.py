"""Warnings about a study that can be analysed, but whose result could mislead."""

from collections.abc import Sequence

from engine.cohort.association import follows_outcome
from engine.cohort.levels import levels_of
from engine.cohort.target import BuiltOutcome
from engine.data.dataset import Column

FEW_EVENTS = 20
EVENTS_PER_CANDIDATE = 5
_OFTEN_SHORTENED = ("male", "female", "yes", "no", "positive", "negative")


def too_little_data(count: int, what: str, candidates: int) -> list[str]:
    """`candidates` counts a category's indicators and markers that may be dropped, so it is not quoted."""
    is_outnumbered = count < EVENTS_PER_CANDIDATE * candidates
    if count >= FEW_EVENTS and not is_outnumbered:
        return []
    return [
        f"There are only {count:,} {what}{', too few for the candidate predictors' if is_outnumbered else ''}, "
        "so another sample could select different markers; treat the selection as exploratory."
    ]


def ignored_batch(batch: Column, outcome: BuiltOutcome) -> list[str]:
    if not follows_outcome(levels_of(batch, outcome.selection.rows).codes, outcome.target.signal):
        return []
    return [
        f"The outcome is unevenly spread over “{batch.name}”, which is not allowed for, so a marker may be "
        "selected for a difference between batches alone."
    ]


def levels_spelled_twice(predictors: Sequence[Column]) -> list[str]:
    return [
        f"“{column.name}” has both “{short}” and “{full}”, which count as different levels; "
        "if they mean the same, spell them alike in the file."
        for column in predictors
        for full in column.levels
        if full.casefold() in _OFTEN_SHORTENED
        for short in column.levels
        if short != full and full.casefold().startswith(short.casefold())
    ]
