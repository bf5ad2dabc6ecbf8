"""What the names of columns and levels suggest about them."""

import re
from collections.abc import Sequence
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


EVENT_LEVELS = frozenset({"1", "yes", "y", "true", "case", "cases", "positive", "pos", "present"})
REFERENCE_LEVELS = frozenset(
    {"0", "no", "n", "false", "control", "controls", "ctrl", "negative", "neg", "absent", "none", "never"}
    | {"healthy", "normal", "benign", "placebo", "alive"}
)
ENDPOINT_LEVELS = EVENT_LEVELS | {"event", "dead", "died", "death", "deceased", "relapse", "relapsed"}
ENDPOINT_LEVELS |= {"recurrence", "recurred", "progression", "progressed", "1:deceased"}
CENSORED_LEVELS = REFERENCE_LEVELS | {"censored", "censor", "living", "no event", "event-free", "0:living"}
CENSORED_LEVELS |= {"well", "unaffected", "survived", "survivor", "disease-free"}

# These only suggest an answer.
YES = _words("ja j oui sí si sì sim tak да evet 是 有 はい あり 예")
LIKELY_EVENTS = YES | _words(
    "tumor tumour cancer malignant disease diseased patient ill sick affected impaired poor bad severe high "
    "fall krank cas caso malade enfermo tot verstorben gestorben décédé mort muerto fallecido óbito deceduto "
    "overleden positiv positif positivo 病例 死亡 阳性"
)
LIKELY_REFERENCES = _words(
    "hc stable remission good mild low nein non não nao nee nej nie нет hayır 否 无 いいえ なし 아니오 "
    "kontrolle gesund témoin contrôle sain sano controle controllo 对照 健康 正常 lebend lebt vivant vivo "
    "levend 存活 生存"
)
UNKNOWN_LEVELS = _words(
    "? - unknown unk missing refused unbekannt fehlt k.a. inconnu inconnue manquant desconocido desconhecido ignorado "
    "sconosciuto onbekend okänd ukjent ukendt nieznany bilinmiyor неизвестно 未知 不详 不明 모름"
) | {"not known", "not recorded", "not done", "not available", "not reported", "keine angabe", "нет данных"}
TEST_RESULTS = _words("pos positive positiv positif positivo + reactive detected mutant mutated 阳性 陽性")

_REVERSAL = _words(
    "alive survived survivor survivors surviving survive living free healthy control normal überlebt lebt lebend "
    "zensiert vivant survécu vivo sobrevivió superviviente sobreviveu sopravvissuto overleefd 存活 生存 "
    "выжил выжила выжившие жив sağkalım sağ hayatta przeżył överlevde 생존"
)
_TIME_UNITS = {"days", "weeks", "months", "years"}
_TIME = {"time", "futime", "follow", "followup", "fu", "tte", "dtime", "rtime", "ptime", "stime"}
_NOT_TIME = {"status", "event", "prothrombin", "thromboplastin", "clotting", "bleeding", "doubling"}
_ENDPOINT = {"survival", "surv", "os", "pfs", "dfs", "rfs", "efs", "dss", "pfi", "dfi"}
_ENDINGS = {"death", "dead", "died", "deceased", "mortality", "event", "status", "relapse", "recurrence"}
_LATER_EVENTS = (_ENDINGS - {"event", "status"}) | {"recur", "progression"}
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
_SCALES = (
    "0 i ii iii iv v vi",
    "low normal high",
    "well moderate|moderately poor|poorly undifferentiated",
    "none|no|absent|normal|healthy|control minimal|trace mild|low|slight "
    "moderate|medium|intermediate severe|high|marked critical",
    "never former|ex|ex-smoker|past|previous ever|current",
    "never rarely|seldom sometimes|occasionally often|frequently always|daily",
    "underweight normal overweight obese",
)
_WORD, _HUMP = re.compile(r"[^\W\d_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")


# Every guard, and every training set, asks about the same names.
@lru_cache(maxsize=100_000)
def words_of(name: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_HUMP.sub(" ", name).casefold()))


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


def names_ending(name: str) -> bool:
    """Whether it is an outcome that ends the follow-up, as “death” is."""
    return bool(words_of(name) & (_ENDINGS | _ENDPOINT)) or names_censoring(name)


def names_later_event(name: str) -> bool:
    words = words_of(name)
    return bool(words & _LATER_EVENTS) and words <= _LATER_EVENTS | _ENDINGS


def names_follow_up(name: str) -> bool:
    words = words_of(name)
    is_time = words & _TIME or (words & _TIME_UNITS and words & (_ENDPOINT | _ENDINGS))
    return bool(is_time) and words <= _TIME | _TIME_UNITS | _ENDPOINT | _ENDINGS | _FOLLOW_UP_DETAIL


def time_unit(name: str) -> str:
    """Empty where the name does not say."""
    units = words_of(name) & _TIME_UNITS
    return min(units) if len(units) == 1 else ""


def names_censoring(name: str) -> bool:
    return any(word.startswith(("cens", "cnsr")) for word in words_of(name))


def names_reversal(name: str) -> bool:
    """Whether a yes under it says that there was no event, as under “Alive”."""
    words = words_of(name)
    is_reversed = bool(words & (_REVERSAL | {"survival"})) and not words & (_ENDINGS | {"case"})
    return is_reversed or names_censoring(name)


def names_sex(name: str, levels: tuple[str, ...]) -> bool:
    sexes = {"m", "f", "w", "male", "female", "man", "woman", "men", "women"}
    is_named = bool(
        words_of(name) & _words("sex gender male female geschlecht sexe sexo sesso cinsiyet пол 性别")
    )
    return is_named or (bool(levels) and {level.casefold() for level in levels} <= sexes)


def names_outcome(name: str) -> bool:
    return bool(words_of(name) & _OUTCOME)


@lru_cache(maxsize=100_000)
@lru_cache(maxsize=100_000)
def names_logarithm(name: str) -> bool:
    return bool(words_of(name) & {"log", "ln", "lg", "npx"}) or names_cycles(name)


def names_cycles(name: str) -> bool:
    """Whether it is a PCR's cycle threshold. The capital keeps it apart from a CT scan."""
    return bool(re.search(r"(?<![A-Za-z])[dΔ]?(C[tq]|c[tq])(?![A-Za-z])", name))


def names_age(name: str) -> bool:
    return "age" in words_of(name) and names_clinical_measure(name)


def names_clinical_measure(name: str) -> bool:
    """Whether it was measured on the person, and so on no plate."""
    words = words_of(name)
    return bool(words & _CLINICAL) and words <= _CLINICAL | _CLINICAL_DETAIL


def places_on_scale(labels: Sequence[str]) -> list[int] | None:
    """Each label's, where they differ only in a last word such as “mild”, and no two share a place."""
    if not all(words := [label.casefold().split() for label in labels]) or not words:
        return None
    *stems, last = zip(*words, strict=False)
    for scale in _SCALES if all(len(set(each)) == 1 for each in stems) else ():
        places = {word: place for place, alike in enumerate(scale.split()) for word in alike.split("|")}
        if set(last) <= places.keys() and len({places[word] for word in last}) == len(labels):
            return [places[word] for word in last]
    return None
