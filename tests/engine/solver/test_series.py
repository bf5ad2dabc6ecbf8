import numpy as np

from engine.solver.likelihood import BINOMIAL, evaluate_each
from engine.solver.state import new_rows


def test_the_polynomials_give_the_logistic_loss_and_its_derivatives():
    eta, losses = np.linspace(-39, 39, 4001), np.empty(1)
    rows = new_rows(BINOMIAL, np.zeros((1, len(eta))), np.ones(len(eta)))
    evaluate_each(rows, eta[None], losses, True)
    np.testing.assert_allclose(losses, np.logaddexp(0, eta).sum(), rtol=1e-13)
    np.testing.assert_allclose(rows.residual, 1 / (1 + np.exp(-eta)), rtol=1e-12)
    np.testing.assert_allclose(rows.curvature, 1 / (2 + 2 * np.cosh(eta)), rtol=1e-12)
