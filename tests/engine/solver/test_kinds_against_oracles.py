"""Several classes, grades, matched sets, strata and late entry, against R and a convex solver."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.comparison.univariable import regress_each
from engine.errors import Refusal
from engine.outcomes.kaplan_meier import kaplan_meier
from engine.outcomes.survival.proportional_hazards import HAZARDS
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from engine.validation.measures import headline_score, measures_for
from engine.validation.performance import Predictions
from tests.oracle.answers import answers
from tests.oracle.convex import GROUP_LAMBDAS

R = {
    name: np.array(value) if isinstance(value, list) and name != "paths" else value
    for name, value in answers("kinds").items()
}
X, THREE = R["x"], R["x"][:, :3]
TIMED = np.column_stack([R["time"], R["status"] == 1])
DESIGNS = {
    "odds": (R["grade"], "ordinal", {}),
    "conditional": (R["case"], "matched", {"strata": R["sets"]}),
    "strata": (TIMED, "cox", {"strata": R["stratum"]}),
    "late": (TIMED, "cox", {"entry": R["entry"]}),
    "both": (TIMED, "cox-breslow", {"strata": R["stratum"], "entry": R["entry"]}),
    "competing": (np.column_stack([R["time"], R["status"]]), "fine-gray", {"strata": R["stratum"]}),
}


def fitted(name, **more):
    y, family, layout = DESIGNS[name]
    return engine.select(THREE, y, "fixed-model", family, **layout, **more)


def errors_of(model, quantile=1.959964):
    return np.diff(model.intervals)[..., 0] / (2 * quantile)


@pytest.mark.parametrize("case", range(3))
def test_multinomial_paths_are_glmnets_grouped_ones(case):
    stored, (x, y) = R["paths"][case], (X, R["classes"]) if case < 2 else (R["wide"], R["wide_classes"])
    cv = engine.cross_validate(
        x, y, "multinomial", stored["alpha"], R["folds"][: len(y)], stored["lambdas"], stored["factor"]
    )
    assert cv.coef == pytest.approx(np.transpose(stored["coef"], (2, 0, 1)), abs=1e-4)
    assert cv.intercept == pytest.approx(np.transpose(stored["intercept"]), abs=2e-4)
    assert cv.cv_mean == pytest.approx(stored["cv_mean"], rel=2e-4)


def test_the_multinomial_lambdas_are_glmnets():
    assert engine.cross_validate(X, R["classes"], "multinomial").lambdas[:55:6] == pytest.approx(
        R["paths"][0]["lambdas"], rel=1e-6
    )


@pytest.mark.parametrize(
    ("name", "design"), [("ordinal", "odds"), ("matched", "conditional"), ("stratified", "both")]
)
def test_paths_match_a_convex_solver(name, design):
    y, family, layout = DESIGNS[design]
    cv = engine.cross_validate(X, y, family, lambdas=GROUP_LAMBDAS, **layout)
    assert cv.coef == pytest.approx(np.array(answers("convex")["kinds"][name]), abs=5e-5)


@pytest.mark.parametrize("name", DESIGNS)
def test_unpenalised_fits_match_r(name):
    model = fitted(name)
    assert model.coef == pytest.approx(R[name]["coef"], abs=1e-6)
    assert errors_of(model) == pytest.approx(R[name]["errors"][:3], rel=1e-4)


def test_grades_have_polrs_cuts_and_probabilities():
    model = fitted("odds")
    assert -model.baseline[0] == pytest.approx(R["odds"]["cuts"], abs=1e-5)
    assert model.predict(THREE[:4]) == pytest.approx(np.array(R["odds"]["predicted"]), abs=1e-6)


def test_classes_have_multinoms_effects_errors_and_probabilities():
    model = engine.select(THREE, R["classes"], "fixed-model", "multinomial")
    assert pytest.approx(np.array(R["nominal"]["coef"])[:, 1:], abs=1e-5) == model.effects.T
    assert pytest.approx(np.reshape(R["nominal"]["errors"], (3, 4))[:, 1:], rel=1e-4) == errors_of(model).T
    assert model.predict(THREE[:4]) == pytest.approx(np.array(R["nominal"]["predicted"]), abs=1e-6)


@pytest.mark.parametrize("name", ["odds", "strata", "late", "both"])
def test_errors_by_subject_are_rs_sandwich(name):
    from scipy.special import stdtrit

    freedom = 50 - (6 if name == "odds" else 3)
    found = errors_of(fitted(name, subjects=R["subject"]), stdtrit(freedom, 0.975))
    assert found * np.sqrt(freedom / 50) == pytest.approx(R[name]["robust"][:3], rel=1e-4)


@pytest.mark.parametrize("name", [name for name in DESIGNS if name != "competing"])
def test_a_marker_alone_matches_r(name):
    y, family, layout = DESIGNS[name]
    found, alone = regress_each(make_sample(THREE, y, family, **layout), Job(1)), R[name]["alone"]
    assert found.slope[0] == pytest.approx(alone["coef"], abs=1e-6)
    assert (found.high[0] - found.slope[0]) / 1.959964 == pytest.approx(
        np.ravel(alone["errors"])[0], rel=1e-4
    )


@pytest.mark.parametrize("name", ["odds", "strata", "late", "both"])
def test_the_c_index_matches_r(name):
    y, family, layout = DESIGNS[name]
    predictions = Predictions(
        make_sample(THREE, y, family, **layout).target, fitted(name).linear_predictor(THREE)[None]
    )
    assert headline_score(predictions) == pytest.approx(R[name]["c_index"], abs=1e-9)


@pytest.mark.parametrize("name", ["strata", "late", "both"])
def test_risks_and_the_test_of_proportional_hazards_match_r(name):
    (y, family, layout), model = DESIGNS[name], fitted(name)
    sample = make_sample(THREE, y, family, **layout)
    target = (
        replace(sample.target, strata="stratum", stratum_labels=("1", "2", "3"))
        if "strata" in layout
        else sample.target
    )
    eta = measures_for(target).at_horizon(model, sample, 2).linear_predictor(THREE, strata=target.baselines)
    assert target.link.mean(eta[:6]) == pytest.approx(R[name]["risks"], abs=1e-6)
    drifts = HAZARDS.drifts(sample, model, [[0], [1], [2], [0, 1, 2]])
    assert [each.chi_square for each in drifts] == pytest.approx(R[name]["drift"], rel=1e-4)


def test_with_late_entry_the_weighted_events_give_the_observed_risk():
    target = make_sample(THREE, TIMED, "cox", entry=R["entry"]).target
    has_event, weights = target.events_by(2)
    assert 1 - kaplan_meier(target.y).at(2)[0] == pytest.approx(R["incidence"])
    assert np.mean(has_event * weights) == pytest.approx(R["incidence"]) and weights.mean() == pytest.approx(
        1
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("rows", "columns", "classes", "alpha"), [(40, 150, 3, 1), (200, 12, 6, 1), (30, 300, 3, 0.05)]
)
def test_multinomial_paths_meet_the_optimality_conditions(seed, rows, columns, classes, alpha):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) + seed / 3 * random.normal(size=(rows, 1))
    y = np.argsort(np.argsort(x[:, 0] - x[:, 1] + random.normal(size=rows))) * classes // rows
    cv = engine.cross_validate(x, y, "multinomial", alpha, threads=1)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    for index, lam in enumerate(cv.lambdas):
        beta, pull = (
            cv.coef[index] * x.std(axis=0),
            (np.eye(classes)[y] - cv.path.model(index).predict(x)).T @ z / rows,
        )
        norms, pull, l1 = np.linalg.norm(beta, axis=0), pull - lam * (1 - alpha) * beta, lam * alpha
        assert np.abs(pull[:, norms > 0] - l1 * beta[:, norms > 0] / norms[norms > 0]).max(initial=0) < 2e-5
        assert np.linalg.norm(pull, axis=0).max() < l1 + 3e-5
    assert cv.converged.all()


@pytest.mark.parametrize(
    ("y", "family", "layout", "said"),
    [
        (R["classes"] + 1, "multinomial", {}, "coded 0 to 4"),
        (R["case"], "ordinal", {}, "3 to 20 classes"),
        (R["case"], "matched", {}, "strata names each row's set"),
        (R["case"], "matched", {"strata": R["sets"] // 2}, "one case"),
        (R["case"], "binomial", {"strata": R["sets"]}, "Strata are for"),
        (TIMED, "cox", {"entry": R["time"]}, "before the row's time"),
        (TIMED, "fine-gray", {"entry": R["entry"]}, "cannot take late entry"),
    ],
)
def test_what_cannot_be_meant_is_refused(y, family, layout, said):
    with pytest.raises(Refusal, match=said):
        engine.cross_validate(X, y, family, **layout)
