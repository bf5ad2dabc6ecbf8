"""Choices that name columns which the data lacks or spells otherwise, as after reading another sheet."""

from collections.abc import Collection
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
        *(each.column for each in design.filters),
        *plan.overrides,
    ]
    present = {column.name for column in dataset.columns}
    return tuple(name for name in dict.fromkeys(named) if name not in present)


def without_columns(design: Design, plan: Plan, names: Collection[str]) -> tuple[Design, Plan]:
    gone = set(names)

    def others(choices: dict[str, Choice]) -> dict[str, Choice]:
        return {name: choice for name, choice in choices.items() if name not in gone}

    design = replace(
        design,
        outcome=design.outcome if gone.isdisjoint(_outcome_columns(design)) else None,
        roles=others(design.roles),
        references=others(design.references),
        gold={marker: gold for marker, gold in others(design.gold).items() if gold not in gone},
        error_variances=others(design.error_variances),
        checked=others(design.checked),
        filters=tuple(each for each in design.filters if each.column not in gone),
    )
    return design, replace(plan, overrides=others(plan.overrides))


def respelled(dataset: Dataset, design: Design, plan: Plan) -> tuple[Design, Plan]:
    """With each column named as the data spell it, where only case or spaces differ."""
    spell = dataset.spelling

    def renamed(choices: dict[str, Choice]) -> dict[str, Choice]:
        return {spell(name): choice for name, choice in choices.items()}

    if (outcome := design.outcome) is not None:
        outcome = replace(outcome, column=spell(outcome.column), time=outcome.time and spell(outcome.time))
    design = replace(
        design,
        outcome=outcome,
        roles=renamed(design.roles),
        references=renamed(design.references),
        gold={spell(marker): spell(gold) for marker, gold in design.gold.items()},
        error_variances=renamed(design.error_variances),
        checked=renamed(design.checked),
        filters=tuple(replace(each, column=spell(each.column)) for each in design.filters),
    )
    return design, replace(plan, overrides=renamed(plan.overrides))


def _outcome_columns(design: Design) -> tuple[str, ...]:
    return design.outcome.columns if design.outcome else ()
