"""A time-to-event outcome and its follow-up, in sentences."""

import numpy as np

from engine.cohort.cohort import Cohort
from engine.cohort.vocabulary import time_unit
from engine.comparison.kaplan_meier import median_follow_up
from engine.report.outcome import endpoint
from engine.report.table import format_cell
from engine.wording import counted


def time_to_event_sentence(cohort: Cohort) -> str:
    events = int(cohort.observed.sum())
    return (
        f"The outcome was the time to {endpoint(cohort)}, with {counted(events, 'event')} and "
        f"{counted(len(cohort.rows) - events, 'censored record')}."
    )


def follow_up_sentences(cohort: Cohort) -> list[str]:
    """Nothing where too few were censored to tell."""
    if np.isnan(median := median_follow_up(cohort.y)):
        return []
    unit = time_unit(cohort.time or "") or f"in the units of “{cohort.time}”"
    return [f"Median follow-up, by the reverse Kaplan–Meier method, was {format_cell(median)} {unit}."]
