"""The answers that were given, in the words of a methods section, and how to take one back.

The words follow the Recipe as it stands, so they stay true when a role is later changed by hand.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from engine.check.finding import overriding, setting_outcome, with_design, with_reading
from engine.cohort.design import Group, Outcome, Topic
from engine.data.reading import Interval
from engine.recipe import Recipe
from engine.text.numbers import rounded
from engine.text.wording import listed

_ROLES_CHOSEN: tuple[Topic, ...] = ("subject", "batch", "order", "afterwards", "calendar")
_OUTCOME_CHOICES: dict[Topic, dict[str, object]] = {
    "blank": {"blank_is_reference": False, "event": None},
    "event": {"event": None, "reference": None},
    "time": {"time_if_missing": None},
    "competing": {"competing": None, "competing_events": ()},
    "matched": {"matched": None},
    "skewed": {"log": False, "log_shift": 0.0},
}
# These were asked because of the outcome, and are asked anew of another.
_OF_THE_OUTCOME = {*_OUTCOME_CHOICES, "far", "afterwards", "calendar"}


class Answered(NamedTuple):
    topic: Topic
    columns: tuple[str, ...]
    sentence: str


def answers_given(recipe: Recipe) -> list[Answered]:
    """Columns that were treated alike share a sentence, which names them all."""
    alike: dict[tuple[Topic, str], list[str]] = {}
    for name, topics in recipe.design.checked.items():
        # Of several questions about a column's role, the last decided it.
        overruled = [topic for topic in topics if topic in _ROLES_CHOSEN][:-1]
        for topic in topics:
            if topic not in overruled and (text := _wording(topic, name, recipe)):
                alike.setdefault((topic, text), []).append(name)
    return [
        Answered(topic, tuple(names), text.replace("{}", listed(names, len(names))))
        for (topic, text), names in alike.items()
    ]


def reopened(recipe: Recipe, topic: Topic, names: tuple[str, ...]) -> Recipe:
    """As before the question was answered."""
    for name in names:
        recipe = _undone(recipe, topic, name)
        asked_again = _ROLES_CHOSEN if topic in _ROLES_CHOSEN else (topic,)
        left = recipe.design.checked | {
            name: tuple(each for each in recipe.design.checked.get(name, ()) if each not in asked_again)
        }
        recipe = with_design(recipe, checked={column: topics for column, topics in left.items() if topics})
    return recipe


def with_another_outcome(recipe: Recipe, outcome: Outcome) -> Recipe:
    for name, topics in recipe.design.checked.items():
        for topic in _OF_THE_OUTCOME.intersection(topics):
            recipe = reopened(recipe, topic, (name,))
    return with_design(recipe, outcome=outcome)


def _undone(recipe: Recipe, topic: Topic, name: str) -> Recipe:
    design, reading = recipe.design, recipe.reading
    if topic in _OUTCOME_CHOICES:
        outcome = design.outcome
        if topic == "competing" and outcome and isinstance(outcome.event, Group) and outcome.event.levels:
            recipe = setting_outcome(event=outcome.event.levels[0])(recipe, name)
        return setting_outcome(**_OUTCOME_CHOICES[topic])(recipe, name) if outcome else recipe
    if topic in _ROLES_CHOSEN:
        is_its = design.roles.get(name) != "always-included"
        return with_design(recipe, roles=_without(design.roles, name)) if is_its else recipe
    if topic in ("far", "sparse"):
        return with_design(recipe, filters=tuple(each for each in design.filters if each.column != name))
    if topic == "codes":
        return with_design(recipe, references=_without(design.references, name))
    if topic == "reversed":
        return overriding(below_limit=None)(recipe, name)
    if topic == "dates":
        others = tuple(each for each in reading.intervals if each.ends[0] != name)
        undone = with_reading(recipe, intervals=others)
        return setting_outcome(time=name)(undone, name) if _follow_up(recipe) else undone
    if topic == "records":
        return with_reading(recipe, record_key=None)
    return with_reading(recipe, column_missing_codes=_without(reading.column_missing_codes, name))


def _without(by_column: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {column: each for column, each in by_column.items() if column != name}


def _follow_up(recipe: Recipe) -> Interval | None:
    """The interval between dates that is the outcome's time."""
    time = recipe.design.outcome and recipe.design.outcome.time
    return next((each for each in recipe.reading.intervals if each.name == time), None)


def _wording(topic: Topic, name: str, recipe: Recipe) -> str:
    """With {} for the columns. Empty where the answer no longer bears on the analysis."""
    design = recipe.design
    if topic in _ROLES_CHOSEN:
        return _of_a_role(topic, design.roles.get(name, "predictor"))
    if topic == "matched" and design.outcome and design.outcome.matched != name:
        return (
            "Though each value of {} has one case and its controls, the analysis did not compare within them."
        )
    if topic in _OUTCOME_CHOICES:
        outcome = design.outcome
        return _of_the_outcome(topic, outcome) if outcome and name in outcome.columns else ""
    is_filtered = any(each.column == name for each in design.filters)
    if topic == "far":
        if is_filtered:
            return "Records with a value of {} far from all others were left out, as slips."
        return "Values of {} far from all others were checked, and kept."
    if topic == "sparse":
        subset = "Most markers were measured only in the records that have {}"
        return subset + (", and those were analysed." if is_filtered else ", but all records were analysed.")
    if topic == "codes":
        return "The numbers in {} were treated as " + ("labels." if name in design.references else "amounts.")
    if topic == "reversed":
        override = recipe.preprocessing.overrides.get(name)
        if override is None or override.below_limit is None:
            return "In {}, undetected values were taken to lie at the low end of the scale."
        last = rounded(override.below_limit)
        return f"In {{}}, a higher number means less of the marker, so undetected values were set to {last}."
    if topic == "dates":
        used = _follow_up(recipe)
        return f"Follow-up ran from {used.start} to {' or else '.join(used.ends)}." if used else ""
    if topic == "records":
        merged = "Rows with the same {} were merged into one record, taking each column's first value."
        return merged if recipe.reading.record_key == name else "Rows with the same {} were not merged."
    if codes := recipe.reading.column_missing_codes.get(name):
        return f"In {{}}, {listed(codes)} {'was' if len(codes) == 1 else 'were'} read as missing."
    return "In {}, numbers that resemble a code for missing were confirmed as real values."


def _of_a_role(topic: Topic, role: str) -> str:
    if role == "subject":
        return "Subjects were identified by {}."
    if role == "batch":
        return "The batch was given by {}."
    if role in ("ignored", "identifier"):
        why = {
            "afterwards": "which would not be known at the time of prediction",
            "calendar": "which mainly told how long a subject could be followed",
            "order": "which served only for record keeping",
        }
        return f"The candidates did not include {{}}, {why.get(topic, 'for which no correction was made')}."
    return {
        "afterwards": "Though closely tied to the outcome, {} was confirmed as known when the sample was taken.",
        "calendar": "Though it tells how long a subject could be followed, {} was kept as a predictor.",
        "order": "Though it follows the order of the records, {} was kept as a predictor.",
        "batch": "Though many markers differ by {}, it was kept as a predictor and no batch.",
        "subject": "Records that share a value of {} were kept together, but it remained a predictor.",
    }[topic]


def _of_the_outcome(topic: Topic, outcome: Outcome) -> str:
    if topic == "blank":
        return f"An empty cell of {{}} was read as {'no event' if outcome.blank_is_reference else 'missing'}."
    if topic == "event":
        event = outcome.event.describe() if isinstance(outcome.event, Group) else outcome.event
        return f"The event was {{}} = {event}." if event else ""
    if topic == "matched":
        return "Cases were matched to their controls by {}."
    if topic == "skewed":
        shift = f" after adding {outcome.log_shift:g}" if outcome.log_shift else ""
        logged = f"Being skewed, {{}} was analysed as its log2{shift}."
        return logged if outcome.log else "Though skewed, {} was analysed as it is."
    if topic == "competing":
        if outcome.competing_events and outcome.competing is None:
            return "Values of {} other than the event and the censored were modelled as competing events."
        if outcome.competing is False:
            return "No other status in {} was taken to be a competing event."
        return (
            "Values of {} other than the event and the censored were competing events, treated as censoring."
        )
    if outcome.time_if_missing is None:
        return "Records without {} were left out, although that depended on the outcome."
    if isinstance(outcome.time_if_missing, str):
        return f"Where {{}} was empty, the time was taken from {outcome.time_if_missing}."
    end = rounded(outcome.time_if_missing)
    return f"Censored records without {{}} were taken to have been followed to the end, at {end}."
