"""How one fitted model did on one simulated data set."""

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.simulation.designs.design import Draw, Population
from engine.solver.model import Model
from engine.tuning.losses import auc


def selected_markers(model: Model, draw: Draw) -> Indices:
    return model.selected[~draw.training.forced[model.selected]]


def score(model: Model, draw: Draw, population: Population) -> dict[str, float]:
    """By the keys of `measures.measure_named`. A measure that has no meaning here is left out."""
    selected = selected_markers(model, draw)
    scores = {"selected": float(len(selected))}
    if population.signals is not None:
        scores |= _selection(selected, population.signals, draw.training.forced)
    if draw.new is not None:
        scores |= _PREDICTION[model.family.name](model, draw, *draw.new)
    if draw.coef is not None:
        errors = (model.coef - draw.coef) ** 2
        scores["squared_error"] = errors.sum()
        if (tracked := population.tracked) is not None:
            scores |= {f"squared_error_{number}": errors[index] for number, index in enumerate(tracked, 1)}
            if population.signals is None:
                scores["remeasured_error"] = errors[tracked].sum()
                scores["remeasured_found"] = np.isin(tracked, selected).mean()
    return {key: float(value) for key, value in scores.items()}


def _selection(selected: Indices, signals: Mask, forced: Mask) -> dict[str, float]:
    true, noise = int(signals.sum()), int((~signals & ~forced).sum())
    found = int(signals[selected].sum())
    false = len(selected) - found
    scores: dict[str, float] = {
        "true_positives": found,
        "false_positives": false,
        "true_negatives": noise - false,
    }
    if true:
        scores |= {"tpr": found / true, "all_found": found == true}
    if noise:
        scores["fpr"] = false / noise
    if true and noise:
        scores["selection_auc"] = (1 + found / true - false / noise) / 2
    return scores


def _classification(model: Model, draw: Draw, X: Floats, y: Floats) -> dict[str, float]:
    training, eta = draw.training, model.linear_predictor(X)
    apparent = model.linear_predictor(training.columns.T)[training.rows]
    scores = {
        "training_accuracy": float(np.mean((apparent >= 0) == training.y)),
        "test_accuracy": float(np.mean((eta >= 0) == y)),
    }
    return scores | {"auc": auc(y, eta)} if np.ptp(y) else scores


def _regression(model: Model, draw: Draw, X: Floats, y: Floats) -> dict[str, float]:
    return {"r2": float(1 - np.mean((y - model.predict(X)) ** 2) / y.var())} if np.ptp(y) else {}


_PREDICTION = {"binomial": _classification, "gaussian": _regression}
