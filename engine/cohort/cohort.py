"""The rows and columns of a study, with its outcome, checked and ready for preprocessing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from engine.arrays import Floats, Indices
from engine.cohort import cautions
from engine.cohort.association import level_means, outcome_signal
from engine.cohort.blocks import read_blocks
from engine.cohort.case_mix import uneven_batches
from engine.cohort.design import Design, Group
from engine.cohort.levels import as_batches, find_levels, levels_of
from engine.cohort.likeness import Likeness
from engine.cohort.outcome import BuiltOutcome, Family, build_outcome
from engine.cohort.roles import MOST_LEVELS, ColumnRole, is_predictor, roles_given
from engine.cohort.separation import require_finite_effect
from engine.cohort.subjects import subject_codes
from engine.cohort.vocabulary import names_batch
from engine.data.dataset import Column, Dataset
from engine.errors import Refusal
from engine.job import Job
from engine.wording import counted, quoted

FEWEST_IN_CLASS = 5
FEWEST_ROWS = 10
FEWEST_SUBJECTS = 3
_LEAST_WITHIN_BATCHES = 0.01


@dataclass(frozen=True, eq=False)
class Cohort:
    dataset: Dataset
    design: Design
    rows: Indices
    """The dataset's rows that are kept; `y` and `subjects` follow them."""
    y: Floats
    family: Family
    outcome: str
    """The column's name. For a time to event it is the event column, and `y` holds the time and the event."""
    event: str | None
    reference: str | None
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

    @property
    def measure(self) -> str:
        """What a continuous outcome's model predicts: the column, or its log."""
        outcome = self.design.outcome
        if outcome is None or not outcome.log or self.family != "gaussian":
            return self.outcome
        return f"log2({self.outcome}{f' + {outcome.log_shift:.15g}' * bool(outcome.log_shift)})"

    @cached_property
    def competing(self) -> tuple[str, ...]:
        """The statuses that may rule the event out. With any, the model's risks are net risks."""
        outcome = self.design.outcome
        if outcome is None or self.family != "cox" or outcome.competing is False:
            return ()
        # With the event as it was settled, which an earlier release may have done unasked.
        settled = structs.replace(outcome, event=outcome.event or self.event)
        return build_outcome(self.dataset, structs.replace(self.design, outcome=settled)).other_endings

    @property
    def observed(self) -> Floats:
        """A number for each row: 1 for an event, or a continuous outcome's value."""
        return self.y[:, 1] if self.family == "cox" else self.y

    @property
    def events(self) -> int | None:
        return None if self.family == "gaussian" else int(self.observed.sum())

    @property
    def time(self) -> str | None:
        """The name of the column of follow-up times."""
        return self.design.outcome.time if self.design.outcome else None

    @cached_property
    def uneven_batches(self) -> Indices | None:
        """Each row's batch, where the batches follow the outcome."""
        return uneven_batches(self.batch, self.rows, self.y)

    @property
    def solver_family(self) -> str:
        """To the solver, each rule for tied times is a family."""
        is_breslow = self.design.outcome is not None and self.design.outcome.ties == "breslow"
        return "cox-breslow" if self.family == "cox" and is_breslow else self.family


def build_cohort(dataset: Dataset, design: Design, job: Job | None = None) -> Cohort:
    job = job or Job()
    _check_design(dataset, design)
    outcome = build_outcome(dataset, design)
    name = design.outcome.column if design.outcome else ""
    _check_size(name, outcome, None)
    roles, grouping, likeness = roles_given(dataset, design, outcome, job)
    dataset.require_settled([role.name for role in roles if role.role not in ("ignored", "identifier")])
    _check_roles(roles, design)
    predictors = tuple(c for c, role in zip(dataset.columns, roles, strict=True) if is_predictor(role))
    if design.complete_cases:
        before, outcome = outcome.selection.rows, _complete_cases(outcome, predictors, job)
        is_kept = np.isin(before, outcome.selection.rows)
        grouping = grouping and replace(grouping, keys=grouping.keys[is_kept])
        likeness = Likeness(predictors, outcome.selection.rows, outcome_signal(outcome.y))
    rows = outcome.selection.rows
    batch = next((as_batches(dataset.column(role.name)) for role in roles if role.role == "batch"), None)
    subjects, subject_notes = subject_codes(grouping, predictors, rows, likeness, job)
    _check_batches(batch, outcome)
    _check_size(name, outcome, subjects)
    candidates = sum(_count_terms(column, design, rows) for column in predictors)
    for column in (dataset.column(role.name) for role in roles if role.role == "always-included"):
        require_finite_effect(column, is_category(column, design), outcome)
    warnings = [
        *cautions.too_little_data(*_information(outcome, subjects), candidates),
        *_role_warnings(dataset, design, roles, outcome),
        *cautions.levels_spelled_twice(predictors),
    ]
    decided = (*subject_notes, *_role_notes(roles))
    return Cohort(
        dataset=dataset,
        design=design,
        rows=rows,
        y=outcome.y,
        family=outcome.family,
        outcome=name,
        event=outcome.event,
        reference=outcome.reference,
        subjects=subjects,
        roles=roles,
        predictors=predictors,
        batch=batch,
        left_out=outcome.selection.left_out,
        warnings=tuple(warnings),
        notes=(*_outcome_notes(dataset.column(name), design, outcome), *decided),
        decided=decided,
    )


def is_category(column: Column, design: Design) -> bool:
    return column.kind != "numeric" or column.name in design.references


def _check_design(dataset: Dataset, design: Design) -> None:
    for name in (*design.roles, *design.references):
        dataset.column(name)
    deciding = [row_filter.column for row_filter in design.filters]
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
    for marker, gold in design.gold.items():
        if by_name[gold].role == "outcome":
            raise Refusal(f"The outcome “{gold}” cannot be a gold standard too; remove that pair.")
        if not is_predictor(by_name[marker]):
            raise Refusal(
                f"“{marker}” has a gold standard but is no predictor; make it one or remove the pair."
            )
    if not any(map(is_predictor, roles)):
        raise Refusal("No column is left to be a predictor; give at least one that role.")


def _check_size(name: str, outcome: BuiltOutcome, subjects: Indices | None) -> None:
    y = outcome.y if outcome.times is None else outcome.times[outcome.selection.rows]
    events = int(outcome.observed.sum())
    if outcome.family == "cox" and events < FEWEST_IN_CLASS:
        raise Refusal(
            f"“{name}” is {outcome.event} in {counted(events, 'row')}, but an analysis needs at least "
            f"{FEWEST_IN_CLASS} events; add rows or choose another event."
        )
    if outcome.family == "binomial":
        if min(events, len(y) - events) < FEWEST_IN_CLASS:
            raise Refusal(
                f"“{name}” is {outcome.event} in {counted(events, 'row')} and {outcome.reference} in "
                f"{len(y) - events:,}, but an analysis needs at least {FEWEST_IN_CLASS} of each; "
                "add rows or choose another outcome."
            )
    elif len(y) < FEWEST_ROWS:
        raise Refusal(
            f"“{name}” can be used in {counted(len(y), 'row')}, but an analysis needs at least "
            f"{FEWEST_ROWS}; add rows or choose another outcome."
        )
    elif y.min() == y.max():
        what = "The follow-up time" if outcome.family == "cox" else f"The outcome “{name}”"
        raise Refusal(f"{what} is {y[0]:g} in every row used; choose an outcome that varies.")
    count, what = _information(outcome, subjects)
    if count < FEWEST_SUBJECTS:
        raise Refusal(
            f"Cross-validation needs at least {FEWEST_SUBJECTS} {what}, and the data have {count}; "
            "add subjects or check which column is the subject (--subject)."
        )


def _information(outcome: BuiltOutcome, subjects: Indices | None) -> tuple[int, str]:
    """The count that limits what can be learned, and what it counts."""
    y, unit = outcome.observed, "rows" if subjects is None else "subjects"

    def count(rows: Indices) -> int:
        return len(rows if subjects is None else np.unique(subjects[rows]))

    if outcome.family == "gaussian":
        return count(np.arange(len(y))), unit
    if outcome.family == "cox":
        return count(np.flatnonzero(y)), "events" if subjects is None else "subjects with the event"
    sides = ((1, outcome.event), (0, outcome.reference))
    return min((count(np.flatnonzero(y == value)), f"“{label}” {unit}") for value, label in sides)


def _complete_cases(outcome: BuiltOutcome, predictors: Sequence[Column], job: Job) -> BuiltOutcome:
    incomplete = np.zeros(len(outcome.values), bool)
    for block in read_blocks(predictors, np.arange(len(incomplete)), job):
        incomplete |= block.missing.any(axis=0)
    selection = outcome.selection.without(incomplete, "A predictor is missing (complete cases only)")
    if len(selection.rows) < min(FEWEST_ROWS, len(outcome.y)):
        raise Refusal(
            f"Complete cases leave only {counted(len(selection.rows), 'row')}; "
            "let missing values be filled, or ignore the columns with the most gaps."
        )
    return replace(outcome, selection=selection)


def _check_batches(batch: Column | None, outcome: BuiltOutcome) -> None:
    if batch is None or (batches := uneven_batches(batch, outcome.selection.rows, outcome.y)) is None:
        return
    if outcome.family == "binomial":
        events = np.bincount(batches + 1, outcome.observed)
        is_enough = np.minimum(events, np.bincount(batches + 1) - events).sum() >= FEWEST_IN_CLASS
    else:
        signal = outcome_signal(outcome.y)
        is_enough = (signal - level_means(batches, signal)).var() > _LEAST_WITHIN_BATCHES * signal.var()
    if not is_enough:
        raise Refusal(
            f"The outcome all but coincides with “{batch.name}”, so no analysis can tell a marker from a difference "
            "between batches; measure both groups in one batch, or ignore the column if it is none (--exclude)."
        )


def _count_terms(column: Column, design: Design, rows: Indices) -> int:
    if not is_category(column, design):
        return 1
    labels = levels_of(column, rows).labels
    if len(labels) > MOST_LEVELS:
        raise Refusal(
            f"“{column.name}” has {len(labels):,} levels, and a predictor can have {MOST_LEVELS}; "
            "ignore it (--exclude) or merge its levels."
        )
    if column.name in design.references:
        find_levels(column, [design.references[column.name]], labels)
    return max(0, len(labels) - 1)


def _role_warnings(
    dataset: Dataset, design: Design, roles: Sequence[ColumnRole], outcome: BuiltOutcome
) -> list[str]:
    warnings = []
    if ignored := [role.name for role in roles if role.gives_outcome_away and not is_predictor(role)]:
        warnings.append(f"Ignored for giving the outcome away: {quoted(ignored)}.")
    if kept := [role.name for role in roles if role.gives_outcome_away and is_predictor(role)]:
        warnings.append(f"The outcome can all but be read from {quoted(kept)}, which you chose to keep.")
    for role in roles:
        is_batch = "batch" in design.checked.get(role.name, ()) or (
            role.role == "ignored" and names_batch(role.name)
        )
        if is_batch and role.role != "batch":
            warnings += cautions.ignored_batch(as_batches(dataset.column(role.name)), outcome)
    return warnings


def _outcome_notes(column: Column, design: Design, outcome: BuiltOutcome) -> list[str]:
    rows, events = outcome.selection.rows, int(outcome.observed.sum())
    if outcome.family != "gaussian":
        others = counted(len(rows) - events, "row")
        rest = (
            f"after the time in “{design.outcome.time}”; {others} {'is' if len(rows) - events == 1 else 'are'} censored"
            if design.outcome and outcome.family == "cox"
            else f"compared with {outcome.reference} ({others})"
        )
        notes = [f"The event is “{column.name}” {outcome.event} ({counted(events, 'row')}), {rest}."]
        sides = (design.outcome.event, design.outcome.reference) if design.outcome else ()
        labelled = [side for side in sides if isinstance(side, Group) and side.label]
        notes += [f"{side.label} means that “{column.name}” is {side.describe()}." for side in labelled]
    else:
        beyond = int(next(read_blocks([column], rows)).beyond.sum())
        notes = [f"The outcome is beyond a limit in {counted(beyond, 'row')}, and is taken to be at it."]
        notes = notes if beyond else []
    return notes + [f"{counted(count, 'row')} left out: {why}." for why, count in outcome.selection.left_out]


def _role_notes(roles: Sequence[ColumnRole]) -> list[str]:
    notes = []
    unused: dict[str, list[str]] = {}
    for role in roles:
        if role.role in ("ignored", "identifier") and not (role.set_by_user or role.gives_outcome_away):
            unused.setdefault(role.reason, []).append(role.name)
    for why, names in unused.items():
        reason = re.sub(r"^It ", "Each ", why) if len(names) > 1 else why
        notes.append(f"Not used as a predictor: {quoted(names)}. {reason}")
    return notes
