import numba
import numpy as np

from engine.solver.likelihood import BINOMIAL, binomial, evaluate_each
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
