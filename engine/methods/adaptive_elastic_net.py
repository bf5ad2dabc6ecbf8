"""The adaptive elastic net (Zou and Zhang 2009). The weights bear on the L1 term alone."""

from functools import partial

import numpy as np

from engine.methods.adaptive import GAMMA, SecondStage, describe_weights, gammas, penalised_estimate
from engine.methods.araveeporn import fit_as_araveeporn
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.solver.family import Family
from engine.solver.sample import Sample
from engine.tuning.context import Context


def fit_adaptive_elastic_net(sample: Sample, options: Options, context: Context) -> Fit:
    def weigh(first: Floats, gamma: float) -> Floats:
        return (np.abs(first) + 1 / sample.size) ** -gamma

    alpha = options["alpha"]
    if options["as_published"]:
        return fit_as_araveeporn(sample, context, alpha, partial(weigh, gamma=options["gamma"] or 1))
    return SecondStage(penalised_estimate(sample, alpha, context), weigh, alpha).fit(sample, options, context)


def _describe(options: Options, family: Family) -> str:
    weights = describe_weights(options, "the lasso" if options["as_published"] else "the elastic net")
    return f"Markers were selected by the adaptive elastic net (α = {options['alpha']:g}), with {weights}."


ADAPTIVE_ELASTIC_NET = Method(
    id="adaptive-elastic-net",
    name="Adaptive elastic net",
    advice="For correlated markers when the elastic net keeps too many: it favours the strong ones.",
    citation="Zou H, Zhang HH. On the adaptive elastic-net with a diverging number of parameters. "
    "Ann Stat 2009;37:1733–1751.",
    colour="series-3",
    fit=fit_adaptive_elastic_net,
    describe=_describe,
    paths=lambda options, folds: (folds + 1) * (1 + len(gammas(options))),
    published={"araveeporn2021": {"gamma": 1}},
    own_options=(
        GAMMA,
        Option("alpha", "Lasso share (α)", "Lower it to keep more of each correlated group.", 0.5, low=0.01),
    ),
)
