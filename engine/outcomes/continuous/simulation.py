"""Planted slopes, and how much a model then explains."""

import numpy as np

from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.like_my_data import Planting
from engine.simulation.designs.outcomes import linear
from engine.solver.model import Model
from engine.solver.sample import Sample


def _regression(model: Model, training: Sample, X: Floats, y: Floats) -> dict[str, float]:
    return {"r2": float(1 - np.mean((y - model.predict(X)) ** 2) / y.var())} if np.ptp(y) else {}


_ADVICE = "In the outcome, in SDs of what no marker explains. 0.2 is modest, 0.6 strong."
_EFFECT = Option("effect", "Change per SD", _ADVICE, 0.3, low=-10, high=10)
PART = Planting(_EFFECT, 0.0, (0.5, 0.3, 0.2), float, lambda target, typical: linear(1.0), _regression)
