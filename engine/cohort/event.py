"""Which of an outcome's levels is the event. Only a pair that nobody could read otherwise decides."""

import re
from collections.abc import Sequence

from engine.cohort import vocabulary
from engine.cohort.vocabulary import CENSORED_LEVELS, ENDPOINT_LEVELS

_NEGATIONS = ("no", "non", "not", "without", "kein", "keine", "sans", "sin", "sem")
_FLAGS = {"0", "1", "yes", "no", "y", "n", "true", "false"}


def is_yes_or_no(labels: Sequence[str]) -> bool:
    words = {label.casefold() for label in labels}
    return len(words) == 2 and (words <= _FLAGS or bool(words & vocabulary.YES))


def plain_event(name: str, labels: Sequence[str]) -> str | None:
    """Of two levels; or of one, as where everyone had the event."""
    words = [label.casefold() for label in labels]
    if len(words) == 2 and sorted(word[:2] for word in words) == ["0:", "1:"]:
        return max(labels)
    is_flag, is_code = set(words) <= _FLAGS, all(word.lstrip("-").isdigit() for word in words)
    if len(labels) > 2 or (is_code and not is_flag) or (is_flag and vocabulary.names_reversal(name)):
        return None
    if (affirmed := _affirmed(labels)) is not None:
        return None if vocabulary.names_reversal(affirmed) else affirmed
    return _told_by(labels, ENDPOINT_LEVELS, CENSORED_LEVELS)


def likeliest_event(name: str, labels: Sequence[str]) -> str | None:
    """For a question's suggested answer, from words in several languages. It is never merely the rarer level."""
    events = ENDPOINT_LEVELS | vocabulary.LIKELY_EVENTS
    others = CENSORED_LEVELS | vocabulary.LIKELY_REFERENCES
    if {label.casefold() for label in labels} == {"1", "2"}:
        return None
    affirmed = _affirmed(labels)
    event = affirmed or _told_by(labels, events, others)
    is_answer = event is not None and event.casefold() in _FLAGS | vocabulary.YES
    if len(labels) == 2 and (is_answer or affirmed) and vocabulary.names_reversal(affirmed or name):
        return next(label for label in labels if label != event)
    return event


def _affirmed(labels: Sequence[str]) -> str | None:
    """“AKI”, beside “No AKI”."""
    words = {re.sub(r"[-_ ]", "", label.casefold()): label for label in labels}
    affirmed = (label for word, label in words.items() if any(no + word in words for no in _NEGATIONS))
    return next(affirmed, None) if len(labels) == 2 else None


def _told_by(labels: Sequence[str], events: frozenset[str], others: frozenset[str]) -> str | None:
    named = [label for label in labels if label.casefold() in events]
    if not named and len(labels) == 2:
        named = [label for label in labels if label.casefold() not in others]
    return named[0] if len(named) == 1 else None
