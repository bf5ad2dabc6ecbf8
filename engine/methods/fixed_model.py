"""Ordinary regression on every predictor."""

from dataclasses import replace

import numpy as np

from engine.errors import Flag, Refusal
from engine.methods.fit import Fit
from engine.methods.intervals import wald_tests
from engine.methods.method import LARGEST_SQUARE, Method, Options
from engine.methods.refit import refit
from engine.solver.sample import Sample
from engine.text.wording import counted
from engine.tuning.context import Context


def fit_fixed_model(sample: Sample, options: Options, context: Context) -> Fit:
    if sample.variables * sample.family.width + 2 > sample.subject_count:
        subjects = counted(int(sample.subject_count), "subject")
        cause = (
            f"A model of {counted(sample.variables * sample.family.width, 'term')} cannot be estimated "
            f"from {subjects}"
        )
        raise Refusal(cause, "name fewer markers", Flag("--only"), ", or let another method select them")
    fit = refit(sample, np.arange(sample.variables), context.job)
    assert fit.model is not None
    if context.polish == "none":
        return fit
    return replace(fit, evidence=(wald_tests(sample, fit.model, fit.model.selected, context.job),))


FIXED_MODEL = Method(
    id="fixed-model",
    name="Specified model",
    advice="Ordinary regression on the markers that you name beforehand, with intervals and p-values. It "
    "selects nothing.",
    citation="Harrell FE. Regression Modeling Strategies. 2nd ed. Cham: Springer; 2015.",
    colour="series-13",
    fit=fit_fixed_model,
    describe=lambda options, family: (
        "A model of all the specified predictors was fitted without a penalty or selection, with "
        "Wald intervals and tests."
    ),
    paths=lambda options, folds: 3,
    most_predictors=LARGEST_SQUARE,
    gives_panel=True,
    selects=False,
)
