"""How one fitted model did on one simulated data set."""

import numpy as np

from engine.runtime.arrays import Indices, Mask
from engine.simulation.designs.design import Draw, Population
from engine.simulation.designs.like_my_data import planting_for
from engine.solver.model import Model


def selected_markers(model: Model, draw: Draw) -> Indices:
    return model.selected[~draw.training.forced[model.selected]]


def score(model: Model, draw: Draw, population: Population) -> dict[str, float]:
    """By the keys of `measures.measure_named`. A measure that has no meaning here is left out."""
    selected = selected_markers(model, draw)
    scores = {"selected": float(len(selected))}
    if population.signals is not None:
        scores |= _selection(selected, population.signals, draw.training.forced)
    if draw.new is not None:
        scores |= planting_for(draw.training.target).scores(model, draw.training, *draw.new)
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
