"""Measurement error: its size from second measurements, and the true values that it leaves likely."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from engine.errors import Refusal
from engine.runtime.arrays import Floats, Indices
from engine.solver.model import Calibration
from engine.solver.sample import Remeasured, Sample

FEWEST_PAIRS = 10
EIGENVALUE_FLOOR = 0.01


@dataclass(frozen=True, eq=False)
class Errors:
    """The markers with error, each on its second measurement's scale. Arrays are markers by all rows."""

    variables: Indices
    first: Floats
    second: Floats
    given: Floats
    offset: Floats
    slope: Floats
    """first = (the marker as measured - offset) / slope."""
    second_error: float
    """The second measurement's error variance over the first's: 0 for a gold standard, 1 for a replicate."""
    is_diagonal: bool

    @property
    def combined(self) -> Floats:
        """The gold standard, or the mean of the replicates, where there is one."""
        best = (self.second + self.second_error * self.first) / (1 + self.second_error)
        return np.where(np.isnan(self.second), self.first, best)

    def covariance(self, rows: Indices) -> Floats:
        """S, of the first measurement's error, from whichever of these rows have both of a pair."""
        difference = (self.first - self.second)[:, rows]
        paired = ~np.isnan(difference)
        difference = np.where(paired, difference, 0.0)
        mean = difference.sum(axis=1, keepdims=True) / np.maximum(paired.sum(axis=1, keepdims=True), 1)
        centred = (difference - mean) * paired
        covariance = centred @ centred.T / np.maximum(paired @ paired.T.astype(float) - 1, 1)
        covariance /= 1 + self.second_error
        variances = np.where(np.isnan(self.given), covariance.diagonal(), self.given)
        covariance *= not self.is_diagonal
        np.fill_diagonal(covariance, variances)
        return covariance

    def remaining_share(self, rows: Indices) -> Floats:
        """How much of each entry of S is left in `combined`, on average over these rows."""
        lacking = np.isnan(self.second[:, rows]).astype(float)
        always = self.second_error / (1 + self.second_error)
        return always + (1 - always) * (lacking @ lacking.T) / len(rows)


def align(
    sample: Sample, remeasured: Remeasured, *, replicates: bool, rescale: bool, diagonal: bool
) -> Errors:
    """Remove each marker's mean difference from its gold standard, and its slope where that is clearly not 1."""
    measured = sample.columns[remeasured.variables]
    offset, slope = np.zeros(len(measured)), np.ones(len(measured))
    for k, second in enumerate(remeasured.values[:, sample.rows]):
        paired = ~np.isnan(second)
        first, second = measured[k, sample.rows[paired]], second[paired]
        if len(second) < FEWEST_PAIRS and np.isnan(remeasured.variances[k]):
            raise Refusal(
                f"A marker's error needs at least {FEWEST_PAIRS} rows with both measurements, and one has "
                f"{len(second)}; measure more again, or give its error variance."
            )
        if len(second) < FEWEST_PAIRS or replicates:
            continue
        if rescale and np.ptp(second) > 0:
            slope[k] = _slope_if_not_one(first - first.mean(), second - second.mean())
        offset[k] = first.mean() - slope[k] * second.mean()
    aligned, given = (measured - offset[:, None]) / slope[:, None], remeasured.variances / slope**2
    return Errors(
        remeasured.variables, aligned, remeasured.values, given, offset, slope, float(replicates), diagonal
    )


def _slope_if_not_one(first: Floats, gold: Floats) -> float:
    slope, freedom = first @ gold / (gold @ gold), len(gold) - 2
    margin = stdtrit(freedom, 0.975) * np.sqrt(np.sum((first - slope * gold) ** 2) / freedom / (gold @ gold))
    if abs(slope - 1) <= margin:
        return 1.0
    if slope <= margin:
        raise Refusal(
            "A marker does not rise with its gold standard; check that the right columns are paired."
        )
    return float(slope)


def floored(matrix: Floats, floor: float) -> tuple[Floats, bool]:
    """With its eigenvalues raised to `floor` if it is not positive definite; and whether they were."""
    values, vectors = np.linalg.eigh(matrix)
    if values[0] > 1e-8:
        return matrix, False
    return (vectors * np.maximum(values, floor)) @ vectors.T, True


def regression_calibration(sample: Sample, errors: Errors) -> tuple[Calibration, bool]:
    """E[X | W] = W - S Cov(W)^-1 (W - mean W), over all predictors; and whether Cov(X) had to be floored."""
    variables, rows = errors.variables, sample.rows
    W = sample.values(np.arange(sample.variables))
    W[variables] = errors.first[:, rows]
    mean, varies = W.mean(axis=1), np.ptp(W, axis=1) > 0
    scale = np.where(varies, W.std(axis=1), np.inf)
    W = (W - mean[:, None]) / scale[:, None]
    # With predictors near the rows in number, their correlations are mostly noise.
    shrinkage = min(len(W) / len(rows), 0.95) ** 2
    correlations = (1 - shrinkage) * (W @ W.T) / len(rows)
    np.fill_diagonal(correlations, 1)
    S = np.zeros_like(correlations)
    S[np.ix_(variables, variables)] = errors.covariance(rows) / np.outer(scale[variables], scale[variables])
    true_covariance, was_floored = floored(correlations - S, EIGENVALUE_FLOOR)
    pull = np.linalg.solve(true_covariance + S, S[:, variables]).T

    own, own_scale = (np.arange(len(variables)), variables), np.where(varies, scale, 0.0)[variables]
    slopes = -pull * own_scale[:, None] / scale
    offsets = -slopes @ mean
    slopes[own] += 1
    # From the aligned markers back to the markers as measured.
    slopes[:, variables] /= errors.slope
    offsets -= slopes[:, variables] @ errors.offset
    variance = S.diagonal()[variables]
    doubt = np.maximum(variance - np.sum(pull * S[variables], axis=1), 1e-12)
    trust = doubt / (doubt + errors.second_error * variance)
    return Calibration(variables, offsets, slopes, trust), was_floored
