"""Predictions for a new file's rows, and what to be wary of in them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from engine.arrays import Floats, Indices, Mask
from engine.cohort.levels import levels_of, match_labels
from engine.data.dataset import Column, Dataset, Status
from engine.job import Job
from engine.prediction.equation import Amount, Equation, Input, equation_of
from engine.prediction.external import External, external_rows
from engine.prediction.matching import match_columns
from engine.prediction.predictor import Predictor
from engine.preprocess.combat import FEWEST_ROWS_IF_NEW
from engine.tuning.context import single_threaded_blas
from engine.validation.thresholds import ROUNDING
from engine.wording import counted, listed, quoted

_NEW = " (new)"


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
    batches: tuple[str, ...]
    """How each row was corrected for batch; empty where the model has no correction."""
    external: External | None
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def predictions(self) -> Floats:
        return self.predictor.link.mean(self.linear_predictor)

    @property
    def positive(self) -> Mask | None:
        threshold = self.predictor.threshold
        return None if threshold is None else self.linear_predictor >= logit(threshold) - ROUNDING


def score(
    predictor: Predictor,
    dataset: Dataset,
    mapping: Mapping[str, str] | None = None,
    job: Job | None = None,
    *,
    new_batches: bool = False,
) -> Scores:
    """`mapping` gives the file's name for a training column. With `new_batches`, no batch counts as known."""
    job = job or Job()
    matching = match_columns(predictor, dataset, mapping or {})
    matching.require_complete(dataset.name)
    matched = _under_training_names(dataset, matching.found)
    used = _used(predictor, matched, new_batches)
    with single_threaded_blas():
        linear_predictor = predictor.linear_predictor(used, job)

    filled, outside, input_warnings = _check_inputs(equation_of(predictor), used, job)
    batches, batch_warnings = _batches(predictor, used)
    preprocessor = predictor.results.preprocessor
    preprocessor = preprocessor if predictor.batch_column else replace(preprocessor, combat=None)
    external, outcome_warnings = external_rows(predictor, matched, job)
    warnings = (
        *input_warnings,
        *preprocessor.warnings_for(used, np.arange(used.rows)),
        *batch_warnings,
        *outcome_warnings,
    )
    renamed = [
        f"“{matching.found[name]}” for “{name}”" for name in predictor.needed if matching.found[name] != name
    ]
    notes = [*dataset.notes, *([f"Columns matched: {listed(renamed, 12)}."] if renamed else [])]
    if gold := [name for name in predictor.gold_columns if name in matching.found]:
        notes.append(f"Second measurements in {quoted(gold)} were used where there are any.")
    identifier = next((column for column in dataset.columns if column.kind == "identifier"), None)
    return Scores(
        predictor,
        dataset,
        identifier,
        linear_predictor,
        filled,
        outside,
        batches,
        external,
        warnings,
        tuple(notes),
    )


def _under_training_names(dataset: Dataset, found: Mapping[str, str]) -> Dataset:
    """The other columns lose their names, which a mapping may have given to another."""
    ours = {theirs: name for name, theirs in found.items()}
    columns = [replace(column, name=ours.get(column.name, "")) for column in dataset.columns]
    questions = [
        replace(question, columns=tuple(ours.get(name, "") for name in question.columns))
        for question in dataset.questions
    ]
    return replace(dataset, columns=tuple(columns), questions=tuple(questions))


def _used(predictor: Predictor, matched: Dataset, new_batches: bool) -> Dataset:
    """The model's inputs, and for a batch correction the other markers, which steady its estimates."""
    names, batch = {*predictor.needed, *predictor.gold_columns}, predictor.batch_column
    matched.require_settled([*names, batch] if batch else names)
    if batch:
        doubtful = {name for question in matched.questions for name in question.columns}
        names |= {batch, *predictor.results.preprocessor.markers} - doubtful
    columns = [
        _relabelled(column) if new_batches and column.name == batch else column
        for column in matched.columns
        if column.name in names
    ]
    # A model of no markers has no inputs, and a dataset needs a column to know its rows.
    return replace(matched, columns=tuple(columns) or (replace(matched.columns[0], name=""),))


def _relabelled(batch: Column) -> Column:
    found = levels_of(batch, np.arange(len(batch.values)))
    values = np.where(found.codes < 0, np.nan, found.codes)
    return Column(
        batch.name, "categorical", values, batch.status, tuple(each + _NEW for each in found.labels)
    )


def _check_inputs(equation: Equation, dataset: Dataset, job: Job) -> tuple[Indices, Indices, list[str]]:
    filled, outside = np.zeros((2, dataset.rows), np.intp)
    gaps, strays, foreign = [], [], []
    for each in equation.inputs:
        job.check()
        is_filled, is_outside = _cell_checks(each, dataset.column(each.name))
        filled += is_filled
        outside += is_outside
        if count := int(is_filled.sum()):
            gaps.append(f"“{each.name}” ({count:,})")
        if count := int(is_outside.sum()):
            strays.append(f"“{each.name}” ({count:,})")
            if count > max(1, (dataset.rows - is_filled.sum()) / 2):
                foreign.append(each.name)
    empty = int((filled == len(equation.inputs)).sum()) if equation.inputs else 0
    sentences = (
        (foreign, f"Most values of {quoted(foreign)} lie outside the training range; check the units."),
        (gaps, f"Missing values were filled from the training data in {listed(gaps, 8)}."),
        (empty, f"In {counted(empty, 'row')} every input is missing, so the prediction is not individual."),
        (strays, f"The model extrapolates for values outside the training range in {listed(strays, 8)}."),
    )
    return filled, outside, [sentence for applies, sentence in sentences if applies]


def _cell_checks(each: Input, column: Column) -> tuple[Mask, Mask]:
    """Which rows are filled, and which are outside the training range."""
    if isinstance(each, Amount):
        low, high = each.span
        is_number = (column.status == Status.MEASURED) | (column.status == Status.EXTRAPOLATED)
        return column.status == Status.MISSING, is_number & ((column.values < low) | (column.values > high))
    found = levels_of(column, np.arange(len(column.values)))
    known = np.append(match_labels(found.labels, list(each.coefficients)), -1)
    return known[found.codes] < 0, np.zeros(len(found.codes), bool)


def _batches(predictor: Predictor, dataset: Dataset) -> tuple[tuple[str, ...], list[str]]:
    combat, name = predictor.results.preprocessor.combat, predictor.batch_column
    if combat is None or name is None:
        return (), []
    if all(column.name != name for column in dataset.columns):
        return ("Not corrected",) * dataset.rows, []
    found = levels_of(dataset.column(name), np.arange(dataset.rows))
    is_known = match_labels(found.labels, combat.batches) >= 0
    otherwise = np.where(found.counts >= FEWEST_ROWS_IF_NEW, "New batch, aligned", "Not corrected")
    labels = np.append(np.where(is_known, "Training batch", otherwise), "Not corrected")
    known = [label for label, its in zip(found.labels, is_known, strict=True) if its]
    warning = (
        f"Batches with a name from the training data ({quoted(known)}) were corrected as those same batches; "
        "if they are other runs, score them as new (--new-batches)."
    )
    return tuple(labels[found.codes].tolist()), [warning] if known else []
