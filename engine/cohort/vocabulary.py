"""What the names of columns and levels suggest about them."""

import re
from functools import lru_cache

EVENT_LEVELS = frozenset({"1", "yes", "y", "true", "case", "cases", "positive", "pos", "present"})
REFERENCE_LEVELS = frozenset(
    {"0", "no", "n", "false", "control", "controls", "ctrl", "negative", "neg", "absent", "none", "never"}
    | {"healthy", "normal", "benign", "placebo", "alive"}
)
ENDPOINT_LEVELS = EVENT_LEVELS | {"event", "dead", "died", "death", "deceased", "relapse", "relapsed"}
ENDPOINT_LEVELS |= {"recurrence", "recurred", "progression", "progressed", "1:deceased"}
CENSORED_LEVELS = REFERENCE_LEVELS | {"censored", "censor", "living", "no event", "event-free", "0:living"}

_TIME_UNITS = {"days", "weeks", "months", "years"}
_TIME = {"time", "futime", "follow", "followup", "fu", "tte"}
_NOT_TIME = {"status", "event", "prothrombin"}
_ENDPOINT = {"survival", "surv", "os", "pfs", "dfs", "rfs", "efs", "dss", "pfi", "dfi"}
_ENDINGS = {"death", "dead", "died", "deceased", "mortality", "event", "status", "relapse", "recurrence"}
_FOLLOW_UP_DETAIL = {"up", "to", "of", "in", "overall", "length", "duration", "last"}
_NUMBERING = {"id", "no", "nr", "num", "number", "code", "name", "barcode", "identifier"}
_BATCH = {"batch", "plate", "plateid", "batchid", "plateno", "batchno"}
_BATCH_IF_ALONE = {"run", "runid", "lot", "kit", "chip", "slide"}
_LABORATORY = {"assay", "analysis", "analytical", "reagent", "lab", "date", "day"}
_SUBJECT = {"subject", "subj", "patient", "participant", "person", "individual", "donor", "volunteer"}
_SUBJECT |= {"animal", "mouse", "rat", "pid", "usubjid", "subjid", "subjectid", "patientid", "mrn"}
_SHARED = {"well", "position", "site", "centre", "center", "hospital", "clinic", "visit", "operator"}
_OUTCOME = {"outcome", "class", "classification", "diagnosis", "dx", "status", "group", "case", "disease"}
_OUTCOME |= {"response", "responder", "event", "death", "cancer", "progression", "target", "label", "y"}
_CLINICAL = {"age", "bmi", "weight", "height", "waist", "sbp", "dbp", "systolic", "diastolic", "pressure"}
_CLINICAL_DETAIL = {"at", "in", "of", "baseline", "diagnosis", "onset", "enrolment", "enrollment", "sampling"}
_CLINICAL_DETAIL |= {"body", "birth", "gestational", "maternal", "blood", "bp", "circumference", "measured"}
_CLINICAL_DETAIL |= {"reported", "y", "yr", "yrs", "years", "months", "weeks", "kg", "lb", "cm", "m", "m²"}
_CLINICAL_DETAIL |= {"mm", "hg", "mmhg"}


def words_of(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def names_batch(name: str) -> bool:
    words = words_of(name)
    rest = words - _NUMBERING - _LABORATORY
    if words & _BATCH:
        return not words & {"well", "position", "row", "column", "count"}
    return rest <= _BATCH_IF_ALONE if rest else "date" in words and bool(words & {"assay", "analysis"})


def names_subject(name: str) -> bool:
    rest = words_of(name) - _NUMBERING - {"study"}
    return bool(rest) and rest <= _SUBJECT


def names_something_shared(name: str) -> bool:
    """Whether its values repeat because different subjects have them in common."""
    return bool(words_of(name) & _SHARED)


def names_time(name: str) -> bool:
    words = words_of(name)
    is_other = names_clinical_measure(name) or bool(words & _NOT_TIME and "to" not in words)
    return bool(words & (_TIME | _TIME_UNITS | _ENDPOINT)) and not is_other


def names_endpoint(name: str) -> bool:
    """Whether it is the time or the status of an endpoint, such as “PFS months”."""
    words = words_of(name)
    return bool(words & _ENDPOINT) and bool(words & (_TIME | _TIME_UNITS | {"status", "event"}))


def names_follow_up(name: str, outcome: str) -> bool:
    """Whether it is plainly the time at which an outcome such as “death” was noted."""
    if not (words_of(outcome) & (_ENDINGS | _ENDPOINT) or names_censoring(outcome)):
        return False
    words = words_of(name)
    is_time = words & _TIME or (words & _TIME_UNITS and words & (_ENDPOINT | _ENDINGS))
    return bool(is_time) and words <= _TIME | _TIME_UNITS | _ENDPOINT | _ENDINGS | _FOLLOW_UP_DETAIL


def time_unit(name: str) -> str:
    """Empty where the name does not say."""
    units = words_of(name) & _TIME_UNITS
    return units.pop() if len(units) == 1 else ""


def names_censoring(name: str) -> bool:
    return any(word.startswith(("cens", "cnsr")) for word in words_of(name))


def names_outcome(name: str) -> bool:
    return bool(words_of(name) & _OUTCOME)


# Every training set asks about the same names.
@lru_cache(maxsize=100_000)
def names_clinical_measure(name: str) -> bool:
    """Whether it was measured on the person, and so on no plate."""
    words = words_of(name)
    return bool(words & _CLINICAL) and words <= _CLINICAL | _CLINICAL_DETAIL
