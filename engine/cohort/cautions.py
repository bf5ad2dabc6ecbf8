"""Warnings about a study that can be analysed, but whose result could mislead."""

from collections.abc import Sequence

from engine.cohort.association import follows_outcome
from engine.cohort.design import Design
from engine.cohort.levels import as_batches, levels_of
from engine.cohort.roles import ColumnRole, is_predictor
from engine.cohort.target import BuiltOutcome
from engine.cohort.vocabulary import names_batch
from engine.data.dataset import Column, Dataset
from engine.text.wording import quoted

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


def of_roles(
    dataset: Dataset, design: Design, roles: Sequence[ColumnRole], outcome: BuiltOutcome
) -> list[str]:
    warnings = []
    if ignored := [role.name for role in roles if role.gives_outcome_away and not is_predictor(role)]:
        warnings.append(f"Ignored for giving the outcome away: {quoted(ignored)}.")
    if kept := [role.name for role in roles if role.gives_outcome_away and is_predictor(role)]:
        warnings.append(f"The outcome can all but be read from {quoted(kept)}, which you chose to keep.")
    for role in roles:
        was_asked = "batch" in design.checked.get(role.name, ())
        if role.role != "batch" and (was_asked or (role.role == "ignored" and names_batch(role.name))):
            batches = levels_of(as_batches(dataset.column(role.name)), outcome.selection.rows).codes
            if follows_outcome(batches, outcome.target.signals):
                warnings.append(
                    f"The outcome is unevenly spread over “{role.name}”, which is not allowed for, so a marker "
                    "may be selected for a difference between batches alone."
                )
    return warnings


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
