"""A question about some columns, with its evidence and its answers. An answer only changes the Recipe."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from msgspec import structs

from engine.cohort.design import Group, Role, RowFilter, Topic
from engine.recipe import Recipe
from engine.text.wording import quoted

Change = Callable[[Recipe, str], Recipe]
_PLURAL = {"Was": "Were", "Is": "Are", "Does": "Do"}


class Reply(NamedTuple):
    id: str
    """What the command line calls it."""
    label: str
    change: Change = lambda recipe, name: recipe
    """Made for each of the question's columns."""


@dataclass(frozen=True, eq=False)
class Finding:
    topic: Topic
    columns: tuple[str, ...]
    question: str
    """With {} for the columns."""
    evidence: str
    replies: tuple[Reply, ...]
    """The suggested one first."""

    @property
    def title(self) -> str:
        verb, _, rest = self.question.partition(" {}")
        is_plural = len(self.columns) > 1 and verb in _PLURAL
        question = f"{_PLURAL[verb]} {{}}{rest}" if is_plural else self.question
        return question.replace("{}", quoted(self.columns))

    def answered(self, recipe: Recipe, reply: Reply, columns: Iterable[str] | None = None) -> Recipe:
        names = list(self.columns if columns is None else columns)
        for name in names:
            recipe = reply.change(recipe, name)
        checked = recipe.design.checked
        now_checked = {name: (*checked.get(name, ()), self.topic) for name in names}
        return with_design(recipe, checked=checked | now_checked)


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Questions about like columns are one question, with the first column's evidence."""
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for each in findings:
        wording = (each.topic, each.question, *(reply.label for reply in each.replies))
        alike.setdefault(wording, []).append(each)
    return [_as_one(*each) for each in alike.values()]


def _as_one(first: Finding, *others: Finding) -> Finding:
    more = ["The others are alike."] if len(others) > 1 else [each.evidence for each in others]
    columns = tuple(name for each in (first, *others) for name in each.columns)
    return replace(first, columns=columns, evidence=" ".join([first.evidence, *more]))


def preferring(id: str, *replies: Reply) -> tuple[Reply, ...]:
    return tuple(sorted(replies, key=lambda reply: reply.id != id))


def with_design(recipe: Recipe, **choices: Any) -> Recipe:
    return structs.replace(recipe, design=structs.replace(recipe.design, **choices))


def with_reading(recipe: Recipe, **choices: Any) -> Recipe:
    return structs.replace(recipe, reading=structs.replace(recipe.reading, **choices))


def setting_outcome(**choices: Any) -> Change:
    def change(recipe: Recipe, name: str) -> Recipe:
        assert recipe.design.outcome is not None
        return with_design(recipe, outcome=structs.replace(recipe.design.outcome, **choices))

    return change


def setting_role(role: Role) -> Change:
    return lambda recipe, name: with_design(recipe, roles=recipe.design.roles | {name: role})


def keeping_rows(group: Group) -> Change:
    return lambda recipe, name: with_design(recipe, filters=(*recipe.design.filters, RowFilter(name, group)))


def overriding(**decisions: Any) -> Change:
    return lambda recipe, name: structs.replace(
        recipe, preprocessing=recipe.preprocessing.overriding([name], **decisions)
    )
