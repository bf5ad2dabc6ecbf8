"""The study check's questions about any outcome that counts events."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.check.afterwards import (
    CHANCE,
    MOST_TELLING,
    Suspicion,
    correlation,
    is_test_result,
    likeliest_pairs,
    telling,
)
from engine.check.finding import Finding, Reply, preferring, setting_outcome
from engine.check.outcome import OutcomeQuestions
from engine.check.survey import Survey, area_under, codes_of, has_sharp_end
from engine.cohort.association import tracks
from engine.cohort.blocks import is_missing
from engine.cohort.design import Design, Outcome
from engine.cohort.event import likeliest_event
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.outcome import offer_outcome
from engine.cohort.vocabulary import names_later_event, names_reversal, names_sex, names_time
from engine.data.dataset import Column, Dataset
from engine.outcomes.event_target import EventTarget
from engine.preprocess.summaries import skewness
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.wording import counted, listed

FEWEST, _SHORTER_IN_EVENTS = 5, 0.35
_MOST_RULING_OUT, _MOST_LEVELS_OF_A_COUNT, _AT_THE_BORDER, _TELLING_GAP = 12, 4, 5, 0.45


class EventQuestions(OutcomeQuestions):
    most_levels = 2
    """Among which the check asks for the event."""

    def before_building(
        self, dataset: Dataset, design: Design, outcome: Outcome, rows: Indices
    ) -> Iterator[list[Finding]]:
        yield blank_class(dataset.column(outcome.column), rows, outcome)
        yield self.which_event(dataset, design, outcome)

    def durations(self, survey: Survey, values: Floats, names: list[str], by_name: bool) -> list[Suspicion]:
        """The lines that look like the follow-up time."""
        is_event, chance = survey.observed == 1, CHANCE / len(survey.cohort.predictors)
        area, p = area_under(values, is_event)
        is_shorter = (area < _SHORTER_IN_EVENTS) & (p < CHANCE)
        is_like = np.array([by_name and names_time(name) for name in names])
        for has_shape in np.array([_likeness_to_a_wait(line, is_event) for line in values]).T:
            # Where many columns have that shape, it is the assay's.
            is_like |= has_shape & (p < chance) & (has_shape.sum() <= MOST_TELLING)
        evidence = (
            "is lower in the rows with the event, and looks like a follow-up time that the event cut short."
        )
        found = np.flatnonzero(is_shorter & is_like).tolist()
        return [Suspicion(at, f"{names[at]} {evidence}") for at in found]

    def timing(self, survey: Survey) -> Floats:
        """What two columns may tell together, as age and age at exit do."""
        return survey.observed

    def differs_from_follow_up(self, survey: Survey, duration: Column) -> Mask | None:
        """In which rows another endpoint's time does; None if it cannot be one."""
        return np.ones(len(survey.rows), bool)

    def known_afterwards(self, survey: Survey) -> list[Suspicion]:
        amounts = np.flatnonzero(~survey.is_coded & ~survey.has_limits)
        names = [f"“{column.name}”" for column in survey.columns]
        amount_names = [names[at] for at in amounts]
        times = self.durations(survey, survey.values[amounts], amount_names, True) if len(amounts) else []
        strong = telling_the_event(survey)
        found = [*(each._replace(line=amounts[each.line]) for each in times), *strong, *_ruling_out(survey)]
        values, pairs = survey.values, likeliest_pairs(survey, self.timing(survey), found)
        pairs = [pair if np.nanmean(values[pair[0]] - values[pair[1]]) > 0 else pair[::-1] for pair in pairs]
        differences = np.array([values[later] - values[earlier] for later, earlier in pairs])
        said = [f"The difference between {names[later]} and {names[earlier]}" for later, earlier in pairs]
        for each in self.durations(survey, differences, said, False) if pairs else ():
            if np.mean(differences[each.line] < 0) < 0.05:
                found.append(each._replace(line=pairs[each.line][0]))
        return found

    def of_follow_up(self, survey: Survey) -> list[Suspicion]:
        """A flag that says where a left-out duration ends early.

        Or one that goes with the outcome, and stands beside such a duration or is named as an ending.
        """
        cohort, found = survey.cohort, []
        flags = np.flatnonzero(survey.distinct == 2)
        if not len(flags):
            return []
        values = survey.values[flags]
        tracking = tracks(values, survey.signal, ~np.isnan(values))
        places = {role.name: place for place, role in enumerate(cohort.roles)}
        left_out = (
            cohort.dataset.column(role.name)
            for role in cohort.roles
            if role.role == "ignored"
            and (role.gives_outcome_away or "afterwards" in cohort.design.checked.get(role.name, ()))
        )
        amounts = (each for each in left_out if each.kind == "numeric")
        durations = [each for each in amounts if len(np.unique(each.values)) > MOST_CODES]
        tells_the_end = {}
        for duration in durations:
            if (differs := self.differs_from_follow_up(survey, duration)) is not None:
                strength, p = correlation(values, differs.astype(np.float64))
                is_sure = tracking | (p < CHANCE / len(flags))
                tells_the_end[duration.name] = (strength > _TELLING_GAP) & is_sure
        for line, index in enumerate(flags.tolist()):
            name, goes_with = survey.columns[index].name, tracking[line]
            for time, is_telling in tells_the_end.items():
                is_beside = abs(places[name] - places[time]) == 1 and not names_sex(name, ())
                if is_telling[line] or (is_beside and goes_with):
                    evidence = f"“{name}” looks like the status of another endpoint, whose time is “{time}”."
                    found.append(Suspicion(index, evidence))
            if goes_with and names_later_event(name):
                evidence = f"“{name}” goes with the outcome, and is named like another endpoint."
                found.append(Suspicion(index, evidence))
        return found

    def which_event(
        self, dataset: Dataset, design: Design, outcome: Outcome, ended: str | None = None
    ) -> list[Finding]:
        """`ended` is a level whose rows look censored."""
        if outcome.names_sides:
            return []
        column, offer = dataset.column(outcome.column), offer_outcome(dataset, design, outcome.column)
        labels = [label for label, _ in offer.levels]
        if not 2 <= len(labels) <= self.most_levels:
            return []
        held = listed([f"“{label}” in {counted(count, 'row')}" for label, count in offer.levels])
        evidence, suggested = f"It holds {held}.", offer.event or likeliest_event(column.name, labels)
        if ended is not None and len(labels) == 2 and suggested in (None, ended):
            suggested = next(label for label in labels if label != ended)
            evidence += (
                f" The “{ended}” rows have the longer times, up to the end of the study, as the censored do."
            )
        elif offer.event is not None:
            return []
        elif names_reversal(column.name):
            evidence += " Its heading names the absence of an event."
        replies = (Reply(label, f"The event is “{label}”", setting_outcome(event=label)) for label in labels)
        # Of several codes, 1 is no likelier than one that is far commoner.
        endings = {
            label: count * (1 + (label == "1")) for label, count in offer.levels if label not in (ended, "0")
        }
        otherwise = labels[-1] if len(labels) == 2 else max(endings, key=endings.__getitem__)
        suggested = None if len(labels) > 2 and all(map(str.isdecimal, labels)) else suggested
        evidence += "" if suggested else " Nothing in the file says which, so check the suggestion."
        evidence += " The wrong choice reverses every effect."
        ordered = preferring(suggested or otherwise, *replies)
        return [Finding("event", (column.name,), "Which value of {} is the event?", evidence, ordered)]


def telling_the_event(survey: Survey) -> list[Suspicion]:
    area, p = area_under(survey.values, survey.observed == 1)
    return telling(survey, np.nan_to_num(np.abs(2 * area - 1)), p, 1, _as_auc, partial(_is_cut_from, survey))


def blank_class(column: Column, rows: Indices, outcome: Outcome) -> list[Finding]:
    blanks = int(is_missing(column, rows).sum())
    if outcome.blank_is_reference or blanks < FEWEST or len(labels := levels_of(column, rows).labels) != 1:
        return []
    evidence = (
        f"It is “{labels[0]}” in {counted(len(rows) - blanks, 'row')} and empty in {blanks:,}, so that every row "
        "without the event would be left out."
    )
    replies = (
        Reply("reference", "Empty means no event", setting_outcome(blank_is_reference=True, event=labels[0])),
        Reply("keep", "Empty means unknown"),
    )
    return [Finding("blank", (column.name,), "What does an empty cell of {} mean?", evidence, replies)]


def _as_auc(strength: float) -> str:
    return f"tells the outcome with an AUC of {(strength + 1) / 2:.2f}"


def _is_cut_from(survey: Survey, values: Floats) -> bool:
    """Whether the two classes meet at one value of this column."""
    values = np.log(values) if (values[~np.isnan(values)] > 0).all() else values
    classes = [np.sort(values[(survey.observed == side) & np.isfinite(values)]) for side in (0, 1)]
    if min(len(np.unique(each)) for each in classes) < _AT_THE_BORDER:
        return False
    lower, upper = sorted(classes, key=np.median)
    # Two bell curves thin out where they meet, and the halves of one that was cut do not.
    usual_step = sum(np.subtract(*np.quantile(each, [0.75, 0.25])) for each in classes) / (len(values) / 2)
    border = upper[_AT_THE_BORDER - 1] - lower[-_AT_THE_BORDER]
    return bool(lower[-1] <= upper[0] and border < 6 * _AT_THE_BORDER * usual_step)


def _ruling_out(survey: Survey) -> list[Suspicion]:
    """A large level in which the event never, or always, occurs."""
    assert isinstance(survey.target, EventTarget)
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
        is_certain = (events == sizes) & survey.target.can_be_certain
        chances = np.select([events == 0, is_certain], [(1 - share) ** sizes, share**sizes], 1)
        if chances[level := int(chances.argmin())] < CHANCE / 10 / len(sizes) / len(survey.cohort.predictors):
            row = survey.rows[np.flatnonzero(codes == level)[:1]]
            held = f"“{levels_of(column, row).labels[0]}”" if not (is_amount[index] and level) else "over 0"
            how_often = "always" if events[level] else "never"
            evidence = f"Where “{column.name}” is {held}, the event {how_often} occurs."
            # Days and doses are counted, while an assay's results have decimals.
            is_likely = bool(survey.is_whole[index]) and not is_test_result(column)
            found.append(Suspicion(index, evidence, is_likely))
    return found if len(found) <= min(_MOST_RULING_OUT, max(MOST_TELLING, len(survey.columns) / 2)) else []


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
    is_bunched = len(others) >= 60 and low - least < 0.2 * (high - low)
    is_abrupt = is_bunched and bool(np.mean(events < others.min()) > 0.25)
    if early >= 0.45 * middle:
        return False, False, is_abrupt
    leans = skewness(np.log(events[None, events > 0]))[0] < -0.8 and (
        early < 0.3 * middle or skewness(others[None])[0] < 0.3
    )
    return has_sharp_end(others) and late <= others.max(), leans, is_abrupt
