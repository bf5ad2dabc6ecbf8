"""The outcome as it reads in a sentence."""

from engine.cohort.cohort import Cohort
from engine.cohort.vocabulary import EVENT_LEVELS, time_unit


def endpoint(cohort: Cohort) -> str:
    """The event of a time to event: “death” for a column of that name that holds 1 or yes."""
    return (
        cohort.outcome
        if str(cohort.event).casefold() in EVENT_LEVELS
        else f"{cohort.outcome} = {cohort.event}"
    )


def what_rises(cohort: Cohort) -> str:
    """With a positive coefficient."""
    is_flag = str(cohort.event).casefold() in ("1", "y", "yes", "true")
    return {
        "binomial": f"odds of {cohort.outcome if is_flag else cohort.event}",
        "gaussian": cohort.outcome,
        "cox": f"hazard of {endpoint(cohort)}",
    }[cohort.family]


def what_ratios_are_for(cohort: Cohort) -> str:
    if cohort.family == "cox":
        return endpoint(cohort)
    return f"{cohort.outcome}: {cohort.event} against {cohort.reference}"


def moment(cohort: Cohort, time: float) -> str:
    """“5 years”, or “time 5” where the column's name gives no unit."""
    unit, number = time_unit(cohort.time or ""), f"{float(f'{time:.6g}'):,.15g}"
    return f"{number} {unit.removesuffix('s' * (time == 1))}" if unit else f"time {number}"
