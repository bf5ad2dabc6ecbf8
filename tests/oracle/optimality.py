"""The optimality (KKT) conditions in plain double-precision numpy, sharing nothing with the solver."""

import numpy as np
from scipy.special import expit, softmax


def cox_residual(y, eta, efron):
    """Expected minus observed events, one risk set at a time."""
    time, event = y[:, 0], y[:, 1] == 1
    residual = np.zeros_like(eta) - event
    for moment in np.unique(time[event]):
        tied = event & (time == moment)
        for k in range(tied.sum()):
            share = (time >= moment) - efron * k / tied.sum() * tied
            residual[:, share > 0] += softmax(eta[:, share > 0] + np.log(share[share > 0]), axis=1)
    return residual


def kkt_violation(X, y, family, lambdas, intercept, coef, l1=1.0, ridge=0.0, quadratic=None, weights=None):
    """The worst violation at each lambda; in standard deviations of y for a continuous outcome."""
    w = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    centre = X[0] + w @ (X - X[0])
    scale = np.sqrt(w @ (X - centre) ** 2)
    Z = (X - centre) / np.where(scale > 0, scale, 1)
    b = coef * scale
    eta = (intercept + coef @ centre)[:, None] + b @ Z.T
    if family.startswith("cox"):
        residual = cox_residual(y, eta, efron=family == "cox") / len(y)
    else:
        residual = w * ((expit(eta) if family == "binomial" else eta) - y)
    y_scale = np.sqrt(w @ (y - w @ y) ** 2) if family == "gaussian" else 1.0
    slope = residual @ Z + lambdas[:, None] * ridge * b / y_scale
    if quadratic is not None:
        slope += 2 * b @ quadratic
    threshold = lambdas[:, None] * l1 * np.ones_like(b)
    excess = np.where(b == 0, np.abs(slope) - threshold, np.abs(slope + np.copysign(threshold, b)))
    return np.maximum(excess.max(axis=1, initial=0), np.abs(residual.sum(axis=1))) / y_scale
