"""Ordinary regression on every predictor."""

from dataclasses import replace

import numpy as np

from engine.errors import Flag, Refusal
from engine.methods.fit import Fit
from engine.methods.intervals import wald_errors, wald_tests
from engine.methods.method import LARGEST_SQUARE, Method, Options
from engine.methods.multiple_imputation import completions, pooled
from engine.methods.refit import refit
from engine.solver.model import Model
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
    samples = (
        completions(sample, sample.imputations, context)
        if sample.imputations and sample.gaps is not None
        else [sample]
    )
    fits, models, errors = [], [], []
    for each in samples:
        fits.append(fit := refit(each, np.arange(sample.variables), context.job))
        assert fit.model is not None
        models.append(fit.model)
        errors += (
            []
            if context.polish == "none"
            else [wald_errors(each, fit.model, fit.model.selected, context.job)]
        )
    model = Model(
        sample.family,
        np.mean([each.baseline for each in models], axis=0),
        np.mean([each.coef for each in models], axis=0),
    )
    fit = replace(
        fits[0], model=model, notes=tuple(dict.fromkeys(note for each in fits for note in each.notes))
    )
    if not errors:
        return fit
    found = (
        pooled([each.effects for each in models], [each[0] for each in errors], errors[0][1])
        if len(errors) > 1
        else errors[0]
    )
    return replace(fit, evidence=(wald_tests(model, *found),))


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
