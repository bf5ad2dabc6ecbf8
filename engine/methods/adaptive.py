"""What the adaptive methods share: a first estimate, whose size sets each marker's penalty in a second fit.

The first estimate is refitted in each fold. Taken once from all rows, it has seen the held-out rows, and
cross-validation then rewards the very noise that it fitted.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.methods.fit import Fit, tuned_fit
from engine.methods.method import Options
from engine.runtime.arrays import Floats
from engine.runtime.job import Job
from engine.runtime.options import Option
from engine.solver.path import PathSolver, lambdas_down_to
from engine.solver.penalty import Penalty, elastic_net
from engine.solver.sample import Sample
from engine.solver.standardise import Standardised, standardise
from engine.tuning.context import Context
from engine.tuning.cross_validation import Search
from engine.tuning.resampling import quickly_tuned

FirstEstimate = Callable[[Standardised, Job], Floats]
"""The sizes of the standardised coefficients from one training set."""

GAMMAS = (0.5, 1.0, 2.0)
FIRST_STAGE = 0.4

_GAMMA_ADVICE = "The higher it is, the more the weak markers are penalised against the strong ones."
GAMMA = Option("gamma", "Order (γ)", _GAMMA_ADVICE, None, low=0.1, high=10, automatic="Tuned")


def gammas(options: Options) -> tuple[float, ...]:
    return GAMMAS if options["gamma"] is None else (options["gamma"],)


def describe_weights(options: Options, source: str) -> str:
    gamma = options["gamma"]
    order = "an order γ tuned over 0.5, 1 and 2" if gamma is None else f"order γ = {gamma:g}"
    when = "once from all rows" if options["as_published"] else "anew in each fold"
    return f"weights of {order}, computed {when} from {source}"


def reciprocal_power(first: Floats, gamma: float) -> Floats:
    """A first estimate of zero keeps the variable out."""
    with np.errstate(divide="ignore", over="ignore"):
        return np.abs(first) ** -gamma


def penalised_estimate(sample: Sample, alpha: float, context: Context) -> FirstEstimate:
    """The elastic net at its cross-validated lambda, which the folds then share."""
    penalty = elastic_net(sample, alpha)
    curve = quickly_tuned(sample, penalty, context.stage(0, FIRST_STAGE, "first stage"))
    lambdas = lambdas_down_to(curve.lambda_min, curve.lambdas[0])

    def estimate(data: Standardised, job: Job) -> Floats:
        return (
            PathSolver(data, penalty, lambdas, job).advance().path().model(-1).sizes
            * data.scale
            / data.response.scale
        )

    return estimate


@dataclass(frozen=True)
class SecondStage:
    estimate: FirstEstimate
    weigh: Callable[[Floats, float], Floats] = reciprocal_power
    alpha: float = 1.0

    def fit(self, sample: Sample, options: Options, context: Context) -> Fit:
        once = self.estimate(standardise(sample), context.job) if options["as_published"] else None

        def penalties(data: Standardised, job: Job) -> Callable[[float], Penalty]:
            first = self.estimate(data, job) if once is None else once
            # Not rescaled, so that a lambda means the same in every fold.
            return lambda gamma: elastic_net(sample, self.alpha, l1_weights=self.weigh(first, gamma))

        # Uneven weights leave long plateaus between one marker's entry and the next's.
        search = Search(penalties, gammas(options), end="saturation" if once is None else "plateau")
        return tuned_fit(sample, search, context.rest(FIRST_STAGE), (GAMMA.label,))
