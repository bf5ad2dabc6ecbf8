"""The smooth calibration curve, against another spline basis and another fitter."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit
from sklearn.linear_model import LinearRegression, LogisticRegression

from engine.cohort.target import kinds
from engine.report.validation.smooth import amount_curve, risk_curve
from engine.validation.performance import Predictions


def natural_basis(x, knots):
    """The natural splines through each unit vector, continued as straight lines."""
    spline, inside = CubicSpline(knots, np.eye(len(knots)), bc_type="natural"), x.clip(knots[0], knots[-1])
    return spline(inside) + spline(inside, 1) * (x - inside)[:, None]


@pytest.mark.parametrize(("rows", "quantiles"), [(150, (0.1, 0.5, 0.9)), (600, (0.05, 0.35, 0.65, 0.95))])
def test_a_risks_curve_is_a_logistic_regression_on_a_natural_spline(rows, quantiles):
    random = np.random.default_rng(0)
    eta = random.normal(size=rows) + 0.2 * random.normal(size=(2, rows))
    y = 1.0 * (random.random(rows) < expit(eta[0] - 0.4 * eta[0] ** 2))
    (line,) = risk_curve(Predictions(kinds()["binomial"](y), eta))
    knots = np.quantile(eta, quantiles)
    fit = LogisticRegression(C=1e10, tol=1e-10, fit_intercept=False, solver="newton-cholesky")
    fit.fit(natural_basis(eta.ravel(), knots), np.tile(y, 2))
    expected = fit.predict_proba(natural_basis(logit(line.x / 100), knots))[:, 1]
    assert line.y / 100 == pytest.approx(expected, abs=1e-6)


def test_an_amounts_curve_is_least_squares_on_that_spline():
    x, noise = np.random.default_rng(1).normal(size=(2, 300))
    (line,) = amount_curve(Predictions(kinds()["gaussian"](np.exp(x) + noise), x[None]))
    knots = np.quantile(x, (0.05, 0.35, 0.65, 0.95))
    fit = LinearRegression(fit_intercept=False).fit(natural_basis(x, knots), np.exp(x) + noise)
    assert line.y == pytest.approx(fit.predict(natural_basis(line.x, knots)))


@pytest.mark.parametrize("slope", [0.5, 1])
def test_under_censoring_the_curve_finds_the_true_risk(slope):
    random = np.random.default_rng(2)
    eta = random.normal(size=20_000)
    times, ends = random.exponential(np.exp(-slope * eta)), random.exponential(1.5, len(eta))
    target = kinds()["cox"](np.column_stack([np.minimum(times, ends), times < ends]))
    (line,) = risk_curve(Predictions(target, eta[None], horizon=1.0))
    truth = -np.expm1(-((-np.log1p(-line.x / 100)) ** slope))
    assert line.y / 100 == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize("eta", [np.linspace(-3, 3, 60), np.zeros(60), np.arange(60) % 2.0])
def test_there_is_no_curve_for_predictions_that_part_the_outcomes_or_hardly_vary(eta):
    assert risk_curve(Predictions(kinds()["binomial"](1.0 * (np.arange(60) >= 30)), eta[None])) == []
