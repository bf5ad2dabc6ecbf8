import numba
import numpy as np

from engine.solver.likelihood import BINOMIAL, binomial, evaluate_each
from engine.solver.series import logarithm
from engine.solver.state import new_rows


def test_the_polynomials_give_the_logistic_loss_and_its_derivatives():
    eta, losses = np.linspace(-39, 39, 4001), np.empty(1)
    rows = new_rows(BINOMIAL, np.zeros((1, len(eta))), np.ones(len(eta)))
    evaluate_each(rows, eta[None], losses, True)
    np.testing.assert_allclose(losses, np.logaddexp(0, eta).sum(), rtol=1e-13)
    np.testing.assert_allclose(rows.residual, 1 / (1 + np.exp(-eta)), rtol=1e-12)
    np.testing.assert_allclose(rows.curvature, 1 / (2 + 2 * np.cosh(eta)), rtol=1e-12)


def test_in_single_precision_they_are_as_good_as_it_allows():
    lines = np.zeros((6, 4001), np.float32)
    lines[0], lines[2] = np.linspace(-12, 12, 4001), 1
    loss, eta = (
        numba.njit(lambda at: binomial(at[0], at[1], at[2], at[3], at[4], at[5]))(lines),
        lines[0].astype(float),
    )
    np.testing.assert_allclose(loss, np.logaddexp(0, eta).sum(), rtol=3e-8)
    np.testing.assert_allclose(lines[3], 1 / (1 + np.exp(-eta)), rtol=2e-6)
    np.testing.assert_allclose(lines[4], 1 / (2 + 2 * np.cosh(eta)), rtol=2e-6)


def test_the_logarithm_holds_over_the_whole_range_of_a_risk_sets_sum():
    values = np.append(
        np.geomspace(1e-130, 1e30, 4001), np.outer([0.5**0.5, 1, 2**0.5], 1 + np.arange(-3, 4) * 2e-16)
    )
    found = numba.njit(lambda values: [logarithm(value) for value in values])(values)
    np.testing.assert_allclose(found, np.log(values), rtol=1e-15, atol=2e-14)
