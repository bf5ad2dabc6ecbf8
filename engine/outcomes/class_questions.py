"""The columns that may give away an outcome of several classes."""

from dataclasses import replace

import numpy as np

from engine.check.afterwards import Suspicion
from engine.check.outcome import OutcomeQuestions
from engine.check.survey import Survey
from engine.cohort.association import tracks
from engine.cohort.target import kinds
from engine.cohort.vocabulary import (
    ENDPOINT_LEVELS,
    EVENT_LEVELS,
    names_ending,
    names_endpoint,
    names_follow_up,
    names_later_event,
    time_unit,
)
from engine.outcomes.class_target import ClassTarget
from engine.outcomes.event_questions import telling_the_event


class ClassQuestions(OutcomeQuestions):
    def known_afterwards(self, survey: Survey) -> list[Suspicion]:
        """A marker may well pick out one class, so only what looks like no assay's result is asked about."""
        assert isinstance(survey.target, ClassTarget)
        splits = [
            (name, kinds()["binomial"](rows.astype(float)))
            for name, rows in survey.target.splits
            if 0 < rows.mean() < 1
        ]
        return [
            each._replace(evidence=each.evidence.replace("the outcome", f"“{name}” against the rest"))
            for name, target in splits
            for each in telling_the_event(replace(survey, target=target))
            if each.is_likely
        ]

    def of_follow_up(self, survey: Survey) -> list[Suspicion]:
        has_status = any(
            names_ending(each.name)
            for each in survey.cohort.dataset.columns
            if each.name != survey.target.column
        )
        later = [
            index
            for index, column in enumerate(survey.columns)
            if names_follow_up(column.name)
            or (has_status and time_unit(column.name) == column.name.casefold())
            or names_later_event(column.name)
            or names_endpoint(column.name)
            or any(level.casefold() in ENDPOINT_LEVELS - EVENT_LEVELS for level in column.levels)
        ]
        ranks = survey.ranks[later]
        return [
            Suspicion(
                index,
                f"“{survey.columns[index].name}” goes with the outcome, and looks like a part of the follow-up.",
            )
            for index in np.array(later, np.intp)[
                tracks(ranks, survey.target.signals, ~np.isnan(ranks))
            ].tolist()
        ]
