"""A line through the log odds."""

import numpy as np
from scipy.special import logit

from engine.comparison.estimates import wald
from engine.comparison.protocol import Comparison


class OfLogOdds(Comparison):
    def regress(self, x, y, subjects, job):
        slopes = x @ logit(y) / len(y)
        return wald(slopes, (logit(y) - slopes[:, None] * x).std(axis=1) / np.sqrt(len(y)))


PART = OfLogOdds
