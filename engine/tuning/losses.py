"""How well a path predicts held-out rows. Smaller is better."""

import numpy as np

from engine.errors import Refusal
from engine.runtime.arrays import Floats
from engine.solver.likelihood import losses_of
from engine.solver.model import Path
from engine.solver.sample import Sample
from engine.tuning.settings import Loss

_FARTHEST_OUT = 100.0


def auc(y: Floats, scores: Floats, weights: Floats | None = None) -> float:
    """The chance that an event scores above a non-event; a tie counts a half."""
    weights = np.ones(len(y)) if weights is None else weights
    ranks = np.unique(scores, return_inverse=True)[1]
    events, others = np.bincount(ranks, weights * y), np.bincount(ranks, weights * (1 - y))
    if not events.any() or not others.any():
        raise Refusal("The AUC needs rows with and without the event in every fold.")
    return float(events @ (others.cumsum() - others / 2) / (events.sum() * others.sum()))


class AddedDeviance:
    """A small fold has hardly any risk sets of its own, so it is judged by what it adds to the training rows."""

    def __init__(self, whole: Sample) -> None:
        """Its rows must be in the family's order."""
        self._whole, self._weights = whole, whole.weights / whole.size
        self._parts = whole.family.response(whole.y, self._weights).parts

    @np.errstate(invalid="ignore")
    def of(self, held_out: Sample, path: Path, in_training: Floats) -> Floats:
        """`in_training` is the path's mean deviance there. It is NaN where the hazards span more than can be held."""
        whole, eta = self._whole, path.linear_predictors(self._whole)
        if np.ptp(eta) > _FARTHEST_OUT:
            # One wild held-out row would otherwise push all the others' hazards out of range.
            own = eta[:, ~np.isin(whole.rows, held_out.rows)]
            eta = eta.clip(own.min(axis=1)[:, None] - _FARTHEST_OUT, own.max(axis=1)[:, None] + _FARTHEST_OUT)
        of_all = 2 * losses_of(whole.family.code, self._parts, self._weights, eta)
        return (of_all * whole.size - in_training * (whole.size - held_out.size)) / held_out.size


def held_out_loss(loss: Loss, path: Path, training: Sample, held_out: Sample) -> Floats:
    """One value for each lambda, where the rows stand alone."""
    y, weights, eta = held_out.y, held_out.weights, path.linear_predictors(held_out)
    if loss == "auc":
        return np.array([1 - auc(y, scores, weights) for scores in eta])
    if loss == "misclassification":
        return ((eta > 0) != y) @ weights / held_out.size
    return held_out.family.deviance(y, weights, eta)


def loss_label(loss: Loss, sample: Sample) -> str:
    """Refuses a loss that has no meaning for the outcome."""
    if loss == "deviance":
        return sample.family.deviance_label
    label = "1 − AUC" if loss == "auc" else "Misclassification rate"
    if "loss" not in sample.target.settings:
        raise Refusal(f"{label} can only tune a binary outcome; measure the error by deviance instead.")
    return label
