"""The adaptive lasso (Zou 2006)."""

from functools import partial

import numpy as np

from engine.methods.adaptive import (
    GAMMA,
    SecondStage,
    describe_weights,
    gammas,
    penalised_estimate,
    reciprocal_power,
)
from engine.methods.araveeporn import fit_as_araveeporn
from engine.methods.fit import Fit
from engine.methods.method import LARGEST_SQUARE, Method, Options
from engine.runtime.arrays import Floats
from engine.runtime.job import Job
from engine.runtime.options import Option
from engine.solver.sample import Sample
from engine.solver.standardise import Standardised, standardise
from engine.solver.unpenalised import Likelihood
from engine.tuning.context import Context
from engine.tuning.folds import units_of

_EVENTS_PER_PREDICTOR = 5


class _NoMaximum(Exception):
    pass


def _maximum_likelihood(data: Standardised, job: Job, *, even_if_separated: bool) -> Floats:
    likelihood = Likelihood(standardise(data.sample, precise=True), job)
    variables = likelihood.independent(np.arange(likelihood.variables))
    estimate = likelihood.maximise(variables)
    # Which of some dependent variables is left out would hang on their order.
    varying = np.count_nonzero(data.Z.any(axis=1)) * data.sample.family.width
    if not even_if_separated and (not estimate.exists or len(variables) < varying):
        raise _NoMaximum
    return likelihood.model(variables, estimate.beta).sizes * data.scale / data.response.scale


def fit_adaptive_lasso(sample: Sample, options: Options, context: Context) -> Fit:
    if options["as_published"] == "araveeporn2021":
        return fit_as_araveeporn(sample, context, 1.0, partial(reciprocal_power, gamma=options["gamma"] or 1))
    if options["start"] == "lasso":
        return SecondStage(penalised_estimate(sample, 1.0, context)).fit(sample, options, context)
    published = options["as_published"] is not None
    most = len(sample.rows) - 2 if published else units_of(sample).in_smaller_class / _EVENTS_PER_PREDICTOR
    if options["start"] == "automatic" and sample.variables <= min(most, LARGEST_SQUARE):
        try:
            stage = SecondStage(partial(_maximum_likelihood, even_if_separated=published))
            return stage.fit(sample, options, context).noting("The weights come from an unpenalised fit.")
        except _NoMaximum:
            pass
    fit = SecondStage(penalised_estimate(sample, 0.0, context)).fit(sample, options, context)
    return fit.noting("The weights come from a ridge fit.")


_STARTS = {
    "automatic": "the maximum-likelihood fit (or ridge regression, where the data were too few for that)",
    "ridge": "ridge regression",
    "lasso": "the lasso",
}

ADAPTIVE_LASSO = Method(
    id="adaptive-lasso",
    name="Adaptive lasso",
    advice="A shorter panel than the lasso's: strong markers are shrunk less, and weak ones more.",
    citation="Zou H. The adaptive lasso and its oracle properties. J Am Stat Assoc 2006;101:1418–1429.",
    colour="series-2",
    fit=fit_adaptive_lasso,
    describe=lambda options, family: (
        "Markers were selected by the adaptive lasso, with "
        f"{describe_weights(options, _STARTS[options['start']])}."
    ),
    paths=lambda options, folds: (folds + 1) * (3 + len(gammas(options))),
    published={"vasquez2016": {"gamma": 1}, "araveeporn2021": {"gamma": 1, "start": "lasso"}},
    own_options=(
        GAMMA,
        Option(
            "start",
            "First estimate",
            "Automatic is the unpenalised fit where there are 5 events per predictor, and ridge otherwise.",
            "automatic",
            choices=(("automatic", "Automatic"), ("ridge", "Ridge"), ("lasso", "Lasso")),
        ),
    ),
)
