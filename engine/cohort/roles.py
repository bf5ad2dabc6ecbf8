"""What each column is for: the user's word where there is one, and a suggestion with its reason elsewhere."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import Literal

import msgspec
import numpy as np

from engine.cohort import vocabulary
from engine.cohort.blocks import at_limits, count_distinct, is_whole, read_blocks, squared_correlation
from engine.cohort.design import Design, Role
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.likeness import Likeness
from engine.cohort.outcome import build_outcome
from engine.cohort.quality import variations
from engine.cohort.subjects import Grouping, LabelCount, find_subject
from engine.cohort.target import BuiltOutcome, Target
from engine.data.counters import is_counter
from engine.data.dataset import Column, Dataset
from engine.data.formulas import names_in, sources
from engine.data.stack import origin_of
from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job

DecidedRole = Role | Literal["outcome", "gold-standard"]

MOST_MISSING = 0.5
MOST_LEVELS = 100
# Of many columns of whole numbers, those that label rows lie at the table's edges. So many cells are searched.
_CELLS_SEARCHED, _FEWEST_SEARCHED = 50_000, 8
# More columns than this that never repeat a value hold ranks.
_MOST_COUNTERS = 5
_SAME_MEASURE = 0.995
_FORM_STATUSES = {"0", "1", "2", "incomplete", "unverified", "complete"}

_NOT_PREDICTORS: dict[str, tuple[Role, str]] = {
    "identifier": ("identifier", "It labels the rows."),
    "date": ("ignored", "Dates are not predictors."),
    "text": ("ignored", "Free text is not a predictor."),
}
_BATCH_LABEL = re.compile(r"(plate|batch)[\W_]*\w{1,3}", re.IGNORECASE)


class ColumnRole(msgspec.Struct, frozen=True):
    name: str
    role: DecidedRole
    reason: str = ""
    """Empty for an ordinary predictor."""
    set_by_user: bool = False
    needs_decision: bool = False
    """The study check asks about it: it looks like a batch, or like a subject that could be a marker."""
    gives_outcome_away: bool = False


def decide_roles(dataset: Dataset, design: Design, job: Job | None = None) -> tuple[ColumnRole, ...]:
    """One for each column, in order. An outcome that is not yet settled is no obstacle."""
    try:
        outcome = build_outcome(dataset, design)
    except Refusal:
        outcome = None
    return roles_given(dataset, design, outcome if outcome and len(outcome.target.y) else None, job)[0]


def roles_given(
    dataset: Dataset, design: Design, outcome: BuiltOutcome | None, job: Job | None = None
) -> tuple[tuple[ColumnRole, ...], Grouping | None, Likeness]:
    job, rows = job or Job(), outcome.selection.rows if outcome else np.arange(dataset.rows)
    decided = _stated_roles(design)

    def undecided() -> list[Column]:
        return [column for column in dataset.columns if column.name not in decided]

    def is_offered(column: Column) -> bool:
        return column.name not in decided or is_predictor(decided[column.name])

    def labelling() -> list[LabelCount]:
        return [count for count in counts if count.column.name not in decided]

    counts = _label_counts(list(filter(is_offered, dataset.columns)), rows, job)
    decided |= _batches(labelling(), len(rows), "batch" in design.roles.values(), origin_of(dataset))
    counts = [count for count in counts if is_offered(count.column)]
    offered, fixing = list(filter(is_offered, dataset.columns)), set[str]()
    if outcome:
        coded = [
            c for c, n, _ in counts if c.kind == "categorical" or (c.kind == "numeric" and n <= MOST_CODES)
        ]
        fixing = outcome.target.told_by(coded, offered, rows, job)
    measures = [column for column in offered if column.kind in ("numeric", "categorical")]
    likeness = Likeness(measures, rows, outcome.target.signal if outcome else None)
    searched = _searched(counts, len(rows))
    if subjects := [name for name, role in design.roles.items() if role == "subject"]:
        subject = dataset.column(subjects[0])
        grouping: Grouping | None = Grouping(subject, subject.values[rows])
        if grouping and grouping.count == len(rows):
            grouping = find_subject(_label_counts([subject], rows, job), rows, likeness, job)
    elif grouping := find_subject(searched, rows, likeness, job):
        decided = {grouping.column.name: _subject(grouping, fixing)} | decided
    decided |= _labels(labelling(), fixing, rows)
    decided |= _counters([each for each in searched if each.column.name not in decided], outcome, rows)
    decided |= _follow_up(undecided(), outcome.target) if outcome else {}
    for name in fixing:
        suggestion = ColumnRole(name, "ignored", "It gives the outcome away: its value tells the outcome.")
        role = decided.setdefault(name, suggestion)
        if role is suggestion or is_predictor(role):
            decided[name] = msgspec.structs.replace(role, gives_outcome_away=True)
    decided |= _made_from_outcome(undecided(), dataset, design)
    if design.quality:
        markers = [column for column in undecided() if column.kind == "numeric"]
        reason = f"It varies by over {design.quality.most_cv:.0%} (CV) in the QC samples."
        unsteady = compress(markers, variations(dataset, design, markers, job) > design.quality.most_cv)
        decided |= {column.name: ColumnRole(column.name, "ignored", reason) for column in unsteady}
    if design.complete_cases:
        decided |= _too_sparse(undecided(), rows, job)
    covariates = [column for column in measures if design.roles.get(column.name) == "always-included"]
    decided |= _repeated_covariates(covariates, rows)
    if outcome and (sets := outcome.target.compared_within) is not None:
        decided |= _constant_within(list(filter(is_offered, measures)), *sets, rows, job)
    roles = tuple(decided.get(c.name) or ColumnRole(c.name, "predictor") for c in dataset.columns)
    if only := set(design.only):
        reason = "It is not among the markers that you specified."
        roles = tuple(
            ColumnRole(each.name, "ignored", reason, True)
            if each.role == "predictor" and each.name not in only
            else each
            for each in roles
        )
    return roles, grouping, likeness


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


def _stated_roles(design: Design) -> dict[str, ColumnRole]:
    given: dict[str, Role] = {**dict.fromkeys(design.only, "predictor"), **design.roles}
    stated = {name: ColumnRole(name, role, "Your choice.", True) for name, role in given.items()}
    if (
        design.holdout
        and (name := design.holdout.column)
        and given.get(name) not in ("batch", "subject", "always-included")
    ):
        stated[name] = ColumnRole(name, "ignored", "It says which rows are held out.", True)
    for marker, name in design.gold.items():
        stated[name] = ColumnRole(name, "gold-standard", f"The gold standard for “{marker}”.", True)
    if design.outcome:
        stated |= {
            name: ColumnRole(name, "outcome", why, True) for name, why in design.outcome.purposes.items()
        }
    return stated


def _label_counts(columns: Sequence[Column], rows: Indices, job: Job | None) -> list[LabelCount]:
    counts: list[LabelCount] = []
    for block in read_blocks(columns, rows, job):
        whole = np.flatnonzero(is_whole(block.values) & ~block.beyond.any(axis=1))
        ordered = np.sort(block.values[whole], axis=1)
        distinct, present = count_distinct(ordered).tolist(), (~np.isnan(ordered)).sum(axis=1).tolist()
        counts += map(LabelCount, [columns[block.span.start + index] for index in whole], distinct, present)
    return counts


def _batches(counts: Sequence[LabelCount], rows: int, has_batch: bool, origin: str) -> dict[str, ColumnRole]:
    found = {}
    for count in counts:
        name, levels = count.column.name, count.column.levels
        is_named = name == origin or vocabulary.names_batch(name)
        if not (is_named or (levels and all(map(_BATCH_LABEL.fullmatch, levels)))):
            continue
        if count.distinct < 2:
            found[name] = ColumnRole(name, "ignored", "All rows are from one plate or batch.")
        elif count.distinct > rows / 2:
            found[name] = ColumnRole(name, "identifier", "It labels runs, most of them of one row.")
        elif has_batch:
            reason = "It looks like a batch, and another column is the batch."
            found[name] = ColumnRole(name, "ignored", reason)
        else:
            reason = "It looks like a plate or batch: correct for it, or ignore it."
            found[name] = ColumnRole(name, "ignored", reason, needs_decision=True)
    return found


def _searched(counts: Sequence[LabelCount], rows: int) -> list[LabelCount]:
    numbers = [each for each in counts if each.column.kind == "numeric" and each.distinct > MOST_CODES / 2]
    most = max(_FEWEST_SEARCHED, _CELLS_SEARCHED // rows)
    inner = {column.name for column, _, _ in numbers[most:-most] if not vocabulary.names_subject(column.name)}
    varied = (each for each in counts if each.column.kind != "date" and each.distinct > 2)
    return [each for each in varied if each.column.name not in inner]


def _subject(grouping: Grouping, fixing: set[str]) -> ColumnRole:
    column, keys = grouping.column, grouping.keys[~np.isnan(grouping.keys)]
    repeats = f"A part of it repeats, as {grouping.example}," if grouping.example else "It repeats,"
    reason = f"{repeats} so the rows of each of its {grouping.count:,} subjects stay together in validation."
    numbers, sizes = np.unique(keys, return_counts=True)
    if column.kind == "numeric":
        could_be_marker = not (is_counter(numbers) and np.ptp(sizes) <= 2)
    else:
        could_be_marker = column.kind == "categorical" and column.name not in fixing
    is_doubtful = could_be_marker and not vocabulary.names_subject(column.name)
    return ColumnRole(column.name, "subject", reason, needs_decision=is_doubtful)


def _labels(counts: Sequence[LabelCount], fixing: set[str], rows: Indices) -> dict[str, ColumnRole]:
    found = {}
    for column, distinct, present in counts:
        name, kind = column.name, column.kind
        most_levels = min(MOST_LEVELS, max(MOST_CODES, present / 2))
        if kind in _NOT_PREDICTORS:
            found[name] = ColumnRole(name, *_NOT_PREDICTORS[kind])
        elif distinct > 2 and vocabulary.names_subject(name):
            found[name] = ColumnRole(name, *_NOT_PREDICTORS["identifier"])
        elif kind == "categorical" and name not in fixing and distinct > most_levels:
            reason = f"Its {distinct:,} levels are too many to estimate from {present:,} rows."
            found[name] = ColumnRole(name, "ignored", reason)
        elif name.endswith("_complete") or name == "Complete?":
            labels = {label.casefold() for label in levels_of(column, rows).labels}
            if labels <= _FORM_STATUSES and labels != {"0", "1"}:
                found[name] = ColumnRole(name, "ignored", "It says whether a form was completed.")
    return found


def _counters(
    counts: Sequence[LabelCount], outcome: BuiltOutcome | None, rows: Indices
) -> dict[str, ColumnRole]:
    def is_counting(values: Floats) -> bool:
        return is_counter(values[~np.isnan(values)])

    classes = [rows[each] for each in outcome.target.classes] if outcome else [rows]
    names = [
        column.name
        for column, distinct, present in counts
        if column.kind == "numeric"
        and 2.2 * distinct >= present
        and not vocabulary.names_clinical_measure(column.name)
        if is_counting(column.values[rows]) or all(is_counting(column.values[each]) for each in classes)
    ]
    reason = "It is a serial number."
    return {name: ColumnRole(name, "identifier", reason) for name in names if len(names) <= _MOST_COUNTERS}


def _repeated_covariates(columns: Sequence[Column], rows: Indices) -> dict[str, ColumnRole]:
    """Unpenalised, two copies of one measure would get huge effects of opposite signs."""
    amounts, found = [column for column in columns if column.kind == "numeric"], {}
    values = np.array([at_limits(column)[rows] for column in amounts])
    for place, column in enumerate(amounts[1:], 1):
        own, earlier = values[place], values[:place]
        used = ~np.isnan(earlier + own)
        shares = squared_correlation(earlier, used, np.nan_to_num(own - np.fmin.reduce(own)))
        if (is_same := (shares > _SAME_MEASURE) & (used.sum(axis=1) > len(rows) / 2)).any():
            reason = f"It repeats “{amounts[is_same.argmax()].name}”, which is always included in its place."
            found[column.name] = ColumnRole(column.name, "ignored", reason)
    return found


def _constant_within(
    columns: Sequence[Column], name: str, codes: Indices, rows: Indices, job: Job
) -> dict[str, ColumnRole]:
    order, found = np.argsort(codes, kind="stable"), dict[str, ColumnRole]()
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    reason = (
        f"It is the same within each “{name}”, so it is allowed for already and has no effect to estimate."
    )
    for block in read_blocks(columns, rows[order], job):
        low, high = (each.reduceat(block.values, starts, axis=1) for each in (np.fmin, np.fmax))
        is_fixed = np.count_nonzero(high > low, axis=1) + np.count_nonzero(block.beyond, axis=1) == 0
        found |= {
            c.name: ColumnRole(c.name, "ignored", reason) for c in compress(columns[block.span], is_fixed)
        }
    return found


def _follow_up(columns: Sequence[Column], target: Target) -> dict[str, ColumnRole]:
    reason = "It looks like a time that the event cuts short. To use it, choose it as the outcome's follow-up time."
    names = (column.name for column in columns if target.is_cut_short(column))
    return {name: ColumnRole(name, "ignored", reason, gives_outcome_away=True) for name in names}


def _made_from_outcome(columns: Sequence[Column], dataset: Dataset, design: Design) -> dict[str, ColumnRole]:
    formulas, outcome = dataset.reading.formulas, design.outcome
    parts = list(filter(None, [outcome.column, outcome.time])) if outcome and formulas else []
    own = {*parts, *sources(parts, formulas)} - {outcome and outcome.entry}
    computed = {each.name for each in formulas if own & {*sources([each.name], formulas), *names_in(each)}}
    reason = "It is computed from what the outcome is made of."
    return {
        c.name: ColumnRole(c.name, "ignored", reason, gives_outcome_away=True)
        for c in columns
        if c.name in computed
    } | {
        c.name: ColumnRole(c.name, "ignored", "The outcome is computed from it.", gives_outcome_away=True)
        for c in columns
        if c.name in own
    }


def _too_sparse(columns: Sequence[Column], rows: Indices, job: Job | None) -> dict[str, ColumnRole]:
    reason = "It is over half missing, and would cost most of the complete cases."
    return {
        column.name: ColumnRole(column.name, "ignored", reason)
        for block in read_blocks(columns, rows, job)
        for column, share in zip(columns[block.span], block.missing.mean(axis=1), strict=True)
        if share > MOST_MISSING
    }
