"""Simulated inputs for the benchmarks: equicorrelated normal predictors with five true signals."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

MODERATE = (0.2, 0.4, 0.6, -0.6, 0.8)
STRONG = (1, -1, 1.25, 1.5, 1.75)


class Case(NamedTuple):
    rows: int
    columns: int
    correlation: float
    event_rate: float | None
    effects: tuple = MODERATE

    def draw(self, seed=0):
        """X, y and the family."""
        random = np.random.default_rng(seed)
        X = random.normal(scale=np.sqrt(1 - self.correlation), size=(self.rows, self.columns))
        X += random.normal(scale=np.sqrt(self.correlation), size=(self.rows, 1))
        signal = X[:, : len(self.effects)] @ self.effects
        if self.event_rate is None:
            return X, signal + random.normal(size=self.rows), "gaussian"
        intercept = brentq(lambda b: expit(signal + b).mean() - self.event_rate, -30, 30)
        return X, (random.random(self.rows) < expit(signal + intercept)) * 1.0, "binomial"

    def draw_times(self, seed=0):
        """The same predictors with a time to an event, about 40% of them censored, in whole days."""
        X, _, _ = self.draw(seed)
        random = np.random.default_rng(seed + 1)
        event = random.exponential(1000 * np.exp(-X[:, : len(self.effects)] @ self.effects))
        censoring = random.exponential(1600, self.rows)
        return X, np.column_stack([np.ceil(np.minimum(event, censoring)), event <= censoring]), "cox"


CASES = {
    "panel": Case(1000, 100, 0.2, 0.4),
    "correlated": Case(1000, 100, 0.8, 0.4),
    "rare": Case(500, 100, 0.5, 0.12, STRONG),
    "wide": Case(100, 5000, 0.2, 0.4, STRONG),
    "tall": Case(20000, 200, 0.3, 0.1),
    "linear": Case(1000, 100, 0.5, None),
}
