"""The rows of a new file that can test a model: new to it, from its population, and with an outcome."""

import dataclasses

import numpy as np

from engine.cohort.cohort import Cohort
from engine.cohort.design import Design
from engine.cohort.levels import UnknownLevel, in_group, levels_found, levels_of, match_labels, narrowed_to
from engine.cohort.outcome import build_outcome
from engine.cohort.subjects import is_beyond_chance
from engine.cohort.target import Target
from engine.data.dataset import Column, Dataset, cell_text
from engine.errors import Refusal
from engine.prediction.predictor import Predictor
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.wording import counted

_MOST_COLUMNS_COMPARED = 50
_FEWEST_SHARED, _AS_A_REPLICATE = 10, 0.9


@dataclasses.dataclass(frozen=True, eq=False)
class External:
    rows: Indices
    target: Target
    subjects: Indices | None
    left_out: tuple[tuple[str, int], ...]


def external_rows(predictor: Predictor, dataset: Dataset, job: Job) -> tuple[External | None, list[str]]:
    """With warnings. `dataset` has the training names."""
    cohort, names = predictor.results.cohort, {column.name for column in dataset.columns}
    try:
        foreign, warnings = _outside_subgroup(cohort.design, dataset, names)
        if cohort.target.column not in names or np.isnan(dataset.column(cohort.target.column).values).all():
            return None, warnings
        assert cohort.design.outcome is not None
        settled = cohort.target.settled(cohort.design.outcome, dataset)
        dataset.require_settled(settled.columns)
        outcome = build_outcome(dataset, Design(outcome=settled))
    except Refusal as refusal:
        why = refusal
        if isinstance(refusal, UnknownLevel):
            why = Refusal(refusal.cause, "code it as in the study, and score the file again")
        return None, [f"There is no external validation. {why}"]
    outcome = outcome.without(foreign, "outside the subgroup that the model was made for")
    seen = in_training(cohort, dataset, job) | _measured_again(cohort, dataset)
    if cohort.held is not None:
        held = in_training(dataclasses.replace(cohort, rows=cohort.held), dataset, job) & ~seen
        warnings += [f"The hold-out set holds {counted(int(held.sum()), 'row')} of this file."] * bool(
            held.any()
        )
        outcome = outcome.without(held, "also in the hold-out set")
    if count := int(seen[outcome.selection.rows].sum()):
        rows = counted(count, "row")
        warnings.append(f"The training data hold {rows} of this file, which cannot test the model.")
    selection, target = outcome.without(seen, "also in the training data")
    if len(np.unique(target.y, axis=0)) < 2:
        return None, [*warnings, "There is no external validation, as too few rows are left for it."]
    subjects = _subjects(cohort, dataset, selection.rows)
    return External(selection.rows, target, subjects, selection.left_out), warnings


def _subjects(cohort: Cohort, dataset: Dataset, rows: Indices) -> Indices | None:
    labelling = {role.name for role in cohort.roles if role.role == "subject"}
    columns = [column for column in dataset.columns if column.name in labelling]
    columns += [column for column in dataset.columns if column.kind == "identifier"]
    return np.unique(columns[0].values[rows], return_inverse=True, equal_nan=False)[1] if columns else None


def _outside_subgroup(design: Design, dataset: Dataset, names: set[str]) -> tuple[Mask, list[str]]:
    foreign, warnings = np.zeros(dataset.rows, bool), []
    for row_filter in design.filters:
        name, group = row_filter.column, row_filter.group
        verb = "is" if row_filter.keep else "is not"
        made_for = f"The model was made for rows where “{name}” {verb} {group.describe()}"
        if name not in names:
            warnings.append(f"{made_for}, which this file does not show.")
            continue
        column, inside = dataset.column(name), np.zeros(dataset.rows, bool)
        if not group.levels or levels_found(group, column):
            inside = in_group(column, narrowed_to(group, column))
        foreign |= (others := inside != row_filter.keep)
        if others.any():
            warnings.append(f"{made_for}; it may not hold for the other {counted(int(others.sum()), 'row')}.")
    return foreign, warnings


def in_training(cohort: Cohort, dataset: Dataset, job: Job) -> Mask:
    """By their predictors' values, since two studies' IDs are often the same numbers.

    Strangers can share a few common values, so such a match counts only with the same ID too.
    """
    names = {column.name for column in dataset.columns}
    fingerprints, compared = np.zeros(len(cohort.rows) + dataset.rows, np.uint64), list[Column]()
    for column in (column for column in cohort.predictors if column.name in names):
        job.check()
        if (values := _comparable(column, cohort.rows, dataset.column(column.name))) is not None:
            # Single precision, because a spreadsheet may have dropped the last digits on the way.
            rounded = np.nan_to_num(values.clip(-1e38, 1e38), nan=-1e-30).astype(np.float32)
            fingerprints = fingerprints * np.uint64(0x100000001B3) + rounded.view(np.uint32)
            compared.append(column)
        if len(compared) == _MOST_COLUMNS_COMPARED:
            break
    training, new = np.split(fingerprints, [len(cohort.rows)])
    if not compared or not (is_like := np.isin(new, training)).any():
        return np.zeros(dataset.rows, bool)
    everyone = np.arange(len(training))
    is_telling = is_beyond_chance(compared, cohort.rows, everyone, len(training) * len(new), job)
    is_same = np.isin(new, training[is_telling])
    for name in (r.name for r in cohort.roles if r.role in ("identifier", "subject") and r.name in names):
        ours, theirs = cohort.dataset.column(name), dataset.column(name)
        labels = (cell_text(ours, row) for row in cohort.rows.tolist())
        known = set(zip(labels, training.tolist(), strict=True))
        for row in np.flatnonzero(is_like & ~is_same).tolist():
            is_same[row] = bool(label := cell_text(theirs, row)) and (label, int(new[row])) in known
    # Without IDs, a file that holds the whole study shows itself by matching every one of its rows.
    holds_study = np.isin(training, new).all() and len(np.unique(training)) > len(training) / 2
    return is_like if holds_study else is_same


def _measured_again(cohort: Cohort, dataset: Dataset) -> Mask:
    """Rows with a training row's ID, where the markers follow those rows' as no stranger's would."""
    import pandas as pd

    new = {column.name: column for column in dataset.columns}
    markers = [each for each in cohort.predictors if each.kind == "numeric" and each.name in new]
    markers = markers[:_MOST_COLUMNS_COMPARED]
    for name in (r.name for r in cohort.roles if r.role in ("identifier", "subject") and r.name in new):
        known = pd.Series(cohort.rows, _texts(cohort.dataset.column(name))[cohort.rows])
        known = known[~known.index.duplicated(keep="last") & (known.index != "")]
        twins = known.reindex(_texts(new[name]), fill_value=-1).to_numpy()
        if len(np.unique(twins[is_shared := twins >= 0])) >= _FEWEST_SHARED and len(markers) > 1:
            ours = pd.DataFrame({each.name: each.values[twins[is_shared]] for each in markers})
            theirs = pd.DataFrame({each.name: new[each.name].values[is_shared] for each in markers})
            varied = ours.columns[(ours.nunique() > 2) & (theirs.nunique() > 2)]
            if (ours[varied].rank().corrwith(theirs[varied].rank()) > _AS_A_REPLICATE).sum() > len(
                varied
            ) / 2:
                return is_shared
    return np.zeros(dataset.rows, bool)


def _texts(column: Column) -> np.ndarray:
    """Every cell's, and nothing for a missing one."""
    if column.kind == "numeric":
        return np.where(np.isnan(column.values), "", np.char.mod("%.15g", column.values))
    return np.array([*column.levels, ""], object)[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def _comparable(training: Column, rows: Indices, new: Column) -> Floats | None:
    """The training rows' values and then the new file's; None for a category that may have been recoded."""
    if training.kind == "numeric":
        return np.concatenate([training.values[rows], new.values])
    ours, theirs = levels_of(training), levels_of(new)
    known = match_labels(theirs.labels, ours.labels)
    if not len(known) or (known < 0).any():
        return None
    return np.concatenate([ours.codes[rows], np.append(known, -1)[theirs.codes]], dtype=float)
