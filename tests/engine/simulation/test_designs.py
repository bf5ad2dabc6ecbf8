"""Each design draws what it says, by closed forms and large samples."""

import msgspec
import numpy as np
import pytest
from scipy import integrate, special, stats

from engine.errors import Refusal
from engine.runtime.job import Job
from engine.simulation.designs.guo2015 import MixedPredictors
from engine.simulation.designs.outcomes import intercept_for
from engine.simulation.designs.vasquez2016 import SerumPanel
from engine.simulation.designs.vasquez2019 import NoisyAssay
from engine.simulation.scenarios import SCENARIOS, scenario_of, scenarios_matching
from engine.simulation.study import SIZES, SimulationStudy
from engine.tuning.context import Context
from engine.tuning.settings import Tuning


def draw(design, size, seed=0):
    design = SCENARIOS[design].study.design if isinstance(design, str) else design
    return design.population(None, Context(Tuning(), 0, Job(1))).draw(size, np.random.default_rng(seed))


def test_every_scenario_is_there_and_survives_being_saved():
    papers = {"vasquez2016": 20, "guo2015": 80, "vasquez2019": 48, "araveeporn2021": 39}
    assert {paper: len(scenarios_matching(f"{paper}-*")) for paper in papers} == papers
    for scenario in SCENARIOS.values():
        study = msgspec.json.decode(msgspec.json.encode(scenario.study), type=SimulationStudy)
        assert study == scenario.study and scenario_of(study.design, *study.sizes) is scenario


@pytest.mark.parametrize(("rate", "spread"), [(0.4, 0), (0.12, 3.2), (0.02, 8), (0.9, 1)])
def test_the_intercept_gives_the_event_rate(rate, spread):
    intercept = intercept_for(rate, spread)
    reached = integrate.quad(lambda z: special.expit(intercept + spread * z) * stats.norm.pdf(z), -9, 9)[0]
    assert reached == pytest.approx(rate, rel=2e-3)


@pytest.mark.parametrize("correlated", ["signals", "all"])
def test_a_serum_panel_has_its_correlations_event_rate_and_effects(correlated):
    design = SCENARIOS["vasquez2016-4-obese-1000"].study.design.edited(
        {"predictors": 7, "correlated": correlated}
    )
    drawn = draw(design, 60_000)
    X, y = drawn.training.columns.T, drawn.training.y
    expected, group = np.eye(7), 7 if correlated == "all" else 5
    expected[:group, :group] = 0.8 + 0.2 * np.eye(group)
    np.testing.assert_allclose(np.cov(X.T), expected, atol=0.02)
    assert y.mean() == pytest.approx(0.12, abs=0.005) == drawn.new[1].mean()
    assert drawn.coef.tolist() == [1, -1, 1.25, 1.5, 1.75, 0, 0]
    # The likelihood's score is zero at the true coefficients.
    residual = y - special.expit(intercept_for(0.12, (X @ drawn.coef).std()) + X @ drawn.coef)
    np.testing.assert_allclose(X.T @ residual / len(y), 0, atol=0.004)
    assert abs(np.corrcoef(X[:, 0], drawn.new[0][:, 0])[0, 1]) < 0.02


def test_random_effects_are_drawn_anew_within_their_range():
    first, second = (draw("vasquez2016-5-obese-500", 50, seed).coef for seed in (0, 1))
    assert ((first[:20] >= 0.1) & (first[:20] <= 0.99) & (first != second)[:20]).all() and not first[
        20:
    ].any()


def test_guos_predictors_agree_as_the_paper_describes():
    design = MixedPredictors.having(predictors=30, signals=20)
    sample = draw(design, 60_000).training
    cat, cnt = sample.columns[:15], sample.columns[15:]
    same = cat[0] == cat[1]
    shares = [cat[0], same, cat[1] == cat[2], cat[2] == cat[3], cat[4] == same, cat[5] == same, cat[6]]
    shares += [cat[7] == cat[6], cat[8] == cat[6], cat[9] == cat[6], cat[10]]
    expected = [0.7, 0.8, 0.7, 0.6, 0.95, 0.75, 0.5, 0.9, 0.8, 0.7, 0.5]
    np.testing.assert_allclose(np.mean(shares, axis=1), expected, atol=0.008)
    np.testing.assert_allclose(cnt[:6].mean(axis=1), [0, 0, 0, -3, -3, 0], atol=0.02)
    np.testing.assert_allclose(np.cov(cnt[3:6]), [[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]], atol=0.02)
    assert np.flatnonzero(MixedPredictors.having().coef).tolist() == [0, 1, 10, 11, 50, 51, 60, 61]
    assert (sample.y == (special.expit(2 + design.coef @ sample.columns) > 0.5)).all()


def test_no_guo_scenario_has_a_rare_outcome():
    rates = [draw(scenario.id, 500).training.y.mean() for scenario in scenarios_matching("guo2015-*-n500*")]
    assert 0.2 < min(rates) < max(rates) < 0.8


def test_an_assay_is_the_gold_standard_plus_error():
    sample = draw(NoisyAssay.having(predictors=6, corrected=5, validation_share=0.2), 50_000).training
    gold = sample.remeasured.values
    known = ~np.isnan(gold[0])
    assert sample.remeasured.variables.tolist() == [0, 1, 2, 3, 4] and known.sum() == 10_000
    np.testing.assert_allclose(np.cov((sample.columns[:5] - gold)[:, known]), 0.25 * np.eye(5), atol=0.012)
    np.testing.assert_allclose(sample.y[known], gold[:, known].sum(axis=0), atol=1e-12)


def test_araveeporns_outcome_is_the_sign_of_the_sum():
    X, y = draw("araveeporn2021-p20-n15-var5", 15).new
    assert X.var() == pytest.approx(5, rel=0.04) and (y == (X.sum(axis=1) > 0)).all()


def test_a_rare_event_is_drawn_again_until_it_can_be_cross_validated():
    design = SerumPanel.having(event_rate=0.05, predictors=5)
    assert min(draw(design, 20, seed).training.y.sum() for seed in range(30)) == 2


@pytest.mark.parametrize(
    ("design", "changes", "words"),
    [
        (SerumPanel, {"predictors": 3}, "5 true effects"),
        (SerumPanel, {"effects": (1, 0)}, "other than 0"),
        (SerumPanel, {"event_rate": float("nan")}, "event_rate"),
        (SerumPanel, {"random_effects": 2, "smallest_effect": 3}, "swap"),
        (NoisyAssay, {"effects": ()}, "never varies"),
        (MixedPredictors, {"predictors": 31}, "even"),
    ],
)
def test_impossible_designs_are_refused(design, changes, words):
    with pytest.raises(Refusal, match=words):
        design.having(**changes)


def test_typed_lists_are_read_or_refused_but_never_misread():
    assert {SIZES.parsed(text) for text in ("100,200", " 100, 200, ", "100 200", "100; 200")} == {(100, 200)}
    for text in ("", "1,500", "500, 10,500", "100.5", "nan", "inf", "many"):
        with pytest.raises(Refusal):
            SIZES.parsed(text)
