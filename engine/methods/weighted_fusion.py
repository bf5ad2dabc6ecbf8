"""Weighted fusion (Daye and Jeng 2009): the lasso, with correlated markers' coefficients drawn together."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from engine.methods.fit import Fit, tuned_fit
from engine.methods.method import LARGEST_SQUARE, Method, Options
from engine.runtime.arrays import Floats
from engine.runtime.job import Job
from engine.runtime.options import Option
from engine.solver.family import Family
from engine.solver.penalty import Penalty, elastic_net
from engine.solver.sample import Sample
from engine.solver.standardise import Standardised, standardise
from engine.tuning.context import Context
from engine.tuning.cross_validation import Search

GAMMAS = (0.5, 1.0, 2.5, 5.0, 25.0)
STRENGTHS = (0.0, 0.01, 0.1, 1.0, 10.0)

_LARGEST_CORRELATION = 0.99
_NEGLIGIBLE = 1e-4

_GAMMA_ADVICE = "The higher it is, the more only the closest pairs are fused."
_STRENGTH_ADVICE = "0 is the lasso. Fix it only to follow a protocol."
_GAMMA = Option("gamma", "Correlation power (γ)", _GAMMA_ADVICE, None, low=0.1, high=50, automatic="Tuned")
_STRENGTH = Option("strength", "Fusion strength (λ₂)", _STRENGTH_ADVICE, None, high=100, automatic="Tuned")


def fusion_matrix(correlations: Floats, gamma: float) -> Floats:
    """Q, for which b'Qb is the sum over pairs of w (b_i - sign(r) b_j)^2, with w = |r|^gamma / (1 - |r|)."""
    size = np.minimum(np.abs(correlations), _LARGEST_CORRELATION)
    weights = size**gamma / (1 - size)
    np.fill_diagonal(weights, 0)
    return np.diag(weights.sum(axis=1)) - np.sign(correlations) * weights


def _penalties(data: Standardised, job: Job) -> Callable[[tuple[float, float]], Penalty]:
    candidates = ~data.sample.forced
    correlations = data.correlations() * np.outer(candidates, candidates)

    @lru_cache(maxsize=1)
    def per_marker(gamma: float) -> Floats:
        return fusion_matrix(correlations, gamma) / max(1, candidates.sum())

    def penalty(setting: tuple[float, float]) -> Penalty:
        gamma, strength = setting
        return elastic_net(data.sample, quadratic=strength * per_marker(gamma) if strength else None)

    return penalty


def _grid(options: Options) -> list[tuple[float, float]]:
    gammas = GAMMAS if options["gamma"] is None else (options["gamma"],)
    strengths = STRENGTHS if options["strength"] is None else (options["strength"],)
    # Without fusion gamma has no effect, so that cell is fitted once.
    return [(gamma, strength) for gamma in gammas for strength in strengths if strength or gamma == gammas[0]]


def fit_weighted_fusion(sample: Sample, options: Options, context: Context) -> Fit:
    penalty = _penalties(standardise(sample), context.job)

    def matters(setting: tuple[float, float]) -> bool:
        quadratic = penalty(setting).quadratic
        return quadratic is None or quadratic.diagonal().max(initial=0) >= _NEGLIGIBLE

    settings = list(filter(matters, _grid(options))) or _grid(options)[:1]
    return tuned_fit(sample, Search(_penalties, settings), context, (_GAMMA.label, _STRENGTH.label))


def _describe(options: Options, family: Family) -> str:
    gamma = "tuned over 0.5, 1, 2.5, 5 and 25" if options["gamma"] is None else f"{options['gamma']:g}"
    strength = (
        "tuned over 0, 0.01, 0.1, 1 and 10" if options["strength"] is None else f"{options['strength']:g}"
    )
    return (
        f"Markers were selected by weighted fusion, with the power γ {gamma} and the fusion penalty {strength}; "
        "correlations were estimated anew in each fold."
    )


WEIGHTED_FUSION = Method(
    id="weighted-fusion",
    name="Weighted fusion",
    advice="For many weak markers of one pathway: correlated ones share their effect. It gives long panels.",
    citation="Daye ZJ, Jeng XJ. Shrinkage and model selection with correlated variables via weighted fusion. "
    "Comput Stat Data Anal 2009;53:1284–1298.",
    colour="series-8",
    fit=fit_weighted_fusion,
    describe=_describe,
    paths=lambda options, folds: 1.5 * (folds + 1) * len(_grid(options)),
    published={"vasquez2016": {}},
    most_predictors=LARGEST_SQUARE,
    own_options=(_GAMMA, _STRENGTH),
)
