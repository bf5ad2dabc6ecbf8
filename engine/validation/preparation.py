"""A cohort's rows as the solver takes them: those that a model learns from, and those that it is tested on."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Indices
from engine.cohort.cohort import Cohort
from engine.cohort.levels import levels_of, match_labels
from engine.errors import Refusal
from engine.job import Job
from engine.preprocess.preprocessor import Preprocessor
from engine.solver.model import Model
from engine.solver.sample import Sample, make_sample


def training_sample(cohort: Cohort, preprocessor: Preprocessor, training: Indices, job: Job) -> Sample:
    """`training` are positions among the cohort's rows. The sample holds nothing of the others."""
    if not preprocessor.terms:
        raise Refusal(
            "Preprocessing dropped every predictor; they are constant, or mostly missing or below limit."
        )
    rows = cohort.rows[training]
    return make_sample(
        preprocessor.apply(cohort.dataset, rows, job=job),
        cohort.y[training],
        cohort.solver_family,
        forced=[index for index, term in enumerate(preprocessor.terms) if term.forced],
        subjects=None if cohort.subjects is None else cohort.subjects[training],
        gold=preprocessor.apply_gold(cohort.dataset, rows),
        error_variances=_error_variances(cohort, preprocessor),
    )


def held_out_matrix(cohort: Cohort, preprocessor: Preprocessor, held_out: Indices, job: Job) -> Floats:
    """Each row as if it came alone: a batch that was held out whole is not aligned from its own rows."""
    dataset, rows, batch = cohort.dataset, cohort.rows[held_out], cohort.batch
    if batch is not None and preprocessor.combat is not None:
        found = levels_of(batch, rows)
        is_new = np.isin(
            found.codes, np.flatnonzero(match_labels(found.labels, preprocessor.combat.batches) < 0)
        )
        if is_new.any():
            blanked = replace(batch, values=batch.values.copy())
            blanked.values[rows[is_new]] = np.nan
            columns = tuple(blanked if column.name == batch.name else column for column in dataset.columns)
            dataset = replace(dataset, columns=columns)
    return preprocessor.apply(dataset, rows, job=job)


def _error_variances(cohort: Cohort, preprocessor: Preprocessor) -> list[float] | None:
    given = cohort.design.error_variances
    for name, variance in given.items():
        if name not in preprocessor.markers or not variance > 0:
            raise Refusal(f"An error variance must be above 0 and for a measured predictor; see “{name}”.")
    return [given.get(term.name, 0.0) for term in preprocessor.terms] if given else None


def fitted_values(model: Model, sample: Sample) -> Floats:
    """The linear predictor of the rows that the model was fitted to."""
    return model.linear_predictor(sample.columns.T)[sample.rows]
