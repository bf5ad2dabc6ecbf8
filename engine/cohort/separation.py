"""An always-included column has no penalty to hold it back, so its effect can be infinite."""

import numpy as np

from engine.cohort.blocks import at_limits
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.outcome import BuiltOutcome
from engine.data.dataset import Column
from engine.errors import Refusal


def require_finite_effect(column: Column, is_category: bool, outcome: BuiltOutcome) -> None:
    if outcome.family == "gaussian":
        return
    levels = levels_of(column, outcome.selection.rows)
    if len(levels.labels) < 2 or not (is_category or _is_one_sided(column, outcome)):
        return
    known = levels.codes >= 0
    events = np.bincount(levels.codes[known], outcome.observed[known])
    # For a time to event, a level in which everyone has the event still has a finite hazard.
    is_pure = (events == 0) | ((events == levels.counts) & (outcome.family == "binomial"))
    if not is_pure.any():
        return
    cause, way_out = "its values separate the two groups", "make it a predictor"
    if is_category or len(levels.labels) <= MOST_CODES:
        level = int(is_pure.argmax())
        absent = outcome.reference if events[level] else outcome.event
        cause = f"no “{absent}” row has the value “{levels.labels[level]}”"
        way_out += f", or leave out its “{levels.labels[level]}” rows with a row filter"
    raise Refusal(
        f"“{column.name}” cannot be always included: {cause}, so its effect is infinite; {way_out}."
    )


def _is_one_sided(column: Column, outcome: BuiltOutcome) -> bool:
    """Whether the events lie at one end of the column's values."""
    values = at_limits(column)[outcome.selection.rows]
    events = values[outcome.observed > 0]
    others = values if outcome.family == "cox" else values[outcome.observed == 0]
    low, high = np.fmin.reduce, np.fmax.reduce
    return bool(low(events) >= high(others) or high(events) <= low(others))
