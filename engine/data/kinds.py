"""What kind of column a name and its cells make, and the levels of those that are not numeric."""

import re
from collections.abc import Sequence

import numpy as np

from engine.data import cells
from engine.data.counters import looks_measured
from engine.data.grid import Grid, Labels
from engine.data.reading import Kind
from engine.data.vocabulary import Traits, plain_words
from engine.runtime.arrays import Floats, Mask

_SUBJECT = (
    "subject|subj|sub|patient|pat|pt|participant|person|sample|specimen|record|case|study|donor|animal|mouse"
    "|individual|respondent|child|user|row|obs|lab|hospital|chart|tube|serial|accession"
)
_NUMBER = r"(?: ?(?:id|no|nr|num|number|(?:bar ?)?code|name|#))"
_CERTAIN_ID = re.compile(
    rf"(?:(?:{_SUBJECT}){_NUMBER}|[epsu]?id|usubjid|ptid|[ru]id|uuid|seqn|mrn|identifier|barcode|编号){_NUMBER}*"
)
_LIKELY_ID = re.compile(
    r"subject|subj|patient|participant|sample|specimen|record|donor|animal|mouse|individual|name|accession"
    r"|idx|obs|row|nr|no|#|unnamed 0"
)
_SOME_ID = re.compile(r".* id(?: #| no| number)?|id [^\d]+")
_DATE_NAME = re.compile(r"\b(?:date|dob|datum)\b")
_EVENT_NAME = re.compile(
    r"\b(?:visit|day|dt|birth|onset|death|start|end|(?:collect|sampl|enrol|diagnos|admi|discharg|draw|random)\w*)\b"
)
# How a spreadsheet counts the days from 1990 to 2040.
_SERIAL_DATES = 32_874, 51_136
_WHOLE_NUMBER = re.compile(r"^(\d+)[.,]0+$")
_DECORATED_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,]*\D{0,8}")
# Pairs of one letter, in either case.
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1)+", re.IGNORECASE)
_MOST_LEVELS = 50


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def names_an_identifier(name: str) -> bool:
    words = _words(name)
    return any(pattern.fullmatch(words) for pattern in (_CERTAIN_ID, _LIKELY_ID, _SOME_ID))


def kind_of(name: str, grid: Grid, column: int, traits: Traits, held: int) -> Kind:
    """`held` is the union of the cells' traits."""
    numbers = grid.numbers[column]
    if not held & cells.WORDS:
        if held & cells.VALUE == cells.NUMBER:
            return _kind_of_numbers(name, numbers, traits, held, column == 0)
        return "categorical" if _are_ranges(numbers, traits, held) else "numeric"
    if _CERTAIN_ID.fullmatch(_words(name)):
        return "identifier"
    labels = grid.labels(column)
    present = (traits & cells.EMPTY) == 0
    texts = [labels.texts[index] for index in np.flatnonzero(np.bincount(labels.rows[present])).tolist()]
    count, distinct = int(present.sum()), len(set(map(cells.fold, texts)))
    if np.count_nonzero(traits & cells.DATE) > count / 2:
        return "date"
    if kind := _kind_by_name(name, distinct, count):
        return kind
    if _holds_measurements(labels, traits, held) or shared_unit(grid, column, traits):
        return "numeric"
    is_prose = np.mean([len(text.split()) for text in texts[:1000]]) > 4
    if distinct <= max(2, count / 2) and distinct <= _MOST_LEVELS:
        return "categorical"
    if is_prose:
        return "text"
    if distinct <= 5 and not (distinct == count and all(re.search(r"\d", text) for text in texts)):
        return "categorical"
    if distinct > 0.9 * count and count > len(traits) / 2:
        return "identifier"
    return "categorical" if distinct <= 10 else "text"


def _kind_by_name(name: str, distinct: int, count: int) -> Kind | None:
    words = _words(name)
    if _CERTAIN_ID.fullmatch(words):
        return "identifier"
    # A column named "Patient" may say yes or no, and one named "Sample" serum or plasma.
    if _LIKELY_ID.fullmatch(words) and (distinct > 5 or distinct == count > 2):
        return "identifier"
    if _SOME_ID.fullmatch(words):
        # A plate's or a site's ID is a group, not a subject.
        is_subject = distinct > max(count / 2, 2) or re.search(rf"\b({_SUBJECT}) id", words)
        return "identifier" if is_subject or distinct > _MOST_LEVELS else "categorical"
    return None


def _kind_of_numbers(name: str, numbers: Floats, traits: Traits, held: int, is_first: bool) -> Kind:
    is_date_name, is_event_name = (pattern.search(_words(name)) for pattern in (_DATE_NAME, _EVENT_NAME))
    if not (is_first or is_date_name or is_event_name or held & cells.PADDED or names_an_identifier(name)):
        return "numeric"
    values = numbers[(traits & cells.NUMBER) != 0]
    distinct = len(np.unique(values))
    if (values != np.round(values)).any() or values.min() < 0:
        return "numeric"
    if is_date_name and values.min() > 10_000:
        return "date"
    # “NO” is nitric oxide as well as a number.
    if (kind := _kind_by_name(name, distinct, len(values))) and not _is_abbreviation(name, values):
        return kind
    if is_event_name and _SERIAL_DATES[0] <= values.min() and values.max() <= _SERIAL_DATES[1]:
        return "date"
    if held & cells.PADDED and (values.max() >= 1e15 or distinct == len(values) > 5):
        return "identifier"
    counts_the_rows = distinct == len(numbers) == np.ptp(values) + 1 and values.min() <= 1
    is_unnamed = name in ("Column 1", "X", "index", "Index")
    return "identifier" if is_first and counts_the_rows and (is_unnamed or distinct >= 50) else "numeric"


def _is_abbreviation(name: str, values: Floats) -> bool:
    return len(name) <= 3 and not _CERTAIN_ID.fullmatch(_words(name)) and looks_measured(values)


def _are_ranges(numbers: Floats, traits: Traits, held: int) -> bool:
    """Such as <65 and ≥65, which leave no room for a measurement between them."""
    if held & cells.VALUE != cells.BELOW | cells.ABOVE:
        return False
    return bool(numbers[(traits & cells.BELOW) != 0].max() + 1 >= numbers[(traits & cells.ABOVE) != 0].min())


def _holds_measurements(labels: Labels, traits: Traits, held: int) -> bool:
    values = (traits & cells.VALUE) != 0
    words = plain_words(traits)
    if not words.any():
        return bool(values.any())
    texts = [labels.texts[index] for index in np.unique(labels.rows[words])[:1000].tolist()]
    kinds_of_value = len(np.unique(labels.rows[values]))
    # Such as (1.5) or 12.3 H: measurements to ask about, which must not pass for text.
    is_varied = len(texts) + kinds_of_value > 10
    if is_varied and np.mean([bool(_DECORATED_NUMBER.fullmatch(text)) for text in texts]) > 0.8:
        return bool(values.any()) or any(re.search(r"\d[.,]\d", text) for text in texts)
    if not held & (cells.NUMBER | cells.STAR):
        return False
    return bool(values.sum() >= words.sum() or kinds_of_value > 2 * len(texts))


def shared_unit(grid: Grid, column: int, traits: Traits) -> str:
    """The unit, where each number of a measurement is typed with the same one."""
    with_unit = (traits & cells.UNIT) != 0
    if with_unit.sum() <= np.count_nonzero(traits & cells.WORDS) / 2 or (traits & cells.NUMBER).any():
        return ""
    codes = np.unique(grid.codes[column, with_unit])
    units = {grid.vocabulary.parse(grid.vocabulary.text(code, np.nan)).unit for code in codes}
    unit = units.pop()
    # A few doses, such as 10 mg and 20 mg, are groups.
    return unit if not units and (len(codes) > min(10, with_unit.sum() / 2) or unit == "%") else ""


def levels_of(
    labels: Labels, present: Mask, kind: Kind, given: Sequence[str] = ()
) -> tuple[Floats, tuple[str, ...]]:
    """Each row's level, and the levels in `given` or natural order. Of several spellings, the commonest is kept."""
    counts = np.bincount(labels.rows[present], minlength=len(labels.texts)).tolist()
    texts = [" ".join(text.split()) for text in labels.texts]
    keys = [cells.fold(text).removesuffix(".") for text in texts] if kind == "categorical" else texts
    keys = [(_WHOLE_NUMBER.sub(r"\1", key) if ".0" in key or ",0" in key else key).casefold() for key in keys]
    # In a genotype such as Bb, the case is the meaning.
    genotypes = [re.sub(r"\s", "", text) for text in texts] if kind == "categorical" else []
    # A stage typed as II and ii is no genotype: that takes a pair of mixed case, such as Bb.
    if any(_GENOTYPE.fullmatch(text) and text not in (text.upper(), text.lower()) for text in genotypes):
        pairs = zip(genotypes, keys, strict=True)
        keys = [_alleles(text) if _GENOTYPE.fullmatch(text) else key for text, key in pairs]
    # Later entries win: the commonest spelling, and of those the first in the alphabet.
    by_preference = sorted(range(len(texts)), key=texts.__getitem__, reverse=True)
    by_preference.sort(key=counts.__getitem__)
    spellings = {keys[index]: texts[index] for index in by_preference if counts[index]}
    order = sorted(spellings, key=_natural) if kind == "categorical" else sorted(sorted(spellings), key=len)
    if places := {" ".join(text.split()): place for place, text in enumerate(given)}:
        order.sort(key=lambda key: places.get(spellings[key], len(given)))
    position = dict(zip(order, range(len(order)), strict=True))
    values = np.array([position.get(key, -1) for key in keys])[labels.rows]
    return np.where(present, values, np.nan), tuple(map(spellings.__getitem__, order))


def _alleles(genotype: str) -> str:
    """The same for Bb and bB, and in alphabetical order among other keys."""
    return f"{genotype.casefold()} {''.join(sorted(genotype))}"


def _natural(key: str) -> str:
    """Sorts "plate 2" before "plate 10"."""
    return re.sub(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(20), key) + "\0" + key
