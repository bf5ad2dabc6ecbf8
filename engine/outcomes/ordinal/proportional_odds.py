"""Whether each marker's odds ratio is the same at every cut between the grades."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from engine.outcomes.assumption import Assumption, Drift, score_test
from engine.runtime.arrays import Indices
from engine.solver.model import Model
from engine.solver.sample import Sample

_ROWS_PER_COEFFICIENT = 4


def _drifts(sample: Sample, model: Model, groups: Sequence[Indices]) -> list[Drift]:
    """The score test (Peterson and Harrell 1990) of a coefficient for each cut, on the expected information."""
    x, codes = sample.values(np.arange(sample.variables)), sample.y.astype(np.intp)
    reached, cuts = expit(model.linear_predictor(x.T)), sample.family.cut_points
    x = np.vstack([(x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True), np.ones(len(codes))])
    shares = np.maximum(-np.diff(reached, prepend=1, append=0), 1e-300)
    # Rows by grades by cuts: how each grade's probability moves with each cut's log odds.
    moves = np.diff(np.eye(cuts + 1)) * (reached * (1 - reached))[:, None]
    score = (x @ (moves / shares[..., None])[np.arange(len(codes)), codes]).ravel()
    by_row = moves.mT @ (moves / shares[..., None])
    blocks = np.array([[(x * by_row[:, k, m]) @ x.T for m in range(cuts)] for k in range(cuts)])
    information = blocks.transpose(2, 0, 3, 1).reshape(len(score), -1)
    own = np.eye(len(score)).reshape(len(x), cuts, -1)
    fitted = np.vstack([own[:-1].sum(axis=1), own[-1]])
    shared = information @ fitted.T
    variance = information - shared @ np.linalg.solve(fitted @ shared, shared.T)
    freed = (own[group, 1:].reshape(-1, len(score)) for group in groups)
    return [score_test(each @ score, each @ variance @ each.T, 1e-10 * len(codes)) for each in freed]


ODDS = Assumption(
    "odds",
    "from one cut between the categories to another",
    "A score test",
    "Judge the probabilities by their calibration, or analyse the categories as classes in no order.",
    lambda sample: sample.size / (_ROWS_PER_COEFFICIENT * sample.family.cut_points),
    _drifts,
)
