import numpy as np
import pytest

from engine.simulation.designs.design import Draw, Population
from engine.simulation.measures import summarise
from engine.simulation.scoring import score
from engine.solver.model import Model
from engine.solver.sample import make_sample


def test_scores_of_a_worked_example():
    X = np.zeros((4, 7))
    X[:, 0] = [-2, -1, 1, 2]
    training = make_sample(X, [0, 0, 1, 1], "binomial", forced=[6])
    truth, estimate = np.array([1.0, 2, 0, 0, 0, 0, 0]), np.array([0.5, 0, 3, 0, 0, 0, 1])
    drawn = Draw(training, (X, np.array([0.0, 1, 0, 1])), truth)
    population = Population(None, 7, list("abcdefg"), truth != 0, np.array([1]))
    assert score(Model(training.family, np.zeros(1), estimate), drawn, population) == {
        "selected": 2,
        "true_positives": 1,
        "false_positives": 1,
        "true_negatives": 3,
        "tpr": 0.5,
        "fpr": 0.25,
        "all_found": 0,
        "selection_auc": 0.625,
        "training_accuracy": 1,
        "test_accuracy": 0.5,
        "auc": 0.75,
        "squared_error": 0.25 + 4 + 9 + 1,
        "squared_error_1": 4,
    }


@pytest.mark.parametrize("statistic", ["mean", "median"])
@pytest.mark.parametrize("distribution", ["standard_normal", "standard_exponential"])
def test_the_monte_carlo_error_is_the_spread_between_studies(statistic, distribution):
    studies = getattr(np.random.default_rng(0), distribution)((600, 200))
    values, errors = np.transpose([summarise(statistic, study) for study in studies])
    assert errors.mean() == pytest.approx(values.std(), rel=0.1)


def test_the_error_of_a_median_count_is_that_of_the_bootstrap():
    random = np.random.default_rng(1)
    counts = random.poisson(6.5, 51).astype(float)
    resampled = np.median(random.choice(counts, (20_000, 51)), axis=1)
    assert summarise("median", counts).error == pytest.approx(resampled.std(), rel=0.03)
