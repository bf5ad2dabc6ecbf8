"""Columns that may only have been known once the outcome was: they tell it too well, or are a duration."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from engine.arrays import Floats, Mask
from engine.check.finding import Finding, Reply, preferring, setting_role
from engine.check.survey import Survey, area_under, codes_of, has_sharp_end
from engine.cohort import vocabulary
from engine.cohort.association import explained_by
from engine.cohort.blocks import midranks, squared_correlation
from engine.cohort.levels import levels_of
from engine.data.dataset import Column
from engine.preprocess.summaries import skewness

_CHANCE = 1e-3
# Where more columns than this tell the outcome, they are its markers.
_MOST_TELLING, _MOST_RULING_OUT, _FEWEST_YEARS = 3, 12, 4
# Strengths, from 0 to 1: a correlation, or twice the AUC less 1. The rest must reach under this share of them.
_TELLING_AMOUNT, _TELLING_CODE, _TELLING_TIME, _ALL_BUT_EXACT, _REST = 0.9, 0.63, 0.8, 0.99, 0.8
_MOST_LEVELS_OF_A_COUNT = 4
_SHORTER_IN_EVENTS = 0.35
_PAIRS_TRIED, _AT_THE_BORDER = 12, 5


class Suspicion(NamedTuple):
    line: int
    evidence: str
    is_likely: bool = True


def questions(survey: Survey) -> list[Finding]:
    return asked_about(survey, _suspicions(survey))


def asked_about(survey: Survey, suspicions: list[Suspicion]) -> list[Finding]:
    findings: dict[str, Finding] = {}
    checked = survey.cohort.design.checked
    for index, evidence, is_likely in suspicions:
        name = survey.columns[index].name
        replies = preferring(
            "ignore" if is_likely else "keep",
            Reply("ignore", "No: leave it out", setting_role("ignored")),
            Reply("keep", "Yes: it is a predictor"),
        )
        if not survey.is_settled(index) and "afterwards" not in checked.get(name, ()):
            question = "Was {} known when the sample was taken?"
            findings.setdefault(name, Finding("afterwards", (name,), question, evidence, replies))
    return list(findings.values())


def _suspicions(survey: Survey) -> list[Suspicion]:
    amounts = np.flatnonzero(~survey.is_coded & ~survey.has_limits)
    names = [f"“{survey.columns[index].name}”" for index in amounts.tolist()]
    found = [
        each._replace(line=amounts[each.line]) for each in _of_times(survey, survey.values[amounts], names)
    ]
    found += [*_telling(survey), *_ruling_out(survey)]
    # Calendar years are few, yet two of them give a duration.
    scales = np.flatnonzero(survey.is_numeric & ~survey.has_limits & (survey.distinct > _FEWEST_YEARS))
    return [*found, *_pairs(survey, np.setdiff1d(scales, [each.line for each in found]))]


def _telling(survey: Survey) -> list[Suspicion]:
    """The few that nearly give the outcome while the rest do not."""
    is_continuous = survey.cohort.events is None
    if is_continuous:
        strength, p = correlation(survey.ranks, midranks(survey.y[None])[0])
    else:
        area, p = area_under(survey.values, survey.observed == 1)
        strength = np.nan_to_num(np.abs(2 * area - 1))
    for index in np.flatnonzero(survey.is_coded).tolist():
        (share,), (p[index],) = explained_by(survey.codes(index), survey.observed[None])
        strength[index] = max(share, 0) ** 0.5
    strength[~(p < _CHANCE / len(survey.cohort.predictors))] = 0
    needed = np.where(survey.is_coded, _TELLING_CODE, _TELLING_AMOUNT) ** (0.5 if is_continuous else 1)
    is_telling = strength >= needed
    rest = strength[~is_telling].max(initial=0)
    # A category that all but repeats the outcome is suspect however good the markers are.
    is_suspect = is_telling & (
        (is_telling.sum() <= _MOST_TELLING) & (rest < _REST * strength)
        | (strength >= _TELLING_AMOUNT) & survey.is_coded
    )
    found = []
    for index in np.flatnonzero(is_suspect).tolist():
        column, values = survey.columns[index], survey.values[index]
        alone = (
            f"explains {strength[index] ** 2:.0%} of the outcome"
            if is_continuous or survey.is_coded[index]
            else f"tells the outcome with an AUC of {(strength[index] + 1) / 2:.2f}"
        )
        # A marker is not to be lost for being strong, so only one that looks like no assay's result is.
        is_numbering = survey.is_whole[index] and survey.distinct[index] == np.count_nonzero(
            ~np.isnan(values)
        )
        is_likely = (
            strength[index] > 0.75 and not _is_test_result(column)
            if survey.is_coded[index]
            else is_numbering or _is_cut_from(survey, values, strength[index])
        )
        others = ", and no other column comes near" if is_telling.sum() == 1 else ""
        evidence = f"On its own, “{column.name}” {alone}{others}."
        found.append(Suspicion(index, evidence, bool(is_likely or vocabulary.names_time(column.name))))
    return found


def _is_test_result(column: Column) -> bool:
    return any(level.casefold() in vocabulary.TEST_RESULTS for level in column.levels)


def _is_cut_from(survey: Survey, values: Floats, strength: float) -> bool:
    """Whether the outcome is this column over again, or its two classes meet at one value of it."""
    if survey.cohort.events is None or strength < _ALL_BUT_EXACT:
        return strength >= _ALL_BUT_EXACT
    values = np.log(values) if (values[~np.isnan(values)] > 0).all() else values
    classes = [np.sort(values[(survey.observed == side) & np.isfinite(values)]) for side in (0, 1)]
    if min(len(np.unique(each)) for each in classes) < _AT_THE_BORDER:
        return False
    lower, upper = sorted(classes, key=np.median)
    # Two bell curves thin out where they meet, and the halves of one that was cut do not.
    usual_step = sum(np.subtract(*np.quantile(each, [0.75, 0.25])) for each in classes) / (len(values) / 2)
    return bool(
        lower[-1] <= upper[0]
        and upper[_AT_THE_BORDER - 1] - lower[-_AT_THE_BORDER] < 6 * _AT_THE_BORDER * usual_step
    )


def _ruling_out(survey: Survey) -> list[Suspicion]:
    """A large level in which the event never, or always, occurs."""
    if survey.cohort.events is None:
        return []
    found, y, lowest = [], survey.observed, np.fmin.reduce(survey.values, axis=1)
    is_often_none = ~survey.has_limits & (lowest == 0) & ((survey.values == 0).mean(axis=1) > 0.3)
    is_amount = is_often_none & survey.is_numeric & (survey.distinct > _MOST_LEVELS_OF_A_COUNT)
    for index in np.flatnonzero(survey.is_coded | is_amount).tolist():
        column, values = survey.columns[index], survey.values[index]
        codes = codes_of(np.sign(values) if is_amount[index] else values)
        sizes, events = np.bincount(codes + 1)[1:], np.bincount(codes + 1, y)[1:]
        if len(sizes) < 2:
            continue
        share = events.sum() / sizes.sum()
        chances = np.where(
            events == 0,
            (1 - share) ** sizes,
            np.where((events == sizes) & (survey.y.ndim == 1), share**sizes, 1),
        )
        if chances[level := int(chances.argmin())] < _CHANCE / 10 / len(sizes) / len(
            survey.cohort.predictors
        ):
            row = survey.rows[np.flatnonzero(codes == level)[:1]]
            held = f"“{levels_of(column, row).labels[0]}”" if not (is_amount[index] and level) else "over 0"
            evidence = (
                f"Where “{column.name}” is {held}, the event {'always' if events[level] else 'never'} occurs."
            )
            # Days and doses are counted, while an assay's results have decimals.
            found.append(
                Suspicion(index, evidence, bool(survey.is_whole[index]) and not _is_test_result(column))
            )
    return found if len(found) <= min(_MOST_RULING_OUT, max(_MOST_TELLING, len(survey.columns) / 2)) else []


def _of_times(survey: Survey, values: Floats, names: list[str], by_name: bool = True) -> list[Suspicion]:
    """The lines that follow the follow-up time or, where the outcome has none, look like one."""
    if survey.cohort.events is None or not len(values):
        return []
    is_event, chance = survey.observed == 1, _CHANCE / len(survey.cohort.predictors)
    if survey.y.ndim == 1:
        area, p = area_under(values, is_event)
        is_shorter = (area < _SHORTER_IN_EVENTS) & (p < _CHANCE)
        is_like = np.zeros(len(values), bool)
        for has_shape in np.array([_likeness_to_a_wait(line, is_event) for line in values]).T:
            # Where many columns have that shape, it is the assay's.
            is_like |= has_shape & (p < chance) & (has_shape.sum() <= _MOST_TELLING)
        is_named = np.array([by_name and vocabulary.names_time(name) for name in names])
        evidence = "{} is lower in the rows with the event, and looks like a follow-up time that the event cut short."
        return [
            Suspicion(at, evidence.format(names[at]))
            for at in np.flatnonzero(is_shorter & (is_like | is_named)).tolist()
        ]
    found = []
    # No marker can tell when a subject will be censored.
    for rows, whose in ((np.ones(len(is_event), bool), ""), (~is_event, " of the censored rows")):
        strength, p = (
            correlation(midranks(values[:, rows]), midranks(survey.y[None, rows, 0])[0])
            if rows.sum() > 5
            else np.zeros((2, 0))
        )
        for at in np.flatnonzero((strength > _TELLING_TIME) & (p < chance)).tolist():
            found.append(
                Suspicion(
                    at,
                    f"{names[at]} rises and falls with the follow-up time{whose} (correlation {strength[at]:.2f}).",
                )
            )
    return found


def _likeness_to_a_wait(values: Floats, is_event: Mask) -> tuple[bool, bool, bool]:
    """Events come from the very start, where a concentration would thin out.

    Either the others' times also stop short, at the study's end; or the events' logs lean to the left.
    Where the hazard rises, the others' times begin abruptly instead, at the least follow-up.
    """
    events, others = (values[side & ~np.isnan(values)] for side in (is_event, ~is_event))
    if min(len(events), len(others)) < 8 or min(events.min(), others.min()) < 0 or not events.any():
        return False, False, False
    early, middle, late = np.quantile(events, [0.1, 0.5, 0.95])
    least, low, high = np.log(np.quantile(others, [0, 0.1, 0.9]) + 1e-300)
    is_abrupt = (
        len(others) >= 60 and low - least < 0.2 * (high - low) and np.mean(events < others.min()) > 0.25
    )
    if early >= 0.45 * middle:
        return False, False, is_abrupt
    leans = skewness(np.log(events[None, events > 0]))[0] < -0.8 and (
        early < 0.3 * middle or skewness(others[None])[0] < 0.3
    )
    return has_sharp_end(others) and late <= others.max(), leans, is_abrupt


def _pairs(survey: Survey, amounts: np.ndarray) -> Iterator[Suspicion]:
    """Two columns that tell the outcome together, as age and age at exit tell the time."""
    values, target = survey.values[amounts], survey.y[:, 0] if survey.y.ndim == 2 else survey.y
    pairs = _likeliest_pairs(values, target)
    if not pairs:
        return
    names = [survey.columns[index].name for index in amounts.tolist()]
    if survey.cohort.events is None:
        for pair in pairs:
            is_known = ~np.isnan(values[list(pair)]).any(axis=0)
            design = np.vstack([values[list(pair)][:, is_known], np.ones(is_known.sum())]).T
            slopes = np.linalg.lstsq(design, target[is_known])[0]
            alone = correlation(values[list(pair)], target)[0].max()
            if (
                is_known.sum() > 15
                and alone < 0.95
                and np.var(target[is_known] - design @ slopes) < 0.02 * target[is_known].var()
            ):
                evidence = f"“{names[pair[0]]}” and “{names[pair[1]]}” together all but give the outcome."
                yield Suspicion(amounts[pair[int(slopes[:2].argmax())]], evidence)
        return
    pairs = [pair if np.nanmean(values[pair[0]] - values[pair[1]]) > 0 else pair[::-1] for pair in pairs]
    differences = np.array([values[later] - values[earlier] for later, earlier in pairs])
    said = [f"The difference between “{names[later]}” and “{names[earlier]}”" for later, earlier in pairs]
    for each in _of_times(survey, differences, said, by_name=False):
        if np.mean(differences[each.line] < 0) < 0.05:
            yield each._replace(line=amounts[pairs[each.line][0]])


def _likeliest_pairs(values: Floats, target: Floats) -> list[tuple[int, int]]:
    """Those that go together most closely, and those that gain the most on the target by being together."""
    if len(values) < 2:
        return []
    lines = np.vstack([values, target])
    lines = np.nan_to_num(
        lines
        - np.nansum(lines, axis=1, keepdims=True)
        / np.maximum(1, (~np.isnan(lines)).sum(axis=1, keepdims=True))
    )
    lines /= np.maximum(np.linalg.norm(lines, axis=1, keepdims=True), 1e-300)
    correlations = lines @ lines.T
    first, second = np.triu_indices(len(values), 1)
    between, one, other = correlations[first, second], correlations[first, -1], correlations[second, -1]
    together = (one**2 + other**2 - 2 * one * other * between) / np.maximum(1 - between**2, 1e-9)
    gain = together - np.maximum(one**2, other**2)
    chosen = np.union1d(*(np.argsort(-each)[:_PAIRS_TRIED] for each in (between, gain)))
    chosen = chosen[(between[chosen] > 0.3) | (together[chosen] > 0.5)]
    return list(zip(first[chosen].tolist(), second[chosen].tolist(), strict=True))


def correlation(values: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Its size for each line, and its p."""
    known = ~np.isnan(values)
    share = np.nan_to_num(squared_correlation(values, known, target - target.mean())).clip(0, 1)
    return share**0.5, betainc(np.maximum(known.sum(axis=1) - 2, 1e-9) / 2, 0.5, 1 - share)
