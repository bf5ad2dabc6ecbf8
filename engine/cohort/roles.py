"""What each column is for: the user's word where there is one, and a suggestion with its reason elsewhere."""

import re
from collections.abc import Sequence
from typing import Literal

import msgspec
import numpy as np

from engine.arrays import Indices
from engine.cohort import vocabulary
from engine.cohort.blocks import count_distinct, is_whole, read_blocks
from engine.cohort.design import Design, Role
from engine.cohort.giveaway import coded_columns, fixing_outcome, telling_follow_up
from engine.cohort.levels import MOST_CODES
from engine.cohort.outcome import BuiltOutcome, build_outcome
from engine.data.dataset import Column, Dataset
from engine.errors import Refusal
from engine.job import Job

DecidedRole = Role | Literal["outcome", "gold-standard"]

MOST_MISSING = 0.5
MOST_LEVELS = 100
FEWEST_UNNAMED_SUBJECTS = 5

_NOT_PREDICTORS: dict[str, tuple[Role, str]] = {
    "identifier": ("identifier", "It labels the rows."),
    "date": ("ignored", "Dates are not predictors."),
    "text": ("ignored", "Free text is not a predictor."),
}
_CODE = re.compile(r"(?=.*[0-9])\S+( \S+)?|\D+\d+")
_BATCH_LABEL = re.compile(r"(plate|batch)[\W_]*\w{1,3}", re.IGNORECASE)


class ColumnRole(msgspec.Struct, frozen=True):
    name: str
    role: DecidedRole
    reason: str = ""
    """Empty for an ordinary predictor."""
    set_by_user: bool = False
    needs_decision: bool = False
    """It looks like a plate or batch, and nothing runs until the user gives it a role."""
    gives_outcome_away: bool = False


def decide_roles(dataset: Dataset, design: Design, job: Job | None = None) -> tuple[ColumnRole, ...]:
    """One for each column, in order. An outcome that is not yet settled is no obstacle."""
    try:
        outcome = build_outcome(dataset, design)
    except Refusal:
        outcome = None
    return roles_given(dataset, design, outcome if outcome and len(outcome.y) else None, job)


def roles_given(
    dataset: Dataset, design: Design, outcome: BuiltOutcome | None, job: Job | None = None
) -> tuple[ColumnRole, ...]:
    rows = outcome.selection.rows if outcome else np.arange(dataset.rows)
    decided = _stated_roles(design)

    def undecided() -> list[Column]:
        return [column for column in dataset.columns if column.name not in decided]

    labelling = _label_counts(undecided(), rows, job)
    decided |= _batches(labelling, len(rows), "batch" in design.roles.values())
    fixing: set[str] = set()
    if outcome:
        offered = [c for c in dataset.columns if c.name not in decided or is_predictor(decided[c.name])]
        coded = coded_columns([column for column in offered if column.kind == "numeric"], rows, job)
        fixing = fixing_outcome([*coded, *(c for c in offered if c.kind == "categorical")], outcome, job)
        fixing |= telling_follow_up(offered, outcome, job)
    if "subject" not in design.roles.values():
        decided |= _subject([count for count in labelling if count.column.name not in decided], fixing)
    decided |= _labels([count for count in labelling if count.column.name not in decided], fixing)
    if outcome and outcome.family == "binomial" and design.outcome:
        decided |= _follow_up(undecided(), design.outcome.column)
    for name in fixing:
        suggestion = ColumnRole(name, "ignored", "It gives the outcome away: its value tells the outcome.")
        role = decided.setdefault(name, suggestion)
        if role is suggestion or is_predictor(role):
            decided[name] = msgspec.structs.replace(role, gives_outcome_away=True)
    if design.complete_cases:
        decided |= _too_sparse(undecided(), rows, job)
    return tuple(decided.get(c.name) or ColumnRole(c.name, "predictor") for c in dataset.columns)


def is_predictor(role: ColumnRole) -> bool:
    return role.role in ("predictor", "always-included")


def likely_outcomes(dataset: Dataset, most: int = 5) -> tuple[str, ...]:
    """Columns to offer first as the outcome, the likeliest first."""
    ranked = []
    ends = (dataset.columns[0], dataset.columns[-1])
    for block in read_blocks(dataset.columns, np.arange(dataset.rows)):
        levels = count_distinct(np.sort(block.values, axis=1)).tolist()
        for column, distinct in zip(dataset.columns[block.span], levels, strict=True):
            if column.kind not in ("numeric", "categorical") or distinct < 2:
                continue
            words = vocabulary.EVENT_LEVELS | vocabulary.REFERENCE_LEVELS
            has_telling_level = any(level.casefold() in words for level in column.levels)
            score = 3 * vocabulary.names_outcome(column.name) + 2 * (distinct == 2) + has_telling_level
            if score and not vocabulary.names_batch(column.name):
                ranked.append((score + 1.5 * (column in ends), column.name))
    return tuple(name for _, name in sorted(ranked, key=lambda pair: -pair[0])[:most])


class _LabelCount(msgspec.Struct, frozen=True):
    column: Column
    distinct: int
    present: int


def _stated_roles(design: Design) -> dict[str, ColumnRole]:
    stated = {name: ColumnRole(name, role, "Your choice.", True) for name, role in design.roles.items()}
    for marker, name in design.gold.items():
        stated[name] = ColumnRole(name, "gold-standard", f"The gold standard for “{marker}”.", True)
    if design.outcome:
        name, time = design.outcome.column, design.outcome.time
        stated[name] = ColumnRole(name, "outcome", "The outcome is built from it.", True)
        if time is not None:
            stated[time] = ColumnRole(time, "outcome", "The time to the event, or to censoring.", True)
    return stated


def _label_counts(columns: Sequence[Column], rows: Indices, job: Job | None) -> list[_LabelCount]:
    """For the columns that may label rows: text of any kind, and whole numbers."""
    counts: list[_LabelCount] = []
    for block in read_blocks(columns, rows, job):
        whole = np.flatnonzero(is_whole(block.values) & ~block.beyond.any(axis=1))
        ordered = np.sort(block.values[whole], axis=1)
        distinct, present = count_distinct(ordered).tolist(), (~np.isnan(ordered)).sum(axis=1).tolist()
        counts += map(_LabelCount, [columns[block.span.start + index] for index in whole], distinct, present)
    return counts


def _batches(counts: Sequence[_LabelCount], rows: int, has_batch: bool) -> dict[str, ColumnRole]:
    found = {}
    for count in counts:
        name, levels = count.column.name, count.column.levels
        if not (vocabulary.names_batch(name) or (levels and all(map(_BATCH_LABEL.fullmatch, levels)))):
            continue
        if count.distinct < 2:
            found[name] = ColumnRole(name, "ignored", "All rows are from one plate or batch.")
        elif count.distinct > rows / 2:
            found[name] = ColumnRole(name, "identifier", "It labels runs, most of them of one row.")
        elif has_batch:
            found[name] = ColumnRole(
                name, "ignored", "It looks like a batch, and another column is the batch."
            )
        else:
            reason = "It looks like a plate or batch: correct for it, or ignore it."
            found[name] = ColumnRole(name, "ignored", reason, needs_decision=True)
    return found


def _subject(counts: Sequence[_LabelCount], fixing: set[str]) -> dict[str, ColumnRole]:
    candidates = []
    for count in counts:
        column = count.column
        if not 2 < count.distinct < count.present:
            continue
        is_named = vocabulary.names_subject(column.name)
        # Many codes such as C5 and S12 are subjects under any heading, unless they could be a predictor.
        is_coded = (
            (column.kind == "text" or (column.kind == "categorical" and column.name in fixing))
            and count.distinct >= MOST_CODES
            and sum(map(bool, map(_CODE.fullmatch, column.levels))) >= 0.9 * len(column.levels)
        )
        is_identifier = column.kind == "identifier" or is_coded
        is_identifier &= count.distinct >= FEWEST_UNNAMED_SUBJECTS
        if is_named or (is_identifier and not vocabulary.names_something_shared(column.name)):
            candidates.append((not is_named, count.distinct, column.name))
    if not candidates:
        return {}
    _, subjects, name = min(candidates)
    reason = f"It repeats, so the rows of each of its {subjects:,} subjects stay together in validation."
    return {name: ColumnRole(name, "subject", reason)}


def _labels(counts: Sequence[_LabelCount], fixing: set[str]) -> dict[str, ColumnRole]:
    found = {}
    for count in counts:
        name, kind = count.column.name, count.column.kind
        most_levels = min(MOST_LEVELS, max(MOST_CODES, count.present / 2))
        if kind in _NOT_PREDICTORS:
            found[name] = ColumnRole(name, *_NOT_PREDICTORS[kind])
        elif count.distinct > 2 and vocabulary.names_subject(name):
            found[name] = ColumnRole(name, *_NOT_PREDICTORS["identifier"])
        elif kind == "categorical" and name not in fixing and count.distinct > most_levels:
            reason = f"Its {count.distinct:,} levels are too many to estimate from {count.present:,} rows."
            found[name] = ColumnRole(name, "ignored", reason)
    return found


def _follow_up(columns: Sequence[Column], outcome: str) -> dict[str, ColumnRole]:
    reason = "It looks like the follow-up time, which the event cuts short. Add it to the outcome instead."
    return {
        column.name: ColumnRole(column.name, "ignored", reason, gives_outcome_away=True)
        for column in columns
        if column.kind == "numeric" and vocabulary.names_follow_up(column.name, outcome)
    }


def _too_sparse(columns: Sequence[Column], rows: Indices, job: Job | None) -> dict[str, ColumnRole]:
    reason = "It is over half missing, and would cost most of the complete cases."
    return {
        column.name: ColumnRole(column.name, "ignored", reason)
        for block in read_blocks(columns, rows, job)
        for column, share in zip(columns[block.span], block.missing.mean(axis=1), strict=True)
        if share > MOST_MISSING
    }
