"""Gaps estimated from the other markers, and multiple imputation."""

from dataclasses import replace

import numpy as np
import pytest

from engine.cohort.cohort import build_cohort
from engine.methods.evidence import WaldTests
from engine.methods.multiple_imputation import pooled
from engine.preprocess.pipeline import learn
from engine.preprocess.plan import Plan
from tests.engine.cohort.tables import alternating, design, numbers, table
from tests.studies import gaps


def test_the_default_recovers_half_of_what_the_median_loses():
    _, lost = gaps.losses(0, 8, 0.7, ("median", Plan().missing))
    assert 0 < lost[Plan().missing] < lost["median"] / 2


def test_an_estimate_is_the_normal_mean_given_what_is_known():
    random = np.random.default_rng(0)
    covariance = np.array([[1, 0.6, -0.5], [0.6, 1, 0], [-0.5, 0, 1]])
    X = random.multivariate_normal(np.zeros(3), covariance, 2000).T
    cohort = build_cohort(table(*map(numbers, "abc", X), alternating(2000)), design())
    new = table(numbers("a", [None] * 3), numbers("b", [1, 1, None]), numbers("c", [-1, None, None]))
    assert learn(cohort, Plan()).apply(new, np.arange(3))[:, 0] == pytest.approx([1.1, 0.6, 0], abs=0.08)


def test_held_out_rows_change_nothing_that_is_learned():
    dataset, training = gaps.draw(np.random.default_rng(0), 200, 0.7)[1], np.arange(150)
    other = gaps.draw(np.random.default_rng(1), 200, 0.1)[1]
    mixed = [
        numbers(mine.name, np.append(mine.values[:150], theirs.values[150:]))
        for mine, theirs in zip(dataset.columns, other.columns, strict=True)
    ]
    first, second = (
        learn(build_cohort(each, design()), Plan(), training)
        for each in (dataset, replace(dataset, columns=tuple(mixed)))
    )
    assert first.imputed.sum() >= gaps.MARKERS
    np.testing.assert_array_equal(first.apply(other, np.arange(200)), second.apply(other, np.arange(200)))


def test_one_patient_is_filled_as_in_a_cohort():
    dataset = gaps.draw(np.random.default_rng(0), 200, 0.7)[1]
    learned = learn(build_cohort(dataset, design()), Plan())
    alone = [learned.apply(dataset, np.array([row]))[0] for row in range(20)]
    np.testing.assert_allclose(alone, learned.apply(dataset, np.arange(20)), rtol=1e-12)


def test_pooling_follows_rubins_rules():
    error, freedom = pooled([np.array([each]) for each in (1.0, 2, 3)], [np.ones(1)] * 3, np.inf)
    assert error == pytest.approx((1 + 4 / 3) ** 0.5) and freedom == pytest.approx(2 * (1 + 3 / 4) ** 2)


def test_multiple_imputation_widens_the_interval_of_a_marker_with_gaps():
    whole, gappy = gaps.draw(np.random.default_rng(0), 600, 0)
    with_gaps = replace(whole, columns=(gappy.columns[0], *whole.columns[1:]))
    (low, high), (pooled_low, pooled_high) = (
        gaps.fitted(each, "multiple", "fixed-model", only=("m0", "m5"))[1]
        .shown(WaldTests)
        .intervals[:, 0]
        .ravel()
        for each in (whole, with_gaps)
    )
    assert 1.04 < (pooled_high - pooled_low) / (high - low) < 1.4
