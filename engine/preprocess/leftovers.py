"""Choices that name columns which the data lacks or spells otherwise, as after reading another sheet."""

from collections.abc import Callable, Collection
from typing import TypeVar

from msgspec.structs import replace

from engine.cohort.design import Design
from engine.data.dataset import Dataset
from engine.preprocess.plan import Plan

Choice = TypeVar("Choice")


def absent_columns(dataset: Dataset, design: Design, plan: Plan) -> tuple[str, ...]:
    named = [
        *_outcome_columns(design),
        *design.roles,
        *design.references,
        *design.gold,
        *design.gold.values(),
        *design.error_variances,
        *design.only,
        *design.comparators,
        *design.costs,
        *(each.column for each in design.filters),
        *plan.overrides,
        *filter(
            None,
            [
                plan.divide_by,
                *(each.column for each in (*design.omitted, design.quality, design.holdout) if each),
            ],
        ),
    ]
    present = {column.name for column in dataset.columns}
    return tuple(name for name in dict.fromkeys(named) if name not in present)


def without_columns(design: Design, plan: Plan, names: Collection[str]) -> tuple[Design, Plan]:
    gone = set(names)
    outcome = design.outcome if gone.isdisjoint(_outcome_columns(design)) else None
    return with_names(replace(design, outcome=outcome), plan, str, gone)


def respelled(dataset: Dataset, design: Design, plan: Plan) -> tuple[Design, Plan]:
    """With each column named as the data spell it, where only case or spaces differ."""
    return with_names(design, plan, dataset.spelling, set())


def with_names(
    design: Design, plan: Plan, spell: Callable[[str], str], gone: set[str]
) -> tuple[Design, Plan]:
    def renamed(choices: dict[str, Choice]) -> dict[str, Choice]:
        return {spell(name): choice for name, choice in choices.items() if name not in gone}

    if (outcome := design.outcome) is not None:
        named = {part: getattr(outcome, part) for part in ("column", "time", "entry", "strata", "matched")}
        outcome = replace(outcome, **{part: spell(name) for part, name in named.items() if name})
    filters = (replace(each, column=spell(each.column)) for each in design.filters if each.column not in gone)
    design = replace(
        design,
        outcome=outcome,
        roles=renamed(design.roles),
        references=renamed(design.references),
        gold={marker: spell(gold) for marker, gold in renamed(design.gold).items() if gold not in gone},
        error_variances=renamed(design.error_variances),
        only=tuple(renamed(dict.fromkeys(design.only))),
        comparators=tuple(renamed(dict.fromkeys(design.comparators))),
        costs=renamed(design.costs),
        checked=renamed(design.checked),
        filters=tuple(filters),
        holdout=replace(held, column=held.column and spell(held.column))
        if (held := design.holdout) and held.column not in gone
        else None,
        omitted=tuple(
            replace(each, column=each.column and spell(each.column))
            for each in design.omitted
            if each.column not in gone
        ),
        quality=replace(quality, column=spell(quality.column))
        if (quality := design.quality) and quality.column not in gone
        else None,
    )
    return design, replace(
        plan,
        overrides=renamed(plan.overrides),
        divide_by=spell(plan.divide_by) if plan.divide_by and plan.divide_by not in gone else None,
    )


def _outcome_columns(design: Design) -> tuple[str, ...]:
    return design.outcome.columns if design.outcome else ()
