"""Columns that may only have been known once the outcome was: they tell it too well, or are a duration."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from engine.check.finding import Finding, Reply, preferring, setting_role
from engine.check.survey import Survey
from engine.cohort import vocabulary
from engine.cohort.association import explained_by
from engine.cohort.blocks import squared_correlation
from engine.cohort.design import Topic
from engine.data.dataset import Column
from engine.runtime.arrays import Floats

CHANCE = 1e-3
# Where more columns than this tell the outcome, they are its markers.
MOST_TELLING = 3
# Strengths, from 0 to 1: a correlation, or twice the AUC less 1. The rest must reach under this share of them.
_TELLING_AMOUNT, _TELLING_CODE, _ALL_BUT_EXACT, _REST = 0.9, 0.63, 0.99, 0.8
_FEWEST_YEARS, _PAIRS_TRIED = 4, 12
# The question, and what leaves the column out or keeps it.
_ASKED = {
    "afterwards": ("Was {} known when the sample was taken?", "No", "Yes"),
    "calendar": ("Does {} only say when the follow-up began?", "Yes", "No"),
}


class Suspicion(NamedTuple):
    line: int
    evidence: str
    is_likely: bool = True
    topic: Topic = "afterwards"


def asked_about(survey: Survey, suspicions: list[Suspicion]) -> list[Finding]:
    findings: dict[str, Finding] = {}
    checked = survey.cohort.design.checked
    for index, evidence, is_likely, topic in suspicions:
        name, (question, leaves, keeps) = survey.columns[index].name, _ASKED[topic]
        is_asked_for = survey.cohort.design.roles.get(name) == "always-included"
        replies = preferring(
            "ignore" if is_likely and not is_asked_for else "keep",
            Reply("ignore", f"{leaves}: leave out", setting_role("ignored")),
            Reply("keep", f"{keeps}: keep as a predictor"),
        )
        if not survey.is_settled(index) and _ASKED.keys().isdisjoint(checked.get(name, ())):
            findings.setdefault(name, Finding(topic, (name,), question, evidence, replies))
    return list(findings.values())


def telling(
    survey: Survey,
    strength: Floats,
    p: Floats,
    power: float,
    worded: Callable[[float], str] | None = None,
    is_cut_from: Callable[[Floats], bool] = lambda values: True,
) -> list[Suspicion]:
    """The few that nearly give the outcome while the rest do not. `power` is applied to the strength needed.

    `worded` says an amount's strength, and `is_cut_from` whether the outcome was made from one that gives it exactly.
    """
    for index in np.flatnonzero(survey.is_coded).tolist():
        (share,), (p[index],) = explained_by(survey.codes(index), survey.observed[None])
        strength[index] = max(share, 0) ** 0.5
    strength[~(p < CHANCE / len(survey.cohort.predictors))] = 0
    needed = np.where(survey.is_coded, _TELLING_CODE, _TELLING_AMOUNT) ** power
    is_telling = strength >= needed
    rest = strength[~is_telling].max(initial=0)
    # A category that all but repeats the outcome is suspect however good the markers are.
    is_repeat = (strength >= _TELLING_AMOUNT) & survey.is_coded
    stands_out = (is_telling.sum() <= MOST_TELLING) & (rest < _REST * strength)
    found = []
    for index in np.flatnonzero(is_telling & (stands_out | is_repeat)).tolist():
        column, values = survey.columns[index], survey.values[index]
        explains = f"explains {strength[index] ** 2:.0%} of the outcome"
        alone = explains if worded is None or survey.is_coded[index] else worded(strength[index])
        # A marker is not to be lost for being strong, so only one that looks like no assay's result is.
        is_numbering = survey.is_whole[index] and survey.distinct[index] == (~np.isnan(values)).sum()
        if survey.is_coded[index]:
            is_likely = strength[index] > 0.75 and not is_test_result(column)
        else:
            is_likely = is_numbering or (strength[index] >= _ALL_BUT_EXACT and is_cut_from(values))
        others = ", and no other column comes near" if is_telling.sum() == 1 else ""
        evidence = f"On its own, “{column.name}” {alone}{others}."
        found.append(Suspicion(index, evidence, bool(is_likely or vocabulary.names_time(column.name))))
    return found


def is_test_result(column: Column) -> bool:
    return any(level.casefold() in vocabulary.TEST_RESULTS for level in column.levels)


def likeliest_pairs(survey: Survey, target: Floats, suspected: list[Suspicion]) -> list[tuple[int, int]]:
    """Those that go together most closely, and those that gain the most on the target by being together."""
    # Calendar years are few, yet two of them give a duration.
    scales = np.flatnonzero(survey.is_numeric & ~survey.has_limits & (survey.distinct > _FEWEST_YEARS))
    amounts = np.setdiff1d(scales, [each.line for each in suspected])
    if len(values := survey.values[amounts]) < 2:
        return []
    lines = np.vstack([values, target])
    counts = np.maximum(1, (~np.isnan(lines)).sum(axis=1, keepdims=True))
    lines = np.nan_to_num(lines - np.nansum(lines, axis=1, keepdims=True) / counts)
    lines /= np.maximum(np.linalg.norm(lines, axis=1, keepdims=True), 1e-300)
    correlations = lines @ lines.T
    first, second = np.triu_indices(len(values), 1)
    between, one, other = correlations[first, second], correlations[first, -1], correlations[second, -1]
    together = (one**2 + other**2 - 2 * one * other * between) / np.maximum(1 - between**2, 1e-9)
    gain = together - np.maximum(one**2, other**2)
    chosen = np.union1d(*(np.argsort(-each)[:_PAIRS_TRIED] for each in (between, gain)))
    chosen = chosen[(between[chosen] > 0.3) | (together[chosen] > 0.5)]
    return list(zip(amounts[first[chosen]].tolist(), amounts[second[chosen]].tolist(), strict=True))


def correlation(values: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Its size for each line, and its p."""
    known = ~np.isnan(values)
    share = np.nan_to_num(squared_correlation(values, known, target - target.mean())).clip(0, 1)
    return share**0.5, betainc(np.maximum(known.sum(axis=1) - 2, 1e-9) / 2, 0.5, 1 - share)
