"""Columns that may be there for something other than prediction: subjects, batches, bookkeeping and labels."""

import numpy as np
from scipy.special import bdtrc, chdtrc

from engine.check.finding import Change, Finding, Reply, preferring, setting_role, with_design
from engine.check.survey import Survey, codes_of
from engine.cohort import vocabulary
from engine.cohort.association import FALSE_ALARM, NOTICEABLE, explained_by, follows_outcome, tracks
from engine.cohort.blocks import evenly_spaced
from engine.cohort.cohort import Cohort
from engine.cohort.event import is_yes_or_no
from engine.cohort.levels import as_batches, levels_of
from engine.cohort.roles import ColumnRole
from engine.data.counters import has_thin_tails
from engine.data.dataset import Column
from engine.data.stack import origin_of
from engine.recipe import Recipe
from engine.runtime.arrays import Floats, Indices
from engine.text.numbers import in_full
from engine.text.wording import counted

_IN_ORDER, _CHANCE_OF_ORDER = 0.9, 1e-7
_MOST_BATCHES, _FEWEST_ROWS_TO_A_BATCH, _MOST_MARKERS, _MOST_COLUMNS_TRIED = 100, 4, 100, 60
_SHIFT, _CHANCE_OF_SHIFT = 0.05, 1e-3
# The share of the outcome that plates of 70% and 30% cases explain.
_MISLEADING = 0.15

_SUBJECT = Reply("subject", "It names the subject", setting_role("subject"))
_MARKER = Reply("keep", "It is a predictor", setting_role("predictor"))
_BATCH = Reply("batch", "Correct for it", setting_role("batch"))
_IGNORE = Reply("ignore", "Ignore it", setting_role("ignored"))
_IS_BATCH = "Is {} a plate, batch or day of measurement?"


def doubtful_roles(cohort: Cohort) -> list[Finding]:
    """One at a time, since only one column can be the batch."""
    for role in (role for role in cohort.roles if role.needs_decision):
        levels = levels_of(cohort.dataset.column(role.name), cohort.rows)
        count = len(levels.labels)
        if role.role == "subject":
            evidence = (
                f"Its {count:,} values repeat, and rows that share one are far more alike than other rows. "
                "Either way, those rows stay together in validation."
            )
            question = "Does {} say whose row it is?"
            return [Finding("subject", (role.name,), question, evidence, (_SUBJECT, _MARKER))]
        is_origin = role.name == origin_of(cohort.dataset)
        why = "It says which table each row is from" if is_origin else "It is named like one"
        evidence = f"{why}, and parts the rows into {counted(count, 'group')}."
        evidence += _if_uneven(levels.codes, cohort.target.signals)
        return [Finding("batch", (role.name,), _IS_BATCH, evidence, (_BATCH, _IGNORE))]
    return []


def row_order(survey: Survey) -> list[Finding]:
    with np.errstate(invalid="ignore"):
        overall = np.diff(survey.values)
        within_classes = np.hstack([np.diff(survey.values[:, each]) for each in survey.target.classes])
    is_ordered = np.zeros(len(survey.columns), bool)
    for each in (overall, within_classes):
        rises, falls = (each > 0).sum(axis=1), (each < 0).sum(axis=1)
        most, total = np.maximum(rises, falls), rises + falls
        p = bdtrc(most - 1, np.maximum(total, 1), 0.5)
        is_ordered |= (most >= _IN_ORDER * total) & (p < _CHANCE_OF_ORDER)
    findings = []
    for index in np.flatnonzero(is_ordered & survey.is_numeric & ~survey.has_limits).tolist():
        name, values = survey.columns[index].name, survey.values[index][~np.isnan(survey.values[index])]
        sizes = np.unique(values, return_counts=True)[1]
        could_be_subject = survey.is_whole[index] and survey.cohort.subjects is None and 1 < sizes.max() <= 8
        is_measure = vocabulary.names_clinical_measure(name) or (
            has_thin_tails(values) and not (survey.is_whole[index] and sizes.max() == 1)
        )
        # A file may be sorted by age. Unless that tells the outcome, it does no harm to keep it either way.
        known = ~np.isnan(survey.ranks[[index]])
        if is_measure and not tracks(survey.ranks[[index]], survey.target.signals, known)[0]:
            continue
        replies = preferring(
            "keep" if is_measure else "subject" if could_be_subject else "ignore",
            Reply("ignore", "Bookkeeping: ignore it", setting_role("ignored")),
            Reply("keep", "A predictor: the file is sorted by it"),
            *([_SUBJECT] if could_be_subject else []),
        )
        evidence = f"“{name}” follows the order of the rows, as a sample's number or its place in a run does."
        if not survey.is_settled(index):
            findings.append(Finding("order", (name,), "Does {} only number the rows?", evidence, replies))
    # Only one column can be the subject, and naming it may settle the others.
    return next(([each] for each in findings if each.replies[0] is _SUBJECT), findings)


def hidden_batch(survey: Survey) -> list[Finding]:
    """The column by which the most markers shift. Beside a batch, only one that could mislead in its place."""
    cohort, measured = survey.cohort, np.flatnonzero(~survey.is_coded)
    if cohort.uneven_batches is not None or len(measured) < 2:
        return []
    measured = measured[evenly_spaced(len(measured), _MOST_MARKERS)]
    ranks, signal = np.nan_to_num(survey.ranks[measured] - 0.5), survey.target.signals
    # A predictor such as stage goes with the markers through the outcome, which is no shift.
    beside_outcome = ranks - ranks @ np.linalg.pinv(signal, 1e-8) @ signal
    found = []
    for column, role in _candidates(survey):
        codes, is_predictor = _batch_codes(survey, column), role.role == "predictor"
        if codes is None or (cohort.batch is not None and not follows_outcome(codes, signal)):
            continue
        # Unused, as where it was matched on, sex needs no correction.
        if not is_predictor and vocabulary.names_sex(column.name, column.levels):
            continue
        # Kinds of a disease split the cases only, and plates the controls too.
        if role.gives_outcome_away and not all(
            len(np.unique(codes[side & (codes >= 0)])) > 1 for side in (*(signal < 0), *(signal > 0))
        ):
            continue
        least, needed = _bar(codes, signal, len(ranks), is_predictor)
        markers = beside_outcome if role.role != "ignored" or role.gives_outcome_away else ranks
        jumps = _shifted(codes, _less_trend(codes, markers), least)
        # Markers drift with an amount such as age, and jump between plates.
        shifted = jumps if column.kind == "numeric" and codes.max() >= 4 else _shifted(codes, markers, least)
        if shifted >= needed:
            is_graded = codes.max() > 1 and jumps <= shifted / 6
            found.append((shifted, not is_predictor, is_graded, column, codes))
    if not found:
        return []
    shifted, is_unused, is_graded, column, codes = max(found, key=lambda each: each[:2])
    is_whole_label = column is cohort.dataset.column(column.name)
    part = "values" if is_whole_label else f"beginnings, such as “{column.levels[0]}”"
    evidence = f"{shifted:,} of {len(ranks):,} markers tested shift between its {codes.max() + 1:,} {part}."
    batch = _BATCH if cohort.batch is None else _in_place_of(cohort.batch.name)
    replies = (batch, _IGNORE) if is_unused else (batch, Reply("keep", "It is a predictor"), _IGNORE)
    is_flag = is_yes_or_no(levels_of(column, survey.rows).labels)
    is_trait = is_graded or is_flag or vocabulary.names_sex(column.name, column.levels)
    suggested = "keep" if is_trait and not is_unused else "batch"
    evidence += _if_uneven(codes, signal)
    return [Finding("batch", (column.name,), _IS_BATCH, evidence, preferring(suggested, *replies))]


def _candidates(survey: Survey) -> list[tuple[Column, ColumnRole]]:
    """The unused columns, and then the predictors of whole numbers or labels, from the table's edges inwards."""
    cohort, count = survey.cohort, len(survey.columns)
    unused = [r for r in cohort.roles if r.role in ("ignored", "identifier") and not r.set_by_user]
    whole = sorted(np.flatnonzero(survey.is_whole).tolist(), key=lambda index: min(index, count - index))
    names = (survey.columns[index].name for index in whole)
    roles = [*unused, *(ColumnRole(name, "predictor") for name in names if name not in cohort.design.roles)]
    return [
        (as_batches(cohort.dataset.column(role.name)), role)
        for role in roles[:_MOST_COLUMNS_TRIED]
        if "batch" not in cohort.design.checked.get(role.name, ())
    ]


def _batch_codes(survey: Survey, column: Column) -> Indices | None:
    """None where the column has too many values to be a batch. A subject counts once, if it has one value."""
    codes = codes_of(column.values[survey.rows])
    subjects, one_each = survey.subjects, survey.one_each
    if subjects is not None and len(set(zip(subjects, codes, strict=True))) == len(one_each):
        codes = np.where(np.isin(np.arange(len(codes)), one_each), codes, -1)
    most = min(_MOST_BATCHES, np.count_nonzero(codes >= 0) / _FEWEST_ROWS_TO_A_BATCH)
    return codes if 1 < codes.max() + 1 <= most else None


def _in_place_of(batch: str) -> Reply:
    def change(recipe: Recipe, name: str) -> Recipe:
        return _BATCH.change(_IGNORE.change(recipe, batch), name)

    return Reply("batch", f"Correct for it, in place of “{batch}”", change)


def _less_trend(codes: Indices, markers: Floats) -> Floats:
    trend = np.where(codes < 0, 0, codes - codes[codes >= 0].mean())
    return markers - np.outer(markers @ trend / (trend @ trend or 1), trend)


def _shifted(codes: Indices, markers: Floats, least: float) -> int:
    shares, p = explained_by(codes, markers)
    return int(np.count_nonzero((shares > least) & (p < _CHANCE_OF_SHIFT)))


def _bar(codes: Indices, signal: Floats, markers: int, is_predictor: bool) -> tuple[float, float]:
    """The share of a marker's variance that is a shift, and how many markers must shift.

    Sex or stage shifts some markers too, so a predictor must shift more, unless it is arranged as plates are.
    """
    is_uneven = follows_outcome(codes, signal)
    is_in_blocks = np.count_nonzero(np.diff(codes[codes >= 0])) < 3 * (codes.max() + 1)
    if not is_predictor or (is_uneven and is_in_blocks):
        return _SHIFT, max(2, markers / (10 if is_uneven else 4))
    if is_uneven and explained_by(codes, signal)[0].max() > _MISLEADING:
        return _SHIFT, max(3, markers / 5)
    return 2 * _SHIFT, max(6, markers / (3 if is_uneven else 2))


def _if_uneven(codes: Indices, signal: Floats) -> str:
    uneven = " The outcome differs between them too, so that a marker could be chosen for the batch alone."
    return uneven if follows_outcome(codes, signal) else ""


def labelling_codes(survey: Survey) -> list[Finding]:
    """A few whole numbers, along which the outcome does not run in a line."""
    candidates = np.flatnonzero(survey.is_coded & survey.is_numeric & (survey.distinct > 2)).tolist()
    findings = []
    tested = max(len(candidates), len(survey.cohort.predictors) * len(candidates) / len(survey.columns))
    for index in candidates:
        name, is_known = survey.columns[index].name, ~np.isnan(survey.values[index])
        values = survey.values[index][is_known]
        signal = survey.signal[is_known] - survey.signal[is_known].mean()
        codes, centred = codes_of(values), values - values.mean()
        sizes, total = np.bincount(codes), signal @ signal or np.inf
        as_labels = np.bincount(codes, signal) ** 2 @ (1 / sizes) / total
        as_line = (centred @ signal) ** 2 / (centred @ centred) / total
        p = chdtrc(len(sizes) - 2, (len(values) - 1) * max(0, as_labels - as_line) / max(1 - as_line, 1e-9))
        if p < FALSE_ALARM / tested and as_labels - as_line > max(NOTICEABLE, as_line / 3):
            reference = in_full(values[codes == sizes.argmax()][0])
            evidence = (
                f"The outcome differs between the {len(sizes)} values of “{name}”, but not in their order."
            )
            replies = (
                Reply("labels", "They are labels", _as_category(reference)),
                Reply("keep", "They are amounts"),
            )
            question = "Are the numbers in {} only labels?"
            findings.append(Finding("codes", (name,), question, evidence, replies))
    return findings


def _as_category(reference: str) -> Change:
    return lambda recipe, name: with_design(recipe, references=recipe.design.references | {name: reference})
