"""Who was followed for how long, how it ended, and the columns that come with that."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.special import ndtr

from engine.check.afterwards import CHANCE, Suspicion, correlation
from engine.check.finding import Finding, Reply, setting_outcome
from engine.check.survey import Survey, area_under, has_sharp_end
from engine.cohort.blocks import is_missing, midranks
from engine.cohort.design import Design, Group, Outcome
from engine.cohort.levels import levels_of
from engine.cohort.offer import with_blanks_named
from engine.cohort.target import BuiltOutcome
from engine.cohort.vocabulary import names_time
from engine.data.dataset import Column, Dataset
from engine.outcomes.event_questions import FEWEST, EventQuestions, blank_class
from engine.outcomes.event_target import side_of
from engine.outcomes.survival.building import chosen_event
from engine.outcomes.survival.dates import start_of_follow_up
from engine.outcomes.survival.target import Survival
from engine.recipe import Recipe
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.numbers import rounded
from engine.text.wording import quoted

# Points by which the shares that lack a time must differ between the events and the censored.
_UNEVEN_GAPS = 0.2
_SHARED_TIMES, _TELLING_TIME, _TELLING_VISIT = 0.1, 0.8, 0.65


class SurvivalQuestions(EventQuestions):
    most_levels = 4

    def before_building(
        self, dataset: Dataset, design: Design, outcome: Outcome, rows: Indices
    ) -> Iterator[list[Finding]]:
        column, time = dataset.column(outcome.column), dataset.column(outcome.time or "")
        yield start_of_follow_up(dataset, time) if time.kind == "date" else []
        yield blank_class(column, rows, outcome)
        if not outcome.names_sides and len(np.unique(column.values[rows])) <= self.most_levels + 1:
            yield self.which_event(dataset, design, outcome, _followed_to_the_end(dataset, outcome, rows))
        yield _times_missing(dataset, outcome, rows)

    def once_built(
        self, dataset: Dataset, design: Design, outcome: Outcome, built: BuiltOutcome
    ) -> Iterator[list[Finding]]:
        assert isinstance(built.target, Survival)
        yield _third_status(built.target) if built.target.competing and outcome.competing is None else []

    def timing(self, survey: Survey) -> Floats:
        return survey.target.y[:, 0]

    def durations(self, survey: Survey, values: Floats, names: list[str], by_name: bool) -> list[Suspicion]:
        found = []
        # No marker can tell when a subject will be censored.
        assert isinstance(survey.target, Survival)
        some = (survey.observed == 0, " of the censored rows"), (survey.observed >= 0, "")
        for (rows, whose), times in product(some, survey.target.clocks):
            if rows.sum() <= FEWEST:
                continue
            ranks, order = midranks(values[:, rows]), midranks(times[None, rows])[0]
            strength, p = correlation(ranks, order)
            is_telling = (strength > _TELLING_TIME) & (p < CHANCE / len(survey.cohort.predictors))
            for at in np.flatnonzero(is_telling).tolist():
                falls = np.nansum((ranks[at] - np.nanmean(ranks[at])) * order) < 0
                evidence = (
                    f"{names[at]} {'falls' if falls else 'rises'} as the follow-up time{whose} gets longer "
                    f"(correlation {'−' if falls else ''}{strength[at]:.2f})."
                )
                # The later someone joins, the sooner the study's end censors them.
                found.append(
                    Suspicion(at, evidence, topic="calendar" if falls and whose and by_name else "afterwards")
                )
        return found

    def differs_from_follow_up(self, survey: Survey, duration: Column) -> Mask | None:
        differs = duration.values[survey.rows] != self.timing(survey)
        # Endpoints of one study share their times of censoring.
        return None if differs.mean() > 1 - _SHARED_TIMES else differs

    def of_follow_up(self, survey: Survey) -> list[Suspicion]:
        return [*super().of_follow_up(survey), *_visit_times(survey)]


def _visit_times(survey: Survey) -> list[Suspicion]:
    """Only those who live long have late visits."""
    if survey.subjects is None:
        return []
    order = np.argsort(survey.subjects, kind="stable")
    starts = np.unique(survey.subjects[order], return_index=True)[1]
    latest = np.fmax.reduceat(survey.values[:, order], starts, axis=1)
    latest[~np.isfinite(latest)] = np.nan
    strength, p = correlation(latest, np.fmax.reduceat(survey.target.y[order, 0], starts))
    return [
        Suspicion(at, f"Each subject's highest “{survey.columns[at].name}” is close to the follow-up time.")
        for at in np.flatnonzero((strength > _TELLING_VISIT) & (p < CHANCE / len(survey.columns))).tolist()
    ]


def _followed_to_the_end(dataset: Dataset, outcome: Outcome, rows: Indices) -> str | None:
    """The level whose times are the longer, and stop short at one time, as the closing of a study makes them."""
    levels, time = levels_of(dataset.column(outcome.column), rows), dataset.column(outcome.time or "")
    times = time.values[rows] - (dataset.column(outcome.entry).values[rows] if outcome.entry else 0)
    # Times that all lie far from zero may be ages, and those who die are the older.
    if np.fmin.reduce(times) > np.fmax.reduce(times) / 4:
        return None
    known = ~np.isnan(times) & (levels.codes >= 0)
    for code, label in enumerate(levels.labels if time.kind == "numeric" else ()):
        is_level = (levels.codes == code)[known]
        if min(is_level.sum(), (~is_level).sum()) >= FEWEST:
            (area,), (p,) = area_under(times[None, known], is_level)
            if p < CHANCE and area > (0.6 if has_sharp_end(times[known][is_level]) else 0.67):
                return label
    return None


def _times_missing(dataset: Dataset, outcome: Outcome, rows: Indices) -> list[Finding]:
    assert outcome.time is not None
    time, column = dataset.column(outcome.time), dataset.column(outcome.column)
    column = with_blanks_named(column, outcome)
    rows = rows[~is_missing(column, rows)]
    lacking = is_missing(time, rows)
    is_open = outcome.time_if_missing is None and time.kind == "numeric"
    if not (is_open and FEWEST <= lacking.sum() < len(rows)):
        return []
    is_event = side_of(column, chosen_event(column, rows, outcome))[0][rows]
    if is_event.all() or not is_event.any():
        return []
    of_events, of_censored = lacking[is_event].mean(), lacking[~is_event].mean()
    error = np.sqrt(lacking.var() * (1 / is_event.sum() + 1 / (~is_event).sum()))
    if abs(of_censored - of_events) < _UNEVEN_GAPS or ndtr(-abs(of_censored - of_events) / error) > CHANCE:
        return []
    evidence = (
        f"It is empty in {of_censored:.0%} of the censored rows and {of_events:.0%} of those with the event. Leaving "
        "them out would distort every risk."
    )
    replies = [
        Reply(other.name, f"Take it from “{other.name}”", setting_outcome(time_if_missing=other.name))
        for other in _completing(dataset, outcome, rows, lacking)
    ]
    if of_censored > of_events:
        end = float(np.nanmax(time.values[rows]))
        label = f"They were followed to the end ({rounded(end)})"
        replies.append(Reply("end", label, setting_outcome(time_if_missing=end)))
    replies.append(Reply("keep", "Leave those rows out"))
    question = "How long were the rows without {} followed?"
    return [Finding("time", (time.name,), question, evidence, tuple(replies))]


def _completing(dataset: Dataset, outcome: Outcome, rows: Indices, lacking: np.ndarray) -> list[Column]:
    """The columns that have a time just where this one has none, or that also agree with it elsewhere."""
    times, found = dataset.column(outcome.time or "").values[rows], []
    for column in (*dataset.columns[:100], *dataset.columns[100:][-100:]):
        values = column.values[rows]
        is_candidate = column.kind == "numeric" and column.name not in outcome.columns
        if not (is_candidate and (values[lacking] >= 0).mean() > 0.8):
            continue
        is_scaled_alike = np.nanmax(times) / 5 < np.nanmax(values) < np.nanmax(times) * 5
        fits = np.isnan(values[~lacking]) | (values[~lacking] == times[~lacking])
        if is_scaled_alike and (fits.mean() > 0.6 or names_time(column.name)):
            found.append((-fits.mean(), column))
    return [column for _, column in sorted(found, key=lambda each: each[0])[:2]]


def _third_status(target: Survival) -> list[Finding]:
    endings = quoted(target.competing)
    evidence = (
        f"Besides the event and the censored, it holds {endings}. If that ends a subject's chance of the event, as "
        "another cause of death does, risks that ignore it are higher than any patient's own."
    )

    def combine(recipe: Recipe, name: str) -> Recipe:
        assert recipe.design.outcome is not None
        event = recipe.design.outcome.event
        levels = event.levels if isinstance(event, Group) else (target.event,)
        combined = Group(levels=(*levels, *target.competing))
        return setting_outcome(event=combined, competing=False)(recipe, name)

    replies = (
        Reply(
            "competing",
            "A competing event: allow for it in the risks",
            setting_outcome(competing_events=(*target.rivals, *target.competing)),
        ),
        Reply(
            "net",
            "A competing event, but give cause-specific hazards and net risks",
            setting_outcome(competing=True),
        ),
        Reply("censored", "Follow-up merely ended", setting_outcome(competing=False)),
        Reply("event", "It counts as the event too", combine),
    )
    question = "What does the third status in {} mean?"
    return [Finding("competing", (target.column,), question, evidence, replies)]


PART = SurvivalQuestions
