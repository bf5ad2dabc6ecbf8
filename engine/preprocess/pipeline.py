"""The steps in their order, learned from training rows.

The outcome is consulted only so that batches, limits and gaps which follow it cannot pass for a marker.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.cohort.association import level_means, tracks
from engine.cohort.blocks import ColumnBlock, count_distinct, is_whole, read_blocks
from engine.cohort.case_mix import uneven_batches
from engine.cohort.cohort import Cohort, is_category
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.vocabulary import names_clinical_measure, names_logarithm
from engine.data.dataset import Column
from engine.errors import Refusal
from engine.preprocess import screening, terms
from engine.preprocess.categories import learn_category
from engine.preprocess.combat import (
    FEWEST_ROWS,
    Combat,
    batch_moments,
    keeping_case_mix,
    learn_combat,
    outcome_slopes,
)
from engine.preprocess.fences import Fences, learn_fences
from engine.preprocess.filling import learn_filling
from engine.preprocess.limits import Limits, learn_limits
from engine.preprocess.logarithm import Logarithm, learn_logarithm
from engine.preprocess.plan import Override, Plan, overridden
from engine.preprocess.preprocessor import Gold, Preprocessor, Profile
from engine.preprocess.splitting import choose_splits, learn_splitting
from engine.preprocess.summaries import core_range, joined, middle_values, outer_values
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job


@dataclass(frozen=True, eq=False)
class _Scale:
    """Where each marker lies after the steps so far."""

    median: Floats
    largest: Floats


@dataclass(frozen=True, eq=False)
class _Choices:
    split_at_median: Mask
    split_at_limit: Mask
    is_clipped: Mask
    gaps_tell: Mask
    stand_ins: Floats
    """For cells below and above a limit, after the log; NaN where there were none."""


def learn(cohort: Cohort, plan: Plan, rows: Indices | None = None, job: Job | None = None) -> Preprocessor:
    """`rows` are the training rows among the cohort's; None is all of them."""
    job, design = job or Job(), cohort.design
    training, target = (
        (cohort.rows, cohort.target) if rows is None else (cohort.rows[rows], cohort.target.take(rows))
    )
    signal, uneven = target.signal, uneven_batches(cohort.batch, training, target.signal)
    # What a known batch tells of the outcome is allowed for in the fit, so only the rest can mislead.
    untold = signal if uneven is None else signal - level_means(uneven, signal)
    forced = {role.name for role in cohort.roles if role.role == "always-included"}
    markers = [column for column in cohort.predictors if not is_category(column, design)]
    names = tuple(column.name for column in markers)
    _check_overrides(cohort, plan, markers)
    overrides = _by_position(plan, markers)

    parts = [_learn_block(b, markers[b.span], plan, untold) for b in _blocks(markers, training, job)]
    profile, limits, logarithm, choices, fences, scale = (joined(part) for part in zip(*parts, strict=True))
    kept = _screen(names, profile, forced, overrides)

    def transformed() -> Iterator[ColumnBlock]:
        for block in _blocks(markers, training, job):
            logarithm.apply(limits.apply(block, block.span), block.span)
            yield block

    combat = None
    if cohort.batch is not None:
        combat, batches = _learn_correction(
            cohort.batch,
            training,
            None if uneven is None else signal,
            (_tamed(block, fences) for block in transformed()),
            kept & ~choices.split_at_limit,
            _from_an_assay(names, profile, forced, overrides),
        )
        corrected = ((combat.apply(b.values, b.beyond, b.span, batches), b.span) for b in transformed())
        located = [
            _locate(np.sort(values, axis=1), None, profile.distinct, choices, span)
            for values, span in corrected
        ]
        fences, scale = (joined(part) for part in zip(*located, strict=True))
    lower = logarithm.apply(limits.lower[:, None].copy(), slice(None))[:, 0]
    splitting = learn_splitting(
        choices.split_at_median, choices.split_at_limit, scale.median, lower, scale.largest
    )

    by_column = terms.marker_terms(names, kept, forced, profile, logarithm, splitting)
    categories, drawn = [], [names[index] for index in np.flatnonzero(kept & choices.gaps_tell).tolist()]
    for column in cohort.predictors:
        if column.name not in by_column:
            job.check()
            reference, is_forced = design.references.get(column.name), column.name in forced
            override = plan.overrides.get(column.name, Override())
            categories.append(category := learn_category(column, training, reference, is_forced, override))
            by_column[column.name] = terms.category_terms(category, is_forced)
            if category.kept and category.missing and override.fill is None:
                drawn += [column.name] if tracks(np.isnan(column.values[None, training]), untold)[0] else []
    arranged, first = terms.arrange([column.name for column in cohort.predictors], by_column)
    return Preprocessor(
        plan=plan,
        terms=arranged,
        forced=tuple(sorted(forced)),
        markers=names,
        marker_terms=terms.places(first, names),
        profile=profile,
        limits=limits,
        logarithm=logarithm,
        combat=combat,
        filling=learn_filling(scale.median, logarithm, overrides),
        splitting=splitting,
        categories=tuple(categories),
        category_terms=terms.places(first, [category.name for category in categories]),
        gold=_learn_gold(cohort, training, names, kept),
        fences=fences,
        drawn=tuple(sorted(drawn)),
    )


def _check_overrides(cohort: Cohort, plan: Plan, markers: Sequence[Column]) -> None:
    for name in plan.overrides:
        cohort.dataset.column(name)
    for index, override in _by_position(plan, markers).items():
        column = markers[index]
        for amount in (override.below_limit, override.above_limit, override.fill):
            if amount is not None and (isinstance(amount, str) or not math.isfinite(amount)):
                raise Refusal(f"“{amount}” cannot stand in for values of “{column.name}”; give a number.")
        if override.log and (
            column.already_log2 or core_range(np.sort(column.values[None, cohort.rows]))[0] < 0
        ):
            cause = "is on a log scale already" if column.already_log2 else "has negative values"
            raise Refusal(f"“{column.name}” {cause}, so it cannot be logged; undo that choice.")


def _by_position(plan: Plan, columns: Sequence[Column]) -> dict[int, Override]:
    return {index: plan.overrides[c.name] for index, c in enumerate(columns) if c.name in plan.overrides}


def _blocks(markers: Sequence[Column], rows: Indices, job: Job) -> Iterator[ColumnBlock]:
    """Always at least one, so that a study of categories alone learns empty arrays."""
    if not markers:
        nothing = np.empty((0, len(rows)))
        yield ColumnBlock(slice(0, 0), nothing, nothing > 0, nothing > 0)
    yield from read_blocks(markers, rows, job)


def _learn_block(
    block: ColumnBlock, columns: Sequence[Column], plan: Plan, signal: Floats
) -> tuple[Profile, Limits, Logarithm, _Choices, Fences, _Scale]:
    overrides = _by_position(plan, columns)
    already_log2 = np.array([column.already_log2 for column in columns], bool)
    is_missing = block.missing
    rows, missing = block.values.shape[1], np.count_nonzero(is_missing, axis=1)
    gaps_tell = (missing > 0) & np.isnan(overridden(np.full(len(columns), np.nan), overrides, "fill"))
    gaps_tell[gaps_tell] = tracks(is_missing[gaps_tell], signal)
    limits = learn_limits(block, already_log2, overrides, signal)
    ordered = limits.apply(block, slice(None))
    undetected, present = np.count_nonzero(block.below, axis=1), np.maximum(1, rows - missing)
    below, above = undetected / present, np.count_nonzero(block.above, axis=1) / present
    is_rare = below > screening.MOST_BELOW_LIMIT
    is_too_rare = is_rare & (
        (present - undetected < screening.FEWEST_DETECTED) | (plan.preset != "continuous")
    )
    # On a reversed scale, such as Ct, the undetected stand above the limit, and a split there would lose them.
    at_median, at_limit = choose_splits(
        below, is_rare & (limits.below < limits.lower), plan.preset, overrides
    )
    ordered.sort(axis=1)
    distinct, ends = count_distinct(ordered), (ordered[:, 0].copy(), np.fmax.reduce(ordered, axis=1))
    profile = Profile(
        missing / rows, below, above, distinct, *ends, is_whole(ordered), already_log2, is_too_rare
    )
    is_log = already_log2 | np.array([names_logarithm(column.name) for column in columns], bool)
    logarithm = learn_logarithm(ordered, distinct, ~is_log & ~at_limit, overrides)
    is_clipped = overridden(np.ones(len(columns), bool), overrides, "clip") & ~at_median & ~at_limit
    stand_ins = np.where(
        np.column_stack([below, above]) > 0, np.column_stack([limits.below, limits.above]), np.nan
    )
    choices = _Choices(at_median, at_limit, is_clipped, gaps_tell, logarithm.apply(stand_ins, slice(None)))
    return (
        profile,
        limits,
        logarithm,
        choices,
        *_locate(ordered, logarithm, distinct, choices, slice(None)),
    )


def _locate(
    ordered: Floats, logarithm: Logarithm | None, distinct: Indices, choices: _Choices, markers: slice
) -> tuple[Fences, _Scale]:
    # The log keeps the order, so only these few of each marker's values need it.
    landmarks = middle_values(ordered), *outer_values(ordered)
    middle, lowest, highest = (logarithm.apply(each, markers) if logarithm else each for each in landmarks)
    fences = learn_fences(
        lowest, highest, distinct[markers], choices.is_clipped[markers], choices.stand_ins[markers]
    )
    return fences, _Scale(middle.mean(axis=1), highest[:, 0])


def _tamed(block: ColumnBlock, fences: Fences) -> ColumnBlock:
    """Only a wild cell is kept from a batch's estimates, since a batch may itself lie far from the rest."""
    low, high = fences.low[block.span, None], fences.high[block.span, None]
    np.clip(block.values, low - (high - low) / 2, high + (high - low) / 2, out=block.values)
    return block


def _screen(
    names: Sequence[str], profile: Profile, forced: Collection[str], overrides: dict[int, Override]
) -> Mask:
    distinct = profile.distinct.tolist()
    shortcomings = map(screening.shortcoming, distinct, profile.missing.tolist(), profile.too_rare.tolist())
    choices = (overrides[index].keep if index in overrides else None for index in range(len(names)))
    kept = map(screening.is_kept, distinct, shortcomings, (name in forced for name in names), choices)
    return np.fromiter(kept, bool, len(names))


def _from_an_assay(
    names: Sequence[str], profile: Profile, forced: Collection[str], overrides: dict[int, Override]
) -> Mask:
    """A plate cannot shift a person's age or a coded answer, so those are not corrected for it."""
    is_clinical = np.array([name in forced or names_clinical_measure(name) for name in names], bool)
    is_coded = profile.whole & (profile.distinct <= MOST_CODES)
    has_limits = (profile.below_limit > 0) | (profile.above_limit > 0)
    return overridden(has_limits | ~(is_clinical | is_coded), overrides, "correct_batch")


def _learn_correction(
    batch: Column,
    rows: Indices,
    signal: Floats | None,
    blocks: Iterator[ColumnBlock],
    eligible: Mask,
    from_assay: Mask,
) -> tuple[Combat, Indices]:
    """With each row's batch in it. `signal` is the outcome's, where the batches follow it."""
    found = levels_of(batch, rows)
    large = np.flatnonzero(found.counts >= FEWEST_ROWS)
    members = [np.flatnonzero(found.codes == index) for index in large]
    parts, slopes = [], []
    for block in blocks:
        if signal is None:
            parts.append(batch_moments(block.values, block.beyond, members))
        else:
            slopes.append(outcome_slopes(block.values, signal, members))
            unexplained = block.values - slopes[-1][:, None] * signal
            parts.append(batch_moments(unexplained, np.zeros_like(block.below), members))
    moments, labels = joined(parts), tuple(found.labels[index] for index in large)
    # One value to a plate passes for a code, but is to be named among the markers that are skipped.
    wanted = eligible & (from_assay | (moments.variance == 0).all(axis=1))
    combat = learn_combat(batch.name, labels, found.counts[large], moments, wanted)
    if signal is not None:
        combat = keeping_case_mix(
            combat, np.concatenate(slopes), np.array([signal[m].mean() for m in members])
        )
    batches = np.full(len(rows), -1)
    for index, its_rows in enumerate(members):
        batches[its_rows] = index
    return combat, batches


def _learn_gold(cohort: Cohort, rows: Indices, names: Sequence[str], kept: Mask) -> Gold | None:
    pairs = cohort.design.gold
    markers = [index for index, name in enumerate(names) if name in pairs and kept[index]]
    if not markers:
        return None
    columns = [cohort.dataset.column(pairs[names[index]]) for index in markers]
    already_log2 = np.array([column.already_log2 for column in columns])
    limits = [learn_limits(block, already_log2[block.span], {}) for block in read_blocks(columns, rows)]
    return Gold(np.array(markers, np.intp), tuple(column.name for column in columns), joined(limits))
