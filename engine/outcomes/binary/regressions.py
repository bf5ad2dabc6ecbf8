"""Many logistic regressions on one predictor each, maximised together, with or without Firth's penalty."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.unpenalised import climb_together

_LARGEST_EXPONENT = 300.0


class Point(NamedTuple):
    """Each regression's coefficients, and its log-likelihood's shape there."""

    height: Floats
    intercept: Floats
    slope: Floats
    centre: Floats
    """The value of x about which the intercept and the slope are uncorrelated. The next four are about it."""
    intercept_score: Floats
    slope_score: Floats
    intercept_information: Floats
    slope_information: Floats


@dataclass(frozen=True, eq=False)
class Regressions:
    x: Floats
    """A standardised line for each regression."""
    y: Floats
    weights: Floats
    """One for each row, or shaped like `x`."""
    job: Job
    firth: bool = False

    def take(self, lines: Indices | Mask) -> "Regressions":
        weights = self.weights if self.weights.ndim == 1 else self.weights[lines]
        return replace(self, x=self.x[lines], weights=weights)

    def by_row(self, intercept: Floats, slope: Floats) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood, each row's chance of the outcome that it did not have, and its variance."""
        against = self.x * slope[:, None]
        against += intercept[:, None]
        against *= 1 - 2 * self.y
        height = -np.vecdot(against, self.weights)
        odds = np.minimum(against, _LARGEST_EXPONENT, out=against)
        height += np.vecdot(odds, self.weights)
        np.exp(odds, out=odds)
        total = odds + 1
        wrong = np.divide(odds, total, out=odds)
        variance = wrong / total
        return height - np.vecdot(np.log(total, out=total), self.weights), wrong, variance

    def at(self, intercept: Floats, slope: Floats) -> Point:
        self.job.check()
        height, wrong, variance = self.by_row(intercept, slope)
        weights, sign = self.weights, 2 * self.y - 1
        mass, centre, centred, spread = self._moments(variance * weights)
        if self.firth:
            # The penalty acts as half a row more of each outcome, weighted by the row's leverage.
            leverage = variance * weights * (1 / mass[:, None] + centred**2 / spread[:, None])
            height += np.log(mass * spread) / 2
            residuals = sign * (weights * wrong + leverage * (wrong - 0.5))
            mass, centre, centred, spread = self._moments(variance * (weights + leverage))
        else:
            residuals = np.multiply(wrong, sign * weights, out=wrong)
        scores = residuals.sum(axis=1), np.vecdot(residuals, centred)
        return Point(height, intercept, slope, centre, *scores, mass, spread)

    # With the slope fixed, a line that never varies has no information on it, and none is needed.
    @np.errstate(divide="ignore", invalid="ignore")
    def maximised(self, intercept: Floats, slope: Floats, slope_is_fixed: bool = False) -> tuple[Point, Mask]:
        """From this start. Also, which ones converged."""
        best = self.at(intercept.copy(), slope.copy())

        def steps() -> tuple[Floats, Floats]:
            turn = np.zeros(len(slope)) if slope_is_fixed else best.slope_score / best.slope_information
            return best.intercept_score / best.intercept_information, turn

        def promise() -> Floats:
            rise, turn = steps()
            return rise * best.intercept_score + turn * best.slope_score

        def try_step(moving: Indices, stride: Floats) -> Point:
            rise, turn = steps()
            # Where the likelihood is all but flat, a full step would leave the range of the numbers.
            length = stride * np.minimum(1, (5 + np.abs(best.slope)) / np.hypot(rise, turn))
            return (self if len(moving) == len(slope) else self.take(moving)).at(
                (best.intercept + length * (rise - turn * best.centre))[moving],
                (best.slope + length * turn)[moving],
            )

        return best, climb_together(best, promise, try_step)

    def _moments(self, weights: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        mass = weights.sum(axis=1)
        centre = np.vecdot(weights, self.x) / mass
        centred = self.x - centre[:, None]
        return mass, centre, centred, np.vecdot(np.multiply(weights, centred, out=weights), centred)
