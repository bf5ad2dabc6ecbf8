"""Planted odds ratios, and how well a model then classifies."""

import numpy as np

from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.simulation.designs.like_my_data import Planting
from engine.simulation.designs.outcomes import intercept_for, logistic
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.tuning.losses import auc
from engine.validation.preparation import fitted_values


def _classification(model: Model, training: Sample, X: Floats, y: Floats) -> dict[str, float]:
    eta, apparent = model.linear_predictor(X), fitted_values(model, training)
    scores = {
        "training_accuracy": float(np.mean((apparent >= 0) == training.y)),
        "test_accuracy": float(np.mean((eta >= 0) == y)),
    }
    return scores | {"auc": auc(y, eta)} if np.ptp(y) else scores


_ADVICE = "Below 1 protects. 1.5 is modest, 3 strong."
_EFFECT = Option("effect", "Odds ratio per SD", _ADVICE, 2.0, low=0.05, high=20)
PART = Planting(
    _EFFECT,
    1.0,
    (2.5, 2.0, 1.5),
    np.log,
    lambda target, typical: logistic(intercept_for(target.y.mean(), typical.std())),
    _classification,
)
