"""What was decided for each predictor and why, in words and as values that a form can show."""

import math
from collections.abc import Iterable, Iterator

import msgspec
import numpy as np

from engine.preprocess import screening
from engine.preprocess.categories import Category
from engine.preprocess.filling import DRAWN
from engine.preprocess.plan import Override
from engine.preprocess.preprocessor import Preprocessor
from engine.preprocess.step import LogEntry
from engine.text.wording import counted, quoted

_CHOSEN = "your choice"


class Decision(msgspec.Struct, frozen=True):
    name: str
    done: Override
    """What is in force, by rule or by the user. None where a decision does not arise."""
    steps: tuple[tuple[str, str], ...]
    """Each thing that is done, with its reason. Leaving a marker unlogged is one only if it is skewed."""
    why_as_read: str
    """For a marker with no steps."""
    missing: float
    below_limit: float = math.nan
    above_limit: float = math.nan
    """Shares; NaN for a category."""
    levels: tuple[str, ...] = ()


def decisions(preprocessor: Preprocessor) -> Iterator[Decision]:
    """The markers', then the categories'."""
    for index in range(len(preprocessor.markers)):
        yield _for_marker(preprocessor, index)
    for category in preprocessor.categories:
        yield _for_category(preprocessor, category)


def decision_for(preprocessor: Preprocessor, name: str) -> Decision:
    if name in preprocessor.markers:
        return _for_marker(preprocessor, preprocessor.markers.index(name))
    return _for_category(preprocessor, next(each for each in preprocessor.categories if each.name == name))


def dropped_predictors(preprocessor: Preprocessor) -> list[str]:
    markers = [preprocessor.markers[index] for index in np.flatnonzero(preprocessor.marker_terms < 0)]
    return markers + [category.name for category in preprocessor.categories if not category.kept]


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
    if dilution := preprocessor.dilution:
        yield f"Divided {counted(len(preprocessor.kept(dilution.divided)), 'marker')} by {dilution.divisor}."
    for step in preprocessor.steps:
        if step.note and (names := step.changed(preprocessor)):
            yield step.note.format(counted(len(names), step.noun))


def _for_category(preprocessor: Preprocessor, category: Category) -> Decision:
    name, levels, missing = category.name, category.levels, category.missing
    filled = (f"missing → {category.fill}", "most frequent level") if missing else ()
    entries = [
        LogEntry(action=f"compared with {category.reference}", why=f"a category of {len(levels)} levels"),
        LogEntry("fill", category.fill, *(DRAWN if category.drawn else filled)),
    ]
    decided = _decided(preprocessor, name, category.kept, category.shortcoming, entries)
    return Decision(name, *decided, missing, levels=levels)


def _for_marker(preprocessor: Preprocessor, index: int) -> Decision:
    name, profile = preprocessor.markers[index], preprocessor.profile
    shares = profile.missing.item(index), profile.below_limit.item(index), profile.above_limit.item(index)
    shortcoming = screening.shortcoming(
        profile.distinct.item(index),
        shares[0],
        profile.too_rare.item(index),
        name == preprocessor.plan.divide_by,
    )
    entries = [each for step in preprocessor.steps for each in step.entries(preprocessor, index)]
    if dilution := preprocessor.dilution:
        said = (f"divided by {dilution.divisor}", "for dilution") if dilution.divided[index] else ("", "")
        entries.insert(0, LogEntry("normalise", dilution.divided.item(index), *said))
    kept = preprocessor.marker_terms.item(index) >= 0
    return Decision(name, *_decided(preprocessor, name, kept, shortcoming, entries), *shares)


def _decided(
    preprocessor: Preprocessor, name: str, kept: bool, shortcoming: str, entries: Iterable[LogEntry]
) -> tuple[Override, tuple[tuple[str, str], ...], str]:
    override, done, steps, as_read = preprocessor.plan.override(name), {}, [], ""
    if not kept:
        return Override(keep=False), (("dropped", _CHOSEN if override.keep is False else shortcoming),), ""
    if shortcoming:
        steps.append((f"kept although {shortcoming}", _CHOSEN if override.keep else "always included"))
    for each in entries:
        if each.field:
            done[each.field] = each.value
        if each.action:
            steps.append((each.action, each.why if getattr(override, each.field, None) is None else _CHOSEN))
        as_read = as_read or each.why
    return Override(keep=True, **done), tuple(steps), "" if steps else as_read
