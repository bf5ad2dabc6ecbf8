import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import Refusal
from engine.solver.sample import make_sample
from engine.tuning.folds import assign_folds
from engine.tuning.losses import auc


def folds_of(y, family="binomial", subjects=None, seed=0, repeats=1):
    sample = make_sample(np.zeros((len(y), 1)), y, family, subjects=subjects)
    return assign_folds(sample, 10, repeats, np.random.default_rng(seed))


@given(events=st.integers(2, 60), others=st.integers(2, 60), seed=st.integers(0, 99))
def test_each_class_is_dealt_evenly_and_folds_never_outnumber_it(events, others, seed):
    y = np.random.default_rng(seed).permutation([1] * events + [0] * others)
    (labels,) = folds_of(y, seed=seed)
    assert labels.max() + 1 == min(10, events, others)
    for rows in (y == 1, y == 0, y >= 0):
        counts = np.bincount(labels[rows], minlength=labels.max() + 1)
        assert counts.min() >= 1 and np.ptp(counts) <= 1


@given(seed=st.integers(0, 999), family=st.sampled_from(["binomial", "gaussian"]))
def test_a_subject_is_never_split(seed, family):
    random = np.random.default_rng(seed)
    subjects, y = random.integers(0, 15, 60), random.permutation(np.arange(60) < 12) * 1.0
    for labels in folds_of(y, family, subjects, seed, repeats=2):
        assert len(set(zip(subjects, labels, strict=True))) == len(set(subjects))
        if family == "binomial":
            assert all(0 < y[labels == fold].mean() < 1 for fold in set(labels))


def test_a_continuous_outcome_is_spread_over_the_folds():
    y = np.random.default_rng(0).permutation(100) * 1.0
    (labels,) = folds_of(y, "gaussian")
    assert all(sorted(y[labels == fold] // 10) == list(range(10)) for fold in range(10))


def test_repeats_differ():
    first, second = folds_of(np.arange(60) % 2, repeats=2)
    assert (first != second).any()


def test_one_event_cannot_be_cross_validated():
    with pytest.raises(Refusal, match="at least 2"):
        folds_of([1, 0, 0, 0, 0])


def test_auc_counts_pairs():
    assert auc(np.array([0, 0, 1, 1]), np.array([0.41, 0.42, 0.43, 0.44])) == 1
    random = np.random.default_rng(0)
    y, scores, weights = random.integers(0, 2, 40), random.integers(0, 6, 40), random.integers(1, 4, 40)
    y_each, each = np.repeat(y, weights), np.repeat(scores, weights)
    pairs = np.sign(each[y_each == 1][:, None] - each[y_each == 0])
    assert auc(y, scores, weights) == pytest.approx((pairs.mean() + 1) / 2)
