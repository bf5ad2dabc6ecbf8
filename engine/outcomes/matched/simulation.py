"""Planted odds ratios, in sets of the study's usual size."""

import numpy as np

from engine.cohort.target import Target
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.like_my_data import Planting, headline_as
from engine.simulation.designs.outcomes import DrawOutcome


def _outcome(target: Target, typical: Floats) -> DrawOutcome:
    size = round(1 / target.observed.mean())

    def draw(effects: Floats, random: np.random.Generator) -> Floats:
        sets = np.minimum(np.arange(len(effects)) // size, max(len(effects) // size - 1, 0))
        pulls = effects + random.gumbel(size=len(effects))
        is_case = pulls == np.maximum.reduceat(pulls, size * np.arange(sets[-1] + 1))[sets]
        return np.column_stack([np.ones(len(sets)), is_case, sets])

    return draw


_EFFECT = Option(
    "effect", "Odds ratio per SD", "Below 1 protects. 1.5 is modest, 3 strong.", 2.0, low=0.05, high=20
)
PART = Planting(_EFFECT, 1.0, (2.5, 2.0, 1.5), np.log, _outcome, headline_as("auc"))
