"""Its loss is the logistic one."""

import numpy as np
from scipy import special
from scipy.special import expit, logit

from engine.errors import Refusal
from engine.solver.family import Family, Response
from engine.solver.likelihood import BINOMIAL

from .target import Share


class Fractional(Family):
    name, code, deviance_label = "share", BINOMIAL, "Cross-entropy"

    def target(self, y):
        return Share(y)

    def checked(self, y):
        if y.min() <= 0 or y.max() >= 1:
            raise Refusal("A share lies between 0 and 1.")
        return y

    def response(self, y, weights):
        mean = weights @ y
        return Response(y[None], logit(mean), float(special.entr(mean) + special.entr(1 - mean)))

    def mean(self, eta):
        return expit(eta)

    def deviance(self, y, weights, eta):
        return 2 * (np.logaddexp(0, eta) - y * eta) @ weights / weights.sum(axis=0)


PART = Fractional
