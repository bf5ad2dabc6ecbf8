"""The steps in their order, learned from training rows and never from the outcome."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.cohort.blocks import Block, count_distinct, is_whole, read_blocks
from engine.cohort.cohort import Cohort, is_category
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.vocabulary import names_clinical_measure
from engine.data.dataset import Column
from engine.errors import Refusal
from engine.job import Job
from engine.preprocess import screening, terms
from engine.preprocess.categories import learn_category
from engine.preprocess.combat import FEWEST_ROWS, Combat, batch_moments, learn_combat
from engine.preprocess.filling import learn_filling
from engine.preprocess.limits import Limits, learn_limits
from engine.preprocess.logarithm import Logarithm, learn_logarithm
from engine.preprocess.plan import Override, Plan, overridden
from engine.preprocess.preprocessor import Gold, Preprocessor, Profile
from engine.preprocess.splitting import choose_splits, learn_splitting
from engine.preprocess.summaries import joined, median, middle_values


@dataclass(frozen=True, eq=False)
class _Scale:
    """Where each marker lies after the steps so far, and how it will be split."""

    median: Floats
    largest: Floats
    split_at_median: Mask
    split_at_limit: Mask


def learn(cohort: Cohort, plan: Plan, rows: Indices | None = None, job: Job | None = None) -> Preprocessor:
    """`rows` are the training rows among the cohort's; None is all of them."""
    job, design = job or Job(), cohort.design
    training = cohort.rows if rows is None else cohort.rows[rows]
    forced = {name for name, role in design.roles.items() if role == "always-included"}
    markers = [column for column in cohort.predictors if not is_category(column, design)]
    names = tuple(column.name for column in markers)
    _check_overrides(cohort, plan, markers)
    overrides = _by_position(plan, markers)

    parts = [_learn_block(block, markers[block.span], plan) for block in _blocks(markers, training, job)]
    profile, limits, logarithm, scale = (joined(part) for part in zip(*parts, strict=True))
    kept = _screen(names, profile, forced, overrides)
    combat = None
    if cohort.batch is not None:
        eligible = kept & ~scale.split_at_limit
        from_assay = _from_an_assay(names, profile, forced, overrides)
        combat = _correct(
            cohort.batch, markers, training, limits, logarithm, eligible, from_assay, scale, job
        )
    lower = logarithm.apply(limits.lower[:, None].copy(), slice(None))[:, 0]
    splitting = learn_splitting(
        scale.split_at_median, scale.split_at_limit, scale.median, lower, scale.largest
    )

    by_column = terms.marker_terms(names, kept, forced, profile, logarithm, splitting)
    categories = []
    for column in cohort.predictors:
        if column.name not in by_column:
            job.check()
            reference, is_forced = design.references.get(column.name), column.name in forced
            override = plan.overrides.get(column.name, Override())
            categories.append(learn_category(column, training, reference, is_forced, override))
            by_column[column.name] = terms.category_terms(categories[-1], is_forced)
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
    )


def _check_overrides(cohort: Cohort, plan: Plan, markers: Sequence[Column]) -> None:
    for name in plan.overrides:
        cohort.dataset.column(name)
    for index, override in _by_position(plan, markers).items():
        column = markers[index]
        for amount in (override.below_limit, override.above_limit, override.fill):
            if amount is not None and (isinstance(amount, str) or not math.isfinite(amount)):
                raise Refusal(f"“{amount}” cannot stand in for values of “{column.name}”; give a number.")
        if override.log and (column.already_log2 or (column.values[cohort.rows] < 0).any()):
            cause = "is on a log scale already" if column.already_log2 else "has negative values"
            raise Refusal(f"“{column.name}” {cause}, so it cannot be logged; undo that choice.")


def _by_position(plan: Plan, columns: Sequence[Column]) -> dict[int, Override]:
    return {index: plan.overrides[c.name] for index, c in enumerate(columns) if c.name in plan.overrides}


def _blocks(markers: Sequence[Column], rows: Indices, job: Job) -> Iterator[Block]:
    """Always at least one, so that a study of categories alone learns empty arrays."""
    if not markers:
        nothing = np.empty((0, len(rows)))
        yield Block(slice(0, 0), nothing, nothing > 0, nothing > 0)
    yield from read_blocks(markers, rows, job)


def _learn_block(
    block: Block, columns: Sequence[Column], plan: Plan
) -> tuple[Profile, Limits, Logarithm, _Scale]:
    overrides = _by_position(plan, columns)
    already_log2 = np.array([column.already_log2 for column in columns], bool)
    rows, missing = block.values.shape[1], np.count_nonzero(block.missing, axis=1)
    below, above = (
        np.count_nonzero(m, axis=1) / np.maximum(1, rows - missing) for m in (block.below, block.above)
    )
    at_median, at_limit = choose_splits(below, plan.preset, overrides)
    limits = learn_limits(block, already_log2, overrides)
    ordered = limits.apply(block, slice(None))
    ordered.sort(axis=1)
    distinct, smallest, largest = (
        count_distinct(ordered),
        ordered[:, 0].copy(),
        np.fmax.reduce(ordered, axis=1),
    )
    profile = Profile(
        missing / rows, below, above, distinct, smallest, largest, is_whole(ordered), already_log2
    )
    logarithm = learn_logarithm(ordered, distinct, ~already_log2 & ~at_limit, overrides)
    # The log keeps the order, so only these three of each marker's values need it.
    landmarks = logarithm.apply(np.column_stack([middle_values(ordered), largest]), slice(None))
    return (
        profile,
        limits,
        logarithm,
        _Scale(landmarks[:, :2].mean(axis=1), landmarks[:, 2], at_median, at_limit),
    )


def _screen(
    names: Sequence[str], profile: Profile, forced: Collection[str], overrides: dict[int, Override]
) -> Mask:
    distinct = profile.distinct.tolist()
    shortcomings = map(
        screening.shortcoming, distinct, profile.missing.tolist(), profile.below_limit.tolist()
    )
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


def _correct(
    batch: Column,
    markers: Sequence[Column],
    rows: Indices,
    limits: Limits,
    logarithm: Logarithm,
    eligible: Mask,
    from_assay: Mask,
    scale: _Scale,
    job: Job,
) -> Combat:
    """Learns the correction, and moves `scale` to the corrected values."""

    def transformed() -> Iterator[Block]:
        for block in _blocks(markers, rows, job):
            logarithm.apply(limits.apply(block, block.span), block.span)
            yield block

    found = levels_of(batch, rows)
    large = np.flatnonzero(found.counts >= FEWEST_ROWS)
    members = [np.flatnonzero(found.codes == index) for index in large]
    moments = joined([batch_moments(block.values, block.beyond, members) for block in transformed()])
    labels = tuple(found.labels[index] for index in large)
    # One value to a plate passes for a code, but is to be named among the markers that are skipped.
    wanted = eligible & (from_assay | (moments.variance == 0).all(axis=1))
    combat = learn_combat(batch.name, labels, found.counts[large], moments, wanted)
    batches = np.full(len(rows), -1)
    for index, its_rows in enumerate(members):
        batches[its_rows] = index
    for block in transformed():
        corrected = combat.apply(block.values, block.beyond, block.span, batches)
        scale.median[block.span], scale.largest[block.span] = (
            median(corrected),
            np.fmax.reduce(corrected, axis=1),
        )
    return combat


def _learn_gold(cohort: Cohort, rows: Indices, names: Sequence[str], kept: Mask) -> Gold | None:
    pairs = cohort.design.gold
    markers = [index for index, name in enumerate(names) if name in pairs and kept[index]]
    if not markers:
        return None
    columns = [cohort.dataset.column(pairs[names[index]]) for index in markers]
    already_log2 = np.array([column.already_log2 for column in columns])
    limits = [learn_limits(block, already_log2[block.span], {}) for block in read_blocks(columns, rows)]
    return Gold(np.array(markers, np.intp), tuple(column.name for column in columns), joined(limits))
