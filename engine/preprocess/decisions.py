"""What was decided for each predictor and why, in words and as values that a form can show."""

import math
from collections.abc import Iterator

import msgspec
import numpy as np

from engine.preprocess import screening
from engine.preprocess.categories import Category
from engine.preprocess.filling import DRAWN
from engine.preprocess.plan import Override
from engine.preprocess.preprocessor import Preprocessor
from engine.wording import counted, quoted

_CHOSEN = "your choice"
_AUTOMATIC = Override()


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
    return [
        preprocessor.markers[index] for index in np.flatnonzero(preprocessor.marker_terms < 0)
    ] + categories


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
    return (*warnings, *(each for step in preprocessor.steps for each in step.warnings(preprocessor)))


def preprocessing_notes(preprocessor: Preprocessor) -> Iterator[str]:
    if dropped := dropped_predictors(preprocessor):
        yield f"Dropped {counted(len(dropped), 'predictor')}: {quoted(dropped)}."
    for step in preprocessor.steps:
        if step.note and (names := step.changed(preprocessor)):
            yield step.note.format(counted(len(names), step.noun))


def _screening_steps(kept: bool, shortcoming: str, override: Override) -> list[tuple[str, str]]:
    if not kept:
        return [("dropped", _CHOSEN if override.keep is False else shortcoming)]
    why = _CHOSEN if override.keep else "always included"
    return [(f"kept although {shortcoming}", why)] if shortcoming else []


def _for_category(preprocessor: Preprocessor, category: Category) -> Decision:
    override = preprocessor.plan.overrides.get(category.name, _AUTOMATIC)
    steps = _screening_steps(category.kept, category.shortcoming, override)
    if category.kept:
        steps.append((f"compared with {category.reference}", f"a category of {len(category.levels)} levels"))
        if category.drawn:
            steps.append(DRAWN)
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
    override, kept = (
        preprocessor.plan.overrides.get(name, _AUTOMATIC),
        preprocessor.marker_terms.item(index) >= 0,
    )
    steps = _screening_steps(kept, profile.shortcoming(index), override)
    entries = (
        [each for step in preprocessor.steps for each in step.entries(preprocessor, index)] if kept else []
    )
    for field, _, action, why in entries:
        if action:
            steps.append((action, why if getattr(override, field, None) is None else _CHOSEN))
    return Decision(
        name=name,
        missing=profile.missing.item(index),
        below_limit=profile.below_limit.item(index),
        above_limit=profile.above_limit.item(index),
        done=Override(keep=kept, **{each.field: each.value for each in entries if each.field}),
        steps=tuple(steps),
        why_as_read="" if steps else "; ".join(each.why for each in entries if each.why),
    )
