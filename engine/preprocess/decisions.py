"""What was decided for each predictor and why, in words and as values that a form can show."""

import math
from collections.abc import Iterator

import msgspec
import numpy as np

from engine.cohort.vocabulary import names_logarithm
from engine.preprocess import screening
from engine.preprocess.categories import Category
from engine.preprocess.logarithm import FEW_VALUES, LEAST_SPAN, MOST_SKEWNESS
from engine.preprocess.plan import Override
from engine.preprocess.preprocessor import Preprocessor
from engine.runtime.arrays import Mask
from engine.text.numbers import rounded
from engine.text.wording import counted, listed, quoted

_CHOSEN = "your choice"
_DRAWN = ("missing → drawn from the other rows", "whether it is missing follows the outcome")


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    missing: float
    below_limit: float = math.nan
    above_limit: float = math.nan
    """Shares; NaN for a category."""
    done: Override
    """What is in force, by rule or by the user. None where a decision does not arise."""
    steps: tuple[tuple[str, str], ...]
    """Each thing that is done, with its reason. Leaving a marker unlogged is one only if it is skewed."""
    why_as_read: str = ""
    """For a marker with no steps."""
    levels: tuple[str, ...] = ()
    reference: str | None = None


def decisions(preprocessor: Preprocessor) -> Iterator[Decision]:
    """The markers', then the categories'."""
    for index in range(len(preprocessor.markers)):
        yield _for_marker(preprocessor, index)
    for category in preprocessor.categories:
        yield _for_category(preprocessor, category)


def decision_for(preprocessor: Preprocessor, name: str) -> Decision:
    if name in preprocessor.markers:
        return _for_marker(preprocessor, preprocessor.markers.index(name))
    return _for_category(
        preprocessor, {category.name: category for category in preprocessor.categories}[name]
    )


def dropped_predictors(preprocessor: Preprocessor) -> list[str]:
    categories = [category.name for category in preprocessor.categories if not category.kept]
    return _named(preprocessor, preprocessor.marker_terms < 0) + categories


def preprocessing_warnings(preprocessor: Preprocessor) -> tuple[str, ...]:
    warnings = []
    for name in preprocessor.forced:
        decision = decision_for(preprocessor, name)
        if not decision.done.keep:
            warnings.append(f"“{name}” was to be always included, but is dropped: {decision.steps[0][1]}.")
        elif shortcoming := screening.shortcoming(2, decision.missing):
            warnings.append(f"“{name}” is always included although it is {shortcoming}.")
    if not preprocessor.terms:
        warnings.append("Preprocessing drops every predictor, so no marker can be selected.")
    if (combat := preprocessor.combat) is not None:
        if len(combat.batches) < 2:
            warnings.append(
                f"Nothing is corrected, as “{combat.column}” has under two batches of several rows."
            )
        for skipped, cause in ((combat.flat, "constant within"), (combat.absent, "all but absent from")):
            if names := [_with_batch(preprocessor, index) for index in np.flatnonzero(skipped).tolist()]:
                warnings.append(f"Not corrected for batch, being {cause} one: {listed(names)}.")
    return tuple(warnings)


def preprocessing_notes(preprocessor: Preprocessor) -> tuple[str, ...]:
    kept, profile, combat = preprocessor.marker_terms >= 0, preprocessor.profile, preprocessor.combat
    dropped = dropped_predictors(preprocessor)
    gaps = (kept & (profile.missing > 0)).sum() + sum(
        c.kept and c.missing > 0 for c in preprocessor.categories
    )
    moved = (kept & (preprocessor.fences.moved > 0)).sum() if preprocessor.fences else 0
    counts = (
        (
            (kept & (profile.below_limit + profile.above_limit > 0)).sum(),
            "marker",
            "Replaced the cells beyond a detection limit in {}.",
        ),
        ((kept & preprocessor.logarithm.logged).sum(), "marker", "Took log2 of {}."),
        (combat.adjusted.sum() if combat else 0, "marker", "Corrected {} for batch with ComBat."),
        (moved, "marker", "Capped isolated extreme values in {}."),
        (gaps, "predictor", "Filled the missing values of {}."),
        ((kept & ~np.isnan(preprocessor.splitting.cut)).sum(), "marker", "Split {} in two."),
    )
    notes = [f"Dropped {counted(len(dropped), 'predictor')}: {quoted(dropped)}."] if dropped else []
    return (
        *notes,
        *(sentence.format(counted(int(count), noun)) for count, noun, sentence in counts if count),
    )


def _with_batch(preprocessor: Preprocessor, index: int) -> str:
    combat, name = preprocessor.combat, f"“{preprocessor.markers[index]}”"
    if combat is None or combat.weakest is None:
        return name
    batch = combat.batches[combat.weakest[index]]
    return f"{name} ({batch if combat.column.casefold() in batch.casefold() else f'{combat.column} {batch}'})"


def _named(preprocessor: Preprocessor, chosen: Mask) -> list[str]:
    return [preprocessor.markers[index] for index in np.flatnonzero(chosen).tolist()]


def _screening_steps(kept: bool, shortcoming: str, override: Override) -> list[tuple[str, str]]:
    if not kept:
        return [("dropped", _CHOSEN if override.keep is False else shortcoming)]
    return (
        [(f"kept although {shortcoming}", _CHOSEN if override.keep else "always included")]
        if shortcoming
        else []
    )


def _for_category(preprocessor: Preprocessor, category: Category) -> Decision:
    override = preprocessor.plan.overrides.get(category.name, Override())
    steps = _screening_steps(category.kept, category.shortcoming, override)
    if category.kept:
        steps.append((f"compared with {category.reference}", f"a category of {len(category.levels)} levels"))
        if category.name in preprocessor.drawn:
            steps.append(_DRAWN)
        elif category.missing:
            steps.append(
                (f"missing → {category.fill}", "most frequent level" if override.fill is None else _CHOSEN)
            )
    return Decision(
        name=category.name,
        missing=category.missing,
        done=Override(keep=category.kept, fill=category.fill if category.kept else None),
        steps=tuple(steps),
        levels=category.levels,
        reference=category.reference if category.kept else None,
    )


def _for_marker(preprocessor: Preprocessor, index: int) -> Decision:
    name, profile = preprocessor.markers[index], preprocessor.profile
    override = preprocessor.plan.overrides.get(name, Override())
    missing, below, above = (
        float(s[index]) for s in (profile.missing, profile.below_limit, profile.above_limit)
    )
    kept = bool(preprocessor.marker_terms[index] >= 0)
    steps = _screening_steps(
        kept,
        screening.shortcoming(int(profile.distinct[index]), missing, bool(profile.too_rare[index])),
        override,
    )
    done = _in_force(preprocessor, index) if kept else Override(keep=False)
    if kept:
        steps += [
            (action, why if getattr(override, decision) is None else _CHOSEN)
            for decision, action, why in _marker_steps(preprocessor, index, done)
        ]
    return Decision(
        name=name,
        missing=missing,
        below_limit=below,
        above_limit=above,
        done=done,
        steps=tuple(steps),
        why_as_read="" if steps else _why_logged(preprocessor, index),
    )


def _in_force(preprocessor: Preprocessor, index: int) -> Override:
    logged, fill = bool(preprocessor.logarithm.logged[index]), float(preprocessor.filling.value[index])
    splitting, combat = preprocessor.splitting, preprocessor.combat
    return Override(
        keep=True,
        below_limit=float(preprocessor.limits.below[index]),
        above_limit=float(preprocessor.limits.above[index]),
        log=logged,
        correct_batch=None if combat is None else bool(combat.adjusted[index]),
        clip=preprocessor.fences is not None and bool(np.isfinite(preprocessor.fences.high[index])),
        fill=2**fill if logged else fill,
        split="limit"
        if splitting.at_limit[index]
        else "none"
        if math.isnan(splitting.cut[index])
        else "median",
    )


def _marker_steps(preprocessor: Preprocessor, index: int, done: Override) -> Iterator[tuple[str, str, str]]:
    """The field of Override, what is done, and the rule's reason."""
    profile, limits, combat = preprocessor.profile, preprocessor.limits, preprocessor.combat
    (lowest, highest), common = (
        limits.common_to(index),
        "one limit for all, as limits differ with the outcome",
    )
    if profile.below_limit[index]:
        why = "median limit / √2" if limits.lower_is_stated[index] else "half the smallest value"
        why = "the lower end of the scale" if done.below_limit == limits.lower[index] else why
        if math.isnan(lowest):
            yield "below_limit", f"below limit → {rounded(limits.below[index])}", why
        else:
            yield (
                "below_limit",
                f"under {rounded(lowest)} → {rounded(limits.below[index])}",
                f"{common}, / √2",
            )
    if profile.above_limit[index]:
        why = "median upper limit" if limits.upper_is_stated[index] else "largest measured value"
        where, why = ("above limit", why) if math.isnan(highest) else (f"over {rounded(highest)}", common)
        yield "above_limit", f"{where} → {rounded(limits.above[index])}", why
    is_skewed = preprocessor.logarithm.skewness[index] > MOST_SKEWNESS and profile.distinct[index] > 2
    chosen = preprocessor.plan.overrides.get(preprocessor.markers[index], Override()).log is not None
    if done.split != "limit" and (done.log or is_skewed or chosen):
        yield "log", "log2" if done.log else "not logged", _why_logged(preprocessor, index)
    if combat is not None and done.split != "limit":
        why = "taken for a clinical measure or a code"
        why = "constant within a batch" if combat.flat[index] else why
        why = "under two measured values in a batch" if combat.absent[index] else why
        why = "only one batch" if len(combat.batches) < 2 else why
        if done.correct_batch:
            yield "correct_batch", "batch-corrected", f"ComBat over {len(combat.batches)} batches"
        else:
            yield "correct_batch", "not batch-corrected", why
    if preprocessor.fences is not None and (moved := int(preprocessor.fences.moved[index])):
        yield "clip", f"{counted(moved, 'extreme value')} moved in", "far from all the others"
    if preprocessor.markers[index] in preprocessor.drawn:
        yield "fill", *_DRAWN
    elif profile.missing[index]:
        yield "fill", f"missing → {rounded(float(done.fill or 0))}", "median"
    if done.split != "none":
        yield "split", f"split at the {done.split}", f"{profile.below_limit[index]:.0%} below the limit"


def _why_logged(preprocessor: Preprocessor, index: int) -> str:
    profile, logarithm = preprocessor.profile, preprocessor.logarithm
    before, after = logarithm.skewness[index], logarithm.log_skewness[index]
    if profile.already_log2[index]:
        return "already log2"
    if before <= MOST_SKEWNESS and profile.distinct[index] > FEW_VALUES:
        return f"skewness {before:z.1f}, so no log is needed"
    if profile.smallest[index] < 0 and not logarithm.logged[index]:
        return "has negative values"
    if profile.distinct[index] <= FEW_VALUES:
        return f"only {profile.distinct[index]} distinct values"
    if math.isnan(after):
        is_named = names_logarithm(preprocessor.markers[index])
        return "named as a log" if is_named else f"spans under {LEAST_SPAN:g}-fold, as a log does"
    return f"skewness {before:.1f}, {'and' if logarithm.logged[index] else 'but'} {after:z.1f} as a log"
