"""Predictions for a new file's rows, and what to be wary of in them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from engine.check.values import codes_among
from engine.cohort.cohort import is_category
from engine.cohort.levels import levels_of, match_labels
from engine.data.amendments import amended
from engine.data.dataset import Column, Dataset, Status
from engine.data.formulas import computed, names_in
from engine.errors import Flag, Refusal
from engine.prediction.equation import Amount, Equation, Input, equation_of
from engine.prediction.external import External, external_rows, in_training
from engine.prediction.matching import match_columns
from engine.prediction.predictor import Predictor
from engine.prediction.units import converted, time_question, unit_of, unit_question
from engine.preprocess.categories import places_among
from engine.preprocess.combat import FEWEST_ROWS_IF_NEW
from engine.preprocess.preprocessor import batch_column
from engine.results import OtherCohort
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.numbers import in_full, rounded
from engine.text.wording import counted, listed, quoted
from engine.tuning.context import single_threaded_blas
from engine.validation.roc import ROUNDING

_NEW, _ALIGNED, _UNCORRECTED = " (new)", "New batch, aligned", "Not corrected"


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays have one entry for each row of the new file."""

    predictor: Predictor
    dataset: Dataset
    identifier: Column | None
    linear_predictor: Floats
    filled: Indices
    """How many of the model's inputs were missing, or of an unseen level."""
    outside: Indices
    """How many lay outside the training range."""
    vague: Indices
    """How many gave only a limit inside that range, as an eGFR of >60 does."""
    batches: tuple[str, ...]
    """How each row was corrected for batch; empty where the model has no correction."""
    external: External | None
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    kept: OtherCohort
    """All that is needed to test other models on it."""
    has_namesakes: bool
    """Whether a batch was taken for another run than the study's of that name."""

    @property
    def predictions(self) -> Floats:
        return self.predictor.link.mean(self.linear_predictor)

    @property
    def positive(self) -> Mask | None:
        cutoff = self.predictor.cutoff
        return None if cutoff is None else self.linear_predictor >= cutoff - ROUNDING


class OpenQuestion(Refusal):
    """Each answer is a label, and the arguments of `score` that give it. The suggested one is first."""

    def __init__(self, cause: str, *remedy: str, answers: Sequence[tuple[str, dict[str, Any]]]) -> None:
        super().__init__(cause, *remedy)
        self.answers = answers


def score(
    predictor: Predictor,
    dataset: Dataset,
    mapping: Mapping[str, str] | None = None,
    job: Job | None = None,
    *,
    new_batches: bool | None = None,
    align: bool = False,
    factors: Mapping[str, float] | None = None,
    accept_suggestions: bool = False,
) -> Scores:
    """`mapping` gives the file's name for a training column, and `factors` what its values are multiplied by.

    `new_batches` says whether batches with a training batch's name are other runs; unless told, all are but those
    that hold training rows. `align` moves new batches onto the training data.
    """
    job, equation = job or Job(), equation_of(predictor)
    matching = match_columns(predictor, dataset, mapping or {})
    matching.require_complete(dataset.name)
    found = matching.found
    matched = _under_training_names(dataset, found)
    batch = filter(None, [predictor.batch_column])
    matched.require_settled([*predictor.sources(found), *predictor.gold_columns, *batch])
    factors = _settled_units(predictor, dataset, found, factors or {}, accept_suggestions)
    matched = replace(matched, columns=tuple(converted(column, factors) for column in matched.columns))
    matched, code_warnings = _without_codes(predictor, matched, found, factors)
    matched = _with_computed(predictor, matched)
    relabelled, batches, batch_warnings, has_namesakes = _batches(predictor, matched, new_batches, align, job)
    used = _used(predictor, matched, relabelled, align)
    filled, outside, vague, used, input_warnings = _checked_inputs(equation, used, job)
    with single_threaded_blas():
        linear_predictor = predictor.linear_predictor(used, job, align)
    external, outcome_warnings = external_rows(predictor, matched, job)
    if (
        external
        and predictor.update
        and np.isin(predictor.update.fitted.round(7), linear_predictor.round(7)).all()
    ):
        outcome_warnings.append(
            "The model was recalibrated to these same rows, so they cannot test its calibration."
        )
    unseen = list(predictor.results.preprocessor.unseen_levels(used, np.arange(used.rows)))
    if strangers := int(np.sum(np.less(predictor.strata_of(used), 0))):
        unseen.append(
            f"In {counted(strangers, 'row')}, “{predictor.strata}” is none of the study's strata, so the baseline of "
            "all together was used. Those risks may be far off."
        )
    renamed = [f"“{found[name]}” for “{name}”" for name in predictor.sources(found) if found[name] != name]
    notes = [*dataset.notes, *([f"Columns matched: {listed(renamed, 12)}."] if renamed else [])]
    if gold := [name for name in predictor.gold_columns if name in found]:
        notes.append(f"Second measurements in {quoted(gold)} were used where there are any.")
    conversions = [
        f"“{name}” is in other units, and was "
        + ("left out." if np.isnan(factor) else f"multiplied by {factor:g}.")
        for name, factor in factors.items()
        if factor != 1
    ]
    labels = {
        matching.found.get(role.name) for role in predictor.results.cohort.roles if role.role == "identifier"
    }
    identifiers = [column for column in dataset.columns if column.kind == "identifier"]
    identifier = next(
        iter(identifiers or [column for column in dataset.columns if column.name in labels]), None
    )
    warnings = (*conversions, *code_warnings, *input_warnings, *unseen, *batch_warnings, *outcome_warnings)
    named = replace(
        matched, columns=tuple(each for each in matched.columns if each.name) or matched.columns[:1]
    )
    kept = OtherCohort(
        named,
        (*_amounts_among(predictor, found), *factors),
        new_batches,
        align,
        (*conversions, *code_warnings),
    )
    by_row = linear_predictor, filled, outside, vague, batches
    return Scores(
        predictor, dataset, identifier, *by_row, external, warnings, tuple(notes), kept, has_namesakes
    )


def _settled_units(
    predictor: Predictor, dataset: Dataset, found: Mapping[str, str], given: Mapping[str, float], accept: bool
) -> dict[str, float]:
    cohort, factors = predictor.results.cohort, dict(given)
    amounts = (name for name in _amounts_among(predictor, found) if name not in given)
    asked = (unit_question(cohort, name, dataset.column(found[name])) for name in amounts)
    questions = [each for each in asked if each]
    time = cohort.design.outcome and cohort.design.outcome.time
    if time and time in found and time not in given:
        questions += filter(None, [time_question(cohort.dataset.column(time), dataset.column(found[time]))])
    if accept or not questions:
        return factors | {each.name: each.answers[0][1] for each in questions}
    first, *later = questions
    others = f" So may {quoted([each.name for each in later])} be." if later else ""
    raise OpenQuestion(
        f"{first.text}{others} The suggested answer is “{first.answers[0][0]}”",
        "say what to multiply it by",
        Flag(
            f'--scale "{first.name}={rounded(first.factor) if first.factor else "FACTOR"}", or --accept-suggestions'
        ),
        answers=[(label, {"factors": factors | {first.name: factor}}) for label, factor in first.answers],
    )


def _amounts_among(predictor: Predictor, found: Collection[str]) -> list[str]:
    cohort = predictor.results.cohort
    names = (name for name in predictor.sources(found) if name != predictor.strata)
    return [name for name in names if not is_category(cohort.dataset.column(name), cohort.design)]


def _with_computed(predictor: Predictor, dataset: Dataset) -> Dataset:
    """The study's computed columns that the file lacks and can give."""
    study, needed = predictor.results.cohort.dataset, predictor.needed
    for formula in study.reading.formulas:
        names = {column.name for column in dataset.columns}
        if formula.name not in names and names >= set(names_in(formula)):
            # One that the model does not use must not stop it.
            with nullcontext() if formula.name in needed else suppress(Refusal):
                dataset = computed(dataset, formula, study)
    return dataset


def _without_codes(
    predictor: Predictor, dataset: Dataset, found: Collection[str], kept: Collection[str]
) -> tuple[Dataset, list[str]]:
    """Codes for missing, such as 999, that lie beyond all of the study's values; with warnings."""
    cohort, codes = predictor.results.cohort, {}
    for name in _amounts_among(predictor, found):
        if name not in kept and dataset.column(name).kind == "numeric":
            known, new = cohort.dataset.column(name).values[cohort.rows], dataset.column(name).values
            beyond = (
                code
                for code in codes_among(np.append(known, new))
                if not np.nanmin(known) <= code <= np.nanmax(known)
            )
            if texts := tuple(in_full(code) for code in beyond if code and code in new):
                codes[name] = texts
    warnings = [
        f"In “{name}”, {listed(found)} lies far from the study's values, and was read as a code for missing."
        for name, found in codes.items()
    ]
    return amended(dataset, structs.replace(dataset.reading, column_missing_codes=codes)), warnings


def _under_training_names(dataset: Dataset, found: Mapping[str, str]) -> Dataset:
    """The other columns lose their names, which a mapping may have given to another."""
    ours = {theirs: name for name, theirs in found.items()}
    columns = [
        replace(column, name=ours.get(column.name, ""), unit=unit_of(column)) for column in dataset.columns
    ]
    questions = [
        replace(question, columns=tuple(ours.get(name, "") for name in question.columns))
        for question in dataset.questions
    ]
    return replace(dataset, columns=tuple(columns), questions=tuple(questions))


def _used(predictor: Predictor, matched: Dataset, batch: list[Column], align: bool) -> Dataset:
    """The model's inputs with any batch, and to align a batch the other markers too."""
    names = {*predictor.needed, *predictor.gold_columns}
    cohort, doubtful = (
        predictor.results.cohort,
        {name for question in matched.questions for name in question.columns},
    )
    helpers, dilution = set(predictor.helpers) - doubtful, predictor.results.preprocessor.dilution
    # A helper in other units would do more harm than good. A sample's dilution moves all its markers.
    names |= {
        c.name
        for c in matched.columns
        if c.name in helpers and (dilution or not unit_question(cohort, c.name, c))
    }
    if batch and align:
        names |= set(predictor.results.preprocessor.markers) - doubtful
    columns = (*batch, *(each for each in matched.columns if each.name in names))
    # A model of no markers has no inputs, and a dataset needs a column to know its rows.
    return replace(matched, columns=columns or (replace(matched.columns[0], name=""),))


def _checked_inputs(
    equation: Equation, dataset: Dataset, job: Job
) -> tuple[Indices, Indices, Indices, Dataset, list[str]]:
    """The counts that Scores holds; the dataset with typical values for limits inside the range; and warnings."""
    counts, named = np.zeros((3, dataset.rows), np.intp), [list[str]() for _ in range(3)]
    columns, dilution = (
        {column.name: column for column in dataset.columns},
        equation.predictor.results.preprocessor.dilution,
    )
    factors = dilution.factors(dataset, np.arange(dataset.rows)) if dilution else np.ones(dataset.rows)
    for each in equation.inputs:
        job.check()
        if isinstance(each, Amount) and each.is_divided:
            flags = _checked_cells(
                each, replace(columns[each.name], values=each.divided(columns[each.name].values, factors))
            )[1]
            flags[0], flags[2] = flags[0] | np.isnan(factors), False
        else:
            columns[each.name], flags = _checked_cells(each, columns[each.name])
        counts += flags
        for names, count in zip(named, flags.sum(axis=1).tolist(), strict=True):
            names += [f"“{each.name}” ({count:,})"] if count else []
    gaps, strays, limits = named
    empty = int((counts[0] == len(equation.inputs)).sum()) if equation.inputs else 0
    warnings = []
    if gaps:
        warnings.append(f"Missing values were filled, as in the study, in {listed(gaps, 8)}.")
    if empty:
        warnings.append(
            f"In {counted(empty, 'row')} every input is missing, so the prediction is not individual."
        )
    if strays:
        warnings.append(f"Values lie outside the training range in {listed(strays, 8)}; check them.")
    if limits:
        warnings.append(
            f"In {listed(limits, 8)}, a result is given only as below or above a limit that lies within the training "
            "range. The study's middle value on that side stands in, so those predictions are rough."
        )
    return counts[0], counts[1], counts[2], replace(dataset, columns=tuple(columns.values())), warnings


def _checked_cells(each: Input, column: Column) -> tuple[Column, Mask]:
    """With three lines of flags: filled, outside the training range, and a limit inside it."""
    flags = np.zeros((3, len(column.values)), bool)
    if not isinstance(each, Amount):
        flags[0] = places_among(column, np.arange(len(column.values)), list(each.levels)) < 0
        return column, flags
    if column.kind != "numeric":
        return column, flags
    (low, high), values, status = each.span, column.values.copy(), column.status.copy()
    is_number = (status == Status.MEASURED) | (status == Status.EXTRAPOLATED)
    # Beyond a common limit, the study's own values were replaced too.
    is_number &= ~((values < each.common_limits[0]) | (values > each.common_limits[1]))
    flags[0], flags[1] = status == Status.MISSING, is_number & ((values < low) | (values > high))
    for side, own in ((Status.BELOW_LIMIT, each.if_below), (Status.ABOVE_LIMIT, each.if_above)):
        if len(rows := np.flatnonzero((status == side) & ~np.isnan(values))):
            stand_ins = each.for_limits(values[rows], side == Status.BELOW_LIMIT)
            rows, stand_ins = rows[stand_ins != own], stand_ins[stand_ins != own]
            values[rows], status[rows], flags[2, rows] = stand_ins, Status.MEASURED, True
    return replace(column, values=values, status=status), flags


def _batches(
    predictor: Predictor, matched: Dataset, are_new: bool | None, align: bool, job: Job
) -> tuple[list[Column], tuple[str, ...], list[str], bool]:
    """Any batch column, with other runs under other names; how each row is corrected; warnings; any namesakes."""
    combat = predictor.results.preprocessor.combat
    if combat is None or predictor.batch_column is None:
        return [], (), [], False
    column = batch_column(combat, matched)
    found = levels_of(column)
    is_named, namesakes = match_labels(found.labels, combat.batches) >= 0, []
    if are_new is None and is_named.any():
        # A batch that holds training rows is that batch.
        proven = set(found.codes[in_training(predictor.results.cohort, matched, job)].tolist())
        namesakes = [found.labels[index] for index in np.flatnonzero(is_named) if index not in proven]
    names = tuple(label + _NEW if are_new or label in namesakes else label for label in found.labels)
    codes = np.where(found.codes < 0, np.nan, found.codes)
    otherwise = np.where(align & (found.counts >= FEWEST_ROWS_IF_NEW), _ALIGNED, _UNCORRECTED)
    known = np.where(match_labels(names, combat.batches) >= 0, "Training batch", otherwise)
    labels = np.append(known, _UNCORRECTED)[found.codes]
    warnings = []
    if count := int((labels == _ALIGNED).sum()):
        warnings.append(
            f"As you asked, {counted(count, 'row')} of new batches were aligned to the training data. That is right "
            "only if each batch has the study's mix of outcomes."
        )
    if count := int((labels == _UNCORRECTED).sum()):
        warnings.append(f"Not corrected for batch, being from none of the study's: {counted(count, 'row')}.")
    if has_namesakes := bool(namesakes) and not align:
        warnings.append(
            f"Batches with a name from the study ({quoted(namesakes)}) were taken for other runs; if they are the "
            "very same runs, say so."
        )
    relabelled = Column(column.name, "categorical", codes, column.status, names)
    return [relabelled], tuple(labels.tolist()), warnings, has_namesakes
