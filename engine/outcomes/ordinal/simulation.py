"""Planted odds ratios for a higher grade."""

import numpy as np

from engine.cohort.target import Target
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.like_my_data import Planting, headline_as
from engine.simulation.designs.outcomes import DrawOutcome, intercept_for


def _outcome(target: Target, typical: Floats) -> DrawOutcome:
    cuts = np.array(
        [
            -intercept_for(float(np.mean(target.y > cut)), typical.std())
            for cut in range(len(target.classes) - 1)
        ]
    )
    return lambda effects, random: cuts.searchsorted(effects + random.logistic(size=len(effects))).astype(
        float
    )


_EFFECT = Option(
    "effect", "Odds ratio per SD", "For a higher grade. 1.5 is modest, 3 strong.", 2.0, low=0.05, high=20
)
PART = Planting(_EFFECT, 1.0, (2.5, 2.0, 1.5), np.log, _outcome, headline_as("c_index"))
