"""Numbers that are not what they seem: codes for missing, and scales on which less is more."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import pdtrc

from engine.check.finding import Finding, Reply, overriding, preferring, with_reading
from engine.cohort.association import tracks
from engine.cohort.blocks import is_whole, read_blocks
from engine.cohort.cohort import Cohort
from engine.cohort.levels import MOST_CODES
from engine.cohort.vocabulary import UNKNOWN_LEVELS, names_cycles
from engine.data.dataset import Column, Status
from engine.data.formulas import sources
from engine.preprocess.summaries import skewness
from engine.recipe import Recipe
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.numbers import in_full, rounded
from engine.text.wording import counted, listed

_NINES = [99.0, 999.0, 9999.0, 99999.0, 999999.0, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_REPEATED_DIGITS = [float(digit * length) for digit in "678" for length in range(2, 6)]
_OF_EITHER_SIGN = np.array([*_NINES, *_REPEATED_DIGITS, 7, 8, 9, 97, 98, 997, 998, 9997, 9998])
_CODES = np.concatenate([_OF_EITHER_SIGN, -_OF_EITHER_SIGN, [-1, -2, -3, -4, -5]])
_WITHIN_RANGE = (99, 999, 9999)
_REACH, _MANY_COLUMNS = 5, 500
# Zero is no measurement where it lies this many standard deviations under the least of the others.
_GAP_TO_ZERO = 1.2
# A PCR runs for 40 or 45 cycles, and little is detected before the 8th.
_FIRST_CYCLE, _LATE_CYCLE, _USUAL_CYCLES, _MOST_CYCLES = 8, 28, 40, 45


def questions(cohort: Cohort, recipe: Recipe, job: Job) -> Iterator[list[Finding]]:
    names = [*(column.name for column in cohort.predictors), *cohort.design.comparators]
    used = dict.fromkeys(map(cohort.dataset.column, sources(names, cohort.dataset.reading.formulas)))
    amounts = [column for column in used if column.kind == "numeric"]
    codes, undetected = _scan(amounts, cohort.rows, job)
    yield [*codes, *_unknown_levels(cohort)]
    overrides = recipe.preprocessing.overrides
    undetected = [c for c in undetected if c.name not in overrides or overrides[c.name].below_limit is None]
    yield [finding for column in undetected for finding in _reversed_scale(column, cohort.rows)]


def missing_codes(columns: Sequence[Column], rows: Indices, job: Job) -> list[Finding]:
    return _scan([column for column in columns if column.kind == "numeric"], rows, job)[0]


def _scan(columns: Sequence[Column], rows: Indices, job: Job) -> tuple[list[Finding], list[Column]]:
    """The missing codes; and the columns with undetected cells whose range is that of a PCR's cycles."""
    findings, undetected = [], []
    for block in read_blocks(columns, rows, job):
        values, some = block.values, columns[block.span]
        values[block.beyond] = np.nan
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        for index in np.flatnonzero(_may_hold_codes(values, low, high)).tolist():
            findings += _missing_code(some[index], values[index][~np.isnan(values[index])], len(columns))
        is_cycles = (low >= _FIRST_CYCLE) & (high >= _LATE_CYCLE) & (high <= _MOST_CYCLES)
        undetected += [some[index] for index in np.flatnonzero(is_cycles & block.below.any(axis=1)).tolist()]
    return findings, undetected


def _may_hold_codes(values: Floats, low: Floats, high: Floats) -> Mask:
    """A quick sieve, which few of a wide table's columns pass."""
    passes = np.zeros(len(values), bool)
    for end, sign in ((high, 1), (low, -1)):
        lines = np.flatnonzero(np.isin(end, _CODES) | ((end == 0) & (sign < 0)))
        outer, some = end[lines], values[lines]
        inner = sign * np.fmax.reduce(np.where(some == outer[:, None], np.nan, sign * some), axis=1)
        gap = np.abs(outer - inner)
        is_apart = gap > np.where(outer == 0, np.maximum(high[lines] / 20, 1e-9), 0)
        # Whole numbers that run on without a gap end in no code, unless in two, such as 998 and 999.
        is_next = (gap == 1) & (np.abs(outer) < 90)
        passes[lines] |= is_apart & ~(is_next & ~np.isin(inner, (8, -8)))
    for code in _WITHIN_RANGE:
        lines = np.flatnonzero((low < code) & (code < high))
        passes[lines] |= np.count_nonzero(values[lines] == code, axis=1) >= 4
    return passes


def codes_among(values: Floats, columns: int = 1) -> list[float]:
    """Those of one column's numbers that look like codes for missing."""
    is_suspect = np.isin(values, _CODES)
    rest = values[~is_suspect & ~np.isnan(values)]
    if len(rest) < max(1, is_suspect.sum() / 3) or rest.min() == rest.max():
        return []
    found, counts = np.unique(values[is_suspect], return_counts=True)
    suspects = zip(found.tolist(), counts.tolist(), strict=True)
    codes = [code for code, count in suspects if _is_code(code, count, rest, columns)]
    return [*codes, 0.0] if _is_zero_a_code(rest) else codes


def _missing_code(column: Column, values: Floats, columns: int) -> list[Finding]:
    if not (codes := codes_among(values, columns)):
        return []
    is_code = np.isin(values, codes)
    evidence = (
        f"In “{column.name}”, {counted(int(is_code.sum()), 'cell')} {'holds' if is_code.sum() == 1 else 'hold'} it, "
        f"while the others run from {rounded(values[~is_code].min())} to {rounded(values[~is_code].max())}."
    )
    return [_means_missing(column, tuple(in_full(code) for code in codes), evidence)]


def _unknown_levels(cohort: Cohort) -> list[Finding]:
    """As a level of its own, “unknown” would predict the outcome wherever it follows it."""
    findings, signal = [], cohort.target.signals
    for column in cohort.predictors:
        codes = [code for code, level in enumerate(column.levels) if level.casefold() in UNKNOWN_LEVELS]
        if codes and tracks(np.isin(column.values[None, cohort.rows], codes), signal)[0]:
            evidence = f"In “{column.name}” it goes with the outcome, so a gap in the records could pass for a marker."
            findings.append(_means_missing(column, tuple(column.levels[code] for code in codes), evidence))
    return findings


def _means_missing(column: Column, texts: tuple[str, ...], evidence: str) -> Finding:
    def declare(recipe: Recipe, name: str) -> Recipe:
        declared = recipe.reading.column_missing_codes
        return with_reading(recipe, column_missing_codes=declared | {name: (*declared.get(name, ()), *texts)})

    question = f"{'Does' if len(texts) == 1 else 'Do'} {listed(texts)} mean missing in {{}}?"
    replies = Reply("missing", "It means missing", declare), Reply("keep", "It is a real value")
    return Finding("missing-code", (column.name,), question, evidence, replies)


def _is_code(code: float, count: int, rest: Floats, columns: int) -> bool:
    low, high = float(rest.min()), float(rest.max())
    gap, is_plain = max(code - high, low - code), abs(code) in _NINES
    is_telling = count > 1 or (is_plain and columns < _MANY_COLUMNS)
    if is_telling and gap > max(high - low, 1) * (1 if count > 1 else 2):
        # Among many columns of small counts, some leave such a gap by chance.
        return abs(code) > 9 or columns < _MANY_COLUMNS
    if is_telling and code < 0 <= low:
        return bool(gap > 2 or not is_whole(rest)) and len(np.unique(rest)) > 2
    if not is_plain:
        return False
    reach = _REACH if code.is_integer() else _REACH / 10
    nearby = (int(np.count_nonzero(np.abs(rest - code) <= reach)) + 1) / (_REACH if gap > 0 else 2 * _REACH)
    # A percentage piles up under 100, so only a value that stands clear of the others counts there.
    is_percentage = code < 100 and 90 < high <= 100
    return bool(pdtrc(count - 1, nearby) < 1e-4 / columns) and count > 5 * nearby and not is_percentage


def _is_zero_a_code(values: Floats) -> bool:
    others = values[values != 0]
    if len(values) - len(others) < 2 or len(others) < len(values) / 2 or others.min() < 0:
        return False
    return bool(others.min() > _GAP_TO_ZERO * others.std()) and len(np.unique(others)) > MOST_CODES


def _reversed_scale(column: Column, rows: Indices) -> list[Finding]:
    values, is_below = column.values[rows], column.status[rows] == Status.BELOW_LIMIT
    measured, limits = values[~is_below & ~np.isnan(values)], values[is_below & ~np.isnan(values)]
    if column.already_log2 or (len(limits) and np.median(limits) < np.median(measured)):
        return []
    # Values cut off at their top lean to the left, and those cut off at their bottom to the right.
    lean, is_named = skewness(measured[None])[0], names_cycles(column.name)
    if not (is_named or len(limits) or lean < 0.5):
        return []
    last = _USUAL_CYCLES if measured.max() <= _USUAL_CYCLES else _MOST_CYCLES
    evidence = (
        f"“{column.name}” runs from {rounded(measured.min())} to {rounded(measured.max())}, as a PCR's cycles do, and "
        f"is undetected in {counted(int(is_below.sum()), 'row')}. There, less of a marker gives a higher number."
    )
    replies = preferring(
        "reversed" if is_named or len(limits) or lean < 0.2 else "keep",
        Reply("reversed", f"Yes: undetected is cycle {last}", overriding(below_limit=float(last))),
        Reply("keep", "No: undetected is the lowest"),
    )
    return [Finding("reversed", (column.name,), "Is {} a reversed scale, such as Ct?", evidence, replies)]
