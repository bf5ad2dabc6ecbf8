"""Planted hazard ratios, with the study's shares of events, competing events and censored rows."""

import numpy as np

from engine.cohort.target import Target
from engine.outcomes.kaplan_meier import CENSORED, COMPETING, EVENT
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.like_my_data import Planting, headline_as
from engine.simulation.designs.outcomes import DrawOutcome, intercept_for


def _outcome(target: Target, typical: Floats) -> DrawOutcome:
    """Of two exponential times, the chance that the event's comes first is logistic in its log hazard."""
    level = intercept_for(min(target.observed.mean(), 0.999), typical.std())
    competing = np.sum(target.y[:, 1] == COMPETING) / max(np.sum(target.y[:, 1] != EVENT), 1)

    def draw(effects: Floats, random: np.random.Generator) -> Floats:
        event, other = random.exponential(np.exp(-effects - level)), random.exponential(size=len(effects))
        otherwise = np.where(random.random(len(effects)) < competing, COMPETING, CENSORED)
        return np.column_stack([np.minimum(event, other), np.where(event < other, EVENT, otherwise)])

    return draw


_EFFECT = Option(
    "effect", "Hazard ratio per SD", "Below 1 protects. 1.3 is modest, 2 strong.", 1.6, low=0.05, high=20
)
PART = Planting(_EFFECT, 1.0, (2.0, 1.6, 1.3), np.log, _outcome, headline_as("c_index"))
