"""Whether a new file has a marker in other units than the model's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.cohort.cohort import Cohort
from engine.data.dataset import Column, Status
from engine.runtime.arrays import Floats
from engine.text.numbers import rounded

FEWEST_VALUES = 5
# Sicker subjects move a median too, so it must lie this far beyond those of the training classes.
_SPREADS, _FOLD, _ERRORS = 3.0, 3.0, 4.0
_LEAST_FOLD = 1.5
_LONGER, _TIME_STEPS = 6, (7, 12, 30.4375, 365.25)
_PREFIXES = {"": 0, "k": 3, "d": -1, "c": -2, "m": -3, "n": -9, "p": -12, "f": -15}
_PREFIXES |= dict.fromkeys(("µ", "μ", "u", "mc"), -6)
# From mg/dL to the usual SI unit, by a part of the analyte's name. They only supply the suggested factor.
_MOLAR = {"reat": 88.4, "bili": 17.1, "glu": 0.0555}
_MOLAR |= {"chol": 0.02586, "dl-c": 0.02586, "trig": 0.01129, "uric": 59.48}
_AMOUNT = re.compile(rf"({'|'.join(_PREFIXES)})(g|mol|l|iu|u|m|eq)")
_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]\s*$")


@dataclass(frozen=True)
class UnitQuestion:
    name: str
    """In the training file."""
    evidence: str
    factor: float | None
    """What the new values would have to be multiplied by; None where that cannot be told."""
    difference: str = "in other units"

    @property
    def text(self) -> str:
        return f"Is “{self.name}” {self.difference} in this file? {self.evidence}"

    @property
    def answers(self) -> list[tuple[str, float]]:
        """Labels and factors, the suggested one first. NaN leaves the marker out."""
        converted = [] if self.factor is None else [(f"Multiply it by {self.factor:g}", self.factor)]
        return [*converted, ("Score without it", np.nan), ("Take it as it is", 1.0)]


def unit_question(cohort: Cohort, name: str, new: Column) -> UnitQuestion | None:
    """`new` is the new file's column for `name`, under its own heading."""
    training = cohort.dataset.column(name)
    ours, theirs = unit_of(training), unit_of(new)
    stated, target = _parsed(theirs), _parsed(ours)
    if new.kind != "numeric":
        return None
    if stated and target and stated != target:
        factor = 10.0 ** (stated[1] - target[1]) if stated[0] == target[0] else None
        return UnitQuestion(name, f"It is given in {theirs}, and the model was made in {ours}.", factor)
    values, known = _measured(new), _measured(training)[cohort.rows]
    values, is_known = values[~np.isnan(values)], ~np.isnan(known)
    study = known[is_known]
    codes = np.unique(study)
    if len(codes) == 2 and len(strays := values[~np.isin(values, codes)]) > len(values) / 10:
        evidence = f"It holds {rounded(strays[0])}, but the study has {' and '.join(map(rounded, codes))}."
        return UnitQuestion(name, evidence, None, "coded otherwise")
    labels, group = cohort.target.groups
    classes = [known[is_known & (group == code)] for code in range(len(labels))]
    if (fold := _fold_change(values, study, classes)) is None:
        return None
    here, there = rounded(np.median(values)), rounded(np.median(study))
    evidence = f"Its median is {here}, against {there} in the study."
    molar = [each**sign for word, each in _MOLAR.items() if word in name.casefold() for sign in (1, -1)]
    factors = (*molar, 10.0 ** round(np.log10(fold))) if fold > 0 else ()
    fitting = (f for f in factors if f != 1 and _fold_change(values * f, study, classes, _LEAST_FOLD) is None)
    return UnitQuestion(name, evidence, next(fitting, None))


def time_question(training: Column, new: Column) -> UnitQuestion | None:
    """A follow-up may well be much shorter than the study's, but hardly so much longer."""
    ours, theirs = (float(np.fmax.reduce(each.values)) for each in (training, new))
    if new.kind != "numeric" or not theirs > _LONGER * ours > 0:
        return None
    factor = 1 / min(_TIME_STEPS, key=lambda step: abs(np.log(theirs / ours / step)))
    return UnitQuestion(
        training.name, f"It runs to {rounded(theirs)}, against {rounded(ours)} in the study.", factor
    )


def are_at_odds(unit: str, other: str) -> bool:
    return None not in (parsed := (_parsed(unit), _parsed(other))) and parsed[0] != parsed[1]


def converted(column: Column, factors: Mapping[str, float]) -> Column:
    if (factor := factors.get(column.name, 1.0)) == 1 or column.kind != "numeric":
        return column
    status = np.full_like(column.status, Status.MISSING) if np.isnan(factor) else column.status
    return replace(column, values=column.values * factor, status=status)


def _measured(column: Column) -> Floats:
    is_beyond = (column.status == Status.BELOW_LIMIT) | (column.status == Status.ABOVE_LIMIT)
    return np.where(is_beyond, np.nan, column.values)


def _fold_change(new: Floats, training: Floats, classes: list[Floats], fold: float = _FOLD) -> float | None:
    """The training median over the new one, if no mix of subjects explains it; NaN where they differ in sign."""
    if len(new) < 2 or len(training) < FEWEST_VALUES or len(np.unique(training)) < 3:
        return None
    # A few subjects may all be very ill, but hardly all so far beyond everyone in the study.
    is_beyond_all = new.min() > _FOLD * training.max() or new.max() < training.min() / _FOLD
    if len(new) < FEWEST_VALUES and not is_beyond_all:
        return None
    is_positive = np.quantile(training, 0.05) > 0 and np.median(new) > 0

    def scaled(values: Floats) -> Floats:
        return np.log(np.maximum(values, 1e-300)) if is_positive else values

    centre, centres = np.median(scaled(new)), [np.median(scaled(each)) for each in classes if len(each)]
    spread = np.subtract(*np.quantile(scaled(training), [0.9, 0.1])) / 2.56
    gap = max(min(centres) - centre, centre - max(centres))
    error = 1.25 * spread * np.sqrt(1 / len(new) + 1 / len(training))
    is_far = gap > _SPREADS * spread > 0 or (is_positive and gap > np.log(fold))
    if not is_far or gap < _ERRORS * error:
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.median(training) / np.median(new)
    return float(ratio) if np.isfinite(ratio) and ratio > 0 else np.nan


def unit_of(column: Column) -> str:
    return column.unit or (match[1] if (match := _IN_BRACKETS.search(column.name)) else "")


def _parsed(unit: str) -> tuple[list[str], int] | None:
    """Its base units, and its power of ten."""
    matches = [_AMOUNT.fullmatch(part.strip().lower()) for part in unit.split("/")]
    found = [match for match in matches if match]
    if len(found) < len(matches):
        return None
    powers = [_PREFIXES[match[1]] for match in found]
    return [match[2].removeprefix("i") for match in found], powers[0] - sum(powers[1:])
