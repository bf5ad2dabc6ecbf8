"""Which level is the event, and whether a column is a follow-up time that it cut short."""

from collections.abc import Iterator

import numpy as np

from engine.check.afterwards import CHANCE, MOST_TELLING, Suspicion
from engine.check.finding import Finding
from engine.check.survey import Survey, area_under, has_sharp_end
from engine.cohort.design import Design, Outcome
from engine.cohort.vocabulary import names_time
from engine.data.dataset import Dataset
from engine.outcomes.event_questions import EventQuestions, blank_class
from engine.preprocess.summaries import skewness
from engine.runtime.arrays import Floats, Indices, Mask

_SHORTER_IN_EVENTS = 0.35


class BinaryQuestions(EventQuestions):
    most_levels = 2

    def before_building(
        self, dataset: Dataset, design: Design, outcome: Outcome, rows: Indices
    ) -> Iterator[list[Finding]]:
        yield blank_class(dataset.column(outcome.column), rows, outcome)
        yield self.which_event(dataset, design, outcome)

    def durations(self, survey: Survey, values: Floats, names: list[str], by_name: bool) -> list[Suspicion]:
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


PART = BinaryQuestions
