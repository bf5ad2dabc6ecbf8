"""The rows and columns of a study, with its outcome, checked and ready for preprocessing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from engine.cohort import cautions
from engine.cohort.blocks import at_limits, is_missing, read_blocks
from engine.cohort.case_mix import uneven_batches
from engine.cohort.design import Design, Role
from engine.cohort.holdout import REASON, held_out
from engine.cohort.levels import as_batches, find_levels, levels_of
from engine.cohort.likeness import Likeness
from engine.cohort.outcome import build_outcome
from engine.cohort.roles import MOST_LEVELS, ColumnRole, is_predictor, roles_given
from engine.cohort.subjects import subject_codes
from engine.cohort.target import FEWEST_ROWS, BuiltOutcome, Target
from engine.data.dataset import Column, Dataset
from engine.errors import Flag, Refusal
from engine.runtime.arrays import Indices
from engine.runtime.job import Job
from engine.text.wording import counted, quoted

FEWEST_SUBJECTS = 3


@dataclass(frozen=True, eq=False)
class Cohort:
    dataset: Dataset
    design: Design
    rows: Indices
    """The dataset's rows that are kept; `target` and `subjects` follow them."""
    target: Target
    subjects: Indices | None
    """None where no subject has more than one row."""
    roles: tuple[ColumnRole, ...]
    predictors: tuple[Column, ...]
    """In the dataset's order, the always-included ones among them."""
    batch: Column | None
    left_out: tuple[tuple[str, int], ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    decided: tuple[str, ...] = ()
    """Those of the notes that say which rows stay together, and which columns are no predictors."""
    held: Indices | None = None
    """The dataset's rows that are kept for a final test."""

    @property
    def unasked(self) -> tuple[str, ...]:
        """`decided`, and the columns that were left out for giving the outcome away."""
        return (*self.decided, *_role_notes([role for role in self.roles if role.gives_outcome_away]))

    @cached_property
    def uneven_batches(self) -> Indices | None:
        """Each row's batch, where the batches follow the outcome."""
        return uneven_batches(self.batch, self.rows, self.target.signals)

    @cached_property
    def has_gaps(self) -> bool:
        return any(block.missing.any() for block in read_blocks(self.predictors, self.rows))


def build_cohort(
    dataset: Dataset, design: Design, job: Job | None = None, divisor: str | None = None
) -> Cohort:
    """`divisor` is the column that gives each sample's dilution, if any does."""
    job = job or Job()
    _check_design(dataset, design)
    outcome = build_outcome(dataset, design)
    assert design.outcome is not None
    if divisor is not None and (is_known := at_limits(dataset.column(divisor)) > 0).mean() > 0.5:
        outcome = outcome.without(~is_known, f"“{divisor}”, which gives the dilution, is missing or zero")
    held = None
    if (holdout := design.holdout) is not None:
        # Only the whole study shows whose rows belong together.
        apart: dict[str, Role] = {holdout.column: "ignored"} if holdout.column else {}
        whole = build_cohort(
            dataset, structs.replace(design, holdout=None, roles=apart | design.roles), job, divisor
        )
        held = held_out(holdout, dataset, whole.rows, whole.target, whole.subjects)
        outcome = outcome.without(np.isin(np.arange(dataset.rows), held), REASON)
    _check_size(outcome.target, None)
    roles, grouping, likeness = roles_given(dataset, design, outcome, job)
    dataset.require_settled([role.name for role in roles if role.role not in ("ignored", "identifier")])
    _check_roles(roles, design)
    predictors = tuple(c for c, role in zip(dataset.columns, roles, strict=True) if is_predictor(role))
    if design.complete_cases:
        before, outcome = outcome.selection.rows, _complete_cases(outcome, predictors, job)
        is_kept = np.isin(before, outcome.selection.rows)
        grouping = grouping and replace(grouping, keys=grouping.keys[is_kept])
        likeness = Likeness(predictors, outcome.selection.rows, outcome.target.signal)
    rows, target, left_out = outcome.selection.rows, outcome.target, outcome.selection.left_out
    batch = next((as_batches(dataset.column(role.name)) for role in roles if role.role == "batch"), None)
    subjects, subject_notes = subject_codes(grouping, predictors, rows, likeness, job)
    _check_batches(batch, rows, target)
    _check_size(target, subjects)
    for column in map(dataset.column, design.comparators):
        _check_comparator(column, rows, target)
    candidates = sum(_count_terms(column, design, rows) for column in predictors)
    for column in (dataset.column(role.name) for role in roles if role.role == "always-included"):
        target.require_finite_effect(column, is_category(column, design), rows)
    warnings = (
        *cautions.too_little_data(*target.effective_size(subjects), candidates),
        *cautions.of_roles(dataset, design, roles, outcome),
        *cautions.levels_spelled_twice(predictors),
    )
    decided = (*subject_notes, *_role_notes([role for role in roles if not role.gives_outcome_away]))
    notes = (
        *target.notes(design.outcome, dataset.column(target.column), rows),
        *(f"{counted(count, 'row')} left out: {why}." for why, count in left_out),
        *decided,
    )
    return Cohort(
        dataset,
        design,
        rows,
        target,
        subjects,
        roles,
        predictors,
        batch,
        left_out,
        warnings,
        notes,
        decided,
        held,
    )


def is_category(column: Column, design: Design) -> bool:
    return column.kind != "numeric" or column.name in design.references


def _check_design(dataset: Dataset, design: Design) -> None:
    for name in (*design.roles, *design.references, *design.only, *design.costs):
        dataset.column(name)
    for name, cost in design.costs.items():
        if not 0 <= cost < np.inf:
            raise Refusal(f"The cost of “{name}” must be a number, 0 or more.")
    for column in map(dataset.column, design.comparators):
        if design.outcome and column.name in design.outcome.columns:
            raise Refusal(
                f"“{column.name}” is the outcome, so it cannot be a comparator; choose another column."
            )
        if column.kind not in ("numeric", "categorical") or (
            column.kind != "numeric" and len(column.levels) > MOST_LEVELS
        ):
            raise Refusal(
                f"“{column.name}” is neither a number nor a category; compare with a marker or a score."
            )
    deciding = [*(row_filter.column for row_filter in design.filters), *design.comparators]
    dataset.require_settled([*deciding, *design.outcome.columns] if design.outcome else deciding)
    for role in ("batch", "subject"):
        names = [name for name, given in design.roles.items() if given == role]
        if len(names) > 1:
            raise Refusal(f"Only one column can be the {role}; choose among {quoted(names)}.")
    for pair in design.gold.items():
        for name in pair:
            if is_category(dataset.column(name), design):
                raise Refusal(f"“{name}” is not a measured amount; pair a gold standard with numbers only.")


def _check_roles(roles: Sequence[ColumnRole], design: Design) -> None:
    by_name = {role.name: role for role in roles}
    for name in design.only:
        if not is_predictor(by_name[name]):
            raise Refusal(
                f"“{name}” is specified for the model, but has another role; change one or the other."
            )
    for marker, gold in design.gold.items():
        if by_name[gold].role == "outcome":
            raise Refusal(f"The outcome “{gold}” cannot be a gold standard too; remove that pair.")
        if not is_predictor(by_name[marker]):
            raise Refusal(
                f"“{marker}” has a gold standard but is no predictor; make it one or remove the pair."
            )
    if not any(map(is_predictor, roles)):
        raise Refusal("No column is left to be a predictor; give at least one that role.")


def _check_size(target: Target, subjects: Indices | None) -> None:
    target.require_enough()
    count, what = target.information(subjects)
    if count < FEWEST_SUBJECTS:
        cause = f"Cross-validation needs at least {FEWEST_SUBJECTS} {what}, and the data have {count}"
        raise Refusal(cause, "add subjects or check which column is the subject", Flag("--subject"))


def _check_comparator(column: Column, rows: Indices, target: Target) -> None:
    known = ~is_missing(column, rows)
    try:
        target.take(known).require_enough()
    except Refusal:
        cause = f"“{column.name}” is known in {counted(int(known.sum()), 'row')}, which cannot judge it"
        raise Refusal(cause, "choose another comparator", Flag("--compare")) from None


def _complete_cases(outcome: BuiltOutcome, predictors: Sequence[Column], job: Job) -> BuiltOutcome:
    incomplete = np.zeros(len(predictors[0].values), bool)
    for block in read_blocks(predictors, np.arange(len(incomplete)), job):
        incomplete |= block.missing.any(axis=0)
    kept = outcome.without(incomplete, "a predictor is missing (complete cases only)")
    if len(kept.target.y) < min(FEWEST_ROWS, len(outcome.target.y)):
        raise Refusal(
            f"Complete cases leave only {counted(len(kept.target.y), 'row')}; "
            "let missing values be filled, or ignore the columns with the most gaps."
        )
    return kept


def _check_batches(batch: Column | None, rows: Indices, target: Target) -> None:
    batches = uneven_batches(batch, rows, target.signals)
    if batch is not None and batches is not None and not target.varies_within(batches):
        raise Refusal(
            f"The outcome all but coincides with “{batch.name}”, so no analysis can tell a marker from a difference "
            "between batches",
            "measure both groups in one batch, or ignore the column if it is none",
            Flag("--exclude"),
        )


def _count_terms(column: Column, design: Design, rows: Indices) -> int:
    if not is_category(column, design):
        return 1
    labels = levels_of(column, rows).labels
    if len(labels) > MOST_LEVELS:
        cause = f"“{column.name}” has {len(labels):,} levels, and a predictor can have {MOST_LEVELS}"
        raise Refusal(cause, "ignore it", Flag("--exclude"), " or merge its levels")
    if column.name in design.references:
        find_levels(column, [design.references[column.name]], labels)
    return max(0, len(labels) - 1)


def _role_notes(roles: Sequence[ColumnRole]) -> list[str]:
    unused: dict[str, list[str]] = {}
    for role in roles:
        if role.role in ("ignored", "identifier") and not role.set_by_user:
            unused.setdefault(role.reason, []).append(role.name)
    notes = []
    for why, names in unused.items():
        reason = re.sub(r"^It ", "Each ", why) if len(names) > 1 else why
        notes.append(f"Not used as a predictor: {quoted(names)}. {reason}")
    return notes
