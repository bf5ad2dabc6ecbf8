"""Planted odds ratios, each for one class in turn."""

import numpy as np
from scipy.special import softmax

from engine.cohort.target import Target
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.like_my_data import Planting, headline_as
from engine.simulation.designs.outcomes import DrawOutcome


def _by_class(coef: Floats, target: Target) -> Floats:
    count, planted = len(target.classes), np.flatnonzero(coef)
    spread = np.zeros((len(coef), count))
    spread[planted, 1 + np.arange(len(planted)) % (count - 1)] = coef[planted]
    return spread - spread.mean(axis=1, keepdims=True)


def _outcome(target: Target, typical: Floats) -> DrawOutcome:
    shares, intercepts = np.mean(target.classes, axis=1), np.zeros(typical.shape[1])
    for _ in range(100):
        intercepts += np.log(shares / softmax(typical + intercepts, axis=1).mean(axis=0))
    return lambda effects, random: (
        (effects + intercepts + random.gumbel(size=effects.shape)).argmax(axis=1) * 1.0
    )


_ADVICE = "Each planted marker bears on one class, in turn after the reference. 1.5 is modest, 3 strong."
_EFFECT = Option("effect", "Odds ratio per SD", _ADVICE, 2.0, low=0.05, high=20)
PART = Planting(_EFFECT, 1.0, (3.0, 2.5, 2.0), np.log, _outcome, headline_as("auc"), _by_class)
