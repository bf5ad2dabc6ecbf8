"""The outcome as it reads in a sentence."""

from engine.cohort.cohort import Cohort
from engine.cohort.vocabulary import EVENT_LEVELS, time_unit
from engine.results import Results
from engine.wording import listed


def endpoint(cohort: Cohort) -> str:
    """The event of a time to event: “death” for a column of that name that holds 1 or yes."""
    is_plain = str(cohort.event).casefold() in EVENT_LEVELS and not cohort.competing
    return (
        cohort.outcome
        if is_plain and cohort.outcome.casefold() != "status"
        else f"{cohort.outcome} = {cohort.event}"
    )


def what_is_foretold(cohort: Cohort) -> str:
    return endpoint(cohort) if cohort.family == "cox" else cohort.outcome


def what_rises(cohort: Cohort) -> str:
    """With a positive coefficient."""
    is_flag = str(cohort.event).casefold() in ("1", "y", "yes", "true")
    return {
        "binomial": f"odds of {cohort.outcome if is_flag else cohort.event}",
        "gaussian": cohort.measure,
        "cox": f"hazard of {endpoint(cohort)}",
    }[cohort.family]


def what_ratios_are_for(cohort: Cohort) -> str:
    if cohort.family == "cox":
        return endpoint(cohort)
    return f"{cohort.outcome}: {cohort.event} against {cohort.reference}"


def net_risks(cohort: Cohort) -> str:
    """Empty without a competing event."""
    if not cohort.competing:
        return ""
    return (
        f"A net risk is the risk if the competing event ({cohort.outcome} = {listed(cohort.competing)}) could not "
        "occur. It ranks subjects, but it is not a patient's own risk, which is lower."
    )


def prevalence_sentence(results: Results) -> str:
    """Whether cases and controls were sampled apart cannot be seen in the data, so this stands beside every risk."""
    share = f"{100 * results.prevalence:.3g}%"
    if results.recipe.validation.prevalence is not None:
        return f"Risks and predictive values are for a prevalence of {share}."
    return (
        f"Risks and predictive values hold where the prevalence is {share}, as in this study; for a case-control "
        "study or another setting, set the target prevalence."
    )


def moment(cohort: Cohort, time: float) -> str:
    """“5 years”, or “time 5” where the column's name gives no unit."""
    unit, number = time_unit(cohort.time or ""), f"{float(f'{time:.6g}'):,.15g}"
    return f"{number} {unit.removesuffix('s' * (time == 1))}" if unit else f"time {number}"
