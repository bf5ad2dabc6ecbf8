"""Columns that come with the follow-up: another endpoint's status, and the times of repeated visits."""

import numpy as np

from engine.check.afterwards import Suspicion, asked_about, correlation
from engine.check.finding import Finding
from engine.check.survey import Survey
from engine.cohort import vocabulary
from engine.cohort.association import tracks
from engine.cohort.levels import MOST_CODES

_SHARED_TIMES = 0.1
_CHANCE, _TELLING_TIME, _TELLING_GAP = 1e-3, 0.65, 0.45


def questions(survey: Survey) -> list[Finding]:
    if survey.cohort.events is None:
        return []
    return asked_about(survey, [*_other_endpoints(survey), *_visit_times(survey)])


def _other_endpoints(survey: Survey) -> list[Suspicion]:
    """A flag that goes with the outcome, and belongs to a duration that was left out or is named as an ending."""
    cohort, found = survey.cohort, []
    flags = np.flatnonzero(survey.distinct == 2)
    flags = flags[tracks(survey.values[flags], survey.signal, ~np.isnan(survey.values[flags]))]
    places = {role.name: place for place, role in enumerate(cohort.roles)} if len(flags) else {}
    left_out = (
        cohort.dataset.column(role.name)
        for role in cohort.roles
        if role.role == "ignored"
        and (role.gives_outcome_away or "afterwards" in cohort.design.checked.get(role.name, ()))
    )
    durations = [
        each for each in left_out if each.kind == "numeric" and len(np.unique(each.values)) > MOST_CODES
    ]
    for index in flags.tolist():
        name = survey.columns[index].name
        for duration in durations:
            is_beside = abs(places[name] - places[duration.name]) == 1 and not vocabulary.names_sex(name, ())
            differs = duration.values[survey.rows] != (survey.y[:, 0] if survey.y.ndim == 2 else np.nan)
            # Endpoints of one study share their times of censoring.
            if survey.y.ndim == 2 and differs.mean() > 1 - _SHARED_TIMES:
                continue
            if is_beside or correlation(survey.values[[index]], 1.0 * differs)[0][0] > _TELLING_GAP:
                evidence = (
                    f"“{name}” looks like the status of another endpoint, whose time is “{duration.name}”."
                )
                found.append(Suspicion(index, evidence))
        if vocabulary.names_later_event(name):
            found.append(
                Suspicion(index, f"“{name}” goes with the outcome, and is named like another endpoint.")
            )
    return found


def _visit_times(survey: Survey) -> list[Suspicion]:
    """Only those who live long have late visits."""
    if survey.subjects is None or survey.y.ndim == 1:
        return []
    order = np.argsort(survey.subjects, kind="stable")
    starts = np.unique(survey.subjects[order], return_index=True)[1]
    latest = np.fmax.reduceat(survey.values[:, order], starts, axis=1)
    latest[~np.isfinite(latest)] = np.nan
    strength, p = correlation(latest, np.fmax.reduceat(survey.y[order, 0], starts))
    return [
        Suspicion(at, f"Each subject's highest “{survey.columns[at].name}” is close to the follow-up time.")
        for at in np.flatnonzero((strength > _TELLING_TIME) & (p < _CHANCE / len(survey.columns))).tolist()
    ]
