"""The same results under their labels, so that no table, figure or sentence has to know of labels."""

import re
from dataclasses import dataclass, fields, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import structs

from engine.cohort.cohort import Cohort
from engine.cohort.design import Group
from engine.cohort.levels import levels_of, match_labels
from engine.cohort.target import Target
from engine.comparison.table_one import TableOne
from engine.data.dataset import Column
from engine.data.formulas import reworded
from engine.preprocess.leftovers import with_names
from engine.preprocess.plan import Plan
from engine.preprocess.preprocessor import Preprocessor
from engine.preprocess.terms import with_terms
from engine.report.names import Names, names_for, with_unit
from engine.results import Results

# A run publishes many results of one cohort, and renaming a wide one is slow.
_RENAMED = WeakKeyDictionary[
    Preprocessor, dict[bool, tuple[object, Names, Cohort | None, Preprocessor | None]]
]()


@dataclass(frozen=True, eq=False, kw_only=True)
class _Labelled(Results):
    """No record of a project, so it cannot be stored by mistake."""

    source: Results
    given: Names

    @property
    def unlabelled(self) -> Results:
        return self.source

    def unit(self, column: str) -> str:
        return self.cohort.dataset.column(column).unit


def labelled(results: Results, in_prose: bool = False) -> Results:
    raw = results.unlabelled
    names, cohort, learned = _renamed(raw, in_prose)
    if not names.changed:
        return raw
    described = raw.described and replace(
        raw.described, table_one=_table_one(raw.described.table_one, cohort.target, names)
    )
    recipe = structs.replace(
        raw.recipe, reading=cohort.dataset.reading, design=cohort.design, preprocessing=learned.plan
    )
    parts = {each.name: getattr(raw, each.name) for each in fields(raw)}
    parts |= {"recipe": recipe, "cohort": cohort, "preprocessor": learned, "described": described}
    return _Labelled(**parts, source=raw, given=names)


def names_of(results: Results) -> Names:
    """Those that `results` are under."""
    return results.given if isinstance(results, _Labelled) else Names({})


def other_name(results: Results, name: str) -> str:
    """A column's or a term's label, or from a label its name in the file."""
    raw, shown = results.unlabelled, labelled(results)
    pairs = [(own, naming.label) for own, naming in names_of(shown).changed.items()]
    pairs += [(own.name, other.name) for own, other in zip(raw.terms, shown.terms, strict=True)]
    return next((pair[pair[0] == name] for pair in pairs if name in pair), name)


def _renamed(raw: Results, in_prose: bool) -> tuple[Names, Cohort, Preprocessor]:
    labels, known = raw.recipe.presentation.labels, _RENAMED.get(raw.preprocessor, {})
    if in_prose not in known or known[in_prose][0] != labels:
        names = names_for(raw.cohort.dataset, labels, in_prose)
        cohort = labelled_cohort(raw.cohort, raw.preprocessor, names) if names.changed else None
        known[in_prose] = labels, names, cohort, _preprocessor(raw, cohort, names) if cohort else None
        _RENAMED[raw.preprocessor] = known
    _, names, cohort, learned = known[in_prose]
    return names, cohort or raw.cohort, learned or raw.preprocessor


def labelled_cohort(cohort: Cohort, learned: Preprocessor, names: Names) -> Cohort:
    amounts, dataset = set(learned.markers), cohort.dataset
    columns = {each.name: _column(each, names, each.name in amounts) for each in dataset.columns}
    formulas = tuple(reworded(each, names.of, names.level) for each in dataset.reading.formulas)
    codes = {names.of(name): each for name, each in dataset.reading.column_missing_codes.items()}
    notes = tuple(map(names.in_text, dataset.notes))
    dataset = replace(
        dataset,
        columns=tuple(columns[each.name] for each in dataset.columns),
        reading=structs.replace(dataset.reading, formulas=formulas, column_missing_codes=codes),
        notes=notes,
    )
    design = with_names(cohort.design, Plan(), names.of, set())[0]
    if outcome := design.outcome:
        sides = {
            side: _side(getattr(outcome, side), cohort.target.column, names)
            for side in ("event", "reference")
        }
        design = structs.replace(design, outcome=structs.replace(outcome, **sides))
    return replace(
        cohort,
        dataset=dataset,
        design=design,
        target=labelled_target(cohort.target, names),
        roles=tuple(
            structs.replace(each, name=names.of(each.name), reason=each.reason and names.in_text(each.reason))
            for each in cohort.roles
        ),
        predictors=tuple(columns.get(each.name, each) for each in cohort.predictors),
        batch=cohort.batch and _column(cohort.batch, names, False),
        left_out=tuple((labelled_reason(why, names), count) for why, count in cohort.left_out),
        **{
            part: tuple(map(names.in_text, getattr(cohort, part)))
            for part in ("warnings", "notes", "decided")
        },  # type: ignore[arg-type]
    )


def _column(column: Column, names: Names, is_amount: bool) -> Column:
    if (naming := names.changed.get(name := column.name)) is None:
        return column
    column = replace(column, name=naming.label, unit=naming.unit)
    if not naming.levels:
        return column
    if is_amount:
        return replace(column, unit=", ".join(f"{code} = {label}" for code, label in naming.levels.items()))
    # Levels come in the order in which their labels were given.
    found = levels_of(column)
    places = match_labels(found.labels, list(naming.levels))
    order = np.argsort(np.where(places < 0, len(naming.levels), places), kind="stable")
    return replace(
        column,
        kind="categorical" if column.kind == "numeric" else column.kind,
        values=np.append(order.argsort(), np.nan)[found.codes],
        levels=names.levels(name, tuple(found.labels[index] for index in order)),
    )


def _side(side: str | Group | None, column: str, names: Names) -> str | Group | None:
    if isinstance(side, Group):
        return structs.replace(side, levels=names.levels(column, side.levels))
    return side and names.level(column, side)


def _joined(label: str, column: str, names: Names) -> str:
    """One level, or several that were combined."""
    own = names.level(column, label)
    return own if own != label else " or ".join(names.levels(column, tuple(label.split(" or "))))


def labelled_target(target: Target, names: Names) -> Target:
    changes: dict[str, Any] = {}
    for part in (each.name for each in fields(target)):
        value = getattr(target, part)
        if part in ("column", "strata", "entry", "matched") and value:
            changes[part] = names.of(value)
        elif part == "time":
            changes[part] = with_unit(names.of(value), names.unit(value))
        elif part in ("event", "reference"):
            changes[part] = _joined(value, target.column, names)
        elif part in ("levels", "competing", "rivals"):
            changes[part] = tuple(_joined(each, target.column, names) for each in value)
        elif part == "stratum_labels" and target.compared_within:
            changes[part] = names.levels(target.compared_within[0], value)
    return replace(target, **changes)


def labelled_reason(why: str, names: Names) -> str:
    """Such as: “trt” is not placebo."""
    if not (found := re.fullmatch("“([^“”]+)” (is .*)", why)):
        return names.in_text(why)
    rest = re.split(r"(^is (?:not |neither )?| n?or |, | and |[“”])", found[2])
    return f"“{names.of(found[1])}” {''.join(names.levels(found[1], tuple(rest)))}"


def _preprocessor(raw: Results, cohort: Cohort, names: Names) -> Preprocessor:
    learned, of = raw.preprocessor, names.of
    combat, gold, dilution = learned.combat, learned.gold, learned.dilution
    steps = tuple(
        replace(combat, column=of(combat.column), batches=names.levels(combat.column, combat.batches))
        if combat and step is combat
        else step
        for step in learned.steps
    )
    categories = tuple(
        replace(
            each,
            name=of(each.name),
            levels=names.levels(each.name, each.levels),
            reference=names.level(each.name, each.reference),
            fill=names.level(each.name, each.fill),
        )
        for each in learned.categories
    )
    renamed = replace(
        learned,
        plan=with_names(raw.cohort.design, learned.plan, of, set())[1],
        markers=tuple(map(of, learned.markers)),
        forced=tuple(map(of, learned.forced)),
        steps=steps,
        categories=categories,
        gold=gold and replace(gold, columns=tuple(map(of, gold.columns))),
        dilution=dilution and replace(dilution, columns=tuple(map(of, dilution.columns))),
    )
    renamed = with_terms(renamed, [each.name for each in cohort.predictors])
    terms = (
        structs.replace(term, per=" vs ".join(names.levels(old.column, tuple(old.per.split(" vs ")))))
        if old.column in names.changed and old.name == old.column
        else term
        for old, term in zip(learned.terms, renamed.terms, strict=True)
    )
    return replace(renamed, terms=tuple(terms))


def _table_one(table: TableOne, target: Target, names: Names) -> TableOne:
    described = (
        replace(each, name=names.of(each.name), levels=names.levels(each.name, each.levels))
        for each in table.characteristics
    )
    return replace(
        table,
        groups=target.groups[0] if len(target.groups[0]) == len(table.groups) > 1 else table.groups,
        characteristics=tuple(described),
    )
