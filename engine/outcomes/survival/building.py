"""The times and events of a follow-up, from their columns."""

import numpy as np

from engine.cohort.blocks import at_limits
from engine.cohort.design import Group, Outcome
from engine.cohort.event import plain_event
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.offer import offer_of
from engine.cohort.rows import Selection
from engine.cohort.vocabulary import CENSORED_LEVELS
from engine.data.dataset import Column, Dataset
from engine.errors import Flag, Refusal
from engine.outcomes.event_target import only_other_level, side_of
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.wording import counted

_MOST_STRATA, _ROWS_PER_STRATUM = 100, 8


def follow_up_times(column: Column, rows: Indices) -> Floats:
    """For every row of the dataset, checked on `rows`."""
    if column.kind != "numeric":
        held = "dates" if column.kind == "date" else "something other than numbers"
        raise Refusal(
            f"“{column.name}” holds {held}; the follow-up time must be a number, such as the days "
            "from the sample to the event or the last contact, or a date that follows another column's."
        )
    times = at_limits(column)
    negative = rows[times[rows] < 0]
    if len(negative):
        raise Refusal(
            f"The follow-up time “{column.name}” is negative in {counted(len(negative), 'row')} (the first "
            f"is {times[negative[0]]:g}, in data row {negative[0] + 1:,}); correct such cells or empty them."
        )
    return times


def entry_times(
    dataset: Dataset, outcome: Outcome, selection: Selection, times: Floats
) -> tuple[Selection, Floats | None]:
    """For every row of the dataset."""
    if outcome.entry is None:
        return selection, None
    if outcome.competing_events:
        raise Refusal(
            "Fine and Gray's model of a competing event cannot take late entry",
            *(
                "leave out the entry times",
                Flag("--entry"),
                ", or ask for cause-specific hazards and net risks",
            ),
        )
    name, entries = outcome.entry, follow_up_times(dataset.column(outcome.entry), selection.rows)
    if len(late := selection.rows[(entries > times)[selection.rows]]):
        raise Refusal(
            f"“{name}” is later than “{outcome.time}” in {counted(len(late), 'row')} (the first is data row "
            f"{late[0] + 1:,}); both must be counted from the same start, such as diagnosis or birth."
        )
    selection = selection.without(np.isnan(entries), f"“{name}” is missing")
    return selection.without(
        entries == times, f"“{name}” equals “{outcome.time}”, so it was never at risk"
    ), entries


def stratum_codes(
    dataset: Dataset, outcome: Outcome, selection: Selection
) -> tuple[Selection, tuple[str, ...], Indices | None]:
    """With their labels, for the rows that are left."""
    if outcome.strata is None:
        return selection, (), None
    column = dataset.column(outcome.strata)
    selection = selection.without(np.isnan(column.values), f"“{column.name}” is missing")
    levels = levels_of(column, selection.rows)
    if len(levels.labels) > min(_MOST_STRATA, max(MOST_CODES, len(selection.rows) / _ROWS_PER_STRATUM)):
        cause = (
            f"“{column.name}” has {len(levels.labels):,} values, too many for each to have a baseline hazard"
        )
        raise Refusal(cause, "choose a column of a few groups, or always include this one", Flag("--adjust"))
    return selection, levels.labels, levels.codes


def chosen_event(column: Column, rows: Indices, outcome: Outcome) -> str | Group:
    offer, event = offer_of(column, rows), outcome.event
    if event is None and outcome.reference is not None:
        event = only_other_level(column, outcome.reference, rows, offer)
    elif event is None:
        event = plain_event(column.name, [label for label, _ in offer.levels])
    if event is not None:
        return event
    whose = "choose the column that says who had the event"
    if offer.distinct < 2:
        held = (
            f"is “{offer.levels[0][0]}” in every row used" if offer.levels else "has no value beside a time"
        )
        raise Refusal(f"No row has an event: “{column.name}” {held}", whose)
    which = "choose which is the event", Flag("--event"), ", and the others count as censored"
    remedy = which if offer.levels else (whose,)
    raise Refusal(f"The event column “{column.name}” has {offer.values_held}", *remedy)


def competing_rows(column: Column, named: tuple[str, ...], is_event: Mask) -> tuple[Mask, tuple[str, ...]]:
    """With the levels as the file spells them."""
    sides = [side_of(column, level) for level in named]
    is_rival = np.any([np.zeros_like(is_event), *(rows for rows, _ in sides)], axis=0)
    if (is_rival & is_event).any():
        raise Refusal(
            f"A value of “{column.name}” cannot be both the event and a competing one",
            "change either",
            Flag("--event, --competing"),
        )
    return is_rival, tuple(dict.fromkeys(label for _, label in sides))


def other_endings(column: Column, outcome: Outcome, rows: Indices) -> tuple[str, ...]:
    """Of the levels in rows without the event, all but those that say censored, or else all but the commonest."""
    others = levels_of(column, rows)
    reference = outcome.reference
    named = (reference,) if isinstance(reference, str) else reference.levels if reference else ()
    censored = {label for label in others.labels if label.casefold() in CENSORED_LEVELS or label in named}
    if len(others.labels) > MOST_CODES or (not censored and len(others.labels) < 2):
        return ()
    censored = censored or {others.labels[others.counts.argmax()]}
    return tuple(label for label in others.labels if label not in censored)
