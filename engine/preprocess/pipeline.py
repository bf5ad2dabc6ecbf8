"""The steps in their order, learned from training rows.

The outcome is consulted only so that batches, limits and gaps which follow it cannot pass for a marker.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.cohort.association import level_means
from engine.cohort.blocks import ColumnBlock, evenly_spaced, read_blocks, squared_correlation
from engine.cohort.case_mix import uneven_batches
from engine.cohort.cohort import Cohort, is_category
from engine.data.dataset import Column, Dataset
from engine.errors import Refusal
from engine.preprocess.bending import Bending
from engine.preprocess.categories import learn_category
from engine.preprocess.combat import FEWEST_ROWS, Combat, batches_in
from engine.preprocess.dilution import learn_dilution
from engine.preprocess.fences import Fences
from engine.preprocess.filling import Filling
from engine.preprocess.imputation import MOST_POOLED, Imputer, learn_imputer
from engine.preprocess.lesson import Lesson, Profile, Training
from engine.preprocess.limits import Limits, learn_limits
from engine.preprocess.logarithm import Logarithm
from engine.preprocess.plan import Plan
from engine.preprocess.preprocessor import Gold, Preprocessor
from engine.preprocess.splitting import Splitting
from engine.preprocess.step import Step
from engine.preprocess.summaries import core_range, joined
from engine.preprocess.terms import with_terms
from engine.runtime.arrays import Indices, Mask
from engine.runtime.job import Job

STEPS: list[type[Step]] = [Limits, Logarithm, Combat, Fences, Filling, Splitting, Bending]
"""Limits stays first, since until then not every cell is a number."""
_MOST_ROWS = 2000


def steps_for(has_batches: bool, may_bend: bool) -> list[type[Step]]:
    return [
        kind
        for kind in STEPS
        if (may_bend or kind is not Bending) and (has_batches or not kind.pools_batches)
    ]


def learn(cohort: Cohort, plan: Plan, rows: Indices | None = None, job: Job | None = None) -> Preprocessor:
    """`rows` are the training rows among the cohort's; None is all of them."""
    job, design = job or Job(), cohort.design
    training, target = (
        (cohort.rows, cohort.target) if rows is None else (cohort.rows[rows], cohort.target.take(rows))
    )
    signal, uneven = target.signals, uneven_batches(cohort.batch, training, target.signals)
    # What a known batch tells of the outcome is allowed for in the fit, so only the rest can mislead.
    untold = signal if uneven is None else signal - level_means(uneven, signal)
    forced = tuple(sorted(role.name for role in cohort.roles if role.role == "always-included"))
    markers = [column for column in cohort.predictors if not is_category(column, design)]
    names = tuple(column.name for column in markers)
    _check_overrides(cohort, plan, markers)
    batches = None
    if cohort.batch is not None:
        batches = batches_in(cohort.batch, training, FEWEST_ROWS, None if uneven is None else signal)
    source = Training(plan, markers, training, set(forced), untold, batches)
    dilution = learn_dilution(cohort.dataset, source)
    if dilution and design.gold:
        raise Refusal(
            "A gold standard cannot be paired with markers that are divided for dilution; do without one of the two."
        )
    divide = partial(dilution.apply, factors=dilution.factors(cohort.dataset, training)) if dilution else None
    # The corrected lasso needs straight effects, so in its studies nothing bends unasked.
    may_bend = bool(forced) and not (design.gold or design.error_variances)
    may_bend |= plan.curves or any(each.bend for each in set(plan.overrides.values()))
    profile, steps = _learn_steps(source, divide, may_bend, job)
    kept, categories = profile.kept(markers, source), []
    for column in cohort.predictors:
        if is_category(column, design):
            job.check()
            categories.append(learn_category(column, source, design.references.get(column.name)))
    gold, places = _learn_gold(cohort, training, names, kept), np.where(kept, 0, -1)
    learned = Preprocessor(
        plan, names, places, profile, steps, tuple(categories), dilution, None, forced, gold
    )
    # A training set's imputer is only needed where its own or its held-out rows have gaps.
    if plan.missing != "median" and (rows is None or cohort.has_gaps):
        subjects = (
            len(training)
            if cohort.subjects is None
            else len(np.unique(cohort.subjects[slice(None) if rows is None else rows]))
        )
        learned = replace(learned, imputer=_learn_imputer(learned, cohort.dataset, source, subjects, job))
    return with_terms(learned, [column.name for column in cohort.predictors])


def _learn_steps(
    training: Training, divide: Callable[[ColumnBlock, slice], None] | None, may_bend: bool, job: Job
) -> tuple[Profile, tuple[Step, ...]]:
    """A block is read once for all the steps, and again after one that pools the batches."""
    kinds = steps_for(bool(training.batches), may_bend)
    steps: list[Step] = []
    earlier: dict[int, tuple[list[Step], Profile]] = {}
    while len(steps) < len(kinds):
        parts = defaultdict(list)
        for number, block in enumerate(_blocks(training, job)):
            if divide:
                divide(block, block.span)
            for step in steps:
                step.apply(block, block.span, training.batches.codes if training.batches else None)
            lesson = Lesson(training, block, *earlier.get(number, ()))
            for kind in kinds[len(steps) :]:
                parts[kind].append(kind.learn(lesson))
                if kind.pools_batches:
                    break
                lesson.steps.append(parts[kind][-1])
            earlier[number] = lesson.steps, lesson.profile
        steps += [kind.gathered(by_block, training) for kind, by_block in parts.items()]
    return joined([profile for _, profile in earlier.values()]), tuple(steps)


def _learn_imputer(
    learned: Preprocessor, dataset: Dataset, training: Training, subjects: int, job: Job
) -> Imputer | None:
    filling, some = learned.step(Filling), evenly_spaced(len(training.rows), _MOST_ROWS)
    pool = np.flatnonzero((learned.marker_terms >= 0) & np.isnan(learned.step(Splitting).cut))
    if len(pool) < 2:
        return None
    # By name, so that the order of the columns changes no digit.
    pool = np.array(sorted(pool.tolist(), key=learned.markers.__getitem__))
    values = learned.values_after(learned.before(filling), dataset, training.rows[some], pool)
    job.check()
    if len(pool) > MOST_POOLED:
        # All pairs of a wide study would take too long, and only markers that may be selected matter.
        known, signals = ~np.isnan(values), training.signal[:, some]
        strength = np.nan_to_num(
            [squared_correlation(values, known, line - line.mean()) for line in signals]
        ).max(axis=0)
        strength += [learned.markers[at] in training.forced for at in pool]
        chosen = np.sort(np.argsort(-strength, kind="stable")[:MOST_POOLED])
        pool, values = pool[chosen], values[chosen]
    # Neither a code nor a gap whose meaning the user gave is estimated.
    wanted = (learned.profile.distinct[pool] > 2) & [
        training.plan.override(learned.markers[at]).fill is None for at in pool
    ]
    wanted &= ~(filling.drawn[pool] & ~np.isnan(learned.knots[pool]))
    return learn_imputer(values, pool, wanted, filling.drawn[pool], min(subjects, len(some)))


def _blocks(training: Training, job: Job) -> Iterator[ColumnBlock]:
    """Always at least one, so that a study of categories alone learns empty arrays."""
    if not training.markers:
        nothing = np.empty((0, len(training.rows)))
        yield ColumnBlock(slice(0, 0), nothing, nothing > 0, nothing > 0)
    yield from read_blocks(training.markers, training.rows, job)


def _check_overrides(cohort: Cohort, plan: Plan, markers: Sequence[Column]) -> None:
    for name in plan.overrides:
        cohort.dataset.column(name)
    for column in markers:
        if (override := plan.overrides.get(column.name)) is None:
            continue
        for amount in (override.below_limit, override.above_limit, override.fill):
            if amount is not None and (isinstance(amount, str) or not math.isfinite(amount)):
                raise Refusal(f"“{amount}” cannot stand in for values of “{column.name}”; give a number.")
        if override.log and (
            column.already_log2 or core_range(np.sort(column.values[None, cohort.rows]))[0] < 0
        ):
            cause = "is on a log scale already" if column.already_log2 else "has negative values"
            raise Refusal(f"“{column.name}” {cause}, so it cannot be logged; undo that choice.")


def _learn_gold(cohort: Cohort, rows: Indices, names: Sequence[str], kept: Mask) -> Gold | None:
    pairs = cohort.design.gold
    markers = [index for index, name in enumerate(names) if name in pairs and kept[index]]
    if not markers:
        return None
    columns = [cohort.dataset.column(pairs[names[index]]) for index in markers]
    already_log2 = np.array([column.already_log2 for column in columns])
    limits = [learn_limits(block, already_log2[block.span]) for block in read_blocks(columns, rows)]
    return Gold(np.array(markers, np.intp), tuple(column.name for column in columns), joined(limits))
