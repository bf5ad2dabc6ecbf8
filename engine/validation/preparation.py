"""A cohort's rows as the solver takes them: those that a model learns from, and those that it is tested on."""

import zlib
from dataclasses import replace

import numpy as np

from engine.cohort.blocks import is_missing, read_blocks
from engine.cohort.case_mix import uneven_batches
from engine.cohort.cohort import Cohort
from engine.errors import Refusal
from engine.methods.correlates import refilled
from engine.preprocess.imputation import IMPUTATIONS
from engine.preprocess.preprocessor import Preprocessor
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.model import Model
from engine.solver.sample import Sample, make_sample

_FEW_GAPS = 0.01


def training_sample(cohort: Cohort, preprocessor: Preprocessor, training: Indices, job: Job) -> Sample:
    """`training` are positions among the cohort's rows. The sample holds nothing of the others."""
    if not preprocessor.terms:
        raise Refusal(
            "Preprocessing dropped every predictor; they are constant, or mostly missing or below limit."
        )
    rows, target = cohort.rows[training], cohort.target.take(training)
    prepared = preprocessor.apply(cohort.dataset, rows, job=job)
    _draw_into_gaps(prepared, rows, prepared, rows, cohort, preprocessor)
    sample = make_sample(
        prepared,
        target,
        target.family_name,
        forced=[index for index, term in enumerate(preprocessor.terms) if term.forced],
        subjects=None if cohort.subjects is None else cohort.subjects[training],
        gold=preprocessor.apply_gold(cohort.dataset, rows),
        error_variances=_error_variances(cohort, preprocessor),
    )
    places: dict[str, int] = {}
    groups = np.array([places.setdefault(term.column, len(places)) for term in preprocessor.terms], np.intp)
    mix = None
    if (batches := uneven_batches(cohort.batch, rows, target.signals)) is not None:
        with np.errstate(divide="ignore", invalid="ignore"):
            mix = np.nan_to_num(target.case_mix(batches), nan=np.nan, posinf=np.nan, neginf=np.nan)
    terms, prices = preprocessor.terms, cohort.design.costs
    bends = np.array([term.is_bend for term in terms]) if preprocessor.has_bends else None
    costs = np.array([prices.get(term.column, 1.0) for term in terms], float) if prices else None
    sample = replace(
        sample,
        groups=groups,
        case_mix=mix,
        bends=bends,
        costs=costs,
        gaps=_gaps(cohort, preprocessor, rows),
        imputations=IMPUTATIONS if preprocessor.pools_draws else 0,
    )
    # A fill that ignores a row's set would be far from its fellows, and weaken the marker within the sets.
    if preprocessor.plan.missing != "median" and (target.compared_within or len(target.setting)):
        is_drawn = np.isin([term.column for term in terms], preprocessor.drawn)[:, None]
        sample = replace(sample, columns=np.where(is_drawn, sample.columns, refilled(sample, job).columns))
    return sample


def _gaps(cohort: Cohort, learned: Preprocessor, rows: Indices) -> Indices | None:
    """Of the columns that have enough to matter, and whose gaps were filled by the usual rule."""
    names = {
        *learned.kept(learned.profile.missing > _FEW_GAPS),
        *(each.name for each in learned.categories if each.missing > _FEW_GAPS),
    }
    names -= {
        *(() if learned.pools_draws else learned.drawn),
        *(name for name, each in learned.plan.overrides.items() if each.fill is not None),
    }
    places = np.array(
        [place for place, term in enumerate(learned.terms if names else ()) if term.column in names]
    )
    found = []
    for block in read_blocks([cohort.dataset.column(learned.terms[place].column) for place in places], rows):
        lines, cells = np.nonzero(block.missing)
        found.append(np.array([places[block.span][lines], cells]))
    return np.hstack(found) if found else None


def held_out_matrix(
    cohort: Cohort, preprocessor: Preprocessor, is_held_out: Mask, training: Sample, job: Job
) -> Floats:
    rows = cohort.rows[is_held_out]
    prepared = preprocessor.apply(cohort.dataset, rows, job=job)
    _draw_into_gaps(prepared, rows, training.columns.T, cohort.rows[~is_held_out], cohort, preprocessor)
    return prepared


def _draw_into_gaps(
    prepared: Floats, rows: Indices, training: Floats, its_rows: Indices, cohort: Cohort, steps: Preprocessor
) -> None:
    """One value in every gap would mark the gaps, and they follow the outcome; a training row's value does not."""
    places: dict[str, list[int]] = {name: [] for name in steps.drawn}
    for place, term in enumerate(steps.terms if places else ()):
        places.get(term.column, []).append(place)
    for name, terms in places.items():
        column = cohort.dataset.column(name)
        gaps, donors = np.flatnonzero(is_missing(column, rows)), np.flatnonzero(~is_missing(column, its_rows))
        # Seeded by the training rows, so that neither a column's name nor its place changes the draw.
        random = np.random.default_rng(zlib.crc32(donors.astype("<i8").data))
        drawn = random.choice(donors, cohort.dataset.rows)
        prepared[gaps[:, None], terms] = training[drawn[rows[gaps], None], terms]


def _error_variances(cohort: Cohort, preprocessor: Preprocessor) -> list[float] | None:
    given = cohort.design.error_variances
    for name, variance in given.items():
        if name not in preprocessor.markers or not variance > 0:
            raise Refusal(f"An error variance must be above 0 and for a measured predictor; see “{name}”.")
    return [given.get(term.name, 0.0) for term in preprocessor.terms] if given else None


def fitted_values(model: Model, sample: Sample) -> Floats:
    """The linear predictor of the rows that the model was fitted to."""
    return model.linear_predictor(sample.columns.T, strata=sample.target.baselines)[sample.rows]
