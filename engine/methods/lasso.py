"""The lasso (Tibshirani 1996)."""

from engine.methods.araveeporn import fit_as_araveeporn
from engine.methods.fit import Fit, tuned_fit
from engine.methods.method import Method, Options
from engine.solver.penalty import elastic_net
from engine.solver.sample import Sample
from engine.tuning.context import Context
from engine.tuning.cross_validation import Fixed, Search


def fit_lasso(sample: Sample, options: Options, context: Context) -> Fit:
    if options["as_published"] == "araveeporn2021":
        return fit_as_araveeporn(sample, context, alpha=1.0)
    return tuned_fit(sample, Search(Fixed(elastic_net(sample))), context)


LASSO = Method(
    id="lasso",
    name="Lasso",
    advice="The usual first choice. It predicts well, but tends to keep some markers that do not matter.",
    citation="Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B 1996;58:267–288.",
    colour="series-0",
    fit=fit_lasso,
    describe=lambda options, family: "Markers were selected by the lasso.",
    paths=lambda options, folds: folds + 1,
    published={"vasquez2016": {}, "guo2015": {}, "vasquez2019": {}, "araveeporn2021": {}},
)
