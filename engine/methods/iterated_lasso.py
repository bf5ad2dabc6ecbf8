"""The iterated lasso, or two-stage hybrid: the lasso, then the adaptive lasso on the markers that it kept."""

from dataclasses import replace

from engine.methods.adaptive import GAMMA, SecondStage, describe_weights, gammas, penalised_estimate
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.methods.papers import PAPERS
from engine.solver.sample import Sample
from engine.tuning.context import Context


def fit_iterated_lasso(sample: Sample, options: Options, context: Context) -> Fit:
    return SecondStage(penalised_estimate(sample, 1.0, context)).fit(sample, options, context)


ITERATED_LASSO = Method(
    id="iterated-lasso",
    name="Iterated lasso",
    advice="Also called the two-stage hybrid. A second pass weeds out the lasso's weakest choices; "
    "it suits many markers and few subjects.",
    citation=PAPERS["guo2015"].citation,
    colour="series-4",
    fit=fit_iterated_lasso,
    describe=lambda options, family: (
        "Markers were selected by the iterated lasso (two-stage hybrid): an adaptive lasso "
        f"with {describe_weights(options, 'a first cross-validated lasso')}."
    ),
    paths=lambda options, folds: (folds + 1) * (1 + 0.5 * len(gammas(options))),
    published={"vasquez2016": {}, "guo2015": {}},
    own_options=(replace(GAMMA, default=1.0),),
)
