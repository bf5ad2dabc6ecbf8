"""What is measured on each data set, and how the replicates are summarised."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from engine.runtime.arrays import Floats
from engine.simulation.designs.design import Population


@dataclass(frozen=True)
class Measure:
    label: str
    advice: str
    is_share: bool = False


_MEASURES = {
    "selected": Measure("Markers selected", "True and false together."),
    "true_positives": Measure("True positives", "True markers that were selected."),
    "false_positives": Measure("False positives", "Selected markers that have no effect."),
    "true_negatives": Measure("True negatives", "Markers without an effect that were left out."),
    "tpr": Measure("True-positive rate", "The share of the true markers that were selected.", True),
    "fpr": Measure(
        "False-positive rate", "The share of the markers without an effect that were selected.", True
    ),
    "selection_auc": Measure("Selection AUC", "The mean of the true-positive and true-negative rates."),
    "all_found": Measure("All true markers found", "How often every true marker was selected.", True),
    "auc": Measure("AUC on new subjects", "How well the model ranks subjects that it has not seen."),
    "c_index": Measure("C-index on new subjects", "How well the model ranks subjects that it has not seen."),
    "training_accuracy": Measure(
        "Apparent accuracy", "On the training rows, which flatters the model.", True
    ),
    "test_accuracy": Measure("Accuracy on new subjects", "Classified at a probability of a half.", True),
    "r2": Measure("R² on new subjects", "The share of the outcome's variance that the model predicts."),
    "remeasured_error": Measure(
        "Squared error, re-measured markers", "Summed over those with a gold standard."
    ),
    "remeasured_found": Measure("Re-measured markers selected", "Of those with a gold standard.", True),
    "squared_error": Measure("Squared error", "Of the coefficients, summed over all markers."),
}


def measure_named(key: str, population: Population) -> Measure:
    if key in _MEASURES:
        return _MEASURES[key]
    assert population.tracked is not None
    marker = population.markers[population.tracked[int(key.removeprefix("squared_error_")) - 1]]
    return Measure(f"Squared error, {marker}", "Of this marker's coefficient.")


class MonteCarloEstimate(NamedTuple):
    value: float
    error: float = np.nan
    """The Monte Carlo standard error: how far the value would move with another seed."""


def summarise(statistic: str, values: Floats) -> MonteCarloEstimate:
    """`statistic` is mean, median, min or max."""
    count = len(values)
    if count == 0:
        return MonteCarloEstimate(np.nan)
    value = float(getattr(np, statistic)(values))
    if count == 1 or statistic in ("min", "max"):
        return MonteCarloEstimate(value)
    return MonteCarloEstimate(
        value, values.std(ddof=1) / np.sqrt(count) if statistic == "mean" else _median_error(values)
    )


def _median_error(values: Floats) -> float:
    """The bootstrap standard error, without resampling (Maritz and Jarrett 1978). It copes with tied counts."""
    count, ordered = len(values), np.sort(values)
    weights = np.diff(betainc((count + 1) / 2, (count + 1) / 2, np.linspace(0, 1, count + 1)))
    return float(np.sqrt(weights @ (ordered - weights @ ordered) ** 2))
