"""A follow-up that is given by its last date."""

import numpy as np

from engine.check.finding import Finding, Reply, setting_outcome, with_reading
from engine.data.dataset import Column, Dataset, Status
from engine.data.intervals import interval_column
from engine.data.reading import Interval
from engine.errors import Refusal
from engine.recipe import Recipe
from engine.runtime.arrays import Floats
from engine.text.numbers import rounded

_MOST_OFFERED = 4
_NEARLY_ALL = 0.9


def start_of_follow_up(dataset: Dataset, end: Column) -> list[Finding]:
    """The dates that come before it are offered, the latest first, since the earliest is often that of birth."""
    others = [column for column in dataset.columns if column.kind == "date" and column is not end]
    lacking = end.status == Status.MISSING
    # The date of death is empty for the living, who have that of their last contact instead.
    candidates = others if lacking.any() else []
    fillers = [each for each in candidates if np.mean(each.status[lacking] != Status.MISSING) > _NEARLY_ALL]
    found, refusals = [], []
    for start in others:
        try:
            days = _days(dataset, start, end)[~lacking]
            to_fillers = {each.name: _days(dataset, start, each) for each in fillers if each is not start}
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        later = [name for name, each in to_fillers.items() if _is_after(each[lacking])]
        # A last contact that is recorded for everyone is no start, though it precedes every death.
        if _is_after(days) and (later or not lacking.any() or len(fillers) < 2):
            last = sorted(later, key=lambda name: -np.nanmedian(to_fillers[name]))
            found.append((float(np.nanmedian(days)), Interval(start.name, (end.name, *last[:1]))))
    if not found:
        if refusals:
            raise refusals[0]
        return []
    found.sort(key=lambda each: each[0])
    medians = "; ".join(f"from “{each.start}”, {rounded(days)} days" for days, each in found[:_MOST_OFFERED])
    evidence = f"It holds dates, so the follow-up is the days up to it. Their median would be, {medians}."
    replies = tuple(_counting(each) for _, each in found[:_MOST_OFFERED])
    question = "From which date is the follow-up to {} counted?"
    return [Finding("dates", (end.name,), question, evidence, replies)]


def _days(dataset: Dataset, start: Column, end: Column) -> Floats:
    return interval_column(dataset, Interval(start.name, (end.name,))).values


def _is_after(days: np.ndarray) -> bool:
    return bool(np.mean(days >= 0) > _NEARLY_ALL and np.mean(days > 0) > 0.5)


def _counting(interval: Interval) -> Reply:
    def change(recipe: Recipe, name: str) -> Recipe:
        recipe = with_reading(recipe, intervals=(*recipe.reading.intervals, interval))
        return setting_outcome(time=interval.name)(recipe, name)

    return Reply(interval.start, interval.name, change)
